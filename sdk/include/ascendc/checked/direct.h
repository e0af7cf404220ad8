// The scalar unit's accesses to global memory that go past its cache, and its barrier.
//
// Names: Atomic(Add|Max|Min|Exch|Cas) \w+GmByPassDCache DataSyncBarrier MemDsbT GetSystemCycle
#pragma once

#include "ascendc/operands.h"

namespace AscendC {
namespace detail {

// Returns the old value.
template <typename T, typename Change>
ASCOPS_CALL T Direct(const char* call, checker::Direct kind, const volatile T* address,
                     Change change) {
  T* const place = const_cast<T*>(address);
  checker::scalar().AccessDirectly(call, kind, checker::kTypeOf<T>, place, sizeof(T));
  const checker::Allowed allowed;
  const T old = *place;
  if (kind != checker::Direct::kRead) *place = change(old);
  return old;
}

// Integers wrap.
template <typename T>
using Wrapping = Std::conditional_t<kIsFloat<T>, T, uint64_t>;

}  // namespace detail

#define ASCOPS_ATOMIC(Name, formula)                                           \
  template <typename T>                                                        \
  inline T Name(volatile __gm__ T* address, detail::Same<T> value) {           \
    return detail::Direct(#Name, checker::Direct::kAtomic, address,            \
                          [=]([[maybe_unused]] T old) { return T(formula); }); \
  }

ASCOPS_ATOMIC(AtomicAdd, detail::Wrapping<T>(old) + detail::Wrapping<T>(value))
ASCOPS_ATOMIC(AtomicMax, value > old || value != value ? value : old)
ASCOPS_ATOMIC(AtomicMin, value < old || value != value ? value : old)
ASCOPS_ATOMIC(AtomicExch, value)
#undef ASCOPS_ATOMIC

template <typename T>
inline T AtomicCas(volatile __gm__ T* address, detail::Same<T> expected, detail::Same<T> value) {
  return detail::Direct("AtomicCas", checker::Direct::kAtomic, address,
                        [=](T old) { return old == expected ? value : old; });
}

template <typename T>
inline T ReadGmByPassDCache(const volatile __gm__ T* address) {
  return detail::Direct("ReadGmByPassDCache", checker::Direct::kRead, address,
                        [](T old) { return old; });
}

template <typename T>
inline void WriteGmByPassDCache(volatile __gm__ T* address, detail::Same<T> value) {
  detail::Direct("WriteGmByPassDCache", checker::Direct::kWrite, address, [=](T) { return value; });
}

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

// The scalar unit's loads and stores end before any later work starts. SEQ waits for none of them.
template <MemDsbT memory>
inline void DataSyncBarrier() {
  if constexpr (memory != MemDsbT::SEQ) checker::sync().PipeBarrier(PIPE_S);
}

// It grows with each piece of work that the core issues, and is no measure of time.
inline int64_t GetSystemCycle() { return checker::sync().Ticks(); }

}  // namespace AscendC
