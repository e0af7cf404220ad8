// bfloat16_t and bfloat16x2_t in SIMT code: their conversions. float16_functions.h has their
// arithmetic.
#pragma once

#include "simt_api/float16_functions.h"

using bfloat16x2_t = ascops::engine::Two<bfloat16_t>;

inline float __bfloat162float(bfloat16_t x) { return x; }
inline bfloat16_t __float2bfloat16(float x) { return x; }
inline bfloat16_t __float2bfloat16_rn(float x) { return x; }
inline bfloat16_t __ushort_as_bfloat16(unsigned short x) {
  return ascops::simd::BitCast<bfloat16_t>(x);
}

ASCOPS_DIRECTED(__float2bfloat16, bfloat16_t, float)
ASCOPS_SATURATING(__float2bfloat16, bfloat16_t, float)
ASCOPS_ROUNDINGS(__float22bfloat162, bfloat16x2_t, float2)
ASCOPS_SATURATING(__float22bfloat162, bfloat16x2_t, float2)
ASCOPS_ROUNDINGS(__bfloat162bfloat16, bfloat16_t, bfloat16_t)
ASCOPS_ROUNDINGS(__half2bfloat16, bfloat16_t, half)
ASCOPS_ROUNDINGS(__bfloat162int, int, bfloat16_t)
ASCOPS_ROUNDINGS(__bfloat162uint, unsigned int, bfloat16_t)
ASCOPS_ROUNDINGS(__bfloat162ll, long long, bfloat16_t)
ASCOPS_ROUNDINGS(__bfloat162ull, unsigned long long, bfloat16_t)
ASCOPS_ROUNDINGS(__int2bfloat16, bfloat16_t, int)
ASCOPS_ROUNDINGS(__uint2bfloat16, bfloat16_t, unsigned int)
ASCOPS_ROUNDINGS(__ll2bfloat16, bfloat16_t, long long)
ASCOPS_ROUNDINGS(__ull2bfloat16, bfloat16_t, unsigned long long)

ASCOPS_PAIRS(bfloat16, bfloat16_t, bfloat16x2_t)
inline bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }
inline bfloat16x2_t __float2bfloat162_rn(float x) { return {x, x}; }

#define ASCRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define ASCRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define ASCRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define ASCRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define ASCRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define ASCRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
