// bfloat16_t in SIMT code. Its arithmetic and comparisons go through float.
#pragma once

#include "ascendc/half.h"
#include "engine/threads.h"

inline float __bfloat162float(bfloat16_t x) { return x; }
inline bfloat16_t __float2bfloat16(float x) { return x; }
inline bfloat16_t __float2bfloat16_rn(float x) { return x; }
inline bfloat16_t __ushort_as_bfloat16(unsigned short x) {
  return ascops::simd::BitCast<bfloat16_t>(x);
}

inline bfloat16_t asc_atomic_add(bfloat16_t* address, bfloat16_t value) {
  return ascops::engine::AtomicUpdate(address,
                                      [=](bfloat16_t old) -> bfloat16_t { return old + value; });
}
