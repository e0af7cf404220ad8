// TransDataTo5HD: transposes of blocks that may lie anywhere in UB.
#pragma once

#include "ascendc/operands.h"

#ifndef ASCOPS_CHECKED
#include "ascendc/cpu/elementwise.h"
#include "engine/blocks.h"
#endif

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

#ifdef ASCOPS_CHECKED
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
#else
template <typename T, typename List>
inline void TransposeBlocks(const List& dst, const List& src, const TransDataTo5HDParams& params) {
  ASCOPS_ON_CPU((sizeof(T) == 2 || sizeof(T) == 4) && !kIsTensor<List> &&
                (!Std::is_same_v<List, const uint64_t*>));
  // A single repeat lies one stride on, where the first of several does not.
  const int64_t first = params.repeatTimes == 1;
  engine::Blocks to{{}, params.dstRepStride * 32}, from{{}, params.srcRepStride * 32};
#pragma GCC unroll 16
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    to.at[i] = dst[i].View().data, from.at[i] = src[i].View().data;
  }
  engine::TransposeBlocks<checker::Bits<sizeof(T)> >(to, from, first, first + params.repeatTimes);
}
#endif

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

}  // namespace AscendC
