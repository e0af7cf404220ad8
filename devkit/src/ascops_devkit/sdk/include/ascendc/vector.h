// Element-wise vector calls, in the count form and in the repeat form with a lane count as mask.
#pragma once

#include "ascendc/tensor.h"
#include "engine/map.h"
#include "engine/math.h"

namespace AscendC {

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(checker::Field<uint8_t> dst_block,
                               checker::Field<uint8_t> src0_block,
                               checker::Field<uint8_t> src1_block,
                               checker::Field<uint8_t> dst_repeat,
                               checker::Field<uint8_t> src0_repeat,
                               checker::Field<uint8_t> src1_repeat)
      : dstBlkStride(checker::Fit<uint8_t>("dstBlkStride", dst_block)),
        src0BlkStride(checker::Fit<uint8_t>("src0BlkStride", src0_block)),
        src1BlkStride(checker::Fit<uint8_t>("src1BlkStride", src1_block)),
        dstRepStride(checker::Fit<uint8_t>("dstRepStride", dst_repeat)),
        src0RepStride(checker::Fit<uint8_t>("src0RepStride", src0_repeat)),
        src1RepStride(checker::Fit<uint8_t>("src1RepStride", src1_repeat)) {}

  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(checker::Field<uint16_t> dst_block,
                             checker::Field<uint16_t> dst_repeat)
      : dstBlkStride(checker::Fit<uint16_t>("dstBlkStride", dst_block)),
        dstRepStride(checker::Fit<uint16_t>("dstRepStride", dst_repeat)) {}

  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

namespace detail {

using ascops::engine::Scalar;

template <typename T>
inline const T* Source(const LocalTensor<T>& tensor) {
  return tensor.Data();
}

template <typename T>
inline Scalar<T> Source(Scalar<T> scalar) {
  return scalar;
}

template <typename T>
inline checker::Operand Describe(const LocalTensor<T>& tensor, int32_t block_stride = 1,
                                 int32_t repeat_stride = 8) {
  return {tensor.View(), checker::kTypeOf<T>, sizeof(T), block_stride, repeat_stride};
}

template <typename T>
inline checker::Operand Describe(Scalar<T>) {
  return {};
}

// Every call of the count form ends here. The checker knows from `call` which types a chip takes.
template <typename Op, typename T, typename... Operand>
ASCOPS_CALL void Elementwise([[maybe_unused]] const char* call, Op op, int32_t count,
                             const LocalTensor<T>& dst, const Operand&... src) {
  const checker::Allowed allowed;
  if constexpr (checker::kOn) {
    const checker::Operand operands[] = {Describe(dst), Describe(src)...};
    checker::model().Map(call, count, operands, 1 + sizeof...(src));
  }
  ascops::engine::Map(op, count, dst.Data(), Source(src)...);
}

template <typename T>
struct Repeats {
  ascops::engine::Strided<T> Lanes() const { return {tensor.Data(), block_stride, repeat_stride}; }
  checker::Operand Described() const { return Describe(tensor, block_stride, repeat_stride); }

  LocalTensor<T> tensor;
  int32_t block_stride;
  int32_t repeat_stride;
};

// Every call of the repeat form ends here.
template <typename Op, typename T, typename... Operand>
ASCOPS_CALL void Repeated([[maybe_unused]] const char* call, Op op, uint64_t mask,
                          checker::Field<uint8_t> repeats, Repeats<T> dst, Operand... src) {
  const checker::Allowed allowed;
  if constexpr (checker::kOn) {
    const checker::Operand operands[] = {dst.Described(), src.Described()...};
    checker::model().MapRepeats(call, mask, repeats, operands, 1 + sizeof...(src));
  }
  ascops::engine::MapRepeats(op, mask, repeats, dst.Lanes(), src.Lanes()...);
}

}  // namespace detail

// `formula` is in terms of a and b, the sources. A call that is UPDATING has d too, the
// destination's old value, which is then one of its sources.
#define ASCOPS_PLAIN(old)
#define ASCOPS_UPDATING(old) old,

#define ASCOPS_BINARY_AS(Old, Name, formula)                                                   \
  template <typename T>                                                                        \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                      \
                   const LocalTensor<T>& src1, const int32_t& count) {                         \
    detail::Elementwise(                                                                       \
        #Name, [](Old(auto d) auto a, auto b) { return formula; }, count, dst, Old(dst) src0,  \
        src1);                                                                                 \
  }                                                                                            \
  template <typename T>                                                                        \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                      \
                   const LocalTensor<T>& src1, uint64_t mask, checker::Field<uint8_t> repeats, \
                   const BinaryRepeatParams& params) {                                         \
    const detail::Repeats<T> to{dst, params.dstBlkStride, params.dstRepStride};                \
    detail::Repeated(                                                                          \
        #Name, [](Old(auto d) auto a, auto b) { return formula; }, mask, repeats, to,          \
        Old(to) detail::Repeats<T>{src0, params.src0BlkStride, params.src0RepStride},          \
        detail::Repeats<T>{src1, params.src1BlkStride, params.src1RepStride});                 \
  }

#define ASCOPS_WITH_SCALAR_AS(Old, Name, formula)                                            \
  template <typename T>                                                                      \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar,    \
                   const int32_t& count) {                                                   \
    detail::Elementwise(                                                                     \
        #Name, [](Old(auto d) auto a, auto b) { return formula; }, count, dst, Old(dst) src, \
        detail::Scalar<T>(scalar));                                                          \
  }

#define ASCOPS_BINARY(Name, formula) ASCOPS_BINARY_AS(ASCOPS_PLAIN, Name, formula)
#define ASCOPS_WITH_SCALAR(Name, formula) ASCOPS_WITH_SCALAR_AS(ASCOPS_PLAIN, Name, formula)

#define ASCOPS_UNARY(Name, formula)                                                              \
  template <typename T>                                                                          \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) { \
    detail::Elementwise(#Name, [](auto a) { return formula; }, count, dst, src);                 \
  }

ASCOPS_BINARY(Add, a + b)
ASCOPS_BINARY(Sub, a - b)
ASCOPS_BINARY(Mul, (a * b))
ASCOPS_BINARY(Div, a / b)
ASCOPS_BINARY(Max, ascops::simd::Max(a, b))
ASCOPS_BINARY(Min, ascops::simd::Min(a, b))
ASCOPS_BINARY(And, (a & b))
ASCOPS_BINARY(Or, a | b)
ASCOPS_BINARY_AS(ASCOPS_UPDATING, MulAddDst, ascops::simd::Fma(a, b, d))
ASCOPS_BINARY_AS(ASCOPS_UPDATING, FusedMulAdd, ascops::simd::Fma(d, a, b))
ASCOPS_WITH_SCALAR(Adds, a + b)
ASCOPS_WITH_SCALAR(Muls, (a * b))
ASCOPS_WITH_SCALAR(Maxs, ascops::simd::Max(a, b))
ASCOPS_WITH_SCALAR(Mins, ascops::simd::Min(a, b))
ASCOPS_WITH_SCALAR_AS(ASCOPS_UPDATING, Axpy, ascops::simd::Fma(a, b, d))
ASCOPS_UNARY(Abs, ascops::simd::Abs(a))
ASCOPS_UNARY(Sqrt, ascops::simd::Sqrt(a))
ASCOPS_UNARY(Exp, ascops::simd::Exp(a))
ASCOPS_UNARY(Ln, ascops::simd::Log(a))
#undef ASCOPS_PLAIN
#undef ASCOPS_UPDATING
#undef ASCOPS_BINARY_AS
#undef ASCOPS_WITH_SCALAR_AS
#undef ASCOPS_BINARY
#undef ASCOPS_WITH_SCALAR
#undef ASCOPS_UNARY

template <typename T>
inline void Duplicate(const LocalTensor<T>& dst, const T& scalar, const int32_t& count) {
  detail::Elementwise("Duplicate", [](auto a) { return a; }, count, dst, detail::Scalar<T>(scalar));
}

// Each repeat takes eight elements of `src` and fills one block with each.
template <typename T>
ASCOPS_CALL void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      checker::Field<uint8_t> repeats, const BrcbRepeatParams& params) {
  const checker::Allowed allowed;
  if constexpr (checker::kOn) {
    checker::model().Brcb(detail::Describe(dst, params.dstBlkStride, params.dstRepStride),
                          detail::Describe(src), repeats);
  }
  const int32_t block_stride = params.dstBlkStride == 0 ? 1 : params.dstBlkStride;
  ascops::engine::FillBlocks<T>({dst.Data(), block_stride, params.dstRepStride}, src.Data(),
                                repeats);
}

}  // namespace AscendC
