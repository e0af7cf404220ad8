// Transposes of whole images, and interleaving.
//
// Names: Transpose(Type|ParamsExt) (De)?Interleave
#pragma once

#include "ascendc/gather.h"

namespace AscendC {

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
