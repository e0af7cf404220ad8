// Element-wise loops over UB.
#pragma once

#include "engine/lanes.h"

namespace ascops::engine {

template <typename Op, typename T, typename... Source>
inline void MapLanes(Op op, int32_t count, T* dst, Source... src) {
  constexpr int64_t kStep = 4 * kLanes;
  if (count <= 0) return;
  int64_t i = 0;
  for (const int64_t whole = count & -kStep; i != whole; i += kStep) {
    // Loads come first: the compiler cannot move them past a store that might alias.
    const auto a = op(Load(src + i)...);
    const auto b = op(Load(src + i + kLanes)...);
    const auto c = op(Load(src + i + 2 * kLanes)...);
    const auto d = op(Load(src + i + 3 * kLanes)...);
    StorePair(dst + i, a, b);
    StorePair(dst + i + 2 * kLanes, c, d);
  }
  if (__builtin_constant_p(count) && i + 2 * kLanes <= count) {
    const auto a = op(Load(src + i)...);
    const auto b = op(Load(src + i + kLanes)...);
    StorePair(dst + i, a, b);
    i += 2 * kLanes;
  }
  for (; i + kLanes <= count; i += kLanes) Store(dst + i, op(Load(src + i)...));
  if constexpr (kLanes * sizeof(T) > 64 || ((sizeof(Load(src)) > 64) || ...)) {
    // So long a vector could reach across the gap after a buffer.
    for (; i < count; i += kLanes / 2)
      StoreFirst(dst + i, op(Load<kLanes / 2>(src + i)...), count - i);
  } else {
    if (i < count) StoreFirst(dst + i, op(Load(src + i)...), count - i);
  }
}

template <typename... Argument>
__attribute__((noinline, flatten)) void MapAny(Argument... arguments) {
  MapLanes(arguments...);
}

inline Scalar<float> First(const float* src) { return Scalar<float>(*src); }
inline Scalar<float> First(Scalar<float> src) { return src; }

template <typename Source>
constexpr bool kIsFloats = is_same_v<Source, const float*> || is_same_v<Source, Scalar<float>>;

// dst[i] = op(src[i]...) for i < count. A source is a pointer or a Scalar. A constant count is
// inlined, to join its neighbours; any other is a call, which keeps kernels quick to compile.
template <typename Op, typename T, typename... Source>
inline void Map(Op op, int32_t count, T* dst, Source... src) {
  if (__builtin_constant_p(count)) {
    if constexpr (is_same_v<T, float> && (kIsFloats<Source> && ...)) {
      // A vector's load would wait for a store of its first lane to reach the cache.
      if (count == 1) return void(*dst = op(Load(First(src))...)[0]);
    }
    MapLanes(op, count, dst, src...);
  } else {
    MapAny(op, count, dst, src...);
  }
}

// An operand of a repeat form. Both strides count 32-byte blocks, from start to start.
template <typename T>
struct Strided {
  static constexpr int kBlock = 32 / sizeof(T);
  // A vector never spans two blocks, since the next may lie anywhere.
  static constexpr int kWidth = kLanes < kBlock ? kLanes : kBlock;

  T* At(int64_t repeat, uint32_t lane) const {
    return data + (repeat * repeat_stride + lane / kBlock * block_stride) * kBlock + lane % kBlock;
  }

  T* data;
  int64_t block_stride;
  int64_t repeat_stride;
};

// The same as Map for the first `lanes` lanes of each 256-byte repeat.
template <typename Op, typename T, typename... Source>
__attribute__((noinline, flatten)) void MapRepeats(Op op, int32_t lanes, int32_t repeats,
                                                   Strided<T> dst, Source... src) {
  constexpr int kWidth = Strided<T>::kWidth;
  constexpr int kRepeat = 256 / sizeof(T);
  if (lanes == kRepeat) {
    for (int64_t r = 0; r < repeats; ++r) {
#pragma GCC unroll 8
      for (int i = 0; i < kRepeat; i += kWidth) {
        Store(dst.At(r, i), op(Load<kWidth>(src.At(r, i))...));
      }
    }
    return;
  }
  int i = 0;
  for (; i + kWidth <= lanes; i += kWidth) {
#pragma GCC unroll 4
    for (int64_t r = 0; r < repeats; ++r) Store(dst.At(r, i), op(Load<kWidth>(src.At(r, i))...));
  }
  for (int64_t r = 0; i < lanes && r < repeats; ++r) {
    StoreFirst(dst.At(r, i), op(Load<kWidth>(src.At(r, i))...), lanes - i);
  }
}

// Fills each of the eight blocks of each repeat with the next element of `src`.
template <typename T>
inline void FillBlocks(Strided<T> dst, const T* src, int32_t repeats) {
  constexpr int kBlock = Strided<T>::kBlock, kWidth = Strided<T>::kWidth;
  for (int64_t r = 0; r < repeats; ++r) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      const auto value =
          simd::Splat<Vec<Stored<T>, kWidth>>(simd::Read<Stored<T>>(src + 8 * r + i));
      for (int lane = 0; lane < kBlock; lane += kWidth)
        simd::Write(dst.At(r, i * kBlock + lane), value);
    }
  }
}

}  // namespace ascops::engine
