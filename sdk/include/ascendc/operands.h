// A vector call's operands, and how they reach the checker, which then does the work itself.
#pragma once

#include "ascendc/repeats.h"
#include "ascendc/tensor.h"
#include "engine/lanes.h"

namespace AscendC {

// Of two tensors, the one whose first element is the scalar.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{};

namespace detail {

using checker::Span;

// A parameter from which T is not deduced, so that any number converts to it.
template <typename T>
using Same = Std::conditional_t<true, T, void>;

template <typename T>
constexpr bool kIsTensor = false;
template <typename T>
constexpr bool kIsTensor<LocalTensor<T>> = true;

template <typename T>
constexpr bool kIsFloat = Std::is_same_v<ascops::engine::Computed<T>, float>;
template <typename T>
constexpr bool kIsNumber = kIsFloat<T> || checker::kTypeOf<T> < checker::Type::kHalf;

template <typename T>
struct Scalar {
  T value;
};

// A scalar that lies in UB.
template <typename T>
struct Element {
  LocalTensor<T> tensor;
};

// The first of the numbers that CreateVecIndex counts.
template <typename T>
struct Indices : Scalar<T> {};

// Stands for the 128-bit compare register, in place of a tensor.
inline constexpr struct CompareMask {
} kCompareMask;

// The work of Copy.
struct Move {
  template <typename V>
  V operator()(V a) const {
    return a;
  }
};

template <typename T>
struct Repeats {
  LocalTensor<T> tensor;
  int32_t block_stride;
  int32_t repeat_stride;
};

template <typename T>
inline Repeats<T> Strided(const LocalTensor<T>& tensor, int32_t block_stride,
                          int32_t repeat_stride) {
  return {tensor, block_stride, repeat_stride};
}

template <typename Other>
inline Other Strided(const Other& scalar, int32_t, int32_t) {
  return scalar;
}

template <typename Operand, typename Params>
inline auto Dst(const Operand& operand, const Params& params) {
  return Strided(operand, params.dstBlkStride, params.dstRepStride);
}

template <typename Operand>
inline auto Src(const Operand& operand, const UnaryRepeatParams& params) {
  return Strided(operand, params.srcBlkStride, params.srcRepStride);
}

template <typename Operand>
inline auto Src0(const Operand& operand, const BinaryRepeatParams& params) {
  return Strided(operand, params.src0BlkStride, params.src0RepStride);
}

template <typename Operand>
inline auto Src1(const Operand& operand, const BinaryRepeatParams& params) {
  return Strided(operand, params.src1BlkStride, params.src1RepStride);
}

// Operand `side` of a call that takes a tensor and a scalar in either order.
template <typename T, int side, ascops::Fixed<BinaryConfig> config, typename Other,
          typename Operand>
inline auto Side(const Operand& operand) {
  if constexpr (!kIsTensor<Operand>) {
    static_assert(kIsTensor<Other>, "one of the two sources must be a tensor");
    return Scalar<T>{T(operand)};
  } else if constexpr (kIsTensor<Other> && config.scalarTensorIndex == side) {
    return Element<T>{operand};
  } else {
    return LocalTensor<T>(operand);
  }
}

template <typename T>
inline checker::Operand Describe(const LocalTensor<T>& tensor, int32_t block_stride = 1,
                                 int32_t repeat_stride = 8) {
  return {checker::Operand::kTensor,
          checker::kTypeOf<T>,
          sizeof(T),
          tensor.View(),
          block_stride,
          repeat_stride};
}

template <typename T>
inline checker::Operand Describe(const Repeats<T>& operand) {
  return Describe(operand.tensor, operand.block_stride, operand.repeat_stride);
}

template <typename T>
inline checker::Operand Describe(const Element<T>& operand) {
  return {checker::Operand::kElement, checker::kTypeOf<T>, sizeof(T), operand.tensor.View()};
}

template <typename T>
inline checker::Operand Describe(Scalar<T> scalar) {
  static_assert(sizeof(T) <= 8, "a scalar has at most 8 bytes");
  checker::Operand operand{checker::Operand::kScalar, checker::kTypeOf<T>, sizeof(T)};
  operand.bits = ascops::simd::BitCast<checker::Bits<sizeof(T)>>(scalar.value);
  return operand;
}

// A mask is a number of lanes, or points to a bit for each lane.
template <typename Mask>
constexpr bool kIsBits = false;
template <typename Word>
constexpr bool kIsBits<Word*> = true;

// cpu/elementwise.h has the cpu back end's counterparts of the rest.
#ifdef ASCOPS_CHECKED
template <typename Operand>
inline const Operand& Raw(const Operand& operand) {
  return operand;
}

template <bool set_mask = true>
inline Span Count(int64_t count) {
  return {true, set_mask, count};
}

template <bool set_mask = true, typename Mask>
inline Span Masked(Mask mask, int64_t repeats) {
  if constexpr (kIsBits<Mask>) {
    return {false, set_mask, 0, mask, repeats};
  } else {
    return {false, set_mask, int64_t(mask), nullptr, repeats};
  }
}

template <typename... Operand>
ASCOPS_CALL void CheckedMap(const char* call, int32_t option, const Span& span,
                            const Operand&... operand) {
  const checker::Operand operands[] = {Describe(operand)...};
  checker::vector().Map(call, option, span, operands, sizeof...(operand));
}

// Every element-wise call of the count form ends here. The checker knows the work from `call`;
// the operation is the same work for the engine.
template <bool on_cpu, bool set_mask = true, int32_t option = 0, typename Op, typename T,
          typename... Operand>
inline void Elementwise(const char* call, Op, checker::Field<int32_t> count,
                        const LocalTensor<T>& dst, const Operand&... src) {
  CheckedMap(call, option, Count<set_mask>(count), dst, src...);
}

// Every one of the repeat form ends here.
template <bool on_cpu, bool set_mask, int32_t option = 0, typename Op, typename Mask, typename T,
          typename... Operand>
inline void Repeated(const char* call, Op, Mask mask, checker::Field<uint8_t> repeats,
                     Repeats<T> dst, Operand... src) {
  CheckedMap(call, option, Masked<set_mask>(mask, repeats), dst, src...);
}
#endif

}  // namespace detail
}  // namespace AscendC
