// rstd = 1 / sqrt(mean(x^2) + epsilon), y = (x * rstd) * gamma, for each row.
#include "ascops/tiles.h"

using namespace AscendC;
using namespace ascops;

struct RmsNormTiling {
  int64_t rows;
  int64_t cols;
  int64_t inner_rows;  // Rows of x come in runs of this many, inner_stride elements apart.
  int64_t inner_stride;
  int64_t outer_stride;
  int64_t segment;  // Columns in a piece of a split row.
  int32_t tile;
  int32_t tile_rows;
  int32_t buffers;
  float epsilon;
  float inverse_cols;
  bool stream;
};

namespace {

constexpr int32_t kRepeat = 64;

__aicore__ inline int64_t RowStart(const RmsNormTiling& t, int64_t row) {
  return row / t.inner_rows * t.outer_stride + row % t.inner_rows * t.inner_stride;
}

// From sums of squares, which it overwrites.
__aicore__ inline void ComputeRstd(const RmsNormTiling& t, const LocalTensor<float>& rstd,
                                   const LocalTensor<float>& sums, int32_t count) {
  Muls(sums, sums, t.inverse_cols, count);
  PipeBarrier<PIPE_V>();
  Adds(sums, sums, t.epsilon, count);
  PipeBarrier<PIPE_V>();
  Sqrt(sums, sums, count);
  Duplicate(rstd, 1.0f, count);
  PipeBarrier<PIPE_V>();
  Div(rstd, rstd, sums, count);
}

// A sum over many tiles. Lanes add up apart, which is more accurate than one running total.
class RowSum {
 public:
  __aicore__ inline RowSum(TPipe& pipe, int32_t tile)
      : tile_(tile),
        lanes_(Scratch<float>(pipe, tile)),
        scratch_(Scratch<float>(pipe, tile / kRepeat)),
        total_(Scratch<float>(pipe, 1)) {
    Duplicate(lanes_, 0.0f, tile_);
  }

  __aicore__ inline void AddSquares(const LocalTensor<float>& x, int32_t count) {
    PipeBarrier<PIPE_V>();
    MulAddDst(lanes_, x, x, count);
  }

  __aicore__ inline void AddValues(const LocalTensor<float>& x, int32_t count) {
    PipeBarrier<PIPE_V>();
    Add(lanes_, lanes_, x, count);
  }

  // Puts the sum in dst[0] and starts a new one.
  __aicore__ inline void Finish(const LocalTensor<float>& dst) {
    PipeBarrier<PIPE_V>();
    ReduceSum(dst, lanes_, scratch_, tile_);
    PipeBarrier<PIPE_V>();
    Duplicate(lanes_, 0.0f, tile_);
  }

  // The same, but gives the row's rstd, both in dst[0] and as a scalar.
  __aicore__ inline float FinishRstd(const RmsNormTiling& t, const LocalTensor<float>& dst) {
    Finish(total_);
    ComputeRstd(t, dst, total_, 1);
    Order<HardEvent::V_S>();
    const float rstd = dst.GetValue(0);
    Order<HardEvent::S_V>();
    return rstd;
  }

 private:
  int32_t tile_;
  LocalTensor<float> lanes_, scratch_, total_;
};

__aicore__ inline void Scale(const LocalTensor<float>& y, const LocalTensor<float>& x, float rstd,
                             const LocalTensor<float>& gamma, int32_t count) {
  Muls(y, x, rstd, count);
  PipeBarrier<PIPE_V>();
  Mul(y, y, gamma, count);
}

}  // namespace

// Each vector call takes 64 columns of every row in the tile: a repeat is a row.
template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_short_rows(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                               RmsNormTiling t) {
  const int32_t cols = t.cols, pitch = Pitch<T>(cols), eights = Pitch<float>(t.tile_rows);
  const uint8_t step = pitch / 8;  // Blocks from one widened row to the next.
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  TileReader<Gamma> gamma_in(pipe, gamma, pitch, t.buffers);
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers, t.stream);
  TileWriter<float> rstd_out(pipe, rstd, eights, t.buffers);
  const auto squares = Scratch<float>(pipe, t.tile_rows * kRepeat);
  const auto sums = Scratch<float>(pipe, eights);
  const auto rstd_blocks = Scratch<float>(pipe, 8 * eights);

  const auto weights = gamma_in.Load(0, cols);
  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row < share.end;) {
    const int64_t left = Lesser(share.end - row, t.inner_rows - row % t.inner_rows);
    const int32_t rows = Lesser<int64_t>(t.tile_rows, left);
    const auto xs = x_in.Load(RowStart(t, row), cols, rows, rows > 1 ? t.inner_stride - cols : 0);

    Mul(squares, xs, xs, Lesser(cols, kRepeat), rows, {1, 1, 1, 8, step, step});
    for (int32_t at = kRepeat; at < cols; at += kRepeat) {
      PipeBarrier<PIPE_V>();
      MulAddDst(squares, xs[at], xs[at], Lesser(cols - at, kRepeat), rows,
                {1, 1, 1, 8, step, step});
    }
    PipeBarrier<PIPE_V>();
    WholeReduceSum(sums, squares, Lesser(cols, kRepeat), rows, 1, 1, 8);
    PipeBarrier<PIPE_V>();
    const auto rstds = rstd_out.Begin();
    ComputeRstd(t, rstds, sums, rows);
    PipeBarrier<PIPE_V>();
    Brcb(rstd_blocks, rstds, CeilDiv(rows, 8), {1, 8});
    rstd_out.Store(row, rows);

    const auto ys = y_out.Begin();
    PipeBarrier<PIPE_V>();
    for (int32_t at = 0; at < cols; at += kRepeat) {
      const int32_t lanes = Lesser(cols - at, kRepeat);
      Mul(ys[at], xs[at], rstd_blocks, lanes, rows, {1, 1, 0, step, step, 1});
      PipeBarrier<PIPE_V>();
      Mul(ys[at], ys[at], weights[at], lanes, rows, {1, 1, 1, step, step, 0});
    }
    x_in.Release();
    y_out.Store(row * cols, cols, rows);
    row += rows;
  }
  gamma_in.Release();
}

// As each tile of one row leaves UB, the same tile of the next row takes its place, so memory is
// read and written at the same time.
template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_whole_rows(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                               RmsNormTiling t) {
  const int32_t cols = t.cols;
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  TileReader<Gamma> gamma_in(pipe, gamma, t.tile, t.buffers);
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers, t.stream);
  const auto kept = Scratch<float>(pipe, cols);
  const auto weights = Scratch<float>(pipe, cols);
  RowSum sum(pipe, t.tile);
  TileWriter<float> rstd_out(pipe, rstd, 1, t.buffers);

  for (int32_t at = 0; at < cols; at += t.tile) {
    gamma_in.LoadInto(weights[at], at, Lesser(t.tile, cols - at));
  }
  const Range share = ShareOf(t.rows);
  float last_rstd = 0.0f;
  for (int64_t row = share.begin; row <= share.end; ++row) {
    const int64_t start = RowStart(t, row);
    for (int32_t at = 0; at < cols; at += t.tile) {
      const int32_t count = Lesser(t.tile, cols - at);
      if (row > share.begin) {
        Scale(y_out.Begin(), kept[at], last_rstd, weights[at], count);
        y_out.Store((row - 1) * cols + at, count);
      }
      if (row < share.end) {
        x_in.LoadInto(kept[at], start + at, count);
        sum.AddSquares(kept[at], count);
      }
    }
    if (row < share.end) {
      last_rstd = sum.FinishRstd(t, rstd_out.Begin());
      rstd_out.Store(row, 1);
    }
  }
}

// workspace[row, segment] = that segment's sum of squares.
template <typename T>
__global__ __vector__ void rms_norm_sum_segments(GM_ADDR x, GM_ADDR workspace, RmsNormTiling t) {
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  RowSum sum(pipe, t.tile);
  TileWriter<float> sums_out(pipe, workspace, 1, t.buffers);

  const int64_t segments = CeilDiv(t.cols, t.segment);
  const Range share = ShareOf(t.rows * segments);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t start = RowStart(t, item / segments);
    const int64_t begin = item % segments * t.segment, end = Lesser(begin + t.segment, t.cols);
    for (int64_t at = begin; at < end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, end - at);
      sum.AddSquares(x_in.Load(start + at, count), count);
      x_in.Release();
    }
    sum.Finish(sums_out.Begin());
    sums_out.Store(item, 1);
  }
}

template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_scale_segments(GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                                   GM_ADDR rstd, GM_ADDR workspace,
                                                   RmsNormTiling t) {
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  TileReader<Gamma> gamma_in(pipe, gamma, t.tile, t.buffers);
  TileReader<float> sums_in(pipe, workspace, t.tile, t.buffers);
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers, t.stream);
  RowSum sum(pipe, t.tile);
  TileWriter<float> rstd_out(pipe, rstd, 1, t.buffers);

  const int64_t segments = CeilDiv(t.cols, t.segment);
  const Range share = ShareOf(t.rows * segments);
  float row_rstd = 0.0f;
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t row = item / segments, start = RowStart(t, row);
    const int64_t begin = item % segments * t.segment, end = Lesser(begin + t.segment, t.cols);
    if (item == share.begin || begin == 0) {
      for (int64_t at = 0; at < segments; at += t.tile) {
        const int32_t count = Lesser<int64_t>(t.tile, segments - at);
        sum.AddValues(sums_in.Load(row * segments + at, count), count);
        sums_in.Release();
      }
      row_rstd = sum.FinishRstd(t, rstd_out.Begin());
      // Several cores may share a row; the one with its first segment writes its rstd.
      rstd_out.Store(row, begin == 0 ? 1 : 0);
    }
    for (int64_t at = begin; at < end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, end - at);
      const auto xs = x_in.Load(start + at, count);
      const auto weights = gamma_in.Load(at, count);
      Scale(y_out.Begin(), xs, row_rstd, weights, count);
      x_in.Release();
      gamma_in.Release();
      y_out.Store(row * t.cols + at, count);
    }
  }
}
