// Loads of whole fractals, into L0A and L0B above all.
#pragma once

#include "ascendc/cube/operands.h"

namespace AscendC {
namespace detail {

inline checker::FractalRun Describe(const LoadData2DParams& p) {
  return {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.ifTranspose, p.addrMode != 0};
}

inline checker::FractalBlock Describe(const LoadData2DParamsV2& p) {
  return {p.mStartPosition, p.kStartPosition, p.mStep,      p.kStep,
          p.srcStride,      p.dstStride,      p.ifTranspose};
}

template <typename Pads>
inline checker::FeatureMap MapOf(int64_t height, int64_t width, const Pads& pads) {
  return {height, width, pads[0], pads[1], pads[2], pads[3]};
}

template <typename T>
ASCOPS_CALL void CheckedUnfold(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const LoadData3DParamsV2<T>& p, IsResetLoad3dConfig config,
                               bool with_stride) {
  if (config.isSetFMatrix) checker::cube().SetFeatureMap(MapOf(p.l1H, p.l1W, p.padList), false);
  if (config.isSetPadding) checker::cube().SetPadding(BitsOf(p.padValue), sizeof(T));
  checker::cube().Unfold(
      Anywhere(dst), Anywhere(src),
      {p.channelSize, p.kExtension, p.mExtension, p.kStartPt, p.mStartPt, p.strideW, p.strideH,
       p.filterW + 256 * p.filterSizeW, p.filterH + 256 * p.filterSizeH, p.dilationFilterW,
       p.dilationFilterH, p.enTranspose, p.fMatrixCtrl, with_stride});
}

}  // namespace detail

template <typename T>
ASCOPS_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData2DParams& params) {
#ifdef ASCOPS_CHECKED
  checker::cube().LoadRun(detail::Anywhere(dst), detail::Anywhere(src), detail::Describe(params));
#else
  detail::cpu::Load(dst, src, params);
#endif
}

template <typename T>
ASCOPS_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LoadData2DParamsV2& params) {
#ifdef ASCOPS_CHECKED
  checker::cube().LoadBlock(detail::Anywhere(dst), detail::Anywhere(src), detail::Describe(params));
#else
  detail::cpu::Load(dst, src, params);
#endif
}

template <typename T>
ASCOPS_CALL void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const LoadData2DParams& params) {
  ASCOPS_CHECKED_ONLY("LoadData from global memory: use DataCopy", sizeof(T));
  checker::cube().LoadRun(detail::Anywhere(dst), detail::Anywhere(src), detail::Describe(params));
}

template <typename T>
ASCOPS_CALL void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const LoadData2DParamsV2& params) {
  ASCOPS_CHECKED_ONLY("LoadData from global memory: use DataCopy", sizeof(T));
  checker::cube().LoadBlock(detail::Anywhere(dst), detail::Anywhere(src), detail::Describe(params));
}

template <typename T>
ASCOPS_CALL void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LoadData2dTransposeParams& p) {
  ASCOPS_CHECKED_ONLY("LoadDataWithTranspose: use LoadData2DParamsV2's ifTranspose", sizeof(T));
  checker::cube().LoadSquares(detail::Anywhere(dst), detail::Anywhere(src),
                              {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap, 0,
                               p.addrMode != 0, false});
}

// A list in braces is the older struct, so this one is deduced.
template <typename T, typename Params,
          detail::When<Std::is_same_v<Params, LoadData2dTransposeParamsV2>> = true>
ASCOPS_CALL void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const Params& p) {
  ASCOPS_CHECKED_ONLY("LoadDataWithTranspose: use LoadData2DParamsV2's ifTranspose", sizeof(T));
  checker::cube().LoadSquares(detail::Anywhere(dst), detail::Anywhere(src),
                              {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.dstFracGap,
                               p.srcFracGap, p.addrMode != 0, true});
}

// img2col.
template <typename T, ascops::Fixed<IsResetLoad3dConfig> config = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          typename U = T>
inline void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                     const LoadData3DParamsV2<U>& params) {
  static_assert(Std::is_same_v<T, U>, "padValue must have the tensors' type");
#ifdef ASCOPS_CHECKED
  detail::CheckedUnfold(dst, src, params, config, false);
#else
  static_assert(config.isSetFMatrix && config.isSetPadding,
                "the cpu back end has no registers for img2col: give each call its own fields");
  detail::cpu::Load(dst, src, params);
#endif
}

template <typename T, ascops::Fixed<IsResetLoad3dConfig> config = IS_RESER_LOAD3D_DEFAULT_CONFIG,
          typename U = T>
inline void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const LoadData3DParamsV2<U>& params) {
  ASCOPS_CHECKED_ONLY("LoadDataWithStride: use LoadData", sizeof(T));
  detail::CheckedUnfold(dst, src, params, config, true);
}

template <typename T, typename Params,
          detail::When<Std::is_same_v<Params, LoadData3DParamsV2Pro>> = true>
ASCOPS_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& p) {
  ASCOPS_CHECKED_ONLY("LoadData3DParamsV2Pro: use LoadData3DParamsV2", sizeof(T));
  const auto extent = [&](int field) { return int64_t(p.extConfig >> 16 * field & 0xffff); };
  const auto filter = [&](int field) { return int64_t(p.filterConfig >> 8 * field & 0xff); };
  checker::cube().Unfold(
      detail::Anywhere(dst), detail::Anywhere(src),
      {p.channelSize, extent(0), extent(1), extent(2), extent(3), filter(0), filter(1),
       filter(2) + 256 * p.filterSizeW, filter(3) + 256 * p.filterSizeH, filter(4), filter(5),
       p.enTranspose, p.fMatrixCtrl, false});
}

#define ASCOPS_IMG2COL_REGISTER \
  ASCOPS_CHECKED_ONLY("registers for img2col: give each LoadData its own fields", unused)

template <int unused = 0, typename Pads>
inline void SetFmatrix(checker::Field<uint16_t> height, checker::Field<uint16_t> width,
                       const Pads& pads, FmatrixMode mode) {
  ASCOPS_IMG2COL_REGISTER;
  checker::cube().SetFeatureMap(detail::MapOf(height, width, pads),
                                mode == FmatrixMode::FMATRIX_RIGHT);
}

template <typename T, int unused = 0>
inline void SetLoadDataPaddingValue(T value) {
  ASCOPS_IMG2COL_REGISTER;
  checker::cube().SetPadding(detail::BitsOf(value), sizeof(T));
}

template <int unused = 0>
inline void SetLoadDataRepeat(const LoadDataRepeatParam& p) {
  ASCOPS_IMG2COL_REGISTER;
  checker::cube().SetRepetition({p.repeatStride, p.repeatTime, p.repeatMode, p.dstStride}, false);
}

template <int unused = 0>
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& p) {
  ASCOPS_IMG2COL_REGISTER;
  checker::cube().SetRepetition({p.repeatStride, p.repeatTime, p.repeatMode, p.dstStride}, true);
}

template <int unused = 0>
inline void SetLoadDataBoundary(checker::Field<uint32_t> bytes) {
  ASCOPS_IMG2COL_REGISTER;
  checker::cube().SetBoundary(bytes);
}

#undef ASCOPS_IMG2COL_REGISTER

}  // namespace AscendC
