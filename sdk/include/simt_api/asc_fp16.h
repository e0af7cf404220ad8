// half and half2 in SIMT code: their conversions. float16_functions.h has their arithmetic.
#pragma once

#include "simt_api/float16_functions.h"

using half2 = ascops::engine::Two<half>;

inline float __half2float(half x) { return x; }
inline half __float2half(float x) { return x; }
inline half __float2half_rn(float x) { return x; }
inline half __ushort_as_half(unsigned short x) { return ascops::simd::BitCast<half>(x); }

ASCOPS_DIRECTED(__float2half, half, float)
ASCOPS_SATURATING(__float2half, half, float)
ASCOPS_ROUNDINGS(__float22half2, half2, float2)
ASCOPS_SATURATING(__float22half2, half2, float2)
ASCOPS_ROUNDINGS(__half2half, half, half)
ASCOPS_ROUNDINGS(__bfloat162half, half, bfloat16_t)
ASCOPS_ROUNDINGS(__half2int, int, half)
ASCOPS_ROUNDINGS(__half2uint, unsigned int, half)
ASCOPS_ROUNDINGS(__half2ll, long long, half)
ASCOPS_ROUNDINGS(__half2ull, unsigned long long, half)
ASCOPS_ROUNDINGS(__int2half, half, int)
ASCOPS_ROUNDINGS(__uint2half, half, unsigned int)
ASCOPS_ROUNDINGS(__ll2half, half, long long)
ASCOPS_ROUNDINGS(__ull2half, half, unsigned long long)
ASCOPS_SATURATING(__int2half, half, int)
ASCOPS_SATURATING(__uint2half, half, unsigned int)
ASCOPS_SATURATING(__ll2half, half, long long)
ASCOPS_SATURATING(__ull2half, half, unsigned long long)
ASCOPS_SATURATING(__bfloat162half, half, bfloat16_t)
ASCOPS_CONVERSION(__float2half_ro, half, float, CAST_ODD, false)
ASCOPS_CONVERSION(__float2half_ro_sat, half, float, CAST_ODD, true)
ASCOPS_CONVERSION(__float22half2_ro, half2, float2, CAST_ODD, false)
ASCOPS_CONVERSION(__float22half2_ro_sat, half2, float2, CAST_ODD, true)

ASCOPS_PAIRS(half, half, half2)

#define ASCRT_INF_FP16 __ushort_as_half(0x7c00)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7fff)
#define ASCRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define ASCRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define ASCRT_ONE_FP16 __ushort_as_half(0x3c00)
#define ASCRT_ZERO_FP16 __ushort_as_half(0x0000)
#define ASCRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
