// Copies between global memory and UB, and within UB.
#pragma once

#include "ascendc/tensor.h"
#include "engine/move.h"

namespace AscendC {

// A stride is the gap from one row's end to the next row's start.
struct DataCopyParams {
  DataCopyParams() = default;
  DataCopyParams(uint16_t count, uint16_t len, uint16_t src_stride, uint16_t dst_stride)
      : blockCount(count), blockLen(len), srcStride(src_stride), dstStride(dst_stride) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  DataCopyExtParams(uint16_t count, uint32_t len, int64_t src_stride, int64_t dst_stride,
                    uint32_t reserved)
      : blockCount(count),
        blockLen(len),
        srcStride(src_stride),
        dstStride(dst_stride),
        rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  int64_t srcStride = 0;
  int64_t dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue{};
};

namespace detail {

// Every form of copy, in bytes. A pitch runs from one row's start to the next row's.
struct Rows {
  int64_t count;
  int64_t bytes;
  int64_t dst_pitch;
  int64_t src_pitch;
};

template <typename T>
inline Rows WholeBlocks(uint32_t count) {
  return {1, int64_t(count * sizeof(T) / kBlockBytes * kBlockBytes), 0, 0};
}

inline Rows WholeBlocks(const DataCopyParams& params) {
  const int64_t block = kBlockBytes, bytes = params.blockLen * block;
  return {params.blockCount, bytes, bytes + params.dstStride * block,
          bytes + params.srcStride * block};
}

inline void MoveRow(const LocalView& dst, int64_t to, const GlobalView& src, int64_t from,
                    int64_t bytes) {
  ascops::engine::MoveIn(dst.data + to, src.data + from, bytes);
}

inline void MoveRow(const GlobalView& dst, int64_t to, const LocalView& src, int64_t from,
                    int64_t bytes) {
  ascops::engine::MoveOut(dst.data + to, src.data + from, bytes, !dst.cached);
}

inline void MoveRow(const LocalView& dst, int64_t to, const LocalView& src, int64_t from,
                    int64_t bytes) {
  ascops::engine::MoveWithin(dst.data + to, src.data + from, bytes);
}

template <typename Dst, typename Src>
inline void MoveRows(const Dst& dst, const Src& src, Rows rows) {
  if (rows.count > 1 && rows.dst_pitch == rows.bytes && rows.src_pitch == rows.bytes) {
    rows = {1, rows.count * rows.bytes, 0, 0};
  }
  for (int64_t row = 0; row < rows.count; ++row) {
    MoveRow(dst, row * rows.dst_pitch, src, row * rows.src_pitch, rows.bytes);
  }
}

// Fills each UB row, `width` bytes long, around the data that `rows` put in it.
template <typename T>
__attribute__((noinline)) void PadRows(uint8_t* ub, Rows rows, uint32_t width,
                                       DataCopyPadExtParams<T> pad) {
  const bool padded = pad.leftPadding != 0 || pad.rightPadding != 0;
  for (int64_t row = 0; row < rows.count; ++row) {
    T* const elements = reinterpret_cast<T*>(ub + row * rows.dst_pitch);
    const T value = padded ? pad.paddingValue : elements[0];
    for (uint32_t i = 0; i < pad.leftPadding; ++i) elements[i] = value;
    for (uint32_t i = pad.leftPadding + rows.bytes / sizeof(T); i < width / sizeof(T); ++i) {
      elements[i] = value;
    }
  }
}

}  // namespace detail

#define ASCOPS_DATA_COPY(Dst, Src)                                                           \
  template <typename T>                                                                      \
  inline void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count) {               \
    detail::MoveRows(dst.View(), src.View(), detail::WholeBlocks<T>(count));                 \
  }                                                                                          \
  template <typename T>                                                                      \
  inline void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params) { \
    detail::MoveRows(dst.View(), src.View(), detail::WholeBlocks(params));                   \
  }

ASCOPS_DATA_COPY(LocalTensor, GlobalTensor)
ASCOPS_DATA_COPY(GlobalTensor, LocalTensor)
ASCOPS_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCOPS_DATA_COPY

template <typename T>
inline void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                        const DataCopyExtParams& params, const DataCopyPadExtParams<T>& pad) {
  const uint32_t padding = (pad.leftPadding + pad.rightPadding) * sizeof(T);
  const uint32_t width = detail::RoundUp(params.blockLen + padding, detail::kBlockBytes);
  const detail::Rows rows{params.blockCount, params.blockLen,
                          width + params.dstStride * detail::kBlockBytes,
                          params.blockLen + params.srcStride};
  detail::MoveRows(dst[pad.leftPadding].View(), src.View(), rows);
  if (__builtin_expect(width != params.blockLen && params.blockLen != 0, 0)) {
    detail::PadRows(dst.View().data, rows, width, pad);
  }
}

template <typename T>
inline void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                        const DataCopyExtParams& params) {
  const uint32_t width = detail::RoundUp(params.blockLen, detail::kBlockBytes);
  detail::MoveRows(dst.View(), src.View(),
                   {params.blockCount, params.blockLen, params.blockLen + params.dstStride,
                    width + params.srcStride * detail::kBlockBytes});
}

}  // namespace AscendC
