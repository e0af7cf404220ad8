// Sines and cosines of a float. No branches, so loops that call them vectorise.
#pragma once

#include "engine/math.h"

namespace ascops::simd {

struct SineCosine {
  float sine;
  float cosine;
};

// Turns an angle by `quarters` right angles, and then gives it the sign of `x`.
inline SineCosine Turn(SineCosine angle, uint32_t quarters, float x) {
  const uint32_t sine = BitCast<uint32_t>(angle.sine), cosine = BitCast<uint32_t>(angle.cosine);
  const uint32_t swap = (sine ^ cosine) & -(quarters & 1), turn = quarters << 30;
  return {BitCast<float>(sine ^ swap ^ ((turn ^ BitCast<uint32_t>(x)) & 0x80000000u)),
          BitCast<float>(cosine ^ swap ^ ((turn + (1u << 30)) & 0x80000000u))};
}

// Of the angle pi * x. Every step of the reduction is exact.
inline SineCosine SinCosPi(float x) {
  // Floats from 2^24 up are even, so whole turns. The product keeps infinity from passing as one.
  float a = Abs(x);
  a = BitCast<int32_t>(a) < BitCast<int32_t>(0x1p24f) ? a : a * 0.0f;
  a -= (a + 0x1p24f) - 0x1p24f;
  const float shifted = Fma(a, 2.0f, kRounder);
  const float r = Fma(shifted - kRounder, -0.5f, a), z = r * r;
  const float excess = Polynomial(z, -0x1.33199p-1f, 0x1.4680a4p+1f, -0x1.4abc24p+2f);
  const float sine = Fma(r, 0x1.921fb6p+1f, r * z * excess);
  const float cosine =
      Polynomial(z, 0x1.d4f7ecp-3f, -0x1.55b2b6p+0f, 0x1.03c1bp+2f, -0x1.3bd3ccp+2f, 1.0f);
  return Turn({sine, cosine}, BitCast<uint32_t>(shifted), x);
}

// a / (2 pi) modulo 1, in units of 2^-64, for a of at least a half. Of the bits of 2 / pi, only
// 96 matter: earlier ones give whole turns, and later ones give too little.
inline uint64_t FractionOfTurn(float a) {
  static constexpr uint32_t kTwoOverPi[] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                            0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
  const uint32_t bits = BitCast<uint32_t>(a), exponent = bits >> 23;
  const int32_t first = exponent > 120 ? exponent - 120 : 0, word = first >> 5, shift = first & 31;
  const auto window = [&](int32_t i) {
    return kTwoOverPi[word + i] << shift | kTwoOverPi[word + i + 1] >> 1 >> (31 - shift);
  };
  const uint64_t mantissa = (bits & 0x7fffffu) | 0x800000u;
  return (mantissa * window(0) << 32) + mantissa * window(1) + (mantissa * window(2) >> 32);
}

// Of an angle in radians, however large.
inline SineCosine SinCos(float x) {
  const float a = Abs(x);
  const uint64_t turn = FractionOfTurn(a);
  // What lies beyond the nearest right angle, in pieces that every instruction set can convert.
  const double rest = int32_t(turn >> 30) * 0x1p30 + int32_t(turn & 0x3fffffff);
  const float reduced = static_cast<float>(rest * 0x1.921fb54442d18p-62) + a * 0.0f;
  const bool small = a < 0.785f;
  const float r = small ? a : reduced, z = r * r;
  const float sine =
      Fma(r * z, Polynomial(z, -0x1.9953fep-13f, 0x1.110778p-7f, -0x1.555546p-3f), r);
  const float cosine =
      Polynomial(z, 0x1.99e90ap-16f, -0x1.6c0c2ap-10f, 0x1.55554ap-5f, -0.5f, 1.0f);
  return Turn({sine, cosine}, small ? 0 : (uint32_t(turn >> 32) + (1u << 29)) >> 30, x);
}

}  // namespace ascops::simd
