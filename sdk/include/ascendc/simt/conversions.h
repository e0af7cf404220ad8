// Declares a SIMT conversion for each suffix that names a rounding: _rn, _rz, _rd, _ru and _rna.
#pragma once

#include "engine/rounding.h"
#include "simt_api/vector_functions.h"

namespace ascops::engine {

// To its own type, a float rounds to a whole number. Integers always saturate.
template <typename To, typename From>
inline To Converted(From x, RoundMode mode, bool saturate) {
  if constexpr (is_same_v<To, From>) {
    return float(RoundToWhole(Widen(x), mode));
  } else if constexpr (kIsFloat<To>) {
    return RoundToFloat<To>(Widen(x), mode, saturate);
  } else {
    return RoundToInteger<To>(Widen(x), mode);
  }
}

template <typename To>
inline To Converted(float2 x, RoundMode mode, bool saturate) {
  using Lane = decltype(To::x);
  return {Converted<Lane>(x.x, mode, saturate), Converted<Lane>(x.y, mode, saturate)};
}

}  // namespace ascops::engine

// A template, so that only those in use are compiled.
#define ASCOPS_CONVERSION(name, To, From, mode, saturate)                            \
  template <typename Result = To>                                                    \
  inline Result name(From x) {                                                       \
    return ascops::engine::Converted<Result>(x, AscendC::RoundMode::mode, saturate); \
  }

#define ASCOPS_DIRECTED_AS(name, suffix, To, From, saturate)           \
  ASCOPS_CONVERSION(name##_rz##suffix, To, From, CAST_TRUNC, saturate) \
  ASCOPS_CONVERSION(name##_rd##suffix, To, From, CAST_FLOOR, saturate) \
  ASCOPS_CONVERSION(name##_ru##suffix, To, From, CAST_CEIL, saturate)  \
  ASCOPS_CONVERSION(name##_rna##suffix, To, From, CAST_ROUND, saturate)

// For a conversion whose _rn has a faster definition of its own.
#define ASCOPS_DIRECTED(name, To, From) ASCOPS_DIRECTED_AS(name, , To, From, false)

#define ASCOPS_ROUNDINGS(name, To, From)                   \
  ASCOPS_CONVERSION(name##_rn, To, From, CAST_RINT, false) \
  ASCOPS_DIRECTED(name, To, From)

#define ASCOPS_SATURATING(name, To, From)                     \
  ASCOPS_CONVERSION(name##_rn_sat, To, From, CAST_RINT, true) \
  ASCOPS_DIRECTED_AS(name, _sat, To, From, true)
