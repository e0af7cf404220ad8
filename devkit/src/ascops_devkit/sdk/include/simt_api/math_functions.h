// Float maths. docs/simt.md gives the error of each function.
//
// <math.h> supplies what compiles to an instruction or two: sqrtf, fabsf, floorf, ceilf, truncf,
// rintf, copysignf, fmaf, isnan, isinf and isfinite.
#pragma once

#include <math.h>

#include "ascendc/language.h"
#include "engine/trig.h"

// A call into the C library would keep a loop scalar. These bodies replace its functions where
// they are called and define no symbol, so the library's declarations and its other users stand.
#define ASCOPS_REPLACE extern inline __attribute__((gnu_inline, always_inline))

extern "C" {

ASCOPS_REPLACE float expf(float x) { return ascops::simd::Exp(x); }
ASCOPS_REPLACE float logf(float x) { return ascops::simd::Log(x); }
ASCOPS_REPLACE float log1pf(float x) { return ascops::simd::Log1p(x); }
ASCOPS_REPLACE float sinf(float x) { return ascops::simd::SinCos(x).sine; }
ASCOPS_REPLACE float cosf(float x) { return ascops::simd::SinCos(x).cosine; }
ASCOPS_REPLACE float sinpif(float x) { return ascops::simd::SinCosPi(x).sine; }
ASCOPS_REPLACE float cospif(float x) { return ascops::simd::SinCosPi(x).cosine; }
ASCOPS_REPLACE float rsqrtf(float x) { return 1.0f / sqrtf(x); }

ASCOPS_REPLACE void sincosf(float x, float* sine, float* cosine) {
  const auto both = ascops::simd::SinCos(x);
  *sine = both.sine;
  *cosine = both.cosine;
}

ASCOPS_REPLACE void sincospif(float x, float* sine, float* cosine) {
  const auto both = ascops::simd::SinCosPi(x);
  *sine = both.sine;
  *cosine = both.cosine;
}

// Both drop a NaN operand.
ASCOPS_REPLACE float fmaxf(float x, float y) {
  const float larger = x > y ? x : y;
  return y != y ? x : larger;
}

ASCOPS_REPLACE float fminf(float x, float y) {
  const float smaller = x < y ? x : y;
  return y != y ? x : smaller;
}

}  // extern "C"

#undef ASCOPS_REPLACE

inline float fdividef(float x, float y) { return x / y; }

#define ASCOPS_MIN_MAX(T)                          \
  inline T min(T x, T y) { return x < y ? x : y; } \
  inline T max(T x, T y) { return x > y ? x : y; }

ASCOPS_MIN_MAX(int)
ASCOPS_MIN_MAX(long)
ASCOPS_MIN_MAX(long long)
ASCOPS_MIN_MAX(unsigned int)
ASCOPS_MIN_MAX(unsigned long)
ASCOPS_MIN_MAX(unsigned long long)
#undef ASCOPS_MIN_MAX

// The chip has these for integers only. Without this, floats would be truncated in silence.
float min(float, float) = delete;
float max(float, float) = delete;
