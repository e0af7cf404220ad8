// One value converted in any RoundMode. Exact rather than fast.
#pragma once

#include "engine/lanes.h"
#include "types/modes.h"

namespace ascops::engine {

using AscendC::RoundMode;

template <typename T>
constexpr bool kIsFloat = is_same_v<Computed<T>, float> || is_same_v<T, double>;

// A mode that names no direction rounds ties to even.
inline double RoundToWhole(double x, RoundMode mode) {
  switch (mode) {
    case RoundMode::CAST_FLOOR:
      return __builtin_floor(x);
    case RoundMode::CAST_CEIL:
      return __builtin_ceil(x);
    case RoundMode::CAST_ROUND:
      return __builtin_round(x);
    case RoundMode::CAST_TRUNC:
      return __builtin_trunc(x);
    case RoundMode::CAST_ODD:
      if (x == __builtin_trunc(x)) return x;
      return 2 * __builtin_trunc(x / 2) + __builtin_copysign(1, x);
    default:
      return __builtin_rint(x);
  }
}

// An integer of over 53 bits loses its low ones to a sticky bit, so that it rounds only once.
template <typename T>
inline double Widen(T x) {
  if constexpr (!kIsFloat<T> && sizeof(T) == 8) {
    if (x >> 53 != 0 && x >> 53 != T(-1)) x = (x & ~T(0x7ff)) | T((x & 0x7ff) != 0) << 11;
  }
  return Computed<T>(x);
}

// What rounds past the largest T becomes infinity. Saturating gives that largest T, and 0 for NaN.
template <typename T>
inline T RoundToFloat(double x, RoundMode mode, bool saturate = false) {
  constexpr bool kHalf = is_same_v<T, half>;
  constexpr int kFraction = kHalf ? 10 : (sizeof(T) == 2 ? 7 : 23), kLeast = kHalf ? -14 : -126;
  constexpr double kMost = (2 - 1.0 / (1 << kFraction)) * (kHalf ? 0x1p15 : 0x1p127);
  if (x != x) return T(saturate ? 0.0f : float(x));
  const int exponent = int(simd::BitCast<uint64_t>(x) >> 52 & 0x7ff) - 1023;
  const int place = (exponent < kLeast ? kLeast : exponent) - kFraction;
  const double unit = simd::BitCast<double>(uint64_t(place + 1023) << 52);
  x = RoundToWhole(x / unit, mode) * unit;
  if (__builtin_fabs(x) > kMost) x = __builtin_copysign(saturate ? kMost : __builtin_inf(), x);
  return T(float(x));
}

// NaN gives 0. Out of range, infinities saturate always, and other values else keep their low bits.
template <typename T>
inline T RoundToInteger(double x, RoundMode mode, bool saturate = true) {
  constexpr int kBits = 8 * sizeof(T) - (T(-1) < 0);
  constexpr T kMost = T(UINT64_MAX >> (64 - kBits)), kLeast = T(~kMost);
  constexpr double kPastMost = 2.0 * (uint64_t{1} << (kBits - 1));
  if (x != x) return 0;
  x = RoundToWhole(x, mode);
  if (x >= double(kLeast) && x < kPastMost) return T(x);
  if (saturate || __builtin_isinf(x)) return x < 0 ? kLeast : kMost;
  const auto low = uint64_t(__builtin_fmod(__builtin_fabs(x), 0x1p64));
  return T(x < 0 ? -low : low);
}

}  // namespace ascops::engine
