// Float maths. docs/simt.md gives the error of each function.
//
// <math.h> supplies what compiles to an instruction or two: sqrtf, fabsf, floorf, ceilf, truncf,
// rintf, copysignf, fmaf, isnan, isinf and isfinite.
#pragma once

#include <math.h>

#include "ascendc/language.h"
#include "engine/special.h"
#include "engine/trig.h"

// A call into the C library would keep a loop scalar. These bodies replace its functions where
// they are called and define no symbol, so the library's declarations and its other users stand.
#define ASCOPS_REPLACE extern inline __attribute__((gnu_inline, always_inline))

extern "C" {

// A program's host code keeps the library's, with which it may work out the right answer.
#ifndef ASCOPS_HOST_SIDE
ASCOPS_REPLACE float expf(float x) { return ascops::simd::Exp(x); }
ASCOPS_REPLACE float logf(float x) { return ascops::simd::Log(x); }
ASCOPS_REPLACE float log1pf(float x) { return ascops::simd::Log1p(x); }
ASCOPS_REPLACE float sinf(float x) { return ascops::simd::SinCos(x).sine; }
ASCOPS_REPLACE float cosf(float x) { return ascops::simd::SinCos(x).cosine; }

ASCOPS_REPLACE void sincosf(float x, float* sine, float* cosine) {
  const auto both = ascops::simd::SinCos(x);
  *sine = both.sine;
  *cosine = both.cosine;
}
#endif

ASCOPS_REPLACE float sinpif(float x) { return ascops::simd::SinCosPi(x).sine; }
ASCOPS_REPLACE float cospif(float x) { return ascops::simd::SinCosPi(x).cosine; }
ASCOPS_REPLACE float rsqrtf(float x) { return 1.0f / sqrtf(x); }

ASCOPS_REPLACE void sincospif(float x, float* sine, float* cosine) {
  const auto both = ascops::simd::SinCosPi(x);
  *sine = both.sine;
  *cosine = both.cosine;
}

ASCOPS_REPLACE float tanpif(float x) {
  const auto both = ascops::simd::SinCosPi(x);
  return both.sine / both.cosine;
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
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

// What the C library lacks. These work in double, and keep a loop scalar.
inline float erfinvf(float x) { return ascops::engine::InverseErf(x); }
inline float erfcinvf(float x) { return ascops::engine::InverseErfc(x); }
inline float erfcxf(float x) { return ascops::engine::ScaledErfc(x); }
inline float normcdff(float x) { return erfc(x * -M_SQRT1_2) / 2; }
inline float normcdfinvf(float x) { return -M_SQRT2 * ascops::engine::InverseErfc(2.0 * x); }
inline float cyl_bessel_i0f(float x) { return ascops::engine::BesselI(0, x); }
inline float cyl_bessel_i1f(float x) { return ascops::engine::BesselI(1, x); }
inline float rcbrtf(float x) { return 1 / cbrt(double{x}); }
inline float rhypotf(float x, float y) { return 1 / ascops::engine::Norm(x, y); }
inline float norm3df(float a, float b, float c) { return ascops::engine::Norm(a, b, c); }
inline float rnorm3df(float a, float b, float c) { return 1 / ascops::engine::Norm(a, b, c); }
inline float norm4df(float a, float b, float c, float d) {
  return ascops::engine::Norm(a, b, c, d);
}
inline float rnorm4df(float a, float b, float c, float d) {
  return 1 / ascops::engine::Norm(a, b, c, d);
}
inline float normf(int count, const float* x) { return ascops::engine::NormOf(count, x); }
inline float rnormf(int count, const float* x) { return 1 / ascops::engine::NormOf(count, x); }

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
