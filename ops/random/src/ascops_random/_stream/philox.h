// Philox4x32-10: four random words from a 128-bit counter and a 64-bit key.
#pragma once

#include "simt_api/asc_simt.h"

namespace ascops {

// A counter, lowest word first, or the block of random words made from it.
struct Block {
  uint32_t w0, w1, w2, w3;
};

__simt_callee__ inline Block PhiloxRound(Block block, uint64_t key, uint32_t round) {
  constexpr uint32_t kFactor0 = 0xd2511f53, kFactor2 = 0xcd9e8d57;
  const uint32_t key0 = uint32_t(key) + round * 0x9e3779b9;
  const uint32_t key1 = uint32_t(key >> 32) + round * 0xbb67ae85;
  return {__umulhi(block.w2, kFactor2) ^ block.w1 ^ key0, block.w2 * kFactor2,
          __umulhi(block.w0, kFactor0) ^ block.w3 ^ key1, block.w0 * kFactor0};
}

// Two blocks at once. Each round waits for the last one's products, and the other block's round
// fills that wait.
template <uint32_t round = 0>
__simt_callee__ inline void Philox(Block& first, Block& second, uint64_t key) {
  first = PhiloxRound(first, key, round);
  second = PhiloxRound(second, key, round);
  if constexpr (round < 9) Philox<round + 1>(first, second, key);
}

}  // namespace ascops
