// How the AscendC calls reach the checker. Each hook sits under `if constexpr (checker::kOn)`, so
// a build for the cpu back end holds none of them.
#pragma once

#include "engine/half.h"
#include "engine/state.h"
#include "model/model.h"
#include "types/traits.h"

#ifdef ASCOPS_CHECKED
// The checker compiles with the thread sanitizer, to see raw pointers; its own code must not be.
#define ASCOPS_UNWATCHED __attribute__((no_sanitize("thread"), noinline))
// Compiled once for each type, not for each use, which halves the time to compile.
#define ASCOPS_CALL __attribute__((noinline)) inline
#else
#define ASCOPS_CALL inline
#endif

namespace ascops::checker {

#ifdef ASCOPS_CHECKED
constexpr bool kOn = true;

inline Link link;
inline const void* thread_ids = nullptr;  // If the kernel has SIMT.
inline bool drops_lines = false;

// While one lives, loads and stores are the engine's, doing what the model has just allowed.
class Allowed {
 public:
  ASCOPS_UNWATCHED Allowed() : bytes_(link.private_bytes) {
    link.private_bytes = UINTPTR_MAX;
    asm volatile("" ::: "memory");
  }
  ASCOPS_UNWATCHED ~Allowed() {
    asm volatile("" ::: "memory");
    link.private_bytes = bytes_;
  }

 private:
  uintptr_t bytes_;
};
#else
constexpr bool kOn = false;

struct [[maybe_unused]] Allowed {};
#endif

#ifdef ASCOPS_CHECKED
#define ASCOPS_UNIT(Unit, name) \
  ASCOPS_UNWATCHED inline Unit& name() { return *link.name; }
#else
#define ASCOPS_UNIT(Unit, name) Unit& name();
#endif
ASCOPS_UNIT(Model, model)
ASCOPS_UNIT(BufferModel, buffers)
ASCOPS_UNIT(SyncModel, sync)
ASCOPS_UNIT(CopyModel, copies)
ASCOPS_UNIT(VectorModel, vector)
ASCOPS_UNIT(PrintModel, printer)
ASCOPS_UNIT(ScalarModel, scalar)
ASCOPS_UNIT(ThreadModel, threads)
#undef ASCOPS_UNIT

// For a static_assert in a template that only the checker can run.
template <auto...>
constexpr bool kCanRun = kOn;

// `dependent` is a value that depends on the template's arguments.
#define ASCOPS_CHECKED_ONLY(what, dependent) \
  static_assert(ascops::checker::kCanRun<dependent>, "the cpu back end has no " what)

// The same for a call that the cpu back end has only with the registers of engine/state.h.
#define ASCOPS_NEEDS_STATE(what, dependent)                                         \
  static_assert(ascops::checker::kCanRun<dependent> || ascops::engine::kKeepsState, \
                "the cpu back end has no " what                                     \
                " without -DASCOPS_VECTOR_STATE: see docs/ascendc.md")

template <int bytes>
using Bits = simd::Unsigned<bytes>;

// A narrow parameter. The checker takes it wide, to see the value that would not have fitted.
template <typename T>
using Field = AscendC::Std::conditional_t<kOn, int64_t, T>;

template <typename T>
constexpr T Fit([[maybe_unused]] const char* name, Field<T> value) {
  if constexpr (kOn) {
    if (value != T(value)) model().Limit(name, value, 0, T(-1));
  }
  return T(value);
}

template <typename T>
constexpr Type kTypeOf = Type::kOther;

#define ASCOPS_TYPE(T, name) \
  template <>                \
  inline constexpr Type kTypeOf<T> = Type::name;
ASCOPS_TYPE(int8_t, kInt8)
ASCOPS_TYPE(uint8_t, kUint8)
ASCOPS_TYPE(int16_t, kInt16)
ASCOPS_TYPE(uint16_t, kUint16)
ASCOPS_TYPE(int32_t, kInt32)
ASCOPS_TYPE(uint32_t, kUint32)
ASCOPS_TYPE(long, kInt64)
ASCOPS_TYPE(long long, kInt64)
ASCOPS_TYPE(unsigned long, kUint64)
ASCOPS_TYPE(unsigned long long, kUint64)
ASCOPS_TYPE(half, kHalf)
ASCOPS_TYPE(bfloat16_t, kBfloat16)
ASCOPS_TYPE(float, kFloat)
ASCOPS_TYPE(double, kDouble)
ASCOPS_TYPE(bool, kBool)
#undef ASCOPS_TYPE

template <typename T>
inline Operand Printable(T value) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "a message takes numbers and C strings");
  const union {
    T value;
    Bits<sizeof(T)> bits;
  } both{value};
  return {Operand::kScalar, kTypeOf<T>, sizeof(T), {}, 1, 8, both.bits};
}

// Makes a finding at the kernel's line that led here. A SIMT thread may call it too.
//
//   Report({Grade::kWarning, "overflow", "a shift", "it shifts by %d", "mask the count"}, places);
template <typename... Value>
__attribute__((cold)) ASCOPS_CALL void Report(const Note& note, Value... values) {
  const Operand list[] = {Printable(values)..., {}};
  model().Report(note, list);
}

}  // namespace ascops::checker

namespace AscendC {
namespace checker = ascops::checker;
}
