// Element-wise vector calls, in the count form and in the repeat form with a lane count as mask.
#pragma once

#include "ascendc/tensor.h"
#include "engine/map.h"
#include "engine/math.h"

namespace AscendC {

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  BinaryRepeatParams(uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat,
                     uint8_t src0_repeat, uint8_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  BrcbRepeatParams(uint16_t dst_block, uint16_t dst_repeat)
      : dstBlkStride(dst_block), dstRepStride(dst_repeat) {}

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

// Every call of the count form ends here.
template <typename Op, typename T, typename... Operand>
inline void Elementwise(Op op, int32_t count, const LocalTensor<T>& dst, const Operand&... src) {
  ascops::engine::Map(op, count, dst.Data(), Source(src)...);
}

template <typename T>
struct Repeats {
  ascops::engine::Strided<T> Lanes() const { return {tensor.Data(), block_stride, repeat_stride}; }

  LocalTensor<T> tensor;
  int32_t block_stride;
  int32_t repeat_stride;
};

// Every call of the repeat form ends here.
template <typename Op, typename T, typename... Operand>
inline void Repeated(Op op, uint64_t mask, uint8_t repeats, Repeats<T> dst, Operand... src) {
  ascops::engine::MapRepeats(op, mask, repeats, dst.Lanes(), src.Lanes()...);
}

}  // namespace detail

// `formula` is in terms of a and b, the sources, and d, the destination's old value. Where it
// has no d, the compiler drops that load.
#define ASCOPS_BINARY(Name, formula)                                                            \
  template <typename T>                                                                         \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                       \
                   const LocalTensor<T>& src1, const int32_t& count) {                          \
    detail::Elementwise([]([[maybe_unused]] auto d, auto a, auto b) { return formula; }, count, \
                        dst, dst, src0, src1);                                                  \
  }                                                                                             \
  template <typename T>                                                                         \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                       \
                   const LocalTensor<T>& src1, uint64_t mask, uint8_t repeats,                  \
                   const BinaryRepeatParams& params) {                                          \
    const detail::Repeats<T> to{dst, params.dstBlkStride, params.dstRepStride};                 \
    detail::Repeated([]([[maybe_unused]] auto d, auto a, auto b) { return formula; }, mask,     \
                     repeats, to, to,                                                           \
                     detail::Repeats<T>{src0, params.src0BlkStride, params.src0RepStride},      \
                     detail::Repeats<T>{src1, params.src1BlkStride, params.src1RepStride});     \
  }

#define ASCOPS_WITH_SCALAR(Name, formula)                                                       \
  template <typename T>                                                                         \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar,       \
                   const int32_t& count) {                                                      \
    detail::Elementwise([]([[maybe_unused]] auto d, auto a, auto b) { return formula; }, count, \
                        dst, dst, src, detail::Scalar<T>(scalar));                              \
  }

#define ASCOPS_UNARY(Name, formula)                                                              \
  template <typename T>                                                                          \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) { \
    detail::Elementwise([](auto a) { return formula; }, count, dst, src);                        \
  }

ASCOPS_BINARY(Add, a + b)
ASCOPS_BINARY(Sub, a - b)
ASCOPS_BINARY(Mul, (a * b))
ASCOPS_BINARY(Div, a / b)
ASCOPS_BINARY(Max, ascops::simd::Max(a, b))
ASCOPS_BINARY(Min, ascops::simd::Min(a, b))
ASCOPS_BINARY(And, (a & b))
ASCOPS_BINARY(Or, a | b)
ASCOPS_BINARY(MulAddDst, ascops::simd::Fma(a, b, d))
ASCOPS_BINARY(FusedMulAdd, ascops::simd::Fma(d, a, b))
ASCOPS_WITH_SCALAR(Adds, a + b)
ASCOPS_WITH_SCALAR(Muls, (a * b))
ASCOPS_WITH_SCALAR(Maxs, ascops::simd::Max(a, b))
ASCOPS_WITH_SCALAR(Mins, ascops::simd::Min(a, b))
ASCOPS_WITH_SCALAR(Axpy, ascops::simd::Fma(a, b, d))
ASCOPS_UNARY(Abs, ascops::simd::Abs(a))
ASCOPS_UNARY(Sqrt, ascops::simd::Sqrt(a))
ASCOPS_UNARY(Exp, ascops::simd::Exp(a))
ASCOPS_UNARY(Ln, ascops::simd::Log(a))
#undef ASCOPS_BINARY
#undef ASCOPS_WITH_SCALAR
#undef ASCOPS_UNARY

template <typename T>
inline void Duplicate(const LocalTensor<T>& dst, const T& scalar, const int32_t& count) {
  detail::Elementwise([](auto a) { return a; }, count, dst, detail::Scalar<T>(scalar));
}

// Each repeat takes eight elements of `src` and fills one block with each.
template <typename T>
inline void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats,
                 const BrcbRepeatParams& params) {
  const int32_t block_stride = params.dstBlkStride == 0 ? 1 : params.dstBlkStride;
  ascops::engine::FillBlocks<T>({dst.Data(), block_stride, params.dstRepStride}, src.Data(),
                                repeats);
}

}  // namespace AscendC
