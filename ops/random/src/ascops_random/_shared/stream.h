// The random words. Block b, from the counter plus b, has words 4b to 4b + 3.
#pragma once

#include "ascops/simt.h"

namespace ascops {

struct StreamTiling {
  int64_t elements;
  int32_t tile;  // A multiple of 16.
  int32_t threads;
  int32_t buffers;
  bool stream;
};

struct Stream {
  // words[0, count) = those from `block` on, after all earlier vector work and before all later.
  __aicore__ inline void Draw(const LocalTensor<uint32_t>& words, uint64_t block,
                              int32_t count) const {
    const uint64_t first = low + block, second = high + (first < low);
    const AscendC::PhiloxKey halves = {uint32_t(key), uint32_t(key >> 32)};
    const AscendC::PhiloxCounter counter = {uint32_t(first), uint32_t(first >> 32),
                                            uint32_t(second), uint32_t(second >> 32)};
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::PhiloxRandom<10>(words, halves, counter, count);
    AscendC::PipeBarrier<PIPE_V>();
  }

  uint64_t key, low, high;
};

__aicore__ inline Stream Keyed(GM_ADDR key, GM_ADDR counter) {
  const GlobalTensor<uint64_t> halves = Global<uint64_t>(counter);
  return {Global<uint64_t>(key).GetValue(0), halves.GetValue(0), halves.GetValue(1)};
}

__aicore__ inline Stream Seeded(GM_ADDR seed, GM_ADDR offset) {
  return {Global<uint64_t>(seed).GetValue(0), 0, Global<uint64_t>(offset).GetValue(0)};
}

// Walks this core's tiles, and draws a word for each element.
class Draws {
 public:
  __aicore__ inline Draws(AscendC::TPipe& pipe, const StreamTiling& t, const Stream& stream)
      : words(Scratch<uint32_t>(pipe, t.tile)),
        stream_(stream),
        rest_(ShareOf(t.elements, t.tile)),
        tile_(t.tile) {}

  // Turns to the next tile, if there is one.
  __aicore__ inline bool Next() {
    at = rest_.begin;
    count = Lesser<int64_t>(tile_, rest_.end - at);
    rest_.begin += count;
    if (count > 0) stream_.Draw(words, at / 4, (count + 3) & -4);
    return count > 0;
  }

  const LocalTensor<uint32_t> words;
  int64_t at = 0;
  int32_t count = 0;

 private:
  const Stream stream_;
  Range rest_;
  const int32_t tile_;
};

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
