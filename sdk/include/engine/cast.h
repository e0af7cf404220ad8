// Whole vectors converted to another type, in any RoundMode.
#pragma once

#include "engine/masks.h"
#include "engine/math.h"
#include "engine/rounding.h"

namespace ascops::engine {

// Each lane rounded to a whole number. A mode that names no direction rounds ties to even.
template <typename F>
inline F Whole(F x, RoundMode mode) {
  using U = simd::Like<uint32_t, F>;
  const F size = simd::Abs(x);
  // Floats from 2^23 on are whole, so the addition rounds a smaller one.
  const auto nearest = [](F y) { return y < 0x1p23f ? y + 0x1p23f - 0x1p23f : y; };
  F whole = nearest(size);
  if (mode > RoundMode::CAST_RINT) {
    const F down = whole > size ? whole - 1 : whole, up = whole < size ? whole + 1 : whole;
    if (mode == RoundMode::CAST_FLOOR) whole = x < 0 ? up : down;
    if (mode == RoundMode::CAST_CEIL) whole = x < 0 ? down : up;
    if (mode == RoundMode::CAST_ROUND) whole = size - down >= 0.5f ? up : down;
    if (mode == RoundMode::CAST_TRUNC) whole = down;
    if (mode == RoundMode::CAST_ODD) whole = nearest(down * 0.5f) == down * 0.5f ? up : down;
  }
  return simd::BitCast<F>(simd::BitCast<U>(whole) | (simd::BitCast<U>(x) & 0x80000000u));
}

template <typename T>
constexpr T kLargest = T(Ones(8 * sizeof(T) - (T(-1) < 0)));

// An operation for Map. Integers saturate, or else keep their low bits. NaN becomes the integer 0.
template <typename To, typename From>
struct Conversion {
  template <typename V>
  auto operator()(V x) const {
    constexpr int kCount = simd::kLanesOf<V>;
    using Result = Vec<Computed<To>, kCount>;
    if constexpr (!kIsFloat<To> && !kIsFloat<From>) {
      if (wraps) return __builtin_convertvector(x, Result);
      if constexpr (uint64_t(kLargest<To>) < uint64_t(kLargest<From>)) {
        x = x > From(kLargest<To>) ? simd::Splat<V>(From(kLargest<To>)) : x;
      }
      if constexpr (From(-1) < 0 && (To(-1) > 0 || sizeof(To) < sizeof(From))) {
        constexpr From kLeast = To(~kLargest<To>);
        x = x < kLeast ? simd::Splat<V>(kLeast) : x;
      }
      return __builtin_convertvector(x, Result);
    } else if constexpr (is_same_v<To, From>) {
      return Whole(x, mode);
    } else if constexpr (!kIsFloat<To> && (sizeof(To) < 4 || is_same_v<To, int32_t>)) {
      if (wraps) return EachLane(x);
      using Ints = Vec<int32_t, kCount>;
      constexpr float kLeast = To(~kLargest<To>), kPastMost = kLargest<To> + 1.0;
      const V whole = Whole(x, mode);
      const V inside = whole < kLeast ? simd::Splat<V>(kLeast) : (whole < kPastMost ? whole : V{});
      const Ints result = whole >= kPastMost ? simd::Splat<Ints>(int32_t{kLargest<To>})
                                             : __builtin_convertvector(inside, Ints);
      return __builtin_convertvector(result, Result);
    } else {
      // The store rounds to nearest, which is right if the way to float has not rounded already.
      constexpr bool kExactAsFloat = kIsFloat<From> || sizeof(From) < 4;
      if constexpr (kIsFloat<To> && (kExactAsFloat || is_same_v<To, float>)) {
        if (mode <= RoundMode::CAST_RINT || (kExactAsFloat && is_same_v<To, float>)) {
          if constexpr (sizeof(x[0]) < 4) {
            return __builtin_convertvector(__builtin_convertvector(x, Vec<int32_t, kCount>),
                                           Result);
          } else {
            return __builtin_convertvector(x, Result);
          }
        }
      }
      return EachLane(x);
    }
  }

  template <typename V>
  auto EachLane(V x) const {
    Vec<Computed<To>, simd::kLanesOf<V>> result{};
    for (int i = 0; i < simd::kLanesOf<V>; ++i) result[i] = One(Widen(x[i]), mode, wraps);
    return result;
  }

  __attribute__((noinline)) static Computed<To> One(double x, RoundMode mode,
                                                    [[maybe_unused]] bool wraps = false) {
    if constexpr (kIsFloat<To>) {
      return RoundToFloat<To>(x, mode);
    } else {
      return RoundToInteger<To>(x, mode, !wraps);
    }
  }

  RoundMode mode;
  bool wraps;
};

// From int32_t to half. A double holds the product exactly, so it rounds once.
struct ScaledConversion {
  template <typename V>
  auto operator()(V x) const {
    Vec<float, simd::kLanesOf<V>> result{};
    for (int i = 0; i < simd::kLanesOf<V>; ++i) {
      result[i] = Conversion<half, float>::One(double(x[i]) * scale, RoundMode::CAST_RINT);
    }
    return result;
  }

  float scale;
};

}  // namespace ascops::engine
