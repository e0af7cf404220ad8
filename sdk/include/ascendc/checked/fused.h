// Calls that compute and convert in one step.
//
// Names: (Add|Sub)ReluCast Muls?Cast ExpSub
#pragma once

#include "ascendc/builtins.h"
#include "ascendc/operands.h"

namespace AscendC {
namespace detail {

template <typename T, typename U, typename To, typename From>
constexpr bool kGives = Std::is_same_v<T, To> && Std::is_same_v<U, From>;

}  // namespace detail

#define ASCOPS_GIVES(To, From) detail::kGives<T, U, To, From>
#define ASCOPS_FUSED(Name, pairs)                                                          \
  template <typename T, typename U, bool set_mask = true, typename Mask>                   \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                  \
                   const LocalTensor<U>& src1, Mask mask, checker::Field<uint8_t> repeats, \
                   const BinaryRepeatParams& params) {                                     \
    static_assert(pairs, #Name " does not go between these types");                        \
    detail::CheckedMap(#Name, 0, detail::Masked<set_mask>(mask, repeats),                  \
                       detail::Dst(dst, params), detail::Src0(src0, params),               \
                       detail::Src1(src1, params));                                        \
  }                                                                                        \
  template <typename T, typename U>                                                        \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                  \
                   const LocalTensor<U>& src1, checker::Amount<uint32_t> count) {          \
    static_assert(pairs, #Name " does not go between these types");                        \
    detail::CheckedMap(#Name, 0, detail::Count(count), dst, src0, src1);                   \
  }

#define ASCOPS_SHARED \
  ASCOPS_GIVES(int8_t, half) || ASCOPS_GIVES(float, int64_t) || ASCOPS_GIVES(int32_t, int64_t)
ASCOPS_FUSED(AddReluCast,
             (ASCOPS_SHARED || ASCOPS_GIVES(int8_t, int16_t) || ASCOPS_GIVES(half, float)))
ASCOPS_FUSED(SubReluCast,
             (ASCOPS_SHARED || ASCOPS_GIVES(int8_t, int16_t) || ASCOPS_GIVES(half, float)))
ASCOPS_FUSED(MulCast, (ASCOPS_SHARED || ASCOPS_GIVES(uint8_t, half)))
#undef ASCOPS_SHARED
#undef ASCOPS_FUSED
#undef ASCOPS_GIVES

template <typename = void, typename = void,
          ascops::Fixed<BinaryConfig> config = DEFAULT_BINARY_CONFIG, typename A, typename B>
inline void MulsCast(const LocalTensor<half>& dst, const A& src0, const B& src1,
                     checker::Amount<uint32_t> count) {
  detail::CheckedMap("MulsCast", int32_t(RoundMode::CAST_ROUND), detail::Count(count), dst,
                     detail::Side<float, 0, config, B>(src0),
                     detail::Side<float, 1, config, A>(src1));
}

template <typename T, typename U>
inline void ExpSub(const LocalTensor<T>& dst, const LocalTensor<U>& src0,
                   const LocalTensor<U>& src1, checker::Amount<uint32_t> count) {
  static_assert(SupportType<T, half, float>() && SupportType<U, half, float>(),
                "ExpSub takes half and float");
  detail::CheckedMap("ExpSub", 0, detail::Count(count), dst, src0, src1);
}

}  // namespace AscendC
