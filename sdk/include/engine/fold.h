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

template <int... lane, typename V>
inline Vec<float, sizeof...(lane)> Pick(V v) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(v, v, lane...);
#else
  return Vec<float, sizeof...(lane)>{v[lane]...};
#endif
}

template <typename Op, typename V>
inline float FoldLanes(Op op, V v) {
  if constexpr (sizeof(V) == 64) {
    return FoldLanes(op,
                     op(Pick<0, 1, 2, 3, 4, 5, 6, 7>(v), Pick<8, 9, 10, 11, 12, 13, 14, 15>(v)));
  } else if constexpr (sizeof(V) == 32) {
    return FoldLanes(op, op(Pick<0, 1, 2, 3>(v), Pick<4, 5, 6, 7>(v)));
  } else {
    v = op(v, Pick<2, 3, 2, 3>(v));
    return op(v, Pick<1, 1, 1, 1>(v))[0];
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
__attribute__((noinline, flatten)) void FoldRepeats(Op op, int32_t lanes, int32_t repeats, T* dst,
                                                    int64_t dst_stride, Strided<T> src) {
  constexpr int kWidth = Strided<T>::kWidth;
  const auto identity = simd::Splat<Vec<float, kWidth>>(Op::kIdentity);
  if (lanes <= 2 * kWidth) {  // Too few for a loop along them to pay.
    for (int64_t r = 0; r < repeats; ++r) {
      auto folded = op(identity, Splice(Load<kWidth>(src.At(r, 0)), identity, lanes));
      if (lanes > kWidth) {
        folded = op(folded, Splice(Load<kWidth>(src.At(r, kWidth)), identity, lanes - kWidth));
      }
      dst[r * dst_stride] = FoldLanes(op, folded);
    }
    return;
  }
  for (int64_t r = 0; r < repeats; ++r) {
    auto folded = identity;
    int i = 0;
    for (; i + kWidth <= lanes; i += kWidth) folded = op(folded, Load<kWidth>(src.At(r, i)));
    if (i < lanes) folded = op(folded, Splice(Load<kWidth>(src.At(r, i)), identity, lanes - i));
    dst[r * dst_stride] = FoldLanes(op, folded);
  }
}

}  // namespace ascops::engine
