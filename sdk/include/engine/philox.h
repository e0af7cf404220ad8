// Philox4x32 for many counters at once.
#pragma once

#include "engine/simd/shuffle.h"

namespace ascops::engine {

// A word in the low half of each 64-bit lane; the high half does not matter. A product then needs
// no shuffle, where 32-bit lanes need several, or six multiplications.
using Words = simd::Vec<uint64_t, simd::kLanes / 2>;

// A lane of each vector, from the even places or the odd. x86 does it in one instruction.
template <int parity>
struct ZipPairs {
  static constexpr int Lane(int i, int lanes) { return i / 2 * 2 + parity + i % 2 * lanes; }
};

// Three vectors of blocks hide the wait for a product, and just fit AVX2's registers.
constexpr int kPhiloxVectors = 3;
constexpr int kPhiloxWords = kPhiloxVectors * 2 * simd::kLanes;

// kPhiloxWords words, from a counter whose low half does not wrap within those that are used.
template <int rounds>
inline void PhiloxStep(uint32_t* dst, const Words (&keys)[2 * rounds], uint64_t low,
                       uint64_t high) {
  constexpr int kBlocks = simd::kLanes / 2;
  Words places{};  // ZipPairs brings them into order.
  for (int i = 0; i < kBlocks; ++i) places[i] = i % 2 * (kBlocks / 2) + i / 2;
  Words x[kPhiloxVectors], y[kPhiloxVectors], z[kPhiloxVectors], w[kPhiloxVectors];
#pragma GCC unroll 4
  for (int v = 0; v < kPhiloxVectors; ++v) {
    x[v] = places + uint64_t(v * kBlocks) + low;
    y[v] = x[v] >> 32;
    z[v] = simd::Splat<Words>(high);
    w[v] = z[v] >> 32;
  }
#pragma GCC unroll 10
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 4
    for (int v = 0; v < kPhiloxVectors; ++v) {
      const Words p = simd::MulLow(x[v], 0xd2511f53), q = simd::MulLow(z[v], 0xcd9e8d57);
      x[v] = (y[v] ^ keys[2 * round]) ^ (q >> 32);
      z[v] = (w[v] ^ keys[2 * round + 1]) ^ (p >> 32);
      y[v] = q;
      w[v] = p;
    }
  }
#pragma GCC unroll 4
  for (int v = 0; v < kPhiloxVectors; ++v) {
    using Halves = simd::Vec<uint32_t, simd::kLanes>;
    const auto join = [](Words first, Words second) {
      return simd::BitCast<Words>(
          simd::Shuffle<ZipPairs<0>>(simd::BitCast<Halves>(first), simd::BitCast<Halves>(second)));
    };
    const Words xy = join(x[v], y[v]), zw = join(z[v], w[v]);
    simd::Write(dst + 2 * v * simd::kLanes, simd::Shuffle<ZipPairs<0>>(xy, zw));
    simd::Write(dst + (2 * v + 1) * simd::kLanes, simd::Shuffle<ZipPairs<1>>(xy, zw));
  }
}

// dst[4b] to dst[4b + 3] are the block of the counter (low, high) plus b.
template <int rounds>
__attribute__((noinline, flatten)) void Philox(uint32_t* dst, int64_t count, const uint32_t* key,
                                               uint64_t low, uint64_t high) {
  Words keys[2 * rounds];
  for (uint32_t round = 0; round < rounds; ++round) {
    keys[2 * round] = simd::Splat<Words>(uint64_t{key[0] + round * 0x9e3779b9});
    keys[2 * round + 1] = simd::Splat<Words>(uint64_t{key[1] + round * 0xbb67ae85});
  }
  while (count > 0) {
    int64_t step = count < kPhiloxWords ? count : kPhiloxWords;
    if (__builtin_expect(~low < uint64_t(step - 1) / 4, 0)) step = 4 * (~low + 1);
    uint32_t part[kPhiloxWords];
    PhiloxStep<rounds>(step == kPhiloxWords ? dst : part, keys, low, high);
    if (__builtin_expect(step != kPhiloxWords, 0)) __builtin_memcpy(dst, part, 4 * step);
    high += __builtin_add_overflow(low, step / 4, &low);
    dst += step;
    count -= step;
  }
}

}  // namespace ascops::engine
