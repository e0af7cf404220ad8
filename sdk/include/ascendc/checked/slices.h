// Copies of evenly spaced slices of a tensor of several dimensions.
//
// Names: SliceInfo
#pragma once

#include "ascendc/copy.h"

namespace AscendC {

// One dimension, the innermost first. There a slice is burstLen blocks; elsewhere, one index.
struct SliceInfo {
  SliceInfo() = default;
  constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t size = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(size) {}

  uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 1, shapeValue = 0;
};

namespace detail {

// `width` is a slice's, in indices.
inline int64_t CountSlices(const SliceInfo& info, int64_t width) {
  checker::model().Limit("endIndex", info.endIndex, info.startIndex + int64_t{1}, info.shapeValue);
  const int64_t span = int64_t{info.endIndex} - info.startIndex + 1 + info.stride;
  if (span % (width + info.stride) != 0) {
    checker::Report({checker::Grade::kStop, "parameter", "DataCopy",
                     "indices %d to %d are no whole number of slices of %d that lie %d apart",
                     "make endIndex the last index of a slice"},
                    info.startIndex, info.endIndex, width, info.stride);
  }
  return span / (width + info.stride);
}

template <typename T, typename Dst, typename Src>
inline void CopySlices(const Dst& dst, const Src& src, const SliceInfo* to, const SliceInfo* from,
                       uint32_t rank) {
  checker::model().Limit("dimValue", rank, 1, 8);
  const int64_t width = int64_t{from[0].burstLen} * kBlockBytes / sizeof(T);
  int64_t counts[8], total = 1;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    const int64_t burst = from[axis].burstLen, span = axis ? 1 : width;
    checker::model().Limit("burstLen", burst, 1, axis ? 1 : UINT16_MAX);
    checker::model().Limit("the destination's burstLen", to[axis].burstLen, burst, burst);
    total *= counts[axis] = CountSlices(from[axis], span);
    checker::model().Limit("the number of the destination's slices", CountSlices(to[axis], span),
                           counts[axis], counts[axis]);
  }
  for (int64_t slice = 0; slice < total; ++slice) {
    const auto start = [&](const SliceInfo* info) {
      int64_t offset = 0, pitch = 1, rest = slice;
      for (uint32_t axis = 0; axis < rank; ++axis) {
        const int64_t step = (axis ? 1 : width) + info[axis].stride;
        offset += (info[axis].startIndex + rest % counts[axis] * step) * pitch;
        pitch *= info[axis].shapeValue;
        rest /= counts[axis];
      }
      return offset;
    };
    DataCopy(dst[start(to)], src[start(from)], uint32_t(width));
  }
}

}  // namespace detail

template <typename T>
inline void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo to[],
                     const SliceInfo from[], uint32_t rank = 1) {
  detail::CopySlices<T>(dst, src, to, from, rank);
}

template <typename T>
inline void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo to[],
                     const SliceInfo from[], uint32_t rank = 1) {
  detail::CopySlices<T>(dst, src, to, from, rank);
}

}  // namespace AscendC
