// Functions of a float, or of a vector of floats. No branches, so scalar loops vectorise too.
#pragma once

#include "engine/simd.h"

namespace ascops::simd {

// Both give NaN if either operand is NaN.
template <typename V>
inline V Max(V a, V b) {
  return a != a ? a : (a > b ? a : b);
}

template <typename V>
inline V Min(V a, V b) {
  return a != a ? a : (a < b ? a : b);
}

template <typename F>
inline F Abs(F x) {
  return BitCast<F>(BitCast<Like<uint32_t, F>>(x) & 0x7fffffffu);
}

// The high half of x * y. With eight lanes, g++ spends most of a 64-bit product's time shuffling
// across the register, so by a constant it is a quarter faster to work in 16-bit pieces.
inline uint32_t MulHigh(uint32_t x, uint32_t y) {
  if (kLanes != 8 || !__builtin_constant_p(y)) return uint64_t{x} * y >> 32;
  const uint32_t x_high = x >> 16, x_low = x & 0xffff, y_high = y >> 16, y_low = y & 0xffff;
  // Where the middle terms could sum to 33 bits, they are halved first.
  const uint32_t halve = y_high + y_low > 0xffff;
  const uint32_t most = x_high * y_low + (x_low * y_low >> 16) + x_low * (y_high & halve);
  return x_high * y_high + (((most >> halve) + x_low * (y_high >> halve)) >> (16 - halve));
}

// Horner's rule, with the highest power's coefficient first.
template <typename F, typename... Rest>
inline F Polynomial(F x, float highest, Rest... rest) {
  F sum = Splat<F>(highest);
  ((sum = Fma(sum, x, Splat<F>(rest))), ...);
  return sum;
}

// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
constexpr float kLn2High = 0x1.62e4p-1f, kLn2Low = 0x1.7f7d1cp-20f;

// Adding this rounds a float below 2^22 to an integer, and leaves that integer in the low bits.
constexpr float kRounder = 0x1.8p23f;

// The coefficients here and in trig.h minimise the largest relative error on the reduced range.

// e^x = 2^(n-1) * 2e^r, with n the integer nearest to x / ln 2. The result is 0 below 2^-125.5:
// the chip flushes subnormals too, and many CPUs take a hundred cycles to make one.
template <typename F>
inline F Exp(F x) {
  // The low bits become the exponent field of 2^(n-1), which is finite even when n is 128.
  const F shifted = Fma(x, Splat<F>(1.44269504f), Splat<F>(kRounder + 126));
  const F n = shifted - (kRounder + 126);
  const F r = Fma(n, Splat<F>(-kLn2Low), Fma(n, Splat<F>(-kLn2High), x));
  const F series = Polynomial(r, 0x1.6a4f2p-9f, 0x1.123984p-6f, 0x1.5558aep-4f, 0x1.555492p-2f,
                              0x1.fffffcp-1f, 2.0f, 2.0f);
  const F inside = series * BitCast<F>(BitCast<Like<uint32_t, F>>(shifted) << 23);
  // Replacing results is faster than clamping x, which would lengthen the chain above.
  const F capped = x > 89.0f ? Splat<F>(__builtin_inff()) : inside;
  return x < -87.25f ? F{} : capped;
}

// The same, with subnormal results. Where they arise, adding 32 to x is exact.
template <typename F>
inline F GradualExp(F x) {
  constexpr float kExpOfMinus32 = 1.2664165549094176e-14f;
  return Exp(x < -80.0f ? x + 32.0f : x) * (x < -80.0f ? Splat<F>(kExpOfMinus32) : Splat<F>(1.0f));
}

constexpr uint32_t kRootHalfBits = 0x3f3504f3;

// ln(2^e * (1 + f)) = e * ln 2 + 2 * atanh(f / (2 + f)), for 1 + f within a root of 2 of 1.
template <typename F>
inline F LogOfParts(F e, F f) {
  const F s = f / (2.0f + f), z = s * s;
  const F series = Polynomial(z, -0x1.31e12cp-2f, -0x1.995ed2p-2f, -0x1.55557ap-1f);
  const F excess = Fma(s, Fma(z, series, f), e * -kLn2Low);
  return Fma(e, Splat<F>(kLn2High), f - excess);
}

// `finite` where x is positive and finite; elsewhere the logarithm of x. The tests are on bits,
// since the compiler tracks the range of an integer, and drops those that a kernel rules out.
template <typename F>
inline F WithLogEdges(F x, F finite) {
  using I = Like<int32_t, F>;
  const I bits = BitCast<I>(x);
  const I unless_huge = bits > 0x7f7fffff ? bits : BitCast<I>(finite);
  const I unless_negative = unless_huge | bits >> 31;  // All ones is a NaN.
  return (bits & 0x7fffffff) == 0 ? Splat<F>(-__builtin_inff()) : BitCast<F>(unless_negative);
}

template <typename F>
inline F Log(F x) {
  using I = Like<int32_t, F>;
  using U = Like<uint32_t, F>;
  // A subnormal is scaled to a normal, and the scale comes off its exponent again.
  const U bits = BitCast<I>(x) < 0x800000 ? BitCast<U>(x * 0x1p23f) - (23u << 23) : BitCast<U>(x);
  const U offset = bits - kRootHalfBits;
  const F f = BitCast<F>((offset & 0x7fffffu) + kRootHalfBits) - 1.0f;
  return WithLogEdges(x, LogOfParts(Convert<F>(BitCast<I>(offset) >> 23), f));
}

// ln(1 + x). The rounded sum only picks e; f = x / 2^e + (1 / 2^e - 1) keeps the low bits of x.
template <typename F>
inline F Log1p(F x) {
  using I = Like<int32_t, F>;
  using U = Like<uint32_t, F>;
  const F sum = 1.0f + x;
  const U exponent = (BitCast<U>(sum) - kRootHalfBits) & 0xff800000u;
  const F four_over_power = BitCast<F>(0x40800000u - exponent);  // 1 / 2^128 is not normal.
  const F f =
      BitCast<F>(BitCast<U>(x) - exponent) + Fma(four_over_power, Splat<F>(0.25f), Splat<F>(-1.0f));
  return WithLogEdges(sum, sum == 1.0f ? x : LogOfParts(Convert<F>(BitCast<I>(exponent) >> 23), f));
}

}  // namespace ascops::simd
