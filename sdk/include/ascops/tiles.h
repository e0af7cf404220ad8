// Tiles of any float type, seen by the kernel as float. `ascops.tiling.tile_bytes` is their UB.
#pragma once

#include "ascops/kernel.h"

namespace ascops {

// The elements that a tile of `rows` rows spans in UB.
template <typename T>
__aicore__ inline int32_t Span(int32_t count, int32_t rows) {
  return (rows - 1) * Pitch<T>(count) + count;
}

// dst = src, on the vector pipe. The caller orders it against other vector work.
template <typename T>
__aicore__ inline void Widen(const LocalTensor<float>& dst, const LocalTensor<T>& src,
                             int32_t count) {
  if constexpr (kIsFloat<T>) {
    AscendC::DataCopy(dst, src, Pitch<float>(count));
  } else {
    AscendC::Cast(dst, src, AscendC::RoundMode::CAST_NONE, count);
  }
}

// The same the other way, with ties to even.
template <typename T>
__aicore__ inline void Narrow(const LocalTensor<T>& dst, const LocalTensor<float>& src,
                              int32_t count) {
  if constexpr (kIsFloat<T>) {
    Widen(dst, src, count);
  } else {
    AscendC::Cast(dst, src, AscendC::RoundMode::CAST_RINT, count);
  }
}

template <typename T>
class TileReader {
 public:
  // `tile` is the most elements that one load spans. Two buffers let copies overlap computing.
  __aicore__ inline TileReader(AscendC::TPipe& pipe, GM_ADDR address, int32_t tile, int32_t buffers)
      : global_(Global<T>(address)) {
    pipe.InitBuffer(queue_, buffers, tile * sizeof(T));
    if constexpr (!kIsFloat<T>) widened_.Init(pipe, tile);
  }

  // The tile, which the caller may overwrite, until Release. Rows are as for CopyIn.
  __aicore__ inline LocalTensor<float> Load(int64_t offset, int32_t count, int32_t rows = 1,
                                            int64_t gap = 0) {
    Request(offset, count, rows, gap);
    return Receive(count, rows);
  }

  __aicore__ inline void Release() {
    if constexpr (kIsFloat<T>) {
      queue_.FreeTensor(wide_);
    } else {
      widened_.Drop(wide_);
    }
  }

  // Loads into the caller's buffer, after all earlier vector work and before all later.
  __aicore__ inline void LoadInto(const LocalTensor<float>& dst, int64_t offset, int32_t count,
                                  int32_t rows = 1, int64_t gap = 0) {
    Request(offset, count, rows, gap);
    ReceiveInto(dst, count, rows);
  }

  // The two halves of a load. A kernel that is about to wait for the vector pipe first requests
  // its next tile, which then comes in meanwhile.
  __aicore__ inline void Request(int64_t offset, int32_t count, int32_t rows = 1, int64_t gap = 0) {
    const LocalTensor<T> tile = queue_.template AllocTensor<T>();
    CopyIn(tile, global_[offset], count, rows, gap);
    queue_.EnQue(tile);
  }

  __aicore__ inline LocalTensor<float> Receive(int32_t count, int32_t rows = 1) {
    if constexpr (kIsFloat<T>) {
      wide_ = queue_.template DeQue<T>();
    } else {
      wide_ = widened_.Take();
      ReceiveInto(wide_, count, rows);
    }
    return wide_;
  }

  __aicore__ inline void ReceiveInto(const LocalTensor<float>& dst, int32_t count,
                                     int32_t rows = 1) {
    LocalTensor<T> tile = queue_.template DeQue<T>();
    AscendC::PipeBarrier<PIPE_V>();
    Widen(dst, tile, Span<T>(count, rows));
    queue_.FreeTensor(tile);
    AscendC::PipeBarrier<PIPE_V>();
  }

 private:
  GlobalTensor<T> global_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
  Temporary widened_;
  LocalTensor<float> wide_;
};

template <typename T>
class TileWriter {
 public:
  // `stream` keeps an output that is too large for the cache from passing through it.
  __aicore__ inline TileWriter(AscendC::TPipe& pipe, GM_ADDR address, int32_t tile, int32_t buffers,
                               bool stream = false)
      : global_(Global<T>(address)) {
    if (stream) global_.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    pipe.InitBuffer(queue_, buffers, tile * sizeof(T));
    if constexpr (!kIsFloat<T>) widened_.Init(pipe, tile);
  }

  // The tile to compute into, until Store.
  __aicore__ inline LocalTensor<float> Begin() {
    if constexpr (kIsFloat<T>) {
      wide_ = queue_.template AllocTensor<float>();
    } else {
      wide_ = widened_.Take();
      AscendC::PipeBarrier<PIPE_V>();  // The last tile may still be being rounded.
    }
    return wide_;
  }

  // Rounds the tile to T, ties to even, and copies it out. Rows are as for CopyOut.
  __aicore__ inline void Store(int64_t offset, int32_t count, int32_t rows = 1, int64_t gap = 0) {
    if constexpr (kIsFloat<T>) {
      Send(wide_, offset, count, rows, gap);
    } else {
      const LocalTensor<T> tile = Round(wide_, Span<T>(count, rows));
      widened_.Drop(wide_);
      Send(tile, offset, count, rows, gap);
    }
  }

  // The same for the caller's buffer, in place of Begin and Store. It follows all earlier vector
  // work; the caller orders the next write to `src` after it.
  __aicore__ inline void StoreFrom(const LocalTensor<float>& src, int64_t offset, int32_t count,
                                   int32_t rows = 1, int64_t gap = 0) {
    Send(Round(src, Span<T>(count, rows)), offset, count, rows, gap);
  }

 private:
  __aicore__ inline LocalTensor<T> Round(const LocalTensor<float>& src, int32_t count) {
    const LocalTensor<T> tile = queue_.template AllocTensor<T>();
    AscendC::PipeBarrier<PIPE_V>();
    Narrow(tile, src, count);
    return tile;
  }

  __aicore__ inline void Send(const LocalTensor<T>& computed, int64_t offset, int32_t count,
                              int32_t rows, int64_t gap) {
    queue_.EnQue(computed);
    LocalTensor<T> tile = queue_.template DeQue<T>();
    CopyOut(global_[offset], tile, count, rows, gap);
    queue_.FreeTensor(tile);
  }

  GlobalTensor<T> global_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue_;
  Temporary widened_;
  LocalTensor<float> wide_;
};

}  // namespace ascops
