// How the cpu back end runs reductions. The chip needs scratch space; a CPU's registers suffice.
#pragma once

#include "ascendc/cpu/elementwise.h"
#include "engine/groups.h"

namespace AscendC::detail {

using checker::Reduction;

template <ReduceType type>
using Folder = Std::conditional_t<
    type == ReduceType::SUM, engine::Sum,
    Std::conditional_t<type == ReduceType::MAX, engine::Largest, engine::Smallest>>;

template <ReduceType type, typename T>
inline auto FolderOf() {
  return Governed < kSaturates<T, LocalTensor<T>> && type == ReduceType::SUM, T > (Folder<type>{});
}

template <typename T>
inline T LastSum() {
  ASCOPS_NEEDS_STATE("register of the last sum", sizeof(T));
  return ascops::simd::BitCast<T>(checker::Bits<sizeof(T)>(engine::state.last_sum));
}

template <ReduceType type, typename Form, typename T>
inline void ReduceAll(const char*, bool with_index, Form form, const LocalTensor<T>& dst,
                      const Repeats<T>& src, const LocalTensor<T>&) {
  ASCOPS_ON_CPU(kIsNumber<T> && sizeof(T) > 1);
  const engine::Extent extent = ExtentOf<T>(form);
  if constexpr (type != ReduceType::SUM) {
    if (with_index)
      return engine::FoldAll<true>(FolderOf<type, T>(), extent, dst.Data(), Source(src));
  }
  engine::FoldAll<false>(FolderOf<type, T>(), extent, dst.Data(), Source(src));
  if constexpr (engine::kKeepsState && type == ReduceType::SUM) {
    if (extent.repeats > 0) engine::state.last_sum = *Raw(dst).Data();
  }
}

template <ReduceType type, bool set_mask, typename T>
inline void Reduce(const char* call, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                   const LocalTensor<T>& scratch, int32_t count) {
  if constexpr (!kIsFloat<T> || !set_mask || engine::kKeepsState) {
    ReduceAll<type>(call, false, Count<set_mask>(count), dst, Strided(src, 1, 8), scratch);
  } else if (count > 0) {
    dst.Data()[0] = engine::Fold(Folder<type>{}, src.Data(), count);
  }
}

template <ReduceType type, Reduction::Scope scope, bool set_mask, typename T, typename U,
          typename Mask>
inline void ReduceParts(const char*, const LocalTensor<T>& dst, const LocalTensor<U>& src,
                        Mask mask, int32_t repeats, int32_t dst_repeat_stride,
                        int32_t src_block_stride, int32_t src_repeat_stride,
                        [[maybe_unused]] ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
  ASCOPS_RESULT_TYPE(type, T, U);
  constexpr bool kRepeats = scope == Reduction::kRepeat;
  ASCOPS_ON_CPU(kRepeats ? kIsNumber<U> && sizeof(U) > 1 : kIsFloat<U>);
  constexpr bool kPlain = kRepeats && kIsFloat<T> && kIsLaneForm<set_mask, Mask>;
  if constexpr (kPlain) {
    if (type == ReduceType::SUM || order == ReduceOrder::ORDER_ONLY_VALUE) {
      return engine::FoldRepeats<Folder<type>, T>(
          {}, mask, repeats, dst.Data(), dst_repeat_stride,
          {src.Data(), src_block_stride, src_repeat_stride});
    }
  }
  if constexpr (!kPlain || type != ReduceType::SUM) {
    const engine::Extent extent = ExtentOf<U>(Masked<set_mask>(mask, repeats));
    const engine::Strided<U> from{src.Data(), src_block_stride, src_repeat_stride};
    if constexpr (kRepeats) {
      engine::FoldEachRepeat(FolderOf<type, T>(), extent, order, dst.Data(), dst_repeat_stride,
                             from);
    } else if constexpr (kIsFloat<U>) {
      constexpr int kGroup = scope == Reduction::kPair ? 2 : engine::Strided<U>::kBlock;
      engine::FoldGroups<kGroup>(FolderOf<type, T>(), extent, dst.Data(), dst_repeat_stride, from);
    }
  }
}

}  // namespace AscendC::detail
