// Conversion between element types.
#pragma once

#include "ascendc/vector.h"
#include "engine/rounding.h"

#ifndef ASCOPS_CHECKED
#include "ascendc/cpu/cast.h"
#endif

namespace AscendC {
namespace detail {

template <typename To, typename From>
inline To Rounded(From value, RoundMode mode) {
  const double wide = ascops::engine::Widen(value);
  if constexpr (!kIsFloat<To>) {
    return ascops::engine::RoundToInteger<To>(wide, mode);
  } else if constexpr (Std::is_same_v<To, From>) {
    return float(ascops::engine::RoundToWhole(wide, mode));
  } else {
    return ascops::engine::RoundToFloat<To>(wide, mode);
  }
}

template <typename To, typename From>
__attribute__((noinline)) void CastEach(To* dst, const From* src, RoundMode mode, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) dst[i] = Rounded<To>(src[i], mode);
}

#ifdef ASCOPS_CHECKED
template <typename To, typename From>
inline void Convert(const char* call, RoundMode mode, const Span& span, const To& dst,
                    const From& src) {
  CheckedMap(call, int32_t(mode), span, dst, src);
}
#endif

}  // namespace detail

template <typename To, typename From>
inline void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, const RoundMode& mode,
                 checker::Amount<uint32_t> count) {
  // The casts that nearly every kernel makes take the way that is quickest to compile.
  if constexpr (!checker::kOn && !ascops::engine::kKeepsState && detail::kIsFloat<To> &&
                detail::kIsFloat<From> && !Std::is_same_v<To, From>) {
    if (mode <= RoundMode::CAST_RINT) {
      return detail::Elementwise<true>("Cast", detail::kIdentity, count, dst, src);
    }
    detail::CastEach(dst.Data(), src.Data(), mode, count);
  } else {
    detail::Convert("Cast", mode, detail::Count(count), dst, src);
  }
}

// Lanes are counted in the wider type.
template <typename To, typename From, bool set_mask = true, typename Mask>
inline void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, const RoundMode& mode,
                 Mask mask, checker::Field<uint8_t> repeats, const UnaryRepeatParams& params) {
  detail::Convert("Cast", mode, detail::Masked<set_mask>(mask, repeats), detail::Dst(dst, params),
                  detail::Src(src, params));
}

template <typename T, RoundMode mode>
inline void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                     checker::Amount<uint32_t> count) {
  detail::Convert("Truncate", mode, detail::Count(count), dst, src);
}

template <int unused = 0>
inline void SetDeqScale(half scale) {
  ASCOPS_NEEDS_STATE("SetDeqScale", unused);
  if constexpr (checker::kOn) {
    checker::vector().SetDeqScale(scale);
  } else {
    ascops::engine::state.scale = scale;
  }
}

template <typename From, typename To, RoundMode mode>
inline To Cast(From value) {
  return detail::Rounded<To>(value, mode);
}

template <typename From, typename To, RoundMode mode>
inline To ScalarCast(From value) {
  return detail::Rounded<To>(value, mode);
}

inline bfloat16_t Cast(const float& value) { return value; }
inline float Cast(const bfloat16_t& value) { return value; }

// Of any narrower float.
#define ASCOPS_WIDEN(Name)                                                \
  template <typename T, typename U = float, typename = decltype(T::bits)> \
  constexpr U Name(T value) {                                             \
    return float(value);                                                  \
  }

ASCOPS_WIDEN(Cast)
ASCOPS_WIDEN(ToFloat)
#undef ASCOPS_WIDEN

}  // namespace AscendC
