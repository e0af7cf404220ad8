// half in SIMT code. Its arithmetic and comparisons go through float.
#pragma once

#include "ascendc/half.h"
#include "engine/threads.h"

inline float __half2float(half x) { return x; }
inline half __float2half(float x) { return x; }
inline half __float2half_rn(float x) { return x; }
inline half __ushort_as_half(unsigned short x) { return ascops::simd::BitCast<half>(x); }

inline half asc_atomic_add(half* address, half value) {
  return ascops::engine::AtomicUpdate(address, [=](half old) -> half { return old + value; });
}
