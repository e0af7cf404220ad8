// Vector calls that move elements to other places.
#pragma once

#include "ascendc/operands.h"
#include "engine/map.h"

#ifndef ASCOPS_CHECKED
#include "ascendc/cpu/gather.h"
#endif

namespace AscendC {

// Each repeat takes eight elements of `src` and fills one block with each.
template <typename T>
ASCOPS_CALL void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      checker::Field<uint8_t> repeats, const BrcbRepeatParams& params) {
  if constexpr (checker::kOn) {
    checker::vector().Brcb(detail::Describe(dst, params.dstBlkStride, params.dstRepStride),
                           detail::Describe(src), repeats);
  } else {
    const int32_t block_stride = params.dstBlkStride == 0 ? 1 : +params.dstBlkStride;
    ascops::engine::FillBlocks<T>({dst.Data(), block_stride, params.dstRepStride}, src.Data(),
                                  repeats);
  }
}

#ifdef ASCOPS_CHECKED
namespace detail {

// `lanes` is walked in order; `indexed` is reached by `base` plus the offsets, in bytes.
template <bool scatter, typename Lanes, typename T>
ASCOPS_CALL void Indexed(const Span& span, const Lanes& lanes, const LocalTensor<T>& indexed,
                         const LocalTensor<uint32_t>& offsets, uint32_t base) {
  checker::vector().Indexed(scatter, span, Describe(lanes), Describe(indexed), offsets.View(),
                            base);
}

template <typename T, typename Pattern>
inline uint64_t Compact(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const Pattern& pattern, bool counted, uint32_t count,
                        const GatherMaskParams& params) {
  return checker::vector().GatherMask(
      Describe(dst), Describe(src, params.src0BlockStride, params.src0RepeatStride),
      Describe(Strided(pattern, 1, params.src1RepeatStride)), counted ? count : 256 / sizeof(T),
      params.repeatTimes);
}

template <typename T>
inline void GatherBlocks(const Repeats<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint32_t>& offsets, int64_t repeats) {
  checker::vector().GatherBlocks(Describe(dst), Describe(src), offsets.View(), repeats);
}

template <typename T>
inline void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  checker::vector().Transpose(Describe(dst), Describe(src));
}

}  // namespace detail
#endif

template <typename T>
inline void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                   const LocalTensor<uint32_t>& offsets, uint32_t base,
                   checker::Amount<uint32_t> count) {
  detail::Indexed<false>(detail::Count(count), dst, src, offsets, base);
}

template <typename T, typename Mask>
inline void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                   const LocalTensor<uint32_t>& offsets, uint32_t base, Mask mask,
                   checker::Field<uint8_t> repeats, checker::Amount<uint16_t> dst_repeat_stride) {
  detail::Indexed<false>(detail::Masked(mask, repeats), detail::Strided(dst, 1, dst_repeat_stride),
                         src, offsets, base);
}

template <typename T>
inline void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                    const LocalTensor<uint32_t>& offsets, uint32_t base,
                    checker::Amount<uint32_t> count) {
  detail::Indexed<true>(detail::Count(count), src, dst, offsets, base);
}

template <typename T, typename Mask>
inline void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                    const LocalTensor<uint32_t>& offsets, uint32_t base, Mask mask,
                    checker::Field<uint8_t> repeats, checker::Amount<uint8_t> src_repeat_stride) {
  detail::Indexed<true>(detail::Masked(mask, repeats), detail::Strided(src, 1, src_repeat_stride),
                        dst, offsets, base);
}

// Gathers whole blocks, eight a repeat.
template <typename T>
inline void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                    const LocalTensor<uint32_t>& offsets, checker::Field<uint8_t> repeats,
                    const GatherRepeatParams& params) {
  const int32_t block_stride = params.dstBlkStride == 0 ? 1 : +params.dstBlkStride;
  detail::GatherBlocks(detail::Strided(dst, block_stride, params.dstRepStride), src, offsets,
                       repeats);
}

// Packs the elements whose bit is set. With `counted`, a repeat has `count` elements.
template <typename T, typename U>
inline void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                       const LocalTensor<U>& bits, bool counted, uint32_t count,
                       const GatherMaskParams& params, uint64_t& kept) {
  kept = detail::Compact(dst, src, bits, counted, count, params);
}

template <typename T>
inline void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern,
                       bool counted, uint32_t count, const GatherMaskParams& params,
                       uint64_t& kept) {
  kept = detail::Compact(dst, src, detail::Scalar<uint8_t>{pattern}, counted, count, params);
}

// Of a 16 by 16 matrix.
template <typename T>
inline void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  detail::Transpose(dst, src);
}

}  // namespace AscendC
