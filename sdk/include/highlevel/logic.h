// The element-wise calls on truths and bits.
//
// Calls: Is(Nan|Inf|Finite) (Logical|Bitwise)(Not|And|Or|Xor)s? Xor Where
#pragma once

#include "highlevel/functions.h"
#include "highlevel/map.h"

namespace ascops::highlevel {

ASCOPS_OF_X(IsNan, x != x)
ASCOPS_OF_X(IsInf, Abs(x) == kInfinity)
ASCOPS_OF_X(IsFinite, Abs(x) < kInfinity)
ASCOPS_OF_X(LogicalNot, x == 0)
ASCOPS_OF_XY(LogicalAnd, (x != 0) & (y != 0))
ASCOPS_OF_XY(LogicalOr, (x != 0) | (y != 0))
ASCOPS_OF_XY(LogicalXor, (x != 0) ^ (y != 0))
ASCOPS_OF_X(BitwiseNot, ~x)
ASCOPS_OF_XY(BitwiseAnd, (x & y))
ASCOPS_OF_XY(BitwiseOr, x | y)
ASCOPS_OF_XY(BitwiseXor, x ^ y)
using XorOf = BitwiseXorOf;

template <typename T, typename Then, typename Other, typename Truth>
void Choose(const LocalTensor<T>& dst, const Then& then, const Other& other,
            const LocalTensor<Truth>& condition, uint32_t count) {
  static_assert(sizeof(Truth) == 1, "the condition must be a tensor of bool");
  Call<T> call(kWhere, Stack(), count,
               {Result("destination", dst, count), Source("source", then, count),
                Source("source", other, count), Source("condition", condition, count)});
  if constexpr (Takes<kWhere, T>()) {
    EachPiece(count, [&](uint32_t at, uint32_t lanes) {
      const auto truths = Load(call, condition, at, lanes);
      const auto y = If(truths != 0, Load(call, then, at, lanes), Load(call, other, at, lanes));
      Inherit(y, truths);
      Store(dst, at, y);
    });
  }
}

// Operand `side` of a call that takes a tensor and a scalar in either order.
template <typename T, int side, int scalar_side, typename Other, typename Given>
auto Side(const Given& given) {
  if constexpr (kIsTensor<Given> && kIsTensor<Other> && side == scalar_side) {
    return Element<T>{given};
  } else {
    return TensorOrNumber<T>(given);
  }
}

}  // namespace ascops::highlevel

namespace AscendC {

#define ASCOPS_TO_TRUTHS(Name, NAME) \
  (ascops::Fixed<Name##Config> = DEFAULT_##NAME##_CONFIG, typename R, typename T)
#define ASCOPS_TO_BITS(Name, NAME) \
  (ascops::Fixed<Name##Config> = DEFAULT_##NAME##_CONFIG, typename T)
#define ASCOPS_OF_ONE (const LocalTensor<R>& dst, const LocalTensor<T>& src)
#define ASCOPS_OF_TWO (const LocalTensor<R>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b)

ASCOPS_MAP(IsNan, ASCOPS_TO_TRUTHS(IsNan, IS_NAN), ASCOPS_OF_ONE, (), src)
ASCOPS_MAP(IsInf, ASCOPS_TO_TRUTHS(IsInf, IS_INF), ASCOPS_OF_ONE, (), src)
ASCOPS_MAP(IsFinite, (typename T, typename R), ASCOPS_OF_ONE, (), src)
ASCOPS_MAP(LogicalNot, ASCOPS_TO_TRUTHS(LogicalNot, LOGICAL_NOT), ASCOPS_OF_ONE, (), src)
ASCOPS_MAP(LogicalAnd, ASCOPS_TO_TRUTHS(LogicalAnd, LOGICAL_AND), ASCOPS_OF_TWO, (), a, b)
ASCOPS_MAP(LogicalOr, ASCOPS_TO_TRUTHS(LogicalOr, LOGICAL_OR), ASCOPS_OF_TWO, (), a, b)
ASCOPS_MAP(LogicalXor, ASCOPS_TO_TRUTHS(LogicalXor, LOGICAL_XOR), ASCOPS_OF_TWO, (), a, b)
ASCOPS_MAP(BitwiseNot, ASCOPS_TO_BITS(BitwiseNot, BITWISE_NOT), ASCOPS_ONE_SOURCE, (), src)
ASCOPS_MAP(BitwiseAnd, ASCOPS_TO_BITS(BitwiseAnd, BITWISE_AND), ASCOPS_TWO_SOURCES, (), src0, src1)
ASCOPS_MAP(BitwiseOr, ASCOPS_TO_BITS(BitwiseOr, BITWISE_OR), ASCOPS_TWO_SOURCES, (), src0, src1)
ASCOPS_MAP(BitwiseXor, ASCOPS_TO_BITS(BitwiseXor, BITWISE_XOR), ASCOPS_TWO_SOURCES, (), src0, src1)
ASCOPS_MAP(Xor, ASCOPS_PLAIN, ASCOPS_TWO_SOURCES, (), src0, src1)
#undef ASCOPS_TO_TRUTHS
#undef ASCOPS_TO_BITS
#undef ASCOPS_OF_ONE
#undef ASCOPS_OF_TWO

#define ASCOPS_WITH_SCALAR(Name, NAME)                                                             \
  template <ascops::Fixed<Name##sConfig> config = DEFAULT_##NAME##_CONFIG, typename R, typename A, \
            typename B>                                                                            \
  inline void Name##s(const LocalTensor<R>& dst, const A& a, const B& b, highlevel::Count count) { \
    using T = detail::ElementOf<A, B>;                                                             \
    highlevel::Map<highlevel::k##Name##s, T>(                                                      \
        highlevel::Name##Of{}, {}, highlevel::Stack(), count, dst,                                 \
        highlevel::Side<T, 0, config.scalarTensorIndex, B>(a),                                     \
        highlevel::Side<T, 1, config.scalarTensorIndex, A>(b));                                    \
  }
ASCOPS_WITH_SCALAR(LogicalAnd, LOGICAL_ANDS)
ASCOPS_WITH_SCALAR(LogicalOr, LOGICAL_ORS)
#undef ASCOPS_WITH_SCALAR

template <typename T, typename Then, typename Other, typename Truth>
inline void Where(const LocalTensor<T>& dst, const Then& then, const Other& other,
                  const LocalTensor<Truth>& condition, checker::Amount<uint32_t> count) {
  highlevel::Choose(dst, highlevel::TensorOrNumber<T>(then), highlevel::TensorOrNumber<T>(other),
                    condition, count);
}

}  // namespace AscendC
