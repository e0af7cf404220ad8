// A word for each element: block b, from the counter plus b, serves elements 4b to 4b + 3.
#pragma once

#include "ascops/simt.h"
#include "philox.h"

namespace ascops {

struct StreamTiling {
  int64_t elements;
  int32_t tile;  // A multiple of 16.
  int32_t threads;
  int32_t buffers;
  bool stream;
};

// Walks this core's tiles. Within one the counter's lowest word does not wrap, which spares every
// thread a 128-bit addition.
class Draws {
 public:
  __aicore__ inline Draws(const StreamTiling& t, uint64_t seed, uint64_t start_low,
                          uint64_t start_high)
      : key(seed), low(start_low), high(start_high), tile_(t.tile) {
    const Range share = ShareOf(t.elements, t.tile);
    Advance(share.begin);
    end_ = share.end;
  }

  __aicore__ inline Draws(const StreamTiling& t, GM_ADDR seed, GM_ADDR counter)
      : Draws(t, Global<uint64_t>(seed).GetValue(0), Global<uint64_t>(counter).GetValue(0),
              Global<uint64_t>(counter).GetValue(1)) {}

  // Turns to the next tile, if there is one.
  __aicore__ inline bool Next() {
    Advance(count);
    const int64_t until_wrap = 4 * ((int64_t{1} << 32) - uint32_t(low));
    count = Lesser(Lesser<int64_t>(tile_, end_ - at), until_wrap);
    return count > 0;
  }

  uint64_t key, low, high;
  int64_t at = 0;
  int32_t count = 0;

 private:
  __aicore__ inline void Advance(int64_t elements) {
    const uint64_t blocks = elements / 4;
    at += elements;
    low += blocks;
    high += low < blocks;
  }

  int32_t tile_;
  int64_t end_;
};

__simt_callee__ inline void PutBlock(uint4 block, __ubuf__ uint32_t* words) {
  words[0] = block.x;
  words[1] = block.y;
  words[2] = block.z;
  words[3] = block.w;
}

__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(
    kMostThreads) inline void DrawBlocks(__ubuf__ uint32_t* __restrict__ words, int32_t steps,
                                         uint64_t key, uint64_t low, uint64_t high) {
  for (int32_t i = threadIdx.x; i < steps; i += int32_t(blockDim.x)) {
    uint4 first = Counter(low, high), second = first;
    first.x += i;
    second.x += steps + i;
    Philox(&first, &second, key);
    PutBlock(first, words + 4 * i);
    PutBlock(second, words + 4 * (steps + i));
  }
}

// The words of the tile in hand, after all earlier vector work and before all later.
__aicore__ inline void DrawWords(const LocalTensor<uint32_t>& words, const Draws& draws,
                                 int32_t threads) {
  RunThreads<DrawBlocks>(dim3(threads), Pointer(words), CeilDiv(draws.count, 8), draws.key,
                         draws.low, draws.high);
}

// Whether the word's high 31 bits, as a fraction, are below p cut to as many bits.
__simt_callee__ inline bool IsBelow(uint32_t word, float p) {
  return (int32_t(word >> 1) < int32_t((p < 1.0f ? p : 0.0f) * 0x1p31f)) | (p >= 1.0f);
}

// Copies out a tile of an output queue, for those that a TileWriter cannot hold.
template <typename T, typename Queue>
__aicore__ inline void Send(Queue& queue, const LocalTensor<T>& filled, const GlobalTensor<T>& to,
                            int32_t count) {
  queue.EnQue(filled);
  LocalTensor<T> tile = queue.template DeQue<T>();
  CopyOut(to, tile, count);
  queue.FreeTensor(tile);
}

}  // namespace ascops
