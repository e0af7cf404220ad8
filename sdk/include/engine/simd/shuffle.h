// Lanes moved between vectors. The compiler picks each instruction set's own shuffles.
#pragma once

#include <utility>

#include "engine/simd.h"

namespace ascops::simd {

template <typename Pattern, typename V, size_t... i>
inline V Shuffle(V a, V b, std::index_sequence<i...>) {
  constexpr int kCount = sizeof...(i);
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, Pattern::Lane(i, kCount)...);
#else
  return __builtin_shuffle(a, b, decltype(a == b){Pattern::Lane(i, kCount)...});
#endif
}

// Lane i of the result is lane Pattern::Lane(i, lanes) of a and b, laid end to end.
template <typename Pattern, typename V>
inline V Shuffle(V a, V b) {
  return Shuffle<Pattern>(a, b, std::make_index_sequence<kLanesOf<V>>());
}

// The even lanes, or the odd.
template <int parity>
struct Unzip {
  static constexpr int Lane(int i, int) { return 2 * i + parity; }
};

// The same within each 16 bytes of floats, which x86 does in one instruction.
template <int parity>
struct UnzipFours {
  static constexpr int Lane(int i, int lanes) {
    return i / 4 * 4 + i % 4 / 2 * lanes + i % 2 * 2 + parity;
  }
};

// The low halves of both vectors, or the high.
template <int high>
struct Halves {
  static constexpr int Lane(int i, int lanes) { return i + (i / (lanes / 2) + high) * (lanes / 2); }
};

// A lane of each vector in turn, from their low halves or their high.
template <int high>
struct Zip {
  static constexpr int Lane(int i, int lanes) { return high * lanes / 2 + i / 2 + i % 2 * lanes; }
};

}  // namespace ascops::simd
