// Reads the logits of long rows, a tile after another, up to element `end`.
#pragma once

#include "ascops/tiles.h"

namespace ascops::softmax {

// The scalar unit issues every copy, and it waits for each tile's maximum. So on a chip the next
// tile must be asked for before this one is worked on: that is kAhead, which needs two buffers.
template <typename T, bool kAhead>
class RowReader {
 public:
  __aicore__ inline RowReader(AscendC::TPipe& pipe, GM_ADDR address, int32_t tile, int32_t buffers,
                              int64_t cols, int64_t end)
      : reader_(pipe, address, tile, buffers), tile_(tile), cols_(cols), end_(end) {}

  // As a TileReader's. Each load but the first starts where the last one ended.
  __aicore__ inline LocalTensor<float> Load(int64_t offset, int32_t count) {
    if (!kAhead || !started_) reader_.Request(offset, count);
    started_ = true;
    const auto tile = reader_.Receive(count);
    const int64_t next = offset + count;
    if (kAhead && next < end_) reader_.Request(next, Lesser<int64_t>(tile_, cols_ - next % cols_));
    return tile;
  }

  __aicore__ inline void Release() { reader_.Release(); }

 private:
  TileReader<T> reader_;
  int32_t tile_;
  int64_t cols_, end_;
  bool started_ = false;
};

}  // namespace ascops::softmax
