// Exports a kernel to the checker, and reports its loads and stores.
#pragma once

#include <stddef.h>

#include "engine/core.h"
#include "model/hooks.h"

namespace ascops::checker {

template <typename T>
constexpr Parameter kParameter{kTypeOf<T> < Type::kOther ? kTypeOf<T> : Type::kOther, false,
                               sizeof(T)};
template <typename T>
constexpr Parameter kParameter<T*>{Type::kOther, true, sizeof(T*)};

template <int... i>
struct Indices {};
template <int n, int... i>
struct UpTo : UpTo<n - 1, n - 1, i...> {};
template <int... i>
struct UpTo<0, i...> : Indices<i...> {};

template <auto kernel>
struct Adapter {
  static_assert(!kCanRun<kernel>, "the entry must be a function that returns void");
};

template <typename... Argument, void (*kernel)(Argument...)>
struct Adapter<kernel> {
  static constexpr Parameter kParameters[] = {kParameter<Argument>..., {}};

  template <typename T>
  static T Read(const void* const* arguments, int i) {
    const Allowed allowed;
    return *static_cast<const T*>(arguments[i]);
  }

  template <int... i>
  static void Call([[maybe_unused]] const void* const* arguments, Indices<i...>) {
    kernel(Read<Argument>(arguments, i)...);
  }

  static void Run(const void* const* arguments) { Call(arguments, UpTo<sizeof...(Argument)>()); }

  static constexpr Entry kEntry{&link,       &engine::core, Run, kParameters, sizeof...(Argument),
                                &thread_ids, &drops_lines};
};

__attribute__((always_inline, no_sanitize("thread"))) inline bool IsShared(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - link.private_begin >= link.private_bytes;
}

}  // namespace ascops::checker

#define ASCOPS_EXPORT(number, ...)                             \
  extern "C" __attribute__((visibility("default")))            \
  const ascops::checker::Entry ascops_checked_entry_##number = \
      ascops::checker::Adapter<&__VA_ARGS__>::kEntry;

// The compiler calls these in place of the thread sanitizer's library.

#define ASCOPS_HOOK extern "C" __attribute__((used, visibility("hidden"))) ASCOPS_UNWATCHED

#define ASCOPS_REPORT(Access, address, bytes, aligned) \
  if (ascops::checker::IsShared(address))              \
  ascops::checker::link.scalar->Access(address, bytes, aligned)

#define ASCOPS_HOOKS(prefix, bytes, aligned)                                                  \
  ASCOPS_HOOK void prefix##read##bytes(void* at) { ASCOPS_REPORT(Load, at, bytes, aligned); } \
  ASCOPS_HOOK void prefix##write##bytes(void* at) { ASCOPS_REPORT(Store, at, bytes, aligned); }

ASCOPS_HOOKS(__tsan_, 1, true)
ASCOPS_HOOKS(__tsan_, 2, true)
ASCOPS_HOOKS(__tsan_, 4, true)
ASCOPS_HOOKS(__tsan_, 8, true)
ASCOPS_HOOKS(__tsan_, 16, false)
#ifdef __clang__
ASCOPS_HOOKS(__tsan_unaligned_, 2, false)
ASCOPS_HOOKS(__tsan_unaligned_, 4, false)
ASCOPS_HOOKS(__tsan_unaligned_, 8, false)
ASCOPS_HOOKS(__tsan_unaligned_, 16, false)
ASCOPS_HOOK void __tsan_vptr_read(void**) {}
#endif

ASCOPS_HOOK void __tsan_init() {}
ASCOPS_HOOK void __tsan_read_range(void* at, long bytes) { ASCOPS_REPORT(Load, at, bytes, false); }
ASCOPS_HOOK void __tsan_write_range(void* at, long bytes) {
  ASCOPS_REPORT(Store, at, bytes, false);
}

// The linker sends memcpy, memmove and memset here.
extern "C" void* __real_memmove(void*, const void*, size_t);
extern "C" void* __real_memset(void*, int, size_t);

ASCOPS_HOOK void* __wrap_memmove(void* to, const void* from, size_t bytes) {
  ASCOPS_REPORT(Load, from, bytes, false);
  ASCOPS_REPORT(Store, to, bytes, false);
  return __real_memmove(to, from, bytes);
}

ASCOPS_HOOK void* __wrap_memset(void* to, int value, size_t bytes) {
  ASCOPS_REPORT(Store, to, bytes, false);
  return __real_memset(to, value, bytes);
}

ASCOPS_HOOK void* __wrap_memcpy(void*, const void*, size_t)
    __attribute__((alias("__wrap_memmove")));
#ifdef __clang__
ASCOPS_HOOK void* __tsan_memcpy(void*, const void*, size_t)
    __attribute__((alias("__wrap_memmove")));
ASCOPS_HOOK void* __tsan_memmove(void*, const void*, size_t)
    __attribute__((alias("__wrap_memmove")));
ASCOPS_HOOK void* __tsan_memset(void*, int, size_t) __attribute__((alias("__wrap_memset")));
#endif
