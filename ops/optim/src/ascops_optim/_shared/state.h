// An array that is updated in place, one tile at a time.
#pragma once

#include "ascops/tiles.h"

namespace ascops {

// dst = keep * src. A `keep` of 0 gives 0 even for an infinity or a NaN, which would else stay for
// good in a state that is meant to have no memory.
__aicore__ inline void Fade(const LocalTensor<float>& dst, const LocalTensor<float>& src,
                            float keep, int32_t count) {
  if (keep == 0.0f) {
    AscendC::Duplicate(dst, 0.0f, count);
  } else {
    AscendC::Muls(dst, src, keep, count);
  }
}

template <typename T>
class State {
 public:
  __aicore__ inline State(AscendC::TPipe& pipe, GM_ADDR address, int32_t tile, int32_t buffers)
      : reader_(pipe, address, tile, buffers), writer_(pipe, address, tile, buffers) {}

  // The new tile, set to `keep` times the old, for the caller to add to until Store. Rows are as
  // for CopyIn.
  __aicore__ inline LocalTensor<float> Decayed(float keep, int64_t offset, int32_t count,
                                               int32_t rows = 1, int64_t gap = 0) {
    const auto old = reader_.Load(offset, count, rows, gap);
    const auto updated = writer_.Begin();
    Fade(updated, old, keep, Span<T>(count, rows));
    reader_.Release();
    AscendC::PipeBarrier<PIPE_V>();
    return updated;
  }

  __aicore__ inline void Store(int64_t offset, int32_t count, int32_t rows = 1, int64_t gap = 0) {
    writer_.Store(offset, count, rows, gap);
  }

  // The whole update at once: tile += step.
  __aicore__ inline void Move(const LocalTensor<float>& step, int64_t offset, int32_t count) {
    const auto old = reader_.Load(offset, count);
    const auto updated = writer_.Begin();
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(updated, old, step, count);
    reader_.Release();
    writer_.Store(offset, count);
  }

 private:
  TileReader<T> reader_;
  TileWriter<T> writer_;
};

}  // namespace ascops
