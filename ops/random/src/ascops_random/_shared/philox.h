// Philox4x32-10: four random words from a 128-bit counter and a 64-bit key. This is for single
// blocks; stream.h draws runs of them.
#pragma once

#include "simt_api/asc_simt.h"

namespace ascops {

// A counter, lowest word first, or the block of random words made from it, is a uint4: a
// __simt_callee__ takes and gives only built-in types and pointers.
__simt_callee__ inline uint4 PhiloxRound(uint4 block, uint64_t key, uint32_t round) {
  constexpr uint32_t kFactor0 = 0xd2511f53, kFactor2 = 0xcd9e8d57;
  const uint32_t key0 = uint32_t(key) + round * 0x9e3779b9;
  const uint32_t key1 = uint32_t(key >> 32) + round * 0xbb67ae85;
  return make_uint4(__umulhi(block.z, kFactor2) ^ block.y ^ key0, block.z * kFactor2,
                    __umulhi(block.x, kFactor0) ^ block.w ^ key1, block.x * kFactor0);
}

// Two blocks at once. Each round waits for the last one's products, and the other block's round
// fills that wait.
template <uint32_t round = 0>
__simt_callee__ inline void Philox(uint4* first, uint4* second, uint64_t key) {
  *first = PhiloxRound(*first, key, round);
  *second = PhiloxRound(*second, key, round);
  if constexpr (round < 9) Philox<round + 1>(first, second, key);
}

__simt_callee__ inline uint4 BlockOf(uint64_t low, uint64_t high, uint64_t key) {
  uint4 block =
      make_uint4(uint32_t(low), uint32_t(low >> 32), uint32_t(high), uint32_t(high >> 32));
  for (uint32_t round = 0; round < 10; ++round) block = PhiloxRound(block, key, round);
  return block;
}

}  // namespace ascops
