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

// Repeats `begin` to `end`. E is an unsigned integer of the elements' size.
template <typename E>
__attribute__((noinline, flatten)) void TransposeBlocks(const Blocks& to, const Blocks& from,
                                                        int64_t begin, int64_t end) {
  // A repeat's two sides may be the same blocks, and are otherwise apart.
  bool in_place = false;
  for (const uint8_t* block : to.at) in_place |= block == from.at[0];
  alignas(64) uint8_t held[16][32];
  Blocks source = from;
  for (int i = 0; in_place && i < 16; ++i) source.at[i] = held[i];
  const int64_t to_step = to.repeat_bytes, from_step = in_place ? 0 : from.repeat_bytes;
  for (int64_t r = begin; r < end; ++r) {
    for (int i = 0; in_place && i < 16; ++i) {
      __builtin_memcpy(held[i], from.at[i] + r * from.repeat_bytes, 32);
    }
    TransposeSixteen<E>([&](int i) { return to.at[i] + r * to_step; },
                        [&](int i) { return source.at[i] + r * from_step; });
  }
}

}  // namespace ascops::engine
