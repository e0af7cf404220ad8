// Reductions: of everything, of each repeat, of each block and of each pair.
#pragma once

#include "ascendc/operands.h"

#define ASCOPS_RESULT_TYPE(type, T, U)                                                             \
  static_assert(Std::is_same_v<T, U> || (type == ReduceType::SUM && !kIsFloat<T> && !kIsFloat<U>), \
                "only a sum of integers may have a result of another type")

#ifndef ASCOPS_CHECKED
#include "ascendc/cpu/reduce.h"
#endif

namespace AscendC {

#ifdef ASCOPS_CHECKED
namespace detail {

using checker::Reduction;

template <typename To, typename From, typename... Scratch>
ASCOPS_CALL void CheckedReduce(const char* call, Reduction reduction, const Span& span,
                               const To& dst, const From& src, const Scratch&... scratch) {
  checker::vector().Reduce(call, reduction, span, Describe(dst), Describe(src),
                           checker::Operand{Describe(scratch)...});
}

template <ReduceType type, typename T, typename From>
inline void ReduceAll(const char* call, bool with_index, const Span& span,
                      const LocalTensor<T>& dst, const From& src, const LocalTensor<T>& scratch) {
  const auto order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
  CheckedReduce(call, {type, Reduction::kAll, order}, span, dst, src, scratch);
}

template <ReduceType type, bool set_mask, typename T>
inline void Reduce(const char* call, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                   const LocalTensor<T>& scratch, int32_t count) {
  ReduceAll<type>(call, false, Count<set_mask>(count), dst, src, scratch);
}

template <ReduceType type, Reduction::Scope scope, bool set_mask, typename T, typename U,
          typename Mask>
inline void ReduceParts(const char* call, const LocalTensor<T>& dst, const LocalTensor<U>& src,
                        Mask mask, int32_t repeats, int32_t dst_repeat_stride,
                        int32_t src_block_stride, int32_t src_repeat_stride,
                        ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
  ASCOPS_RESULT_TYPE(type, T, U);
  CheckedReduce(call, {type, scope, order}, Masked<set_mask>(mask, repeats),
                Strided(dst, 1, dst_repeat_stride),
                Strided(src, src_block_stride, src_repeat_stride));
}

template <typename T>
inline T LastSum() {
  return ascops::simd::BitCast<T>(checker::Bits<sizeof(T)>(checker::vector().LastSum()));
}

}  // namespace detail
#endif

template <typename T, bool set_mask = true>
inline void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<T>& scratch, checker::Amount<int32_t> count) {
  detail::Reduce<ReduceType::SUM, set_mask>("ReduceSum", dst, src, scratch, count);
}

template <typename T, typename Mask>
inline void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                      const LocalTensor<T>& scratch, Mask mask, int32_t repeats,
                      int32_t src_repeat_stride) {
  detail::ReduceAll<ReduceType::SUM>("ReduceSum", false, detail::Masked(mask, repeats), dst,
                                     detail::Strided(src, 1, src_repeat_stride), scratch);
}

#define ASCOPS_EXTREME(Name, type)                                                  \
  template <typename T>                                                             \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,            \
                   const LocalTensor<T>& scratch, checker::Amount<int32_t> count) { \
    detail::Reduce<type, true>(#Name, dst, src, scratch, count);                    \
  }                                                                                 \
  template <typename T>                                                             \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,            \
                   const LocalTensor<T>& scratch, checker::Amount<int32_t> count,   \
                   bool with_index) {                                               \
    detail::ReduceAll<type>(#Name, with_index, detail::Count(count), dst,           \
                            detail::Strided(src, 1, 8), scratch);                   \
  }                                                                                 \
  template <typename T, typename Mask>                                              \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,            \
                   const LocalTensor<T>& scratch, Mask mask, int32_t repeats,       \
                   int32_t src_repeat_stride, bool with_index = false) {            \
    detail::ReduceAll<type>(#Name, with_index, detail::Masked(mask, repeats), dst,  \
                            detail::Strided(src, 1, src_repeat_stride), scratch);   \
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
  return detail::LastSum<T>();
}

template <typename T>
inline T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

}  // namespace AscendC
