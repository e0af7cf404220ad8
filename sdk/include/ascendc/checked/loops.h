// The 950's copies of several dimensions, and its loops around plain copies.
//
// Names: \w*NdDma\w+ \w*MultiCopy\w+ LoopModeParams \w+LoopModePara DataCopyMVType
#pragma once

#include "ascendc/copy.h"

namespace AscendC {

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;  // If set, for every dimension.
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;  // Reserved.
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig{};

// The innermost dimension comes first. All count elements, and a stride runs from start to start.
template <uint8_t rank>
struct NdDmaLoopInfo {
  static_assert(rank >= 1 && rank <= 5, "a copy has from 1 to 5 dimensions");

  uint64_t loopSrcStride[rank] = {};
  uint32_t loopDstStride[rank] = {};
  uint32_t loopSize[rank] = {};
  uint8_t loopLpSize[rank] = {};
  uint8_t loopRpSize[rank] = {};
};

template <typename T, uint8_t rank>
struct NdDmaParams {
  NdDmaLoopInfo<rank> loopInfo;
  T constantValue{};
};

// Their older names.
using MultiCopyConfig = NdDmaConfig;
template <uint8_t rank>
using MultiCopyLoopInfo = NdDmaLoopInfo<rank>;
template <typename T, uint8_t rank>
using MultiCopyParams = NdDmaParams<T, rank>;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig{};

template <typename T, uint8_t rank, ascops::Fixed<NdDmaConfig> config = kDefaultNdDmaConfig>
ASCOPS_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const NdDmaParams<T, rank>& params) {
  static_assert(detail::kPacked<T> == 1, "a copy of several dimensions takes no 4-bit type");
  const NdDmaLoopInfo<rank>& loops = params.loopInfo;
  checker::Dimension dimensions[rank];
  for (int i = 0; i < rank; ++i) {
    dimensions[i] = {
        loops.loopSize[i], int64_t(loops.loopSrcStride[i]), loops.loopDstStride[i],
        config.loopLpSize == config.unsetPad ? loops.loopLpSize[i] : config.loopLpSize,
        config.loopRpSize == config.unsetPad ? loops.loopRpSize[i] : config.loopRpSize};
  }
  checker::copies().CopyDimensions(dst.View(), src.View(), dimensions, rank,
                                   config.isNearestValueMode,
                                   detail::Describe(detail::Scalar<T>{params.constantValue}).bits);
}

inline void NdDmaDci() { checker::copies().DropCopyCache(); }

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// Loop 1 is the inner. A stride counts bytes, from start to start.
struct LoopModeParams {
  constexpr LoopModeParams(uint32_t size1 = 0, uint32_t size2 = 0, uint64_t src1 = 0,
                           uint64_t dst1 = 0, uint64_t src2 = 0, uint64_t dst2 = 0)
      : loop1Size(size1),
        loop2Size(size2),
        loop1SrcStride(src1),
        loop1DstStride(dst1),
        loop2SrcStride(src2),
        loop2DstStride(dst2) {}

  uint32_t loop1Size, loop2Size;
  uint64_t loop1SrcStride, loop1DstStride, loop2SrcStride, loop2DstStride;
};

inline void SetLoopModePara(const LoopModeParams& params, DataCopyMVType way) {
  const checker::Dimension loops[] = {
      {params.loop1Size, int64_t(params.loop1SrcStride), int64_t(params.loop1DstStride)},
      {params.loop2Size, int64_t(params.loop2SrcStride), int64_t(params.loop2DstStride)}};
  checker::copies().SetLoops(way == DataCopyMVType::OUT_TO_UB, loops);
}

inline void ResetLoopModePara(DataCopyMVType way) {
  checker::copies().SetLoops(way == DataCopyMVType::OUT_TO_UB, nullptr);
}

}  // namespace AscendC
