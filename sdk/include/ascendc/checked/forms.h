// The 950's further forms of shifts and of Select.
#pragma once

#include "ascendc/builtins.h"
#include "ascendc/checked/dialect.h"
#include "ascendc/compare.h"

namespace AscendC {

#define ASCOPS_SHIFT(Name)                                                                \
  template <typename T, typename U>                                                       \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                   const LocalTensor<U>& places, checker::Amount<int32_t> count) {        \
    static_assert(sizeof(T) == sizeof(U) && std::is_signed_v<U> && std::is_integral_v<U>, \
                  #Name " takes signed counts, as wide as the elements");                 \
    detail::CheckedMap(#Name " by a tensor", 0, detail::Count(count), dst, src, places);  \
  }

ASCOPS_SHIFT(ShiftLeft)
ASCOPS_SHIFT(ShiftRight)
#undef ASCOPS_SHIFT

// The scalar may come first, and may be the first element of a tensor.
#define ASCOPS_FLEXIBLE \
  std::enable_if_t<!detail::kIsTensor<A> || Std::is_same_v<Unstated, BinaryDefaultType>>

template <typename Unstated = void, typename = void,
          ascops::Fixed<BinaryConfig> config = DEFAULT_BINARY_CONFIG, typename T, typename U,
          typename A, typename B>
inline ASCOPS_FLEXIBLE Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& src0,
                              const B& src1, SELMODE mode, checker::Amount<uint32_t> count) {
  detail::Select(mode, detail::Count(count), dst, bits, detail::Side<T, 0, config, B>(src0),
                 detail::Side<T, 1, config, A>(src1));
}

template <typename Unstated = void, typename = void, bool set_mask = true,
          ascops::Fixed<BinaryConfig> config = DEFAULT_BINARY_CONFIG, typename T, typename U,
          typename A, typename B, typename Mask>
inline ASCOPS_FLEXIBLE Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& src0,
                              const B& src1, SELMODE mode, Mask mask,
                              checker::Field<uint8_t> repeats, const BinaryRepeatParams& params) {
  detail::Select(mode, detail::Masked<set_mask>(mask, repeats), detail::Dst(dst, params), bits,
                 detail::Src0(detail::Side<T, 0, config, B>(src0), params),
                 detail::Src1(detail::Side<T, 1, config, A>(src1), params));
}

#undef ASCOPS_FLEXIBLE

}  // namespace AscendC
