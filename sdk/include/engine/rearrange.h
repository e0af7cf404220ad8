// Elements of UB moved to other places: by offsets, by a mask, or across a diagonal.
#pragma once

#include "engine/masks.h"
#include "engine/simd/shuffle.h"

namespace ascops::engine {

// As Gather, for the lanes of `extent`. Every lane of a repeat has an offset, chosen or not.
template <typename T>
__attribute__((noinline, flatten)) void GatherMasked(Extent extent, Strided<T> dst,
                                                     const uint8_t* src, const uint32_t* offsets) {
  extent.Each([&](int64_t r, int lane) {
    *dst.At(r, lane) = simd::Read<T>(src + offsets[r * kRepeatLanes<T> + lane]);
  });
}

template <typename T>
__attribute__((noinline, flatten)) void Scatter(Extent extent, uint8_t* dst, Strided<T> src,
                                                const uint32_t* offsets) {
  extent.Each([&](int64_t r, int lane) {
    simd::Write(dst + offsets[r * kRepeatLanes<T> + lane], *src.At(r, lane));
  });
}

template <typename T>
inline void GatherBlocks(Strided<T> dst, const uint8_t* src, const uint32_t* offsets,
                         int32_t repeats) {
  for (int64_t r = 0; r < repeats; ++r) {
    for (int i = 0; i < 8; ++i) {
      __builtin_memmove(dst.At(r, i * Strided<T>::kBlock), src + offsets[8 * r + i], 32);
    }
  }
}

// Packs the chosen ones of each repeat's first `width` elements, and returns how many there were.
// bits(repeat, lane) chooses among the 64 from that lane on.
template <typename T, typename Bits>
__attribute__((noinline, flatten)) uint64_t Compact(T* dst, Strided<T> src, int64_t width,
                                                    int64_t repeats, Bits bits) {
  uint64_t kept = 0;
  for (int64_t r = 0; r < repeats; ++r) {
    for (int64_t first = 0; first < width; first += 64) {
      for (uint64_t left = bits(r, first) & Ones(width - first); left; left &= left - 1) {
        dst[kept++] = *src.At(r, first + __builtin_ctzll(left));
      }
    }
  }
  return kept;
}

// Of 16 by 16 elements. Zipping the two halves rotates the eight bits of each element's place by
// one, so four rounds swap its row and its column.
template <typename T>
__attribute__((noinline, flatten)) void Transpose(T* dst, const T* src) {
  struct Matrix {
    Vec<uint16_t, 8> v[32];
  };
  const auto zip = [](const Matrix& from) {
    Matrix to;
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) {
      to.v[2 * i] = simd::Shuffle<simd::Zip<0>>(from.v[i], from.v[i + 16]);
      to.v[2 * i + 1] = simd::Shuffle<simd::Zip<1>>(from.v[i], from.v[i + 16]);
    }
    return to;
  };
  simd::Write(dst, zip(zip(zip(zip(simd::Read<Matrix>(src))))));
}

}  // namespace ascops::engine
