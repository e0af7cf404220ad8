// The element-wise mathematical calls.
//
// Calls: A?(Sin|Cos|Tan|sin|cos|tan)h? SinCos Log(2|10)? Power Erfc? Lgamma Digamma Floor Ceil
// Calls: Round Trunc Rint Frac Fmod Hypot Fma Sign Clamp(Max|Min)? Exp<[^(]*,\w+ Axpy([^,]*,){4}\w*
#pragma once

#include "highlevel/functions.h"
#include "highlevel/map.h"

namespace ascops::highlevel {

// Of integers, wrapping round. A negative exponent gives the quotient of 1 by the power.
template <typename T>
Piece<T> WholePower(const Piece<T>& x, const Piece<T>& y) {
  constexpr bool kHasSign = T(-1) < 0;
  using Word = conditional_t<kHasSign, int32_t, uint32_t>;
  const auto base = As<Word>(x), exponent = As<Word>(y);
  auto square = base.template Bits<uint32_t>(), power = Like(square, 1);
  for (auto bits = exponent.template Bits<uint32_t>(); (bits > 0).Any(); bits = bits >> 1) {
    power = If((bits & 1) == 1, power * square, power);
    square = square * square;
  }
  if constexpr (kHasSign) power = If((exponent < 0) & (base != 1) & (base != -1), 0, power);
  return As<Raw<T>>(power & Raw<T>(-1)).template Bits<T>();
}

struct PowerOf {
  template <typename T>
  Piece<T> operator()(const Piece<T>& x, const Piece<T>& y) const {
    if constexpr (kIsFloat<T>) {
      return RealPower(x, y);
    } else {
      return WholePower(x, y);
    }
  }
};

// e^floor(x), times that many terms of the series for the fraction.
template <int terms>
struct SeriesExp {
  template <typename V>
  V operator()(const V& x) const {
    if (terms == 0) return Exp(x);
    const V whole = Whole(x, RoundMode::CAST_FLOOR), fraction = x - whole;
    V series = Like(x, 1);
    for (int n = terms; n > 0; --n) series = 1 + series * fraction / n;
    return If(Abs(x) < kInfinity, Exp(whole) * series, Exp(x));
  }
};

template <typename T>
void SineAndCosine(const LocalTensor<T>& sines, const LocalTensor<T>& cosines,
                   const LocalTensor<T>& src, const Temporary& temporary, uint32_t count) {
  Call<T> call(kSinCos, temporary, count,
               {Result("first destination", sines, count),
                Result("second destination", cosines, count), Source("source", src, count)});
  if constexpr (Takes<kSinCos, T>()) {
    EachPiece(count, [&](uint32_t at, uint32_t lanes) {
      const auto x = Load(call, src, at, lanes);
      const auto angle = Angle<Piece<Wide<T>>>::Of(x);
      Store(sines, at, If(x == 0, x, angle.Sin()));
      Store(cosines, at, angle.Cos());
    });
  }
}

template <typename T, typename U>
void AddMultiple(const LocalTensor<T>& dst, const LocalTensor<U>& src, U factor,
                 const Temporary& temporary, uint32_t count) {
  Call<U> call(kAxpy, temporary, count,
               {Result("destination", dst, count), Source("source", src, count)});
  if constexpr (Takes<kAxpy, U>()) {
    EachPiece(count, [&](uint32_t at, uint32_t lanes) {
      Store(dst, at, Load(call, dst, at, lanes) + Load(call, src, at, lanes) * factor);
    });
  }
}

ASCOPS_OF_X(Sin, If(x == 0, x, Angle<V>::Of(x).Sin()))
ASCOPS_OF_X(Cos, Angle<V>::Of(x).Cos())
ASCOPS_OF_X(Tan, If(x == 0, x, Angle<V>::Of(x).Tan()))
ASCOPS_OF_X(Asin, Atan(x / Sqrt((1 - x) * (1 + x))))
ASCOPS_OF_X(Acos, 2 * Atan(Sqrt((1 - x) / (1 + x))))
ASCOPS_OF_X(Atan, Atan(x))
ASCOPS_OF_X(Sinh, Sinh(x))
ASCOPS_OF_X(Cosh, Cosh(x))
ASCOPS_OF_X(Tanh, Tanh(x))
ASCOPS_OF_X(Asinh, Asinh(x))
ASCOPS_OF_X(Acosh, Acosh(x))
ASCOPS_OF_X(Atanh, Atanh(x))
ASCOPS_OF_X(Log, Ln(x))
ASCOPS_OF_X(Log2, Ln(x) / kLn2)
ASCOPS_OF_X(Log10, Ln(x) / 2.30258509f)
ASCOPS_OF_X(Erf, Erf(x))
ASCOPS_OF_X(Erfc, Erfc(x))
ASCOPS_OF_X(Lgamma, Lgamma(x))
ASCOPS_OF_X(Digamma, Digamma(x))
ASCOPS_OF_X(Floor, Whole(x, RoundMode::CAST_FLOOR))
ASCOPS_OF_X(Ceil, Whole(x, RoundMode::CAST_CEIL))
ASCOPS_OF_X(Round, Whole(x))
ASCOPS_OF_X(Rint, Whole(x))
ASCOPS_OF_X(Trunc, Whole(x, RoundMode::CAST_TRUNC))
ASCOPS_OF_X(Frac, x - Whole(x, RoundMode::CAST_TRUNC))
ASCOPS_OF_X(Sign, If(x > 0, 1, If(x < 0, -1, Like(x, 0))))
ASCOPS_OF_XY(Fmod, Remainder(x, y))
ASCOPS_OF_XY(Hypot, Hypot(x, y))
ASCOPS_OF_XY(ClampMax, If(x > y, y, x))
ASCOPS_OF_XY(ClampMin, If(x < y, y, x))
ASCOPS_FORMULA(Fma, (const V& a, const V& b, const V& c), Fma(a, b, c))
ASCOPS_FORMULA(Clamp, (const V& x, const V& least, const V& most), Min(Max(x, least), most))

}  // namespace ascops::highlevel

namespace AscendC {

// Where a page reserves isReuseSource, it has no name here and no effect.
#define ASCOPS_UNARY(Name) ASCOPS_MAP(Name, ASCOPS_PLAIN, ASCOPS_ONE_SOURCE, (), src)
#define ASCOPS_SPOILS reuse && sizeof(T) == 4
#define ASCOPS_WITH_CONFIG(Name, usual, parameters, spoils, ...)                                 \
  ASCOPS_MAP(Name, (typename T, bool reuse = false, ascops::Fixed<Name##Config> config = usual), \
             parameters, (spoils, config.algo != usual.algo), __VA_ARGS__)

ASCOPS_WITH_CONFIG(Sin, defaultSinConfig, ASCOPS_ONE_SOURCE, ASCOPS_SPOILS, src)
ASCOPS_WITH_CONFIG(Cos, defaultCosConfig, ASCOPS_ONE_SOURCE, ASCOPS_SPOILS, src)
ASCOPS_WITH_CONFIG(Atan, defaultAtanConfig, ASCOPS_ONE_SOURCE, false, src)
ASCOPS_WITH_CONFIG(Tanh, DEFAULT_TANH_CONFIG, ASCOPS_ONE_SOURCE, false, src)
ASCOPS_WITH_CONFIG(Erf, defaultErfConfig, ASCOPS_ONE_SOURCE, false, src)
ASCOPS_WITH_CONFIG(Fmod, DEFAULT_FMOD_CONFIG, ASCOPS_TWO_SOURCES, false, src0, src1)
ASCOPS_WITH_CONFIG(Power, defaultPowerConfig, ASCOPS_TWO_SOURCES, false, src0, src1)
ASCOPS_WITH_CONFIG(Power, defaultPowerConfig,
                   (const LocalTensor<T>& dst, const LocalTensor<T>& x, const detail::Same<T>& y),
                   false, x, detail::Scalar<T>{y})
ASCOPS_WITH_CONFIG(Power, defaultPowerConfig,
                   (const LocalTensor<T>& dst, const detail::Same<T>& x, const LocalTensor<T>& y),
                   false, detail::Scalar<T>{x}, y)
ASCOPS_MAP(Lgamma, (typename T, bool reuse = false), ASCOPS_ONE_SOURCE, (ASCOPS_SPOILS), src)
ASCOPS_MAP(Digamma, (typename T, bool reuse = false), ASCOPS_ONE_SOURCE, (ASCOPS_SPOILS), src)
ASCOPS_UNARY(Tan)
ASCOPS_UNARY(Asin)
ASCOPS_UNARY(Acos)
ASCOPS_UNARY(Sinh)
ASCOPS_UNARY(Cosh)
ASCOPS_UNARY(Asinh)
ASCOPS_UNARY(Acosh)
ASCOPS_UNARY(Atanh)
ASCOPS_UNARY(Log)
ASCOPS_UNARY(Log2)
ASCOPS_UNARY(Log10)
ASCOPS_UNARY(Erfc)
ASCOPS_UNARY(Floor)
ASCOPS_UNARY(Ceil)
ASCOPS_UNARY(Round)
ASCOPS_UNARY(Trunc)
ASCOPS_UNARY(Frac)
ASCOPS_UNARY(Sign)
ASCOPS_MAP(Hypot, ASCOPS_PLAIN, ASCOPS_TWO_SOURCES, (), src0, src1)
ASCOPS_MAP(Rint, (ascops::Fixed<RintConfig> = DEFAULT_RINT_CONFIG, typename T), ASCOPS_ONE_SOURCE,
           (), src)
ASCOPS_MAP(Fma, (ascops::Fixed<FmaConfig> = DEFAULT_FMA_CONFIG, typename T),
           (const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
            const LocalTensor<T>& c),
           (), a, b, c)

ASCOPS_FORMS(Exp, (typename T, uint8_t terms, bool reuse = false), ASCOPS_ONE_SOURCE,
             (highlevel::Count count),
             highlevel::Map<highlevel::kExp, T>(highlevel::SeriesExp<terms>{}, {ASCOPS_SPOILS}, tmp,
                                                count, dst, src))

#define ASCOPS_BOUNDED(Name)                                                                     \
  ASCOPS_FORMS(Name, ASCOPS_PLAIN, ASCOPS_ONE_SOURCE,                                            \
               (detail::Same<T> bound, highlevel::Count count),                                  \
               highlevel::Map<highlevel::k##Name, T>(highlevel::Name##Of{}, {}, tmp, count, dst, \
                                                     src, detail::Scalar<T>{bound}))
ASCOPS_BOUNDED(ClampMax)
ASCOPS_BOUNDED(ClampMin)
#undef ASCOPS_BOUNDED
#undef ASCOPS_UNARY
#undef ASCOPS_WITH_CONFIG
#undef ASCOPS_SPOILS

template <ascops::Fixed<ClampConfig> = DEFAULT_CLAMP_CONFIG, typename T, typename Least,
          typename Most>
inline void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Least& least,
                  const Most& most, highlevel::Count count) {
  highlevel::Map<highlevel::kClamp, T>(highlevel::ClampOf{}, {}, highlevel::Stack(), count, dst,
                                       src, highlevel::TensorOrNumber<T>(least),
                                       highlevel::TensorOrNumber<T>(most));
}

template <typename T, typename U, bool = false>
inline void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, detail::Same<U> factor,
                 const LocalTensor<uint8_t>& tmp, checker::Amount<uint32_t> count) {
  static_assert(sizeof(T) >= sizeof(U), "the source must not be wider than the destination");
  highlevel::AddMultiple(dst, src, factor, tmp, count);
}

ASCOPS_FORMS(SinCos, (ascops::Fixed<SinCosConfig> = DEFAULT_SINCOS_CONFIG, typename T),
             (const LocalTensor<T>& sines, const LocalTensor<T>& cosines,
              const LocalTensor<T>& src),
             (checker::Amount<uint32_t> count),
             highlevel::SineAndCosine(sines, cosines, src, tmp, count))

}  // namespace AscendC
