// Reads the logits of long rows, a tile after another, up to element `end`.
#pragma once

#include "ascops/tiles.h"

namespace ascops::softmax {

template <typename T, bool kAhead>
class RowReader : public TileReader<T> {
 public:
  __aicore__ inline RowReader(AscendC::TPipe& pipe, GM_ADDR address, int32_t tile, int32_t buffers,
                              int64_t /* cols */, int64_t /* end */)
      : TileReader<T>(pipe, address, tile, buffers) {}
};

// The scalar unit issues every copy, and it waits for each tile's maximum. So on a chip the next
// tile must be asked for before this one is worked on. It needs two buffers.
template <typename T>
class RowReader<T, true> {
 public:
  __aicore__ inline RowReader(AscendC::TPipe& pipe, GM_ADDR address, int32_t tile, int32_t buffers,
                              int64_t cols, int64_t end)
      : global_(Global<T>(address)), tile_(tile), cols_(cols), end_(end) {
    pipe.InitBuffer(queue_, buffers, tile * sizeof(T));
    if constexpr (!kIsFloat<T>) wide_ = Scratch<float>(pipe, tile);
  }

  // As a TileReader's. Each load but the first starts where the last one ended.
  __aicore__ inline LocalTensor<float> Load(int64_t offset, int32_t count) {
    if (!started_) Request(offset);
    started_ = true;
    LocalTensor<T> tile = queue_.template DeQue<T>();
    if (offset + count < end_) Request(offset + count);
    if constexpr (kIsFloat<T>) {
      wide_ = tile;
    } else {
      AscendC::PipeBarrier<PIPE_V>();
      Widen(wide_, tile, count);
      queue_.FreeTensor(tile);
      AscendC::PipeBarrier<PIPE_V>();
    }
    return wide_;
  }

  __aicore__ inline void Release() {
    if constexpr (kIsFloat<T>) queue_.FreeTensor(wide_);
  }

 private:
  __aicore__ inline void Request(int64_t offset) {
    const LocalTensor<T> tile = queue_.template AllocTensor<T>();
    CopyIn(tile, global_[offset], Lesser<int64_t>(tile_, cols_ - offset % cols_));
    queue_.EnQue(tile);
  }

  GlobalTensor<T> global_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
  LocalTensor<float> wide_;
  int32_t tile_;
  int64_t cols_, end_;
  bool started_ = false;
};

}  // namespace ascops::softmax
