// Elementary and special functions of a piece of floats, each within a few units in the last place.
#pragma once

#include "highlevel/piece.h"

namespace ascops::highlevel {

constexpr float kInfinity = __builtin_inff(), kNan = __builtin_nanf(""), kPi = 3.14159265f,
                kLn2 = 0.693147181f;

// The coefficients start with that of the highest power.
template <typename V, int size>
V Polynomial(const V& x, const float (&coefficients)[size]) {
  V y = Like(x, coefficients[0]);
  for (int i = 1; i < size; ++i) y = y * x + coefficients[i];
  return y;
}

// `y`, negated where `x` has its sign bit set.
template <typename V>
V TimesSign(const V& y, const V& x) {
  return If(x.template Bits<int32_t>() < 0, -y, y);
}

// A number with about twice a float's bits: the rounded result of an operation, and its error.
template <typename V>
struct Pair {
  V high, low;
};

template <typename V>
Pair<V> ExactSum(const V& a, const V& b) {
  const V sum = a + b, from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// Into parts of 12 bits, whose products are exact.
template <typename V>
Pair<V> Split(const V& x) {
  const V high = (x.template Bits<int32_t>() & -4096).template Bits<float>();
  return {high, x - high};
}

template <typename V>
Pair<V> ExactProduct(const V& a, const V& b) {
  const auto [a1, a0] = Split(a);
  const auto [b1, b0] = Split(b);
  const V product = a * b;
  return {product, a1 * b1 - product + a1 * b0 + a0 * b1 + a0 * b0};
}

template <typename V>
V Log1p(const V& x) {
  const V sum = x + 1;
  return If((sum == 1) | (x == kInfinity), x, Ln(sum) * (x / (sum - 1)));
}

// (e^x - 1 - x) / x^2, for |x| up to 0.5.
template <typename V>
V ExpTail(const V& x) {
  return Polynomial(
      x, {1 / 362880.f, 1 / 40320.f, 1 / 5040.f, 1 / 720.f, 1 / 120.f, 1 / 24.f, 1 / 6.f, 0.5f});
}

template <typename V>
V Expm1(const V& x) {
  return If(Abs(x) < 0.5f, x + x * x * ExpTail(x), Exp(x) - 1);
}

// An angle, as a number of right angles from 0 to 3, and the sine and cosine of what is left.
template <typename V>
struct Angle {
  static Angle Of(const V& x) {
    V quarters = Whole(x * (2 / kPi)), rest = x;
    // Of pi / 2. All but the last have 8 bits, so that 16 bits of quarters leave them exact.
    const float parts[] = {0x1.92p0f, 0x1.fcp-12f, -0x1.58p-21f, 0x1.1p-30f, 0x1.68c234p-39f};
    for (const float part : parts) rest = rest - quarters * part;
    if (const auto far = Abs(x) > 65504; far.Any()) {
      const Pair<V> turns = InQuarters(x);
      quarters = If(far, turns.high, quarters);
      rest = If(far, turns.low * (kPi / 2), rest);
    }
    const V square = rest * rest;
    return {
        quarters - 4 * Whole(quarters * 0.25f, RoundMode::CAST_FLOOR),
        rest + rest * square * Polynomial(square, {1 / 362880.f, -1 / 5040.f, 1 / 120.f, -1 / 6.f}),
        Polynomial(square, {-1 / 3628800.f, 1 / 40320.f, -1 / 720.f, 1 / 24.f, -0.5f, 1.f})};
  }

  // The whole and the fraction of 2x / pi, less whole turns. It multiplies by 12 bits of 2 / pi at
  // a time, which is exact, and drops the turns from each product.
  static Pair<V> InQuarters(const V& x) {
    const int16_t digits[] = {0xa2f, 0x983, 0x6e4, 0xe44, 0x152, 0x9fc, 0x275, 0x7d1,
                              0xf53, 0x4dd, 0xc0d, 0xb62, 0x959, 0x93c, 0x439, 0x041};
    const Pair<V> split = Split(x);
    V parts[] = {split.high, split.low}, whole = Like(x, 0), fraction = whole, error = whole;
    for (const int16_t digit : digits) {
      for (V& part : parts) {
        part = part * 0x1p-12f;
        const V product = part * digit;
        const Pair<V> sum = ExactSum(fraction, product - 4 * Whole(product * 0.25f));
        const V carry = Whole(sum.high);
        whole = whole + carry, fraction = sum.high - carry, error = error + sum.low;
      }
    }
    return {whole, fraction + error};
  }

  auto Odd() const { return (quarters == 1) | (quarters == 3); }
  V Sin() const {
    const V y = If(Odd(), cosine, sine);
    return If(quarters >= 2, -y, y);
  }
  V Cos() const {
    const V y = If(Odd(), sine, cosine);
    return If((quarters == 1) | (quarters == 2), -y, y);
  }
  V Tan() const { return If(Odd(), -cosine / sine, sine / cosine); }

  V quarters, sine, cosine;
};

template <typename V>
V Atan(const V& x) {
  const V a = Abs(x);
  const auto steep = a > 2.41421356f, slanted = a > 0.414213562f;
  const V t = If(steep, -1 / a, If(slanted, (a - 1) / (a + 1), a)), square = t * t;
  const V tail = Polynomial(square, {-1 / 19.f, 1 / 17.f, -1 / 15.f, 1 / 13.f, -1 / 11.f, 1 / 9.f,
                                     -1 / 7.f, 1 / 5.f, -1 / 3.f});
  return TimesSign(If(steep, kPi / 2, If(slanted, kPi / 4, Like(a, 0))) + (t + t * square * tail),
                   x);
}

// e^a / 2, which is finite a little further than e^a is.
template <typename V>
V HalfExp(const V& a) {
  const V root = Exp(a * 0.5f);
  return root * 0.5f * root;
}

template <typename V>
V Sinh(const V& x) {
  const V a = Abs(x), e = Expm1(a);
  return TimesSign(If(a < 80, (e + e / (e + 1)) * 0.5f, HalfExp(a)), x);
}

template <typename V>
V Cosh(const V& x) {
  const V a = Abs(x), e = Exp(a);
  return If(a < 80, (e + 1 / e) * 0.5f, HalfExp(a));
}

template <typename V>
V Tanh(const V& x) {
  const V a = Abs(x), e = Expm1(a + a);
  return TimesSign(If(a > 20, 1, e / (e + 2)), x);
}

template <typename V>
V Asinh(const V& x) {
  const V a = Abs(x), square = a * a;
  return TimesSign(If(a > 1e8f, Ln(a) + kLn2, Log1p(a + square / (1 + Sqrt(1 + square)))), x);
}

template <typename V>
V Acosh(const V& x) {
  const V t = x - 1;
  return If(x < 1, kNan, If(x > 1e8f, Ln(x) + kLn2, Log1p(t + Sqrt(t * (t + 2)))));
}

template <typename V>
V Atanh(const V& x) {
  const V a = Abs(x);
  return TimesSign(Log1p((a + a) / (1 - a)) * 0.5f, x);
}

// For a >= 0. The polynomial is a least-squares fit of erfc(a) e^(a^2) / t.
template <typename V>
V UpperTail(const V& a) {
  const V t = 2 / (2 + a);
  const V fit = Polynomial(
      t - 0.5f, {0.010664166f, -0.0663697869f, 0.0463929214f, 0.0971064344f, -0.102911606f,
                 -0.172006235f, 0.145740256f, 0.558942735f, 0.687160969f, 0.510791361f});
  const auto [high, low] = Split(a);
  return If(a > 11, 0, t * fit * Exp(-low * (a + high)) * Exp(-high * high));
}

template <typename V>
V Erf(const V& x) {
  const V a = Abs(x);
  const V series =
      Polynomial(a * a, {1 / 76204800.f, -1 / 6894720.f, 1 / 685440.f, -1 / 75600.f, 1 / 9360.f,
                         -1 / 1320.f, 1 / 216.f, -1 / 42.f, 1 / 10.f, -1 / 3.f, 1.f});
  return TimesSign(If(a < 1, series * 1.12837917f * a, 1 - UpperTail(a)), x);
}

template <typename V>
V Erfc(const V& x) {
  const V tail = UpperTail(Abs(x));
  return If(x < 0, 2 - tail, tail);
}

template <typename V>
V Lgamma(const V& x) {
  const V a = Abs(x), n = Whole(a), t = a - n;
  // A least-squares fit of lgamma(2 + t), from which gamma(z + 1) = z gamma(z) leads to the rest.
  const V near_two = t * Polynomial(t, {-0.000266337622f, 0.000570185599f, -0.00117959431f,
                                        0.00287889736f, -0.00738715427f, 0.0205816217f,
                                        -0.0673522353f, 0.322467029f, 0.422784328f});
  V factors = If(n < 2, If(n < 1, a * (a + 1), a), 1);
  for (int k = 2; k < 8; ++k) factors = If(n > k, factors * (t + k), factors);
  const V small = If(n < 2, near_two - Ln(factors), near_two + Ln(factors));
  const V stirling = (a - 0.5f) * (Ln(a) - 1) + 0.418938533f +
                     Polynomial(1 / (a * a), {1 / 1260.f, -1 / 360.f, 1 / 12.f}) / a;
  const V y = If(a < 8, small, stirling);
  const V reflected = Ln(kPi / (a * Abs(Angle<V>::Of(t * kPi).Sin()))) - y;
  return If((a == kInfinity) | ((x < 0) & (t == 0)), kInfinity, If(x < -1e-10f, reflected, y));
}

template <typename V>
V Digamma(const V& x) {
  const auto negative = x < 0;
  // digamma(z) = digamma(z + 1) - 1 / z leads to where the asymptotic series holds.
  V z = If(negative, 1 - x, x), steps = Like(x, 0);
  for (int k = 0; k < 6; ++k) {
    const auto low = z < 6;
    steps = If(low, steps + 1 / z, steps);
    z = If(low, z + 1, z);
  }
  const V w = 1 / (z * z), t = x - Whole(x);
  const V y = Ln(z) - 0.5f / z - w * Polynomial(w, {1 / 252.f, -1 / 120.f, 1 / 12.f}) - steps;
  return If(negative, If(t == 0, kNan, y - kPi / Angle<V>::Of(t * kPi).Tan()), y);
}

constexpr float kLn2High = 0x1.62e4p-1f, kLn2Low = 1.42860682e-6f;

// For a finite a > 0.
template <typename V>
Pair<V> LongLn(const V& a) {
  const auto subnormal = a < 0x1p-126f;
  const auto bits = If(subnormal, a * 0x1p24f, a).template Bits<int32_t>();
  const auto exponent = (bits - 0x3f3504f3) >> 23;  // That leaves m between the roots of 0.5 and 2.
  const V m = (bits - (exponent << 23)).template Bits<float>();
  const V e = As<float>(exponent) - If(subnormal, 24, Like(a, 0));
  // ln m = 2 atanh s, for s = (m - 1) / (m + 1).
  const V above = m + 1, s = (m - 1) / above, square = s * s;
  const Pair<V> back = ExactProduct(s, above);
  const V s_low = (m - 1 - back.high - back.low - s * (m - (above - 1))) / above;
  const V tail = s * square * Polynomial(square, {2 / 11.f, 2 / 9.f, 2 / 7.f, 2 / 5.f, 2 / 3.f});
  const Pair<V> sum = ExactSum(e * kLn2High, s + s);
  return ExactSum(sum.high, sum.low + e * kLn2Low + 2 * s_low * (1 + square) + tail);
}

// For |t| < 128. It rounds almost only once, so that a power which is a float comes out exact.
template <typename V>
V LongExp(const Pair<V>& t) {
  const V n = Whole(t.high / kLn2);
  const auto [r, r_low] = ExactSum(t.high - n * kLn2High, t.low - n * kLn2Low);
  const Pair<V> sum = ExactSum(Like(r, 1), r);
  const V y = sum.high + (sum.low + r_low * sum.high + r * r * ExpTail(r));
  const auto exponent = As<int32_t>(n), first = exponent >> 1;
  return y * ((first + 127) << 23).template Bits<float>() *
         ((exponent - first + 127) << 23).template Bits<float>();
}

template <typename V>
V RealPower(const V& x, const V& y) {
  const V a = Abs(x), rough = y * Ln(a);
  const Pair<V> ln = LongLn(a), t = ExactProduct(y, ln.high);
  const V size = If(Abs(rough) < 120, LongExp<V>({t.high, t.low + y * ln.low}), Exp(rough));
  const V one_or_size = If((a == 1) | (y == 0), 1, size);
  const auto whole = Whole(y) == y, odd = whole & (Whole(y * 0.5f) != y * 0.5f);
  return If((x < 0) & (a < kInfinity) & !whole, kNan,
            If(odd, TimesSign(one_or_size, x), one_or_size));
}

// Exactly, by long division with digits of 10 bits.
template <typename V>
V Remainder(const V& x, const V& y) {
  const V b = Abs(y);
  V rest = If((Abs(x) < kInfinity) & (b > 0), Abs(x), kNan), unit = b;
  for (auto more = rest > unit * 2048; more.Any(); more = rest > unit * 2048) {
    unit = If(more, unit * 1024, unit);
  }
  for (;;) {
    const V digit = Whole(rest / unit, RoundMode::CAST_TRUNC);
    const auto [high, low] = Split(unit);
    rest = rest - digit * high - digit * low;
    rest = If(rest < 0, rest + unit, rest);
    const auto more = unit > b;
    if (!more.Any()) return If(Abs(x) < b, x, TimesSign(rest, x));
    unit = If(more, unit * 0x1p-10f, unit);
  }
}

template <typename V>
V Hypot(const V& x, const V& y) {
  const V a = Abs(x), b = Abs(y), most = Max(a, b);
  const V scale = If(most > 0x1p60f, 0x1p-70f, If(most < 0x1p-50f, 0x1p90f, Like(a, 1)));
  const V u = a * scale, v = b * scale;
  return If((a == kInfinity) | (b == kInfinity), kInfinity, Sqrt(u * u + v * v) / scale);
}

template <typename V>
V Fma(const V& a, const V& b, const V& c) {
  const Pair<V> product = ExactProduct(a, b), sum = ExactSum(product.high, c);
  const V error = sum.low + product.low;
  return If(Abs(error) > 0, sum.high + error, sum.high);
}

// x / (1 + e^-t), without the overflow of e^-t.
template <typename V>
V Gated(const V& x, const V& t) {
  const V e = Exp(-Abs(t));
  return If(t < 0, x * e, x) / (1 + e);
}

}  // namespace ascops::highlevel
