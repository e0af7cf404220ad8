// Takes rows from global memory into a turned tile, and back.
#pragma once

#include "ascops/rows/tile.h"

namespace ascops {

// The rows pass through a queue, and are gathered. `cpu` does both in one go.
class Turning {
 public:
  __aicore__ inline Turning(AscendC::TPipe& pipe, const RowsTiling& t, const RowTile& tile)
      : t_(t),
        tile_(tile),
        offsets_(Scratch<int32_t>(pipe, tile.pitch > tile.cols ? tile.pitch : tile.cols)),
        narrow_(Scratch<half>(pipe, t.tile)) {
    const int32_t bytes = tile.pitch * Pitch<float>(tile.cols) * sizeof(float);
    pipe.InitBuffer(in_, 1, bytes);
    pipe.InitBuffer(out_, 1, bytes);
  }

  // The tile from `row` on.
  template <typename T, bool kStrided>
  __attribute__((noinline)) __aicore__ void In(LocalTensor<float> floats, GM_ADDR array,
                                               int64_t row) {
    using E = Moved<T>;
    const int32_t cols = tile_.cols;
    const int64_t stride = kStrided ? t_.inner_stride : cols, gap = stride - cols;
    const bool steps = kJoinsSteps || (gap >= 0 && gap < 1 << 30);  // A copy's stride has 32 bits.
    const auto turned = Stored<T>(floats);
    auto rows = in_.AllocTensor<E>();
    for (int32_t done = 0, run; done < tile_.rows; done += run) {
      const int64_t first = row + done;
      run = steps ? tile_.rows - done : 1;
      if (kStrided) run = Lesser<int64_t>(run, t_.inner_rows - first % t_.inner_rows);
      const auto global = Global<E>(array)[kStrided ? StridedStart(t_, first) : first * cols];
      if constexpr (kJoinsSteps) {
        CopyTurned(turned[done], tile_.pitch, global, stride, run, cols);
      } else {
        CopyIn(rows[done * Pitch<E>(cols)], global, cols, run, run > 1 ? gap : 0);
      }
    }
    in_.EnQue(rows);
    rows = in_.DeQue<E>();
    if constexpr (!kJoinsSteps) Turn(turned, tile_.pitch, rows, Pitch<E>(cols), tile_.rows, cols);
    in_.FreeTensor(rows);
    InOrder();
    if constexpr (!kIsFloat<T>) Widen(floats, narrow_.ReinterpretCast<T>(), t_.tile);
  }

  template <typename T>
  __attribute__((noinline)) __aicore__ void Out(GM_ADDR array, LocalTensor<float> floats,
                                                int64_t row) {
    using E = Moved<T>;
    const int32_t cols = tile_.cols;
    InOrder();
    if constexpr (!kIsFloat<T>) Narrow(narrow_.ReinterpretCast<T>(), floats, t_.tile);
    auto global = Global<E>(array)[row * cols];
    if (t_.stream) global.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    auto rows = out_.AllocTensor<E>();
    if constexpr (kJoinsSteps) {
      CopyTurnedBack(global, Stored<T>(floats), tile_.pitch, tile_.rows, cols, rows);
    } else {
      Turn(rows, Pitch<E>(cols), Stored<T>(floats), tile_.pitch, cols, tile_.rows);
      out_.EnQue(rows);
      rows = out_.DeQue<E>();
      CopyOut(global, rows, cols, tile_.rows);
    }
    out_.FreeTensor(rows);
  }

  // An array that has a number for each column, for the scalar unit to read.
  template <typename T>
  __aicore__ inline void Columns(const LocalTensor<float>& floats, GM_ADDR array) {
    auto stored = in_.AllocTensor<T>();
    CopyIn(stored, Global<T>(array), tile_.cols);
    in_.EnQue(stored);
    stored = in_.DeQue<T>();
    Widen(floats, stored, tile_.cols);
    in_.FreeTensor(stored);
    Order<HardEvent::V_S>();
  }

 private:
  template <typename T>
  using Moved = typename Nth<kIsFloat<T>, uint16_t, uint32_t>::Type;  // Only bits move.

  // Where the turned tile lies as its array holds it.
  template <typename T>
  __aicore__ inline LocalTensor<Moved<T>> Stored(const LocalTensor<float>& floats) const {
    return kIsFloat<T> ? floats.ReinterpretCast<Moved<T>>() : narrow_.ReinterpretCast<Moved<T>>();
  }

  // Each of the first `width` columns of `src` becomes a row of `dst`.
  template <typename E>
  __aicore__ inline void Turn(const LocalTensor<E>& dst, int32_t dst_pitch,
                              const LocalTensor<E>& src, int32_t src_pitch, int32_t height,
                              int32_t width) const {
    constexpr int32_t kBytes = sizeof(E);
    InOrder();
    AscendC::CreateVecIndex(offsets_, 0, height);
    InOrder();
    AscendC::Muls(offsets_, offsets_, src_pitch * kBytes, height);
    InOrder();
    for (int32_t at = 0; at < width; ++at) {
      AscendC::Gather(dst[at * dst_pitch], src, offsets_.ReinterpretCast<uint32_t>(), at * kBytes,
                      height);
    }
  }

  const RowsTiling& t_;
  const RowTile& tile_;
  const LocalTensor<int32_t> offsets_;
  const LocalTensor<half> narrow_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> in_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_;
};

}  // namespace ascops
