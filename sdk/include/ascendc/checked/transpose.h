// Transposes of more than one block of 16 by 16, and interleaving.
//
// Names: TransDataTo5HD\w* NCHW_CONV_\w+ Transpose(Type|ParamsExt) (De)?Interleave
#pragma once

#include "ascendc/gather.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, checker::Field<uint8_t> repeats,
                                 checker::Field<uint16_t> dst_stride,
                                 checker::Field<uint16_t> src_stride)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(checker::Fit<uint8_t>("repeatTimes", repeats)),
        dstRepStride(checker::Fit<uint16_t>("dstRepStride", dst_stride)),
        srcRepStride(checker::Fit<uint16_t>("srcRepStride", src_stride)) {}

  bool dstHighHalf = false, srcHighHalf = false;  // Of each block, for 8-bit elements.
  checker::Member<uint8_t> repeatTimes = 1;
  checker::Member<uint16_t> dstRepStride = 0, srcRepStride = 0;
};

namespace detail {

template <typename T, typename List>
ASCOPS_CALL void TransposeBlocks(const List& dst, const List& src,
                                 const TransDataTo5HDParams& params) {
  checker::Blocks to{{}, params.dstRepStride, params.dstHighHalf},
      from{{}, params.srcRepStride, params.srcHighHalf};
  if constexpr (kIsTensor<List>) {
    to.table = &dst.View(), from.table = &src.View();
  } else {
    for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
      if constexpr (Std::is_same_v<List, const uint64_t*>) {
        to.starts[i].data = (uint8_t*)dst[i], from.starts[i].data = (uint8_t*)src[i];
      } else {
        to.starts[i] = dst[i].View(), from.starts[i] = src[i].View();
      }
    }
  }
  checker::vector().TransposeBlocks(checker::kTypeOf<T>, sizeof(T), to, from, params.repeatTimes);
}

}  // namespace detail

// Each repeat transposes 16 blocks, given as tensors, as addresses, or as addresses that lie in UB.
template <typename T>
inline void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                           const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE],
                           const TransDataTo5HDParams& params) {
  detail::TransposeBlocks<T>(dst, src, params);
}

template <typename T>
inline void TransDataTo5HD(const uint64_t* dst, const uint64_t* src,
                           const TransDataTo5HDParams& params) {
  detail::TransposeBlocks<T>(dst, src, params);
}

template <typename T>
inline void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                           const TransDataTo5HDParams& params) {
  detail::TransposeBlocks<T>(dst, src, params);
}

// Transpose takes the first and the last three.
enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt(uint16_t n = 0, uint16_t c = 0, uint16_t h = 0, uint16_t w = 0,
                               TransposeType type = TransposeType::TRANSPOSE_ND2ND_B16)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize, cSize, hSize, wSize;
  TransposeType transposeType;
};

template <typename T>
ASCOPS_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<uint8_t>& scratch, const TransposeParamsExt& params) {
  const TransposeType type = params.transposeType;
  if (type == TransposeType::TRANSPOSE_TYPE_NONE) return;
  checker::model().Limit("transposeType", int(type), int(TransposeType::TRANSPOSE_ND2ND_B16),
                         int(TransposeType::TRANSPOSE_NHWC2NCHW));
  if (type == TransposeType::TRANSPOSE_ND2ND_B16) {
    checker::model().Limit("hSize", params.hSize, 16, 16);
    checker::model().Limit("wSize", params.wSize, 16, 16);
    return Transpose(dst, src);
  }
  checker::vector().TransposeImages(
      detail::Describe(dst), detail::Describe(src), scratch.View(), params.nSize, params.cSize,
      int64_t{params.hSize} * params.wSize, type == TransposeType::TRANSPOSE_NCHW2NHWC);
}

// The two sources, and the two destinations, are the halves of one sequence.
#define ASCOPS_WEAVE(Name, apart)                                                    \
  template <typename T>                                                              \
  inline void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,           \
                   const LocalTensor<T>& src0, const LocalTensor<T>& src1,           \
                   checker::Amount<int32_t> count) {                                 \
    checker::vector().Weave(apart, dst0.View(), dst1.View(), detail::Describe(src0), \
                            detail::Describe(src1), count);                          \
  }

ASCOPS_WEAVE(Interleave, false)
ASCOPS_WEAVE(DeInterleave, true)
#undef ASCOPS_WEAVE

template <typename T>
inline void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd,
                         const LocalTensor<T>& src, checker::Amount<int32_t> count) {
  checker::vector().Weave(true, even.View(), odd.View(), detail::Describe(src), {}, count);
}

}  // namespace AscendC
