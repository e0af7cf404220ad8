// rstd = 1 / sqrt(mean(x^2) + epsilon), y = (x * rstd) * gamma, for each row.
//
// `Source` is a TileReader of x, or anything else that loads tiles as one does.
#pragma once

#include "../rows.h"

namespace ascops {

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

__aicore__ inline int64_t RowStart(const RmsNormTiling& t, int64_t row) {
  if (row < t.inner_rows) return row * t.inner_stride;  // Spares contiguous rows a division.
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

// The rstd of the row whose squares are in `sum`, both in dst[0] and in `rstd`.
template <bool kAhead>
__aicore__ inline void FinishRstd(const RmsNormTiling& t, RowSum& sum,
                                  const LocalTensor<float>& dst, RowFactor<kAhead>& rstd) {
  ComputeRstd(t, dst, sum.Finish(), 1);
  rstd.Take(dst);
}

template <bool kAhead>
__aicore__ inline void Scale(const LocalTensor<float>& y, const LocalTensor<float>& x,
                             const RowFactor<kAhead>& rstd, const LocalTensor<float>& gamma,
                             int32_t count) {
  rstd.Times(y, x, count);
  PipeBarrier<PIPE_V>();
  Mul(y, y, gamma, count);
}

template <typename T, typename Gamma, typename Source>
__aicore__ inline void ShortRows(TPipe& pipe, Source& x_in, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                 const RmsNormTiling& t) {
  ShortRowsTile<T> tile(pipe, t.cols, t.tile_rows);
  TileReader<Gamma> gamma_in(pipe, gamma, Pitch<T>(t.cols), t.buffers);
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers, t.stream);
  TileWriter<float> rstd_out(pipe, rstd, t.tile_rows, t.buffers);

  const auto weights = gamma_in.Load(0, t.cols);
  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row < share.end;) {
    const int64_t left = Lesser(share.end - row, t.inner_rows - row % t.inner_rows);
    const int32_t rows = Lesser<int64_t>(t.tile_rows, left);
    const int64_t gap = rows > 1 ? t.inner_stride - t.cols : 0;
    const auto xs = x_in.Load(RowStart(t, row), t.cols, rows, gap);
    const auto rstds = rstd_out.Begin();
    ComputeRstd(t, rstds, tile.SumProducts(xs, xs, rows), rows);
    const auto ys = y_out.Begin();
    tile.ScaleRows(ys, xs, rstds, rows);
    x_in.Release();
    rstd_out.Store(row, rows);
    tile.ScaleColumns(ys, ys, weights, rows);
    y_out.Store(row * t.cols, t.cols, rows);
    row += rows;
  }
  gamma_in.Release();
}

// As each tile of one row leaves UB, the same tile of the next row takes its place, so memory is
// read and written at the same time.
template <typename T, typename Source, bool kAhead>
struct RowExchange {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    if (leaving >= 0) {
      Scale(y_out.Begin(), kept[at], rstd, weights[at], count);
      y_out.Store(leaving + at, count);
    }
    if (coming >= 0) {
      x_in.LoadInto(kept[at], coming + at, count);
      squares.AddProducts(kept[at], kept[at], count);
    }
  }

  Source& x_in;
  TileWriter<T> y_out;
  LocalTensor<float> kept, weights;
  RowSum squares;
  RowFactor<kAhead> rstd;             // The leaving row's.
  int64_t leaving = -1, coming = -1;  // Where the two rows start in y and x; -1 for none.
};

template <typename T, typename Gamma, bool kAhead, typename Source>
__aicore__ inline void WholeRows(TPipe& pipe, Source& x_in, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                 const RmsNormTiling& t) {
  TileReader<Gamma> gamma_in(pipe, gamma, t.tile, t.buffers);
  TileWriter<float> rstd_out(pipe, rstd, 1, t.buffers);
  RowExchange<T, Source, kAhead> rows{x_in,
                                      {pipe, y, t.tile, t.buffers, t.stream},
                                      Scratch<float>(pipe, t.cols),
                                      Scratch<float>(pipe, t.cols),
                                      {pipe, t.tile},
                                      RowFactor<kAhead>(pipe)};

  LoadWeights(rows.weights, gamma_in, 0, t.cols, t.tile);
  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row <= share.end; ++row) {
    rows.coming = row < share.end ? RowStart(t, row) : -1;
    ForEachTile(rows, 0, t.cols, t.tile);
    if (row < share.end) {
      FinishRstd(t, rows.squares, rstd_out.Begin(), rows.rstd);
      rstd_out.Store(row, 1);
      rows.leaving = row * t.cols;
    }
  }
}

template <typename Source>
struct SegmentSquares {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto xs = x_in.Load(at, count);
    sum.AddProducts(xs, xs, count);
    x_in.Release();
  }

  Source& x_in;
  RowSum sum;
};

// workspace[row, segment] = that segment's sum of squares.
template <typename Source>
__aicore__ inline void SumSegments(TPipe& pipe, Source& x_in, GM_ADDR workspace,
                                   const RmsNormTiling& t) {
  SegmentSquares<Source> squares{x_in, {pipe, t.tile}};
  TileWriter<float> sums_out(pipe, workspace, 1, t.buffers);

  const int64_t segments = CeilDiv(t.cols, t.segment);
  const Range share = ShareOf(t.rows * segments);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t start = RowStart(t, item / segments);
    const int64_t begin = item % segments * t.segment, end = Lesser(begin + t.segment, t.cols);
    ForEachTile(squares, start + begin, start + end, t.tile);
    squares.sum.FinishInto(sums_out.Begin());
    sums_out.Store(item, 1);
  }
}

template <typename T, typename Gamma, typename Source>
struct SegmentScaling {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto xs = x_in.Load(x_start + at, count);
    const auto weights = gamma_in.Load(at, count);
    Scale(y_out.Begin(), xs, rstd, weights, count);
    x_in.Release();
    gamma_in.Release();
    y_out.Store(y_start + at, count);
  }

  Source& x_in;
  TileReader<Gamma> gamma_in;
  TileWriter<T> y_out;
  RowFactor<false> rstd;
  int64_t x_start = 0, y_start = 0;  // Of the row.
};

template <typename T, typename Gamma, typename Source>
__aicore__ inline void ScaleSegments(TPipe& pipe, Source& x_in, GM_ADDR gamma, GM_ADDR y,
                                     GM_ADDR rstd, GM_ADDR workspace, const RmsNormTiling& t) {
  SegmentScaling<T, Gamma, Source> work{x_in,
                                        {pipe, gamma, t.tile, t.buffers},
                                        {pipe, y, t.tile, t.buffers, t.stream},
                                        RowFactor<false>(pipe)};
  TileReader<float> sums_in(pipe, workspace, t.tile, t.buffers);
  RowSum sum(pipe, t.tile);
  TileWriter<float> rstd_out(pipe, rstd, 1, t.buffers);

  const int64_t segments = CeilDiv(t.cols, t.segment);
  const Range share = ShareOf(t.rows * segments);
  for (int64_t item = share.begin; item < share.end; ++item) {
    // A segment of each row in turn, so that its weights are still in the cache.
    const int64_t row = item % t.rows;
    const int64_t begin = item / t.rows * t.segment, end = Lesser(begin + t.segment, t.cols);
    if (item == share.begin || t.rows > 1) {
      for (int64_t at = 0; at < segments; at += t.tile) {
        const int32_t count = Lesser<int64_t>(t.tile, segments - at);
        sum.AddValues(sums_in.Load(row * segments + at, count), count);
        sums_in.Release();
      }
      FinishRstd(t, sum, rstd_out.Begin(), work.rstd);
      // Several cores may share a row; the one with its first segment writes its rstd.
      rstd_out.Store(row, begin == 0 ? 1 : 0);
    }
    work.x_start = RowStart(t, row);
    work.y_start = row * t.cols;
    ForEachTile(work, begin, end, t.tile);
  }
}

}  // namespace

}  // namespace ascops
