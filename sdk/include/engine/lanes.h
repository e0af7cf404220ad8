// How elements in UB become lanes of a vector and go back. The 16-bit floats compute as float.
#pragma once

#include "engine/half.h"
#include "engine/simd.h"
#include "engine/simd/shuffle.h"
#include "types/traits.h"

namespace ascops::engine {

using AscendC::Std::conditional_t;
using AscendC::Std::is_same_v;
using simd::kLanes;
using simd::Vec;

template <typename T>
constexpr bool kIsFloat16 = is_same_v<T, half> || is_same_v<T, bfloat16_t>;

template <typename T>
using Stored = conditional_t<kIsFloat16<T>, uint16_t, T>;

template <typename T>
using Computed = conditional_t<kIsFloat16<T>, float, T>;

template <int N = kLanes, typename T>
inline Vec<Computed<T>, N> Load(const T* from) {
  const auto stored = simd::Read<Vec<Stored<T>, N>>(from);
  if constexpr (is_same_v<T, half>) {
    return simd::WidenHalf(stored);
  } else if constexpr (is_same_v<T, bfloat16_t>) {
    return simd::WidenBfloat16(stored);
  } else {
    return stored;
  }
}

// A scalar operand: the same value in every lane of every step.
template <typename T>
struct Scalar {
  explicit Scalar(T scalar) : value(scalar) {}
  Scalar operator+(int64_t) const { return *this; }
  Scalar At(int64_t, uint32_t) const { return *this; }
  Computed<T> value;
};

template <int N = kLanes, typename T>
inline Vec<Computed<T>, N> Load(Scalar<T> scalar) {
  return simd::Splat<Vec<Computed<T>, N>>(scalar.value);
}

template <typename T, typename V>
inline auto Encode(V value) {
  if constexpr (is_same_v<T, half>) {
    return simd::NarrowHalf(value);
  } else if constexpr (is_same_v<T, bfloat16_t>) {
    return simd::NarrowBits(simd::FloatToBfloat16Bits(value));
  } else {
    return value;
  }
}

template <typename T, typename V>
inline void Store(T* to, V value) {
  simd::Write(to, Encode<T>(value));
}

// One store for two 16-bit vectors: a load can be fed from one pending store, but not from two.
template <typename T, typename V>
inline void StorePair(T* to, V first, V second) {
  if constexpr (is_same_v<T, half>) {
    simd::Write(to, simd::Join(Encode<T>(first), Encode<T>(second)));
  } else if constexpr (is_same_v<T, bfloat16_t>) {
    simd::Write(to, simd::NarrowBfloat16(first, second));
  } else {
    Store(to, first);
    Store(to + kLanes, second);
  }
}

// Deals each run of bfloat16s to two vectors, as cards are dealt. No lane then leaves its 32 bits,
// which saves the shuffles both ways. `count` is a multiple of two vectors.
inline void WidenDealt(float* to, const bfloat16_t* from, int32_t count) {
#pragma GCC unroll 8
  for (int32_t i = 0; i < count; i += 2 * kLanes) {
    const auto pairs = simd::Read<Vec<uint32_t, kLanes>>(from + i);
    Store(to + i, simd::BitCast<simd::Floats>(pairs << 16));
    Store(to + i + kLanes, simd::BitCast<simd::Floats>(pairs & 0xffff0000u));
  }
}

inline void NarrowDealt(bfloat16_t* to, const float* from, int32_t count) {
#pragma GCC unroll 8
  for (int32_t i = 0; i < count; i += 2 * kLanes) {
    simd::Write(to + i, simd::NarrowDealt(Load(from + i), Load(from + i + kLanes)));
  }
}

// A lane of ones for each bit that is set, and else of zeros. `count` is a multiple of 16, and of
// two vectors.
inline void SpreadBits(float* to, const uint8_t* bits, bool dealt, int32_t count) {
  using Words = Vec<uint32_t, kLanes>;
  Words weights{};
  for (int lane = 0; lane < kLanes; ++lane) weights[lane] = 1u << (dealt ? 2 * lane : lane);
#pragma GCC unroll 8
  for (int32_t i = 0; i < count; i += 2 * kLanes) {
    // Vectors that share a word spread it over the lanes only once.
    const uint8_t* const at = bits + i / 32 * 4;
    const uint32_t word =
        count - i / 32 * 32 >= 32 ? simd::Read<uint32_t>(at) : simd::Read<uint16_t>(at);
    const Words first = weights << i % 32, second = first << (dealt ? 1 : kLanes);
    Store(to + i, simd::BitCast<simd::Floats>((first & word) == first));
    Store(to + i + kLanes, simd::BitCast<simd::Floats>((second & word) == second));
  }
}

// Puts floats in that order, or with kBack takes them from it. `to` may be `from`.
template <bool kBack>
inline void Deal(float* to, const float* from, int32_t count) {
  using First = conditional_t<kBack, simd::Zip<0>, simd::Unzip<0>>;
  using Second = conditional_t<kBack, simd::Zip<1>, simd::Unzip<1>>;
  for (int32_t i = 0; i < count; i += 2 * kLanes) {
    const auto a = Load(from + i), b = Load(from + i + kLanes);
    Store(to + i, simd::Shuffle<First>(a, b));
    Store(to + i + kLanes, simd::Shuffle<Second>(a, b));
  }
}

// The first `count` lanes of `first` (all, if it has fewer), then those of `rest`.
template <typename V>
inline V Splice(V first, V rest, int32_t count) {
  constexpr int32_t kCount = sizeof(V) / sizeof(first[0]);
  decltype(first == rest) lane{};
  for (int i = 0; i < kCount; ++i) lane[i] = i;
  auto limit = lane[0];
  limit = count < kCount ? count : kCount;
  return lane < limit ? first : rest;
}

// UB is private to the core and padded, so a tail may read and rewrite a whole vector.
template <typename T, typename V>
inline void StoreFirst(T* to, V value, int32_t count) {
  auto encoded = Encode<T>(value);
  simd::Write(to, Splice(encoded, simd::Read<decltype(encoded)>(to), count));
}

}  // namespace ascops::engine
