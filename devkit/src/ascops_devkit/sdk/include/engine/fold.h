// Reductions over UB. The order of additions depends on the instruction set, and on nothing else.
#pragma once

#include "engine/map.h"
#include "engine/math.h"

namespace ascops::engine {

struct Sum {
  static constexpr float kIdentity = 0.0f;
  template <typename V>
  V operator()(V a, V b) const {
    return a + b;
  }
};

struct Largest {
  static constexpr float kIdentity = -__builtin_inff();
  template <typename V>
  V operator()(V a, V b) const {
    return simd::Max(a, b);
  }
};

struct Smallest {
  static constexpr float kIdentity = __builtin_inff();
  template <typename V>
  V operator()(V a, V b) const {
    return simd::Min(a, b);
  }
};

template <typename Op, typename V>
inline float FoldLanes(Op op, V value) {
  if constexpr (sizeof(V) == 4) {
    return value;
  } else {
    struct Halves {
      Vec<float, sizeof(V) / 8> low, high;
    };
    const auto halves = simd::BitCast<Halves>(value);
    return FoldLanes(op, op(halves.low, halves.high));
  }
}

template <typename Op, typename T>
inline float Fold(Op op, const T* src, int32_t count) {
  constexpr int64_t kStep = 4 * kLanes;
  const auto identity = simd::Splat<simd::Floats>(Op::kIdentity);
  auto a = identity, b = identity, c = identity, d = identity;
  int64_t i = 0;
  for (; i + kStep <= count; i += kStep) {
    a = op(a, Load(src + i));
    b = op(b, Load(src + i + kLanes));
    c = op(c, Load(src + i + 2 * kLanes));
    d = op(d, Load(src + i + 3 * kLanes));
  }
  for (; i < count; i += kLanes) a = op(a, Splice(Load(src + i), identity, count - i));
  return FoldLanes(op, op(op(a, b), op(c, d)));
}

// One result for the first `lanes` lanes of each repeat, `dst_stride` results apart.
template <typename Op, typename T>
inline void FoldRepeats(Op op, int32_t lanes, int32_t repeats, T* dst, int64_t dst_stride,
                        Strided<T> src) {
  constexpr int kWidth = Strided<T>::kWidth;
  const auto identity = simd::Splat<Vec<float, kWidth>>(Op::kIdentity);
  for (int64_t r = 0; r < repeats; ++r) {
    auto folded = identity;
    int i = 0;
    for (; i + kWidth <= lanes; i += kWidth) folded = op(folded, Load<kWidth>(src.At(r, i)));
    if (i < lanes) folded = op(folded, Splice(Load<kWidth>(src.At(r, i)), identity, lanes - i));
    dst[r * dst_stride] = FoldLanes(op, folded);
  }
}

}  // namespace ascops::engine
