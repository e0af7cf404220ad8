// Atomic updates of UB or global memory. Each returns the old value.
#pragma once

#include "engine/threads.h"

#define ASCOPS_ATOMIC(name, T, formula)                                                        \
  inline T asc_atomic_##name(T* address, T value) {                                            \
    return ascops::engine::AtomicUpdate(address,                                               \
                                        [=]([[maybe_unused]] T old) -> T { return formula; }); \
  }

// Sums are taken in `Wrapping`, since a signed overflow would be undefined.
#define ASCOPS_INTEGER_ATOMICS(T, Wrapping)        \
  ASCOPS_ATOMIC(add, T, Wrapping(old) + value)     \
  ASCOPS_ATOMIC(max, T, old < value ? value : old) \
  ASCOPS_ATOMIC(min, T, value < old ? value : old) \
  ASCOPS_ATOMIC(exch, T, value)

ASCOPS_INTEGER_ATOMICS(int32_t, uint32_t)
ASCOPS_INTEGER_ATOMICS(uint32_t, uint32_t)
ASCOPS_INTEGER_ATOMICS(int64_t, uint64_t)
ASCOPS_INTEGER_ATOMICS(uint64_t, uint64_t)
ASCOPS_ATOMIC(add, float, old + value)
ASCOPS_ATOMIC(exch, float, value)
#undef ASCOPS_INTEGER_ATOMICS
#undef ASCOPS_ATOMIC
