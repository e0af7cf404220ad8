// Reductions.
#pragma once

#include "ascendc/vector.h"
#include "engine/fold.h"

namespace AscendC {
namespace detail {

// The chip needs scratch space for these; a CPU's registers suffice.
template <typename Op, typename T>
ASCOPS_CALL void Reduce([[maybe_unused]] const char* call, Op op, const LocalTensor<T>& dst,
                        const LocalTensor<T>& src, [[maybe_unused]] const LocalTensor<T>& scratch,
                        int32_t count) {
  const checker::Allowed allowed;
  if constexpr (checker::kOn) {
    checker::model().Reduce(call, Describe(dst), Describe(src), Describe(scratch), count);
  }
  if (count > 0) dst.Data()[0] = ascops::engine::Fold(op, src.Data(), count);
}

}  // namespace detail

template <typename T>
inline void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<T>& scratch, int32_t count) {
  detail::Reduce("ReduceSum", ascops::engine::Sum{}, dst, src, scratch, count);
}

template <typename T>
inline void ReduceMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<T>& scratch, int32_t count) {
  detail::Reduce("ReduceMax", ascops::engine::Largest{}, dst, src, scratch, count);
}

template <typename T>
inline void ReduceMin(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<T>& scratch, int32_t count) {
  detail::Reduce("ReduceMin", ascops::engine::Smallest{}, dst, src, scratch, count);
}

template <typename T>
ASCOPS_CALL void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t mask,
                                int32_t repeats, int32_t dst_repeat_stride,
                                int32_t src_block_stride, int32_t src_repeat_stride) {
  const checker::Allowed allowed;
  if constexpr (checker::kOn) {
    checker::model().ReduceRepeats("WholeReduceSum", detail::Describe(dst, 1, dst_repeat_stride),
                                   detail::Describe(src, src_block_stride, src_repeat_stride), mask,
                                   repeats);
  }
  ascops::engine::FoldRepeats<ascops::engine::Sum, T>(
      {}, mask, repeats, dst.Data(), dst_repeat_stride,
      {src.Data(), src_block_stride, src_repeat_stride});
}

}  // namespace AscendC
