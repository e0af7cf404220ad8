// Element-wise vector calls, each in the count form and in the repeat form.
#pragma once

#include "ascendc/operands.h"
#include "engine/integers.h"
#include "engine/math.h"

#ifndef ASCOPS_CHECKED
#include "ascendc/cpu/elementwise.h"
#endif

namespace AscendC {
namespace detail {

inline constexpr struct NoConfig {
} kNoConfig;

constexpr bool KeepsSubnormals(NoConfig) { return false; }
constexpr bool KeepsSubnormals(DivConfig config) {
  return config.algo >= DivAlgo::PRECISION_0ULP_FTZ_FALSE;
}
template <typename Config>
constexpr bool KeepsSubnormals(Config config) {
  using Algo = decltype(config.algo);
  return config.algo != Algo::INTRINSIC && config.algo != Algo::PRECISION_1ULP_FTZ_TRUE;
}

// Of the engine's functions, only Exp flushes subnormals.
template <bool keeps_subnormals, typename V>
inline V Exponential(V x) {
  if constexpr (keeps_subnormals) {
    return ascops::simd::GradualExp(x);
  } else {
    return ascops::simd::Exp(x);
  }
}

}  // namespace detail

// `on_cpu` says for which T the engine can compute `formula`. That is in terms of the sources a
// and b; a call that is UPDATING has d too, the destination's old value.
#define ASCOPS_PLAIN(old)
#define ASCOPS_UPDATING(old) old,
#define ASCOPS_FLOATS detail::kIsFloat<T>
#define ASCOPS_NUMBERS detail::kIsNumber<T>
#define ASCOPS_INTEGERS (detail::kIsNumber<T> && !detail::kIsFloat<T>)

#define ASCOPS_UNARY(Name, on_cpu, formula, default_config)                                 \
  template <typename T, ascops::Fixed<decltype(default_config)> config = default_config>    \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                    \
                   checker::Amount<int32_t> count) {                                        \
    detail::Elementwise<on_cpu, true, detail::KeepsSubnormals(config)>(                     \
        #Name, [](auto a) { return formula; }, count, dst, src);                            \
  }                                                                                         \
  template <typename T, bool set_mask = true,                                               \
            ascops::Fixed<decltype(default_config)> config = default_config, typename Mask> \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask,         \
                   checker::Field<uint8_t> repeats, const UnaryRepeatParams& params) {      \
    detail::Repeated<on_cpu, set_mask, detail::KeepsSubnormals(config)>(                    \
        #Name, [](auto a) { return formula; }, mask, repeats, detail::Dst(dst, params),     \
        detail::Src(src, params));                                                          \
  }

#define ASCOPS_BINARY_AS(Old, Name, on_cpu, formula, default_config)                          \
  template <typename T, ascops::Fixed<decltype(default_config)> config = default_config>      \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                     \
                   const LocalTensor<T>& src1, checker::Amount<int32_t> count) {              \
    detail::Elementwise<on_cpu, true, detail::KeepsSubnormals(config)>(                       \
        #Name, [](Old(auto d) auto a, auto b) { return formula; }, count, dst, Old(dst) src0, \
        src1);                                                                                \
  }                                                                                           \
  template <typename T, bool set_mask = true,                                                 \
            ascops::Fixed<decltype(default_config)> config = default_config, typename Mask>   \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                     \
                   const LocalTensor<T>& src1, Mask mask, checker::Field<uint8_t> repeats,    \
                   const BinaryRepeatParams& params) {                                        \
    const auto to = detail::Dst(dst, params);                                                 \
    detail::Repeated<on_cpu, set_mask, detail::KeepsSubnormals(config)>(                      \
        #Name, [](Old(auto d) auto a, auto b) { return formula; }, mask, repeats, to,         \
        Old(to) detail::Src0(src0, params), detail::Src1(src1, params));                      \
  }

#define ASCOPS_BINARY(Name, on_cpu, formula) \
  ASCOPS_BINARY_AS(ASCOPS_PLAIN, Name, on_cpu, formula, detail::kNoConfig)

// The scalar may come first, and may be the first element of a tensor.
#define ASCOPS_WITH_SCALAR(Name, on_cpu, formula)                                               \
  template <typename = void, bool set_mask = true,                                              \
            ascops::Fixed<BinaryConfig> config = DEFAULT_BINARY_CONFIG, typename T, typename A, \
            typename B>                                                                         \
  inline void Name(const LocalTensor<T>& dst, const A& src0, const B& src1,                     \
                   checker::Amount<int32_t> count) {                                            \
    detail::Elementwise<on_cpu, set_mask>(                                                      \
        #Name, [](auto a, auto b) { return formula; }, count, dst,                              \
        detail::Side<T, 0, config, B>(src0), detail::Side<T, 1, config, A>(src1));              \
  }                                                                                             \
  template <typename = void, bool set_mask = true,                                              \
            ascops::Fixed<BinaryConfig> config = DEFAULT_BINARY_CONFIG, typename T, typename A, \
            typename B, typename Mask>                                                          \
  inline void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, Mask mask,          \
                   checker::Field<uint8_t> repeats, const UnaryRepeatParams& params) {          \
    detail::Repeated<on_cpu, set_mask>(                                                         \
        #Name, [](auto a, auto b) { return formula; }, mask, repeats, detail::Dst(dst, params), \
        detail::Src(detail::Side<T, 0, config, B>(src0), params),                               \
        detail::Src(detail::Side<T, 1, config, A>(src1), params));                              \
  }

#define ASCOPS_BY_SCALAR(Name, on_cpu, formula)                                                 \
  template <typename T, bool set_mask = true>                                                   \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
                   const detail::Same<T>& scalar, checker::Amount<int32_t> count) {             \
    detail::Elementwise<on_cpu, set_mask>(                                                      \
        #Name, [](auto a, auto b) { return formula; }, count, dst, src,                         \
        detail::Scalar<T>{scalar});                                                             \
  }                                                                                             \
  template <typename T, bool set_mask = true, typename Mask>                                    \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
                   const detail::Same<T>& scalar, Mask mask, checker::Field<uint8_t> repeats,   \
                   const UnaryRepeatParams& params) {                                           \
    detail::Repeated<on_cpu, set_mask>(                                                         \
        #Name, [](auto a, auto b) { return formula; }, mask, repeats, detail::Dst(dst, params), \
        detail::Src(src, params), detail::Scalar<T>{scalar});                                   \
  }

ASCOPS_BINARY(Add, ASCOPS_NUMBERS, a + b)
ASCOPS_BINARY(Sub, ASCOPS_NUMBERS, a - b)
ASCOPS_BINARY(Mul, ASCOPS_NUMBERS, (a * b))
ASCOPS_BINARY_AS(ASCOPS_PLAIN, Div, ASCOPS_NUMBERS, ascops::engine::Quotient(a, b),
                 DEFAULT_DIV_CONFIG)
ASCOPS_BINARY(Max, ASCOPS_NUMBERS, ascops::simd::Max(a, b))
ASCOPS_BINARY(Min, ASCOPS_NUMBERS, ascops::simd::Min(a, b))
ASCOPS_BINARY(And, ASCOPS_INTEGERS, (a & b))
ASCOPS_BINARY(Or, ASCOPS_INTEGERS, a | b)
ASCOPS_BINARY(AddRelu, ASCOPS_NUMBERS, ascops::engine::PositiveSum(a, b))
ASCOPS_BINARY(SubRelu, ASCOPS_NUMBERS, ascops::engine::PositiveDifference(a, b))
ASCOPS_BINARY(AbsSub, ASCOPS_FLOATS, ascops::simd::Abs(a - b))
ASCOPS_BINARY(Prelu, ASCOPS_FLOATS, a < 0 ? a * b : a)
ASCOPS_BINARY_AS(ASCOPS_UPDATING, FusedMulAdd, ASCOPS_NUMBERS, ascops::simd::Fma(d, a, b),
                 detail::kNoConfig)
ASCOPS_BINARY_AS(ASCOPS_UPDATING, MulAddRelu, ASCOPS_FLOATS,
                 ascops::simd::Max(ascops::simd::Fma(d, a, b), decltype(a){}), detail::kNoConfig)
ASCOPS_BINARY_AS(ASCOPS_UPDATING, FusedMulAddRelu, ASCOPS_FLOATS,
                 ascops::simd::Max(ascops::simd::Fma(d, a, b), decltype(a){}), detail::kNoConfig)
ASCOPS_WITH_SCALAR(Adds, ASCOPS_NUMBERS, a + b)
ASCOPS_WITH_SCALAR(Subs, ASCOPS_NUMBERS, a - b)
ASCOPS_WITH_SCALAR(Muls, ASCOPS_NUMBERS, (a * b))
ASCOPS_WITH_SCALAR(Divs, ASCOPS_NUMBERS, ascops::engine::Quotient(a, b))
ASCOPS_WITH_SCALAR(Maxs, ASCOPS_NUMBERS, ascops::simd::Max(a, b))
ASCOPS_WITH_SCALAR(Mins, ASCOPS_NUMBERS, ascops::simd::Min(a, b))
ASCOPS_WITH_SCALAR(Ands, ASCOPS_INTEGERS, (a & b))
ASCOPS_WITH_SCALAR(Ors, ASCOPS_INTEGERS, a | b)
ASCOPS_BY_SCALAR(LeakyRelu, ASCOPS_FLOATS, a < 0 ? a * b : a)
ASCOPS_BY_SCALAR(ShiftLeft, ASCOPS_INTEGERS, ascops::engine::ShiftedLeft(a, b[0]))
ASCOPS_BY_SCALAR(ShiftRight, ASCOPS_INTEGERS, ascops::engine::ShiftedRight(a, b[0]))
ASCOPS_UNARY(Abs, ASCOPS_NUMBERS, ascops::engine::Magnitude(a), detail::kNoConfig)
ASCOPS_UNARY(Neg, ASCOPS_NUMBERS, -a, detail::kNoConfig)
ASCOPS_UNARY(Not, ASCOPS_INTEGERS, ~a, detail::kNoConfig)
ASCOPS_UNARY(Relu, ASCOPS_NUMBERS, ascops::simd::Max(a, decltype(a){}), detail::kNoConfig)
ASCOPS_UNARY(Sqrt, ASCOPS_FLOATS, ascops::simd::Sqrt(a), DEFAULT_SQRT_CONFIG)
ASCOPS_UNARY(Rsqrt, ASCOPS_FLOATS, 1.0f / ascops::simd::Sqrt(a), DEFAULT_RSQRT_CONFIG)
ASCOPS_UNARY(Reciprocal, ASCOPS_NUMBERS, ascops::engine::Quotient(decltype(a){} + 1, a),
             DEFAULT_RECIPROCAL_CONFIG)
ASCOPS_UNARY(Exp, ASCOPS_FLOATS, detail::Exponential<detail::KeepsSubnormals(config)>(a),
             DEFAULT_EXP_CONFIG)
ASCOPS_UNARY(Ln, ASCOPS_FLOATS, ascops::simd::Log(a), DEFAULT_LN_CONFIG)
#undef ASCOPS_PLAIN
#undef ASCOPS_UPDATING
#undef ASCOPS_FLOATS
#undef ASCOPS_NUMBERS
#undef ASCOPS_INTEGERS
#undef ASCOPS_UNARY
#undef ASCOPS_BINARY_AS
#undef ASCOPS_BINARY
#undef ASCOPS_WITH_SCALAR
#undef ASCOPS_BY_SCALAR

// With `round`, the last bit shifted out of a signed number is added to the result.
template <typename T, bool set_mask = true, typename Mask>
inline void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const detail::Same<T>& scalar, Mask mask, checker::Field<uint8_t> repeats,
                       const UnaryRepeatParams& params, bool round) {
  if (!round) return ShiftRight<T, set_mask>(dst, src, scalar, mask, repeats, params);
  detail::Repeated<detail::kIsNumber<T> && !detail::kIsFloat<T>, set_mask, true>(
      "ShiftRight", [](auto a, auto b) { return ascops::engine::RoundedRight(a, b[0]); }, mask,
      repeats, detail::Dst(dst, params), detail::Src(src, params), detail::Scalar<T>{scalar});
}

namespace detail {

// dst += a * b. The sources may be half when the destination is float.
template <typename T, typename U>
struct Accumulate {
  static_assert(Std::is_same_v<T, U> || (Std::is_same_v<T, float> && Std::is_same_v<U, half>),
                "the sources must have the destination's type, or be half when it is float");

  template <typename V>
  V operator()(V d, V a, V b) const {
    return ascops::simd::Fma(a, b, d);
  }
};

inline constexpr auto kIdentity = [](auto a) { return a; };

}  // namespace detail

template <typename T, typename U>
inline void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0,
                      const LocalTensor<U>& src1, checker::Amount<int32_t> count) {
  detail::Elementwise<detail::kIsNumber<T>>("MulAddDst", detail::Accumulate<T, U>(), count, dst,
                                            dst, src0, src1);
}

template <typename T, typename U, bool set_mask = true, typename Mask>
inline void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& src0,
                      const LocalTensor<U>& src1, Mask mask, checker::Field<uint8_t> repeats,
                      const BinaryRepeatParams& params) {
  const auto to = detail::Dst(dst, params);
  detail::Repeated<detail::kIsNumber<T>, set_mask>("MulAddDst", detail::Accumulate<T, U>(), mask,
                                                   repeats, to, to, detail::Src0(src0, params),
                                                   detail::Src1(src1, params));
}

template <typename T, typename U>
inline void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                 const detail::Same<U>& scalar, checker::Amount<int32_t> count) {
  detail::Elementwise<detail::kIsNumber<T>>("Axpy", detail::Accumulate<T, U>(), count, dst, dst,
                                            src, detail::Scalar<U>{scalar});
}

template <typename T, typename U, bool set_mask = true, typename Mask>
inline void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                 const detail::Same<U>& scalar, Mask mask, checker::Field<uint8_t> repeats,
                 const UnaryRepeatParams& params) {
  const auto to = detail::Dst(dst, params);
  detail::Repeated<detail::kIsNumber<T>, set_mask>("Axpy", detail::Accumulate<T, U>(), mask,
                                                   repeats, to, to, detail::Src(src, params),
                                                   detail::Scalar<U>{scalar});
}

template <typename T>
inline void Duplicate(const LocalTensor<T>& dst, const detail::Same<T>& scalar,
                      checker::Amount<int32_t> count) {
  detail::Elementwise<detail::kIsNumber<T>>("Duplicate", detail::kIdentity, count, dst,
                                            detail::Scalar<T>{scalar});
}

template <typename T>
inline void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& first,
                      checker::Amount<int32_t> count) {
  detail::Elementwise<true>("Duplicate", detail::kIdentity, count, detail::Raw(dst),
                            detail::Raw(detail::Element<T>{first}));
}

template <typename T, bool set_mask = true, typename Mask>
inline void Duplicate(const LocalTensor<T>& dst, const detail::Same<T>& scalar, Mask mask,
                      checker::Field<uint8_t> repeats, checker::Field<uint16_t> block_stride,
                      checker::Field<uint8_t> repeat_stride) {
  const UnaryRepeatParams params(block_stride, 0, repeat_stride, 0);
  detail::Repeated<detail::kIsNumber<T>, set_mask>("Duplicate", detail::kIdentity, mask, repeats,
                                                   detail::Dst(dst, params),
                                                   detail::Scalar<T>{scalar});
}

template <typename T>
inline void CreateVecIndex(const LocalTensor<T>& dst, const detail::Same<T>& first,
                           checker::Amount<uint32_t> count) {
  detail::Elementwise<detail::kIsNumber<T>>("CreateVecIndex", detail::kIdentity, count, dst,
                                            detail::Indices<T>{{first}});
}

template <typename T, typename Mask>
inline void CreateVecIndex(const LocalTensor<T>& dst, const detail::Same<T>& first, Mask mask,
                           checker::Field<uint8_t> repeats, checker::Field<uint16_t> block_stride,
                           checker::Field<uint8_t> repeat_stride) {
  const UnaryRepeatParams params(block_stride, 0, repeat_stride, 0);
  detail::Repeated<detail::kIsNumber<T>, true>("CreateVecIndex", detail::kIdentity, mask, repeats,
                                               detail::Dst(dst, params),
                                               detail::Indices<T>{{first}});
}

template <typename T, bool = true>
inline void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                 checker::Amount<uint32_t> count) {
  detail::Elementwise<true>("Copy", detail::Move(), count, detail::Raw(dst), detail::Raw(src));
}

template <typename T, bool set_mask = true, typename Mask>
inline void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask,
                 checker::Field<uint8_t> repeats, const CopyRepeatParams& params) {
  detail::Repeated<true, set_mask>(
      "Copy", detail::Move(), mask, repeats,
      detail::Strided(detail::Raw(dst), params.dstStride, params.dstRepeatSize),
      detail::Strided(detail::Raw(src), params.srcStride, params.srcRepeatSize));
}

// `dst = a + b` works on the whole of dst.
#define ASCOPS_OPERATOR(op, Name)                                                                \
  template <typename T>                                                                          \
  inline auto operator op(const LocalTensor<T>& a, const LocalTensor<T>& b) {                    \
    return detail::Deferred{[=](const LocalTensor<T>& dst) { Name(dst, a, b, dst.GetSize()); }}; \
  }

ASCOPS_OPERATOR(+, Add)
ASCOPS_OPERATOR(-, Sub)
ASCOPS_OPERATOR(*, Mul)
ASCOPS_OPERATOR(/, Div)
ASCOPS_OPERATOR(&, And)
ASCOPS_OPERATOR(|, Or)
#undef ASCOPS_OPERATOR

}  // namespace AscendC
