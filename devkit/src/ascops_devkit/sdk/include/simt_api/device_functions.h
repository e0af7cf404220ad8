// Bit patterns, conversions and wide products.
#pragma once

#include "simt_api/math_functions.h"

inline uint32_t __float_as_uint(float x) { return ascops::simd::BitCast<uint32_t>(x); }
inline int32_t __float_as_int(float x) { return ascops::simd::BitCast<int32_t>(x); }
inline float __uint_as_float(uint32_t x) { return ascops::simd::BitCast<float>(x); }
inline float __int_as_float(int32_t x) { return ascops::simd::BitCast<float>(x); }

inline float __int2float_rn(int32_t x) { return static_cast<float>(x); }
inline float __uint2float_rn(uint32_t x) { return static_cast<float>(x); }

// Unlike a cast, these are defined for every float: they saturate, and NaN gives 0.
inline int32_t __float2int_rz(float x) {
  const int32_t inside = static_cast<int32_t>(fabsf(x) < 0x1p31f ? x : 0.0f);
  return x >= 0x1p31f ? INT32_MAX : x <= -0x1p31f ? INT32_MIN : inside;
}
inline int32_t __float2int_rd(float x) { return __float2int_rz(floorf(x)); }
inline int32_t __float2int_ru(float x) { return __float2int_rz(ceilf(x)); }
inline int32_t __float2int_rn(float x) { return __float2int_rz(rintf(x)); }

inline uint32_t __umulhi(uint32_t x, uint32_t y) { return ascops::simd::MulHigh(x, y); }
inline int32_t __mulhi(int32_t x, int32_t y) { return int64_t{x} * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<__uint128_t>(x) * y >> 64;
}
