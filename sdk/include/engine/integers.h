// Arithmetic on vectors whose lanes may be integers, where C++'s own would trap or be undefined.
#pragma once

#include "engine/lanes.h"
#include "engine/math.h"

namespace ascops::engine {

using simd::LaneOf;

template <typename V>
constexpr bool kHasFloats = is_same_v<LaneOf<V>, float>;

template <typename V>
constexpr bool kHasSign = LaneOf<V>(-1) < 0;

// An integer divided by 0 gives all ones, and the lowest divided by -1 wraps.
template <typename V>
inline V Quotient(V a, V b) {
  if constexpr (kHasFloats<V>) {
    return a / b;
  } else {
    const V ones = ~V{};
    V quotient = a / ((b == 0) | (kHasSign<V> ? b == ones : b == 0) ? V{} + 1 : b);
    if constexpr (kHasSign<V>) quotient = b == ones ? ~a + 1 : quotient;
    return b == 0 ? ones : quotient;
  }
}

template <typename V>
inline V Magnitude(V a) {
  if constexpr (kHasFloats<V>) {
    return simd::Abs(a);
  } else {
    return a < 0 ? -a : a;
  }
}

// These two go by the sign of the exact result, not of the one that has wrapped.
template <typename V>
inline V PositiveSum(V a, V b) {
  if constexpr (kHasFloats<V>) {
    return simd::Max(a + b, V{});
  } else {
    return (a >> 1) + (b >> 1) + (a & b & 1) < 0 ? V{} : a + b;
  }
}

template <typename V>
inline V PositiveDifference(V a, V b) {
  if constexpr (kHasFloats<V>) {
    return simd::Max(a - b, V{});
  } else {
    return a > b ? a - b : V{};
  }
}

// A shift by the lane's width or more moves every bit out.
template <typename V>
inline V ShiftedLeft(V a, LaneOf<V> places) {
  if (places >= LaneOf<V>(8 * sizeof(places))) return V{};
  return places > 0 ? a << places : a;
}

template <typename V>
inline V ShiftedRight(V a, LaneOf<V> places) {
  constexpr LaneOf<V> kMost = 8 * sizeof(places) - 1;
  if (places > kMost) return kHasSign<V> ? a >> kMost : V{};
  return places > 0 ? a >> places : a;
}

// Adds the last bit that was shifted out of a signed lane.
template <typename V>
inline V RoundedRight(V a, LaneOf<V> places) {
  if (!kHasSign<V> || places <= 0) return ShiftedRight(a, places);
  return ShiftedRight(a, places) + (ShiftedRight(a, places - 1) & 1);
}

}  // namespace ascops::engine
