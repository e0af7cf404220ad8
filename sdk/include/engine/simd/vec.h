// Vectors as the compiler's own types, so that one formula serves a scalar and every width.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "types/traits.h"

namespace ascops::simd {

template <typename T, int N>
struct VecOf {
  typedef T type __attribute__((vector_size(N * sizeof(T))));
};
template <typename T>
struct VecOf<T, 1> {
  using type = T;
};

// N lanes of T; a plain T when N is 1.
template <typename T, int N>
using Vec = typename VecOf<T, N>::type;

// As many lanes of T as V has 32-bit lanes.
template <typename T, typename V>
using Like = Vec<T, sizeof(V) / 4>;

template <typename V>
auto FirstLane(V v) {
  return v[0];
}

template <typename V>
using LaneOf = decltype(FirstLane(V{}));

template <typename V>
constexpr int kLanesOf = sizeof(V) / sizeof(LaneOf<V>);

template <int bytes>
using Unsigned =
    AscendC::Std::conditional_t<bytes <= 2,
                                AscendC::Std::conditional_t<bytes == 1, uint8_t, uint16_t>,
                                AscendC::Std::conditional_t<bytes == 4, uint32_t, uint64_t>>;

template <typename To, typename From>
constexpr To BitCast(From value) {
  return __builtin_bit_cast(To, value);
}

// Converts each lane by value.
template <typename To, typename From>
inline To Convert(From value) {
  if constexpr (sizeof(To) <= 4 && sizeof(From) <= 4) {
    return static_cast<To>(value);
  } else {
    return __builtin_convertvector(value, To);
  }
}

template <typename V, typename T>
constexpr V Splat(T value) {
  return value - V{};  // Unlike adding zero, this keeps the sign of -0.
}

// To g++ a memcpy moves bytes. A sum that a loop carries in a buffer would then change type in each
// round, which costs a move and a second register.
template <typename V>
constexpr bool kMovesAsFloats =
    __is_same(V, Vec<float, 4>) || __is_same(V, Vec<float, 8>) || __is_same(V, Vec<float, 16>);

template <typename V>
struct Loose {
  typedef float type __attribute__((vector_size(sizeof(V)), aligned(1), may_alias));
};

// Unaligned access that may alias anything.
template <typename V>
inline V Read(const void* from) {
  if constexpr (kMovesAsFloats<V>) return *static_cast<const typename Loose<V>::type*>(from);
  V value;
  __builtin_memcpy(&value, from, sizeof(V));
  return value;
}

template <typename V>
inline void Write(void* to, V value) {
  if constexpr (kMovesAsFloats<V>) {
    *static_cast<typename Loose<V>::type*>(to) = value;
  } else {
    __builtin_memcpy(to, &value, sizeof(V));
  }
}

// The base cases. An instruction set overloads those that it does better.

template <typename V>
inline V Sqrt(V x) {
  if constexpr (sizeof(V) == 4) {
    return __builtin_sqrtf(x);
  } else {
    for (size_t i = 0; i < sizeof(V) / 4; ++i) x[i] = __builtin_sqrtf(x[i]);
    return x;
  }
}

// a * b + c, rounded once where the instruction set can.
template <typename V>
inline V Fma(V a, V b, V c) {
  return a * b + c;
}

// The low half of each 64-bit lane, times a number.
template <typename V>
inline V MulLow(V x, uint32_t factor) {
  for (int i = 0; i < kLanesOf<V>; ++i) x[i] = uint64_t{uint32_t(x[i])} * factor;
  return x;
}

// Writes past the caches. `to` is aligned to the size of V.
template <typename V>
inline void Stream(void* to, V value) {
  Write(to, value);
}

// A bit for each 32-bit lane of a comparison's result, lowest first.
template <typename M>
inline uint32_t PackBits(M holds) {
  M weights{};
  for (int i = 0; i < kLanesOf<M>; ++i) weights[i] = 1 << i;
  holds &= weights;
  uint32_t bits = 0;
  for (int i = 0; i < kLanesOf<M>; ++i) bits |= holds[i];
  return bits;
}

// The lanes of `set` whose bits are set, and the others of `clear`.
template <typename V>
inline V Blend(uint32_t bits, V set, V clear) {
  // Bytes have too few bits for a weight each, and SSE2 cannot compare 64-bit lanes.
  using Weight = Unsigned<sizeof(LaneOf<V>) <= 2 ? 2 : 4>;
  Vec<Weight, kLanesOf<V>> weights{};
  for (int i = 0; i < kLanesOf<V>; ++i) weights[i] = 1 << i;
  using M = decltype(set == clear);
  const M chosen = __builtin_convertvector((weights & Weight(bits)) == weights, M);
  return BitCast<V>((BitCast<M>(set) & chosen) | (BitCast<M>(clear) & ~chosen));
}

// The 16-bit formats travel as the low half of 32-bit lanes. No branches, so loops vectorise.

template <typename U>
constexpr Like<float, U> HalfBitsToFloat(U bits) {
  using F = Like<float, U>;
  const U magnitude = (bits & 0x7fffu) << 13;
  const U normal = magnitude + (112u << 23);
  // A subnormal is its mantissa under the smallest normal exponent, less that power of two.
  const U subnormal = BitCast<U>(BitCast<F>(normal + (1u << 23)) - 0x1p-14f);
  const U finite = (bits & 0x7c00u) == 0 ? subnormal : normal;
  const U widened = (bits & 0x7c00u) == 0x7c00u ? magnitude | 0x7f800000u : finite;
  return BitCast<F>(widened | (bits & 0x8000u) << 16);
}

template <typename F>
constexpr Like<uint32_t, F> FloatToHalfBits(F value) {
  using U = Like<uint32_t, F>;
  const U bits = BitCast<U>(value) & 0x7fffffffu;
  const F magnitude = BitCast<F>(bits);
  const U normal = (bits - (112u << 23) + 0xfffu + (bits >> 13 & 1u)) >> 13;
  // Floats near 0.5 lie 2^-24 apart, as subnormal halves do, so the addition rounds for us.
  const U subnormal = BitCast<U>(magnitude + 0.5f) - 0x3f000000u;
  U rounded = magnitude < 0x1p-14f ? subnormal : normal;
  rounded = magnitude >= 65520.0f ? Splat<U>(0x7c00u) : rounded;
  rounded = magnitude != magnitude ? Splat<U>(0x7e00u) : rounded;
  return rounded | (BitCast<U>(value) >> 16 & 0x8000u);
}

template <typename F>
constexpr Like<uint32_t, F> FloatToBfloat16Bits(F value) {
  const auto bits = BitCast<Like<uint32_t, F>>(value);
  // Rounding could carry a NaN's payload into its exponent and sign.
  return (value != value ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
}

template <typename H>
inline auto WidenBits(H bits) {
  return Convert<Vec<uint32_t, sizeof(H) / 2>>(bits);
}

template <typename U>
inline auto NarrowBits(U bits) {
  return Convert<Like<uint16_t, U>>(bits);
}

template <typename H>
inline auto WidenBfloat16(H bits) {
  return BitCast<Vec<float, sizeof(H) / 2>>(WidenBits(bits) << 16);
}

template <typename H>
inline auto WidenHalf(H bits) {
  return HalfBitsToFloat(WidenBits(bits));
}

template <typename F>
inline auto NarrowHalf(F value) {
  return NarrowBits(FloatToHalfBits(value));
}

template <typename H>
inline auto Join(H first, H second) {
  struct Pair {
    H first, second;
  };
  return Pair{first, second};
}

template <typename F>
inline auto NarrowBfloat16(F first, F second) {
  return Join(NarrowBits(FloatToBfloat16Bits(first)), NarrowBits(FloatToBfloat16Bits(second)));
}

// The same, with the lanes of the two taking turns.
template <typename F>
inline auto NarrowDealt(F even, F odd) {
  return FloatToBfloat16Bits(even) | FloatToBfloat16Bits(odd) << 16;
}

}  // namespace ascops::simd
