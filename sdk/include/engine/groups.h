// Reductions of the lanes that a mask chooses: of all, of each repeat, of each block or pair.
#pragma once

#include "engine/fold.h"
#include "engine/masks.h"
#include "engine/simd/shuffle.h"
#include "types/modes.h"

namespace ascops::engine {

template <typename Op, typename Number>
constexpr Number Identity() {
  if constexpr (is_same_v<Number, float> || __is_base_of(Sum, Op)) {
    return Number(Op::kIdentity);
  } else {
    constexpr Number kMost = Number(Ones(8 * sizeof(Number) - (Number(-1) < 0)));
    return is_same_v<Op, Smallest> ? kMost : Number(~kMost);
  }
}

// Calls visit(lane, vector) along a repeat. A lane that is not chosen holds Op's identity.
template <typename Op, int N, typename T, typename Visit>
inline void EachVector(const Extent& extent, Strided<T> src, int64_t repeat, Visit visit) {
  if (extent.IsWhole(repeat)) {
#pragma GCC unroll 16
    for (int i = 0; i < kRepeatLanes<T>; i += N) visit(i, Load<N>(src.At(repeat, i)));
    return;
  }
  const auto identity = simd::Splat<Vec<Computed<T>, N>>(Identity<Op, Computed<T>>());
  // Unrolled too, so that a visitor's array of vectors can stay in registers.
#pragma GCC unroll 16
  for (int i = 0; i < kRepeatLanes<T>; i += N) {
    const uint32_t bits = extent.Bits(repeat, i) & Ones(N);
    visit(i, bits ? simd::Blend(bits, Load<N>(src.At(repeat, i)), identity) : identity);
  }
}

template <typename Op, typename V>
inline auto FoldHalves(Op op, V v) {
  if constexpr (simd::kLanesOf<V> == 2) {
    return op(v[0], v[1]);
  } else {
    struct Halves {
      Vec<simd::LaneOf<V>, simd::kLanesOf<V> / 2> low, high;
    };
    const auto halves = simd::BitCast<Halves>(v);
    return FoldHalves(op, op(halves.low, halves.high));
  }
}

// A vector of 64-bit lanes must fit in a register.
template <typename T>
constexpr int kFoldLanes = sizeof(T) == 8 && kLanes < 8 ? 2 : Strided<T>::kWidth;

// One result for the repeats from `begin` to `end`. Number may be wider than T.
template <typename Number, typename Op, typename T>
inline Number FoldMasked(Op op, const Extent& extent, Strided<T> src, int64_t begin, int64_t end) {
  using V = Vec<Number, kFoldLanes<T>>;
  const V identity = simd::Splat<V>(Identity<Op, Number>());
  V total = identity;
  for (int64_t r = begin; r < end; ++r) {
    V folded = identity;  // Of its own, so that a repeat does not wait for the last.
    EachVector<Op, kFoldLanes<T>>(extent, src, r, [&](int, auto lanes) {
      folded = op(folded, __builtin_convertvector(lanes, V));
    });
    total = op(total, folded);
  }
  return FoldHalves(op, total);
}

// The first chosen lane of a repeat that holds `value`, or -1. Any NaN matches a NaN.
template <typename T>
inline int Find(Computed<T> value, const Extent& extent, Strided<T> src, int64_t repeat) {
  constexpr int kWidth = kFoldLanes<T>;
  for (int first = 0; first < kRepeatLanes<T>; first += 64) {
    uint64_t chosen = extent.Bits(repeat, first);
    for (int i = first; chosen; i += kWidth, chosen >>= kWidth) {
      if (!(chosen & Ones(kWidth))) continue;
      const auto lanes = Load<kWidth>(src.At(repeat, i));
      const auto same = value == value ? lanes == value : lanes != lanes;
      const uint32_t found =
          simd::PackBits(__builtin_convertvector(same, Vec<int32_t, kWidth>)) & chosen;
      if (found) return i + __builtin_ctz(found);
    }
  }
  return -1;
}

// dst[0] is the result. With an index, dst[1] has the bits of its first place in `src`.
template <bool with_index, typename Op, typename T>
__attribute__((noinline, flatten)) void FoldAll(Op op, Extent extent, T* dst, Strided<T> src) {
  if (extent.repeats <= 0) return;
  const auto value = FoldMasked<Computed<T>>(op, extent, src, 0, extent.repeats);
  if constexpr (with_index) {
    int64_t r = 0;
    int lane;
    while ((lane = Find(value, extent, src, r)) < 0) ++r;
    const T* const found = src.At(r, lane);
    dst[0] = *found;  // It may be the other zero.
    simd::Write(dst + 1, simd::Unsigned<sizeof(T)>(found - src.data));
  } else {
    dst[0] = value;
  }
}

// One result for each repeat, `dst_stride` results apart. A result is a value, an index or both.
template <typename Op, typename To, typename T>
__attribute__((noinline, flatten)) void FoldEachRepeat(Op op, Extent extent,
                                                       AscendC::ReduceOrder order, To* dst,
                                                       int64_t dst_stride, Strided<T> src) {
  using AscendC::ReduceOrder;
  for (int64_t r = 0; r < extent.repeats; ++r) {
    const auto value = FoldMasked<Computed<To>>(op, extent, src, r, r + 1);
    if (__is_base_of(Sum, Op) || order == ReduceOrder::ORDER_ONLY_VALUE) {
      dst[r * dst_stride] = value;
      continue;
    }
    const uint32_t lane = Find(value, extent, src, r);
    if (order == ReduceOrder::ORDER_ONLY_INDEX) {
      simd::Write(reinterpret_cast<uint32_t*>(dst) + r * dst_stride, lane);
    } else {
      const bool index_first = order == ReduceOrder::ORDER_INDEX_VALUE;
      To* const pair = dst + 2 * r * dst_stride;
      pair[index_first] = *src.At(r, lane);
      simd::Write(pair + !index_first, simd::Unsigned<sizeof(T)>(lane));
    }
  }
}

// Folds each two of the first `count` vectors into one.
template <template <int> class Pattern, int count, typename Op, typename V>
inline void FoldTwos(Op op, V* v) {
#pragma GCC unroll 16
  for (int i = 0; i < count; i += 2) {
    v[i / 2] =
        op(simd::Shuffle<Pattern<0>>(v[i], v[i + 1]), simd::Shuffle<Pattern<1>>(v[i], v[i + 1]));
  }
}

// One result for each `group` neighbouring lanes. `dst_stride` counts a repeat's results.
template <int group, typename Op, typename T>
__attribute__((noinline, flatten)) void FoldGroups(Op op, Extent extent, T* dst, int64_t dst_stride,
                                                   Strided<T> src) {
  constexpr int kWidth = kLanes < 8 ? kLanes : 8, kVectors = kRepeatLanes<T> / kWidth;
  constexpr int kResults = kRepeatLanes<T> / group;
  for (int64_t r = 0; r < extent.repeats; ++r) {
    Vec<float, kWidth> v[kVectors];
    EachVector<Op, kWidth>(extent, src, r, [&](int i, auto lanes) { v[i / kWidth] = lanes; });
    if constexpr (group == 2) {
      FoldTwos<simd::Unzip, kVectors>(op, v);
    } else {
      // Each block becomes one vector, and then the eight fold together.
      constexpr int kEach = kVectors / 8;
#pragma GCC unroll 32
      for (int i = 0; i < kVectors; ++i) v[i / kEach] = i % kEach ? op(v[i / kEach], v[i]) : v[i];
      FoldTwos<simd::UnzipFours, 8>(op, v);
      FoldTwos<simd::UnzipFours, 4>(op, v);
      if constexpr (kWidth == 8) FoldTwos<simd::Halves, 2>(op, v);
    }
    T* const to = dst + r * dst_stride * kResults;
    const int results = (extent.Reach(r) + group - 1) / group;
#pragma GCC unroll 16
    for (int i = 0; i < kResults; i += kWidth) {
      if (i + kWidth <= results) {
        Store(to + i, v[i / kWidth]);
      } else if (i < results) {
        StoreFirst(to + i, v[i / kWidth], results - i);
      }
    }
  }
}

}  // namespace ascops::engine
