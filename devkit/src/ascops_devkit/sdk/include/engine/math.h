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

// Horner's rule, with the highest power's coefficient first.
template <typename F, typename... Rest>
inline F Polynomial(F x, float highest, Rest... rest) {
  F sum = Splat<F>(highest);
  ((sum = Fma(sum, x, Splat<F>(rest))), ...);
  return sum;
}

// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
constexpr float kLn2High = 0x1.62e4p-1f, kLn2Low = 0x1.7f7d1cp-20f;

// e^x = 2^n * e^r, with n the integer nearest to x / ln 2.
template <typename F>
inline F Exp(F x) {
  using I = Like<int32_t, F>;
  x = x < -104.0f ? Splat<F>(-104.0f) : x;
  x = x > 89.0f ? Splat<F>(89.0f) : x;
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
  const F shifted = Fma(x, Splat<F>(1.44269504f), Splat<F>(0x1.8p23f));
  const F n = shifted - 0x1.8p23f;
  const F r = Fma(n, Splat<F>(-kLn2Low), Fma(n, Splat<F>(-kLn2High), x));
  const F series =
      Polynomial(r, 1.0f / 5040, 1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f);
  // 2^n in two factors, since n may lie past either end of the exponent's range.
  const I power = BitCast<I>(shifted) - 0x4b400000, first = power >> 1;
  const auto scale = [](I e) { return BitCast<F>(BitCast<Like<uint32_t, F>>(e + 127) << 23); };
  return series * scale(first) * scale(power - first);
}

// ln x = e * ln 2 + 2 * atanh(f / (2 + f)), with x = 2^e * (1 + f) and 1 + f within a root of 2
// of 1.
template <typename F>
inline F Log(F x) {
  using I = Like<int32_t, F>;
  using U = Like<uint32_t, F>;
  const F normal = x < 0x1p-126f ? x * 0x1p23f : x;
  const U offset = BitCast<U>(normal) - 0x3f3504f3u;
  const F f = BitCast<F>((offset & 0x7fffffu) + 0x3f3504f3u) - 1.0f;
  const F e = Convert<F>(BitCast<I>(offset) >> 23) - (x < 0x1p-126f ? Splat<F>(23.0f) : F{});
  const F s = f / (2.0f + f), z = s * s;
  const F excess = s * (f - z * Polynomial(z, 2.0f / 9, 2.0f / 7, 2.0f / 5, 2.0f / 3));
  const F finite = Fma(e, Splat<F>(kLn2High), f - Fma(e, Splat<F>(-kLn2Low), excess));
  const F edge = x == 0.0f ? Splat<F>(-__builtin_inff()) : Splat<F>(__builtin_nanf(""));
  return x > 0.0f ? (x < __builtin_inff() ? finite : x) : edge;
}

}  // namespace ascops::simd
