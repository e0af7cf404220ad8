// Transposes of 16 blocks of 32 bytes, each with an address of its own.
#pragma once

#include "engine/simd/transpose.h"

namespace ascops::engine {

struct Blocks {
  uint8_t* at[16];
  int64_t repeat_bytes;
};

// The source is 16 rows of one block. Its columns, one after another, fill the other 16 blocks.
template <typename E, typename To, typename From>
__attribute__((always_inline)) inline void TransposeSixteen(To to, From from) {
  using Columns = simd::Columns<E>;
  constexpr int kBlock = 32 / sizeof(E);
#pragma GCC unroll 4
  for (int row = 0; row < 16; row += Columns::kRows) {
#pragma GCC unroll 2
    for (int column = 0; column < kBlock; column += Columns::kCount) {
      const Columns columns([&](int i) { return from(row + i) + column * sizeof(E); });
#pragma GCC unroll 8
      for (int i = 0; i < Columns::kCount; ++i) {
        const int element = (column + i) * 16 + row;
        simd::Write(to(element / kBlock) + element % kBlock * sizeof(E), columns.at[i]);
      }
    }
  }
}

// A repeat's two sides are the same blocks.
template <typename E>
__attribute__((noinline, flatten)) void TransposeInPlace(Blocks to, Blocks from, int64_t begin,
                                                         int64_t end) {
  for (int64_t r = begin; r < end; ++r) {
    alignas(64) uint8_t held[16][32];
    for (int i = 0; i < 16; ++i) __builtin_memcpy(held[i], from.at[i] + r * from.repeat_bytes, 32);
    TransposeSixteen<E>([&](int i) { return to.at[i] + r * to.repeat_bytes; },
                        [&](int i) { return held[i]; });
  }
}

// Repeats `begin` to `end`. E is an unsigned integer of the elements' size. It is inlined, since
// the blocks mostly lie evenly spaced, and then need no table.
template <typename E>
__attribute__((always_inline)) inline void TransposeBlocks(const Blocks& to, const Blocks& from,
                                                           int64_t begin, int64_t end) {
  bool in_place = false;
#pragma GCC unroll 16
  for (const uint8_t* block : to.at) in_place |= block == from.at[0];
  if (in_place) return TransposeInPlace<E>(to, from, begin, end);
  for (int64_t r = begin; r < end; ++r) {
    TransposeSixteen<E>([&](int i) { return to.at[i] + r * to.repeat_bytes; },
                        [&](int i) { return from.at[i] + r * from.repeat_bytes; });
  }
}

}  // namespace ascops::engine
