// Copies that keep their data's layout, between any two memories.
#pragma once

#include "ascendc/operands.h"
#include "engine/move.h"

namespace AscendC {

// A stride is the gap from one row's end to the next row's start.
struct DataCopyParams {
  DataCopyParams() = default;
  constexpr DataCopyParams(checker::Field<uint16_t> count, checker::Field<uint16_t> len,
                           checker::Field<uint16_t> src_stride, checker::Field<uint16_t> dst_stride)
      : blockCount(checker::Fit<uint16_t>("blockCount", count)),
        blockLen(checker::Fit<uint16_t>("blockLen", len)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_stride)),
        dstStride(checker::Fit<uint16_t>("dstStride", dst_stride)) {}

  checker::Member<uint16_t> blockCount = 1;
  checker::Member<uint16_t> blockLen = 0;
  union {
    checker::Member<uint16_t> srcStride = 0;
    checker::Member<uint16_t> srcGap;
  };
  union {
    checker::Member<uint16_t> dstStride = 0;
    checker::Member<uint16_t> dstGap;
  };
};

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  constexpr DataCopyExtParams(checker::Field<uint16_t> count, checker::Field<uint32_t> len,
                              int64_t src_stride, int64_t dst_stride, uint32_t reserved)
      : blockCount(checker::Fit<uint16_t>("blockCount", count)),
        blockLen(checker::Fit<uint32_t>("blockLen", len)),
        srcStride(src_stride),
        dstStride(dst_stride),
        rsv(reserved) {}

  checker::Member<uint16_t> blockCount = 1;
  checker::Member<uint32_t> blockLen = 0;
  checker::Member<int64_t> srcStride = 0;
  checker::Member<int64_t> dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool pad, checker::Field<uint8_t> left,
                                 checker::Field<uint8_t> right, T value)
      : isPad(pad),
        leftPadding(checker::Fit<uint8_t>("leftPadding", left)),
        rightPadding(checker::Fit<uint8_t>("rightPadding", right)),
        paddingValue(value) {}

  bool isPad = false;
  checker::Member<uint8_t> leftPadding = 0;
  checker::Member<uint8_t> rightPadding = 0;
  T paddingValue{};
};

// The older form of the above. `paddingValue` holds an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal, Compact };

namespace detail {

template <typename T>
inline Rows WholeBlocks(uint32_t count) {
  return {1, int64_t(count * sizeof(T) / kPacked<T> / kBlockBytes * kBlockBytes), 0, 0, true};
}

inline Rows WholeBlocks(const DataCopyParams& params) {
  const int64_t block = kBlockBytes, bytes = params.blockLen * block;
  return {params.blockCount, bytes, bytes + params.dstStride * block,
          bytes + params.srcStride * block};
}

// `Fill` is as for engine::FillLastBlock.
template <typename Fill = void, typename Dst, typename Src>
inline void MoveRows(const Dst& dst, const Src& src, Rows rows) {
  using ascops::engine::Route;
  constexpr Route kRoute = Std::is_same_v<Src, GlobalView>   ? Route::kIn
                           : Std::is_same_v<Dst, GlobalView> ? Route::kOut
                                                             : Route::kWithin;
  bool stream = false;
  if constexpr (kRoute == Route::kOut) stream = !dst.cached;
  if (rows.count == 1) {
    ascops::engine::Move<kRoute, Fill>(dst.data, src.data, rows.bytes, stream);
  } else {
    ascops::engine::MoveRows<kRoute, Fill>(dst.data, rows.dst_pitch, src.data, rows.src_pitch,
                                           rows.count, rows.bytes, stream);
  }
}

inline void CheckedCopy(const LocalView& dst, const GlobalView& src, Rows rows) {
  if constexpr (checker::kOn) checker::copies().CopyIn(dst, src, rows, nullptr);
}

inline void CheckedCopy(const GlobalView& dst, const LocalView& src, Rows rows) {
  if constexpr (checker::kOn) checker::copies().CopyOut(dst, src, rows, false);
}

template <typename T, typename Dst, typename Src>
inline void Transfer(const Dst& dst, const Src& src, Rows rows) {
  if constexpr (checker::kOn) {
    if constexpr (Std::is_same_v<T, bool>) checker::copies().NeedBools("DataCopy");
    if constexpr (!Std::is_same_v<Dst, Src>) {
      CheckedCopy(dst, src, rows);
    } else if (!checker::copies().CopyAcross(Describe(LocalTensor<T>(dst)),
                                             Describe(LocalTensor<T>(src)), rows)) {
      checker::vector().CopyWithin(dst, src, rows);
    }
  } else {
    MoveRows(dst, src, rows);
  }
}

template <typename T, PaddingMode mode>
inline void CheckRanges([[maybe_unused]] const DataCopyExtParams& params,
                        [[maybe_unused]] bool inward) {
  static_assert(checker::kOn || mode == PaddingMode::Normal,
                "the cpu back end has no PaddingMode::Compact");
  if constexpr (checker::kOn) {
    if constexpr (Std::is_same_v<T, bool>) checker::copies().NeedBools("DataCopyPad");
    // A single row takes no stride.
    const bool steps = params.blockCount > 1;
    checker::copies().PadRanges(params.blockLen, sizeof(T), steps * params.srcStride,
                                steps * params.dstStride, inward, mode == PaddingMode::Compact);
  }
}

inline DataCopyExtParams Extended(const DataCopyParams& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0};
}

// Fills each UB row, `width` bytes long, around the data that `rows` put in it.
template <typename T>
__attribute__((noinline)) void PadRows(uint8_t* ub, Rows rows, uint32_t width,
                                       DataCopyPadExtParams<T> pad) {
  for (int64_t row = 0; row < rows.count; ++row) {
    T* const elements = reinterpret_cast<T*>(ub + row * rows.dst_pitch);
    for (uint32_t i = 0; i < pad.leftPadding; ++i) elements[i] = pad.paddingValue;
    for (uint32_t i = pad.leftPadding + rows.bytes / sizeof(T); i < width / sizeof(T); ++i) {
      elements[i] = pad.paddingValue;
    }
  }
}

}  // namespace detail

#define ASCOPS_DATA_COPY(Dst, Src)                                                              \
  template <typename T>                                                                         \
  inline void DataCopy(const Dst<T>& dst, const Src<T>& src, checker::Amount<uint32_t> count) { \
    detail::Transfer<T>(dst.View(), src.View(), detail::WholeBlocks<T>(count));                 \
  }                                                                                             \
  template <typename T>                                                                         \
  inline void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params) {    \
    detail::Transfer<T>(dst.View(), src.View(), detail::WholeBlocks(params));                   \
  }

ASCOPS_DATA_COPY(LocalTensor, GlobalTensor)
ASCOPS_DATA_COPY(GlobalTensor, LocalTensor)
ASCOPS_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCOPS_DATA_COPY

template <typename T, PaddingMode mode = PaddingMode::Normal>
ASCOPS_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                             const DataCopyExtParams& params, const DataCopyPadExtParams<T>& pad) {
  detail::CheckRanges<T, mode>(params, true);
  const uint32_t padding = (pad.leftPadding + pad.rightPadding) * sizeof(T);
  const uint32_t width = detail::RoundUp(params.blockLen + padding, detail::kBlockBytes);
  const detail::Rows rows{params.blockCount, params.blockLen,
                          width + params.dstStride * detail::kBlockBytes,
                          params.blockLen + params.srcStride};
  if constexpr (checker::kOn) {
    constexpr int32_t kBytes = sizeof(T);
    const checker::Padding around{kBytes,
                                  pad.leftPadding * kBytes,
                                  pad.rightPadding * kBytes,
                                  pad.isPad,
                                  detail::Describe(detail::Scalar<T>{pad.paddingValue}).bits,
                                  mode == PaddingMode::Compact};
    checker::copies().CopyIn(dst.View(), src.View(), rows, &around);
  } else if (padding == 0) {
    detail::MoveRows<checker::Bits<sizeof(T)>>(dst.View(), src.View(), rows);
  } else if (params.blockLen != 0) {
    detail::MoveRows(dst[pad.leftPadding].View(), src.View(), rows);
    detail::PadRows(dst.View().data, rows, width, pad);
  }
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
ASCOPS_CALL void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                             const DataCopyExtParams& params) {
  detail::CheckRanges<T, mode>(params, false);
  const uint32_t width = detail::RoundUp(params.blockLen, detail::kBlockBytes);
  const detail::Rows rows{params.blockCount, params.blockLen, params.blockLen + params.dstStride,
                          mode == PaddingMode::Compact
                              ? int64_t{params.blockLen}
                              : width + params.srcStride * detail::kBlockBytes};
  if constexpr (checker::kOn) {
    checker::copies().CopyOut(dst.View(), src.View(), rows, true);
  } else {
    detail::MoveRows(dst.View(), src.View(), rows);
  }
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
inline void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                        const DataCopyParams& params, const DataCopyPadParams& pad) {
  const DataCopyPadExtParams<T> typed(pad.isPad, pad.leftPadding, pad.rightPadding,
                                      ascops::simd::Read<T>(&pad.paddingValue));
  DataCopyPad<T, mode>(dst, src, detail::Extended(params), typed);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
inline void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                        const DataCopyParams& params) {
  DataCopyPad<T, mode>(dst, src, detail::Extended(params));
}

// The padding of later copies whose isPad is false.
template <typename T, TPosition = TPosition::MAX>
inline void SetPadValue(T value) {
  ASCOPS_CHECKED_ONLY("SetPadValue: pass the value to DataCopyPad", sizeof(T));
  checker::copies().SetPadValue(detail::Describe(detail::Scalar<T>{value}));
}

#define ASCOPS_FILL(Name)                                                                      \
  template <typename T>                                                                        \
  inline void Name(const GlobalTensor<T>& dst, uint64_t count, detail::Same<T> value = T(0)) { \
    if constexpr (checker::kOn) {                                                              \
      checker::copies().Fill(#Name, dst.View(), count,                                         \
                             detail::Describe(detail::Scalar<T>{value}));                      \
    } else {                                                                                   \
      for (uint64_t i = 0; i < count; ++i) dst.SetValue(i, value);                             \
      if constexpr (ascops::engine::kKeepsState) ascops::engine::ResetMask();                  \
    }                                                                                          \
  }

ASCOPS_FILL(InitOutput)
ASCOPS_FILL(Fill)
ASCOPS_FILL(InitGlobalMemory)
#undef ASCOPS_FILL

}  // namespace AscendC
