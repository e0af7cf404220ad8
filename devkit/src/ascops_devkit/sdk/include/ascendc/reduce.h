// Reductions: of everything, of each repeat, of each block and of each pair.
#pragma once

#include "ascendc/operands.h"
#include "engine/fold.h"

namespace AscendC {
namespace detail {

using checker::Reduction;

template <typename To, typename From, typename... Scratch>
ASCOPS_CALL void CheckedReduce(const char* call, Reduction reduction, const Span& span,
                               const To& dst, const From& src, const Scratch&... scratch) {
  ASCOPS_CHECKED_ONLY("such reduction: see docs/ascendc.md", sizeof(To));
  checker::vector().Reduce(call, reduction, span, Describe(dst), Describe(src),
                           checker::Operand{Describe(scratch)...});
}

template <ReduceType type>
using Folder = Std::conditional_t<
    type == ReduceType::SUM, ascops::engine::Sum,
    Std::conditional_t<type == ReduceType::MAX, ascops::engine::Largest, ascops::engine::Smallest>>;

constexpr Reduction OfAll(ReduceType type, bool with_index = false) {
  return {type, Reduction::kAll,
          with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE};
}

// The chip needs scratch space for these; a CPU's registers suffice.
template <ReduceType type, bool set_mask, typename T>
inline void Reduce([[maybe_unused]] const char* call, const LocalTensor<T>& dst,
                   const LocalTensor<T>& src, [[maybe_unused]] const LocalTensor<T>& scratch,
                   int32_t count) {
  if constexpr (checker::kOn || !kIsFloat<T> || !set_mask) {
    CheckedReduce(call, OfAll(type), Count<set_mask>(count), dst, src, scratch);
  } else if (count > 0) {
    dst.Data()[0] = ascops::engine::Fold(Folder<type>{}, src.Data(), count);
  }
}

template <ReduceType type, Reduction::Scope scope, bool set_mask, typename T, typename U,
          typename Mask>
inline void ReduceParts([[maybe_unused]] const char* call, const LocalTensor<T>& dst,
                        const LocalTensor<U>& src, Mask mask, int32_t repeats,
                        int32_t dst_repeat_stride, int32_t src_block_stride,
                        int32_t src_repeat_stride,
                        [[maybe_unused]] ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
  static_assert(Std::is_same_v<T, U> || (type == ReduceType::SUM && !kIsFloat<T> && !kIsFloat<U>),
                "only a sum of integers may have a result of another type");
  if constexpr (!checker::kOn && type == ReduceType::SUM && scope == Reduction::kRepeat &&
                set_mask && kIsFloat<T> && !kIsBits<Mask>) {
    ascops::engine::FoldRepeats<Folder<type>, T>({}, mask, repeats, dst.Data(), dst_repeat_stride,
                                                 {src.Data(), src_block_stride, src_repeat_stride});
  } else {
    CheckedReduce(call, {type, scope, order}, Masked<set_mask>(mask, repeats),
                  Strided(dst, 1, dst_repeat_stride),
                  Strided(src, src_block_stride, src_repeat_stride));
  }
}

}  // namespace detail

template <typename T, bool set_mask = true>
inline void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<T>& scratch, checker::Amount<int32_t> count) {
  detail::Reduce<ReduceType::SUM, set_mask>("ReduceSum", dst, src, scratch, count);
}

template <typename T, typename Mask>
inline void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<T>& scratch, Mask mask, int32_t repeats,
                      int32_t src_repeat_stride) {
  detail::CheckedReduce("ReduceSum", detail::OfAll(ReduceType::SUM), detail::Masked(mask, repeats),
                        dst, detail::Strided(src, 1, src_repeat_stride), scratch);
}

#define ASCOPS_EXTREME(Name, type)                                                                \
  template <typename T>                                                                           \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                   const LocalTensor<T>& scratch, checker::Amount<int32_t> count) {               \
    detail::Reduce<type, true>(#Name, dst, src, scratch, count);                                  \
  }                                                                                               \
  template <typename T>                                                                           \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                   const LocalTensor<T>& scratch, checker::Amount<int32_t> count,                 \
                   bool with_index) {                                                             \
    detail::CheckedReduce(#Name, detail::OfAll(type, with_index), detail::Count(count), dst, src, \
                          scratch);                                                               \
  }                                                                                               \
  template <typename T, typename Mask>                                                            \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                   const LocalTensor<T>& scratch, Mask mask, int32_t repeats,                     \
                   int32_t src_repeat_stride, bool with_index = false) {                          \
    detail::CheckedReduce(#Name, detail::OfAll(type, with_index), detail::Masked(mask, repeats),  \
                          dst, detail::Strided(src, 1, src_repeat_stride), scratch);              \
  }

ASCOPS_EXTREME(ReduceMax, ReduceType::MAX)
ASCOPS_EXTREME(ReduceMin, ReduceType::MIN)
#undef ASCOPS_EXTREME

// The newer names take the type as a template argument. Some older ones take the mask second.
#define ASCOPS_TYPED ReduceType type, typename T, typename U, bool set_mask = true
#define ASCOPS_NAMED typename T, bool set_mask = true, typename U
#define ASCOPS_MASK_FIRST Mask mask, int32_t repeats
#define ASCOPS_MASK_SECOND int32_t repeats, Mask mask
#define ASCOPS_PARTS(Name, Template, Lanes, type, scope)                                           \
  template <Template, typename Mask>                                                               \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Lanes,                    \
                   int32_t dst_repeat_stride, int32_t src_block_stride, int32_t src_repeat_stride, \
                   ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                           \
    detail::ReduceParts<type, detail::Reduction::scope, set_mask>(                                 \
        #Name, dst, src, mask, repeats, dst_repeat_stride, src_block_stride, src_repeat_stride,    \
        order);                                                                                    \
  }

ASCOPS_PARTS(ReduceRepeat, ASCOPS_TYPED, ASCOPS_MASK_FIRST, type, kRepeat)
ASCOPS_PARTS(ReduceDataBlock, ASCOPS_TYPED, ASCOPS_MASK_FIRST, type, kBlock)
ASCOPS_PARTS(ReducePairElem, ASCOPS_TYPED, ASCOPS_MASK_FIRST, type, kPair)
ASCOPS_PARTS(WholeReduceSum, ASCOPS_NAMED, ASCOPS_MASK_FIRST, ReduceType::SUM, kRepeat)
ASCOPS_PARTS(WholeReduceMax, ASCOPS_NAMED, ASCOPS_MASK_FIRST, ReduceType::MAX, kRepeat)
ASCOPS_PARTS(WholeReduceMin, ASCOPS_NAMED, ASCOPS_MASK_FIRST, ReduceType::MIN, kRepeat)
ASCOPS_PARTS(BlockReduceSum, ASCOPS_NAMED, ASCOPS_MASK_SECOND, ReduceType::SUM, kBlock)
ASCOPS_PARTS(BlockReduceMax, ASCOPS_NAMED, ASCOPS_MASK_SECOND, ReduceType::MAX, kBlock)
ASCOPS_PARTS(BlockReduceMin, ASCOPS_NAMED, ASCOPS_MASK_SECOND, ReduceType::MIN, kBlock)
ASCOPS_PARTS(PairReduceSum, ASCOPS_NAMED, ASCOPS_MASK_SECOND, ReduceType::SUM, kPair)
#undef ASCOPS_TYPED
#undef ASCOPS_NAMED
#undef ASCOPS_MASK_FIRST
#undef ASCOPS_MASK_SECOND
#undef ASCOPS_PARTS

template <typename T, bool set_mask = true>
inline void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                            int32_t mask, int32_t /* dst_block_stride */, int32_t src_block_stride,
                            int32_t dst_repeat_stride, int32_t src_repeat_stride) {
  detail::ReduceParts<ReduceType::SUM, detail::Reduction::kRepeat, set_mask>(
      "RepeatReduceSum", dst, src, mask, repeats, dst_repeat_stride, src_block_stride,
      src_repeat_stride);
}

// The result of the last ReduceSum.
template <typename T>
inline T GetReduceRepeatSumSpr() {
  ASCOPS_CHECKED_ONLY("register of the last sum: read the destination", sizeof(T));
  return ascops::simd::BitCast<T>(checker::Bits<sizeof(T)>(checker::vector().LastSum()));
}

template <typename T>
inline T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

}  // namespace AscendC
