// rstd = 1 / sqrt(mean(x^2) + epsilon), y = (x * rstd) * gamma, for each row.
//
// `Source` is a TileReader of x, or anything else that requests and receives tiles as one does.
#pragma once

#include "../rows.h"
#include "rstd.h"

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

__aicore__ inline RstdRule RuleOf(const RmsNormTiling& t) { return {t.inverse_cols, t.epsilon}; }

__aicore__ inline void Scale(const LocalTensor<float>& y, const LocalTensor<float>& x, float factor,
                             const LocalTensor<float>& gamma, int32_t count) {
  Muls(y, x, factor, count);
  PipeBarrier<PIPE_V>();
  Mul(y, y, gamma, count);
}

// The gains of a tile of short rows.
template <typename T>
class RowGains {
 public:
  __aicore__ inline RowGains(TPipe& pipe, int32_t most_rows)
      : gains_(Scratch<float>(pipe, most_rows)), scratch_(Scratch<float>(pipe, 8)) {}

  // Whether any row may need one. It overwrites `roots`.
  __aicore__ inline bool Needed(const LocalTensor<float>& rstds, const LocalTensor<float>& roots,
                                int32_t rows) const {
    if constexpr (!kMayNeedGain<T>) return false;
    PipeBarrier<PIPE_V>();
    Add(roots, roots, rstds, rows);
    PipeBarrier<PIPE_V>();
    ReduceSum(gains_, roots, scratch_, rows);
    return !(ReadScalar(gains_) < kLargestRstd / 2);  // A NaN may hide one.
  }

  // Multiplies each row by its gain, and replaces its rstd with that of the product.
  __aicore__ inline void Apply(const RstdRule& rule, ShortRowsTile<T>& tile,
                               const LocalTensor<float>& xs, const LocalTensor<float>& rstds,
                               int32_t rows) const {
    for (int32_t r = 0; r < rows; ++r) gains_.SetValue(r, GainFor<T>(rstds.GetValue(r)));
    Order<HardEvent::S_V>();
    tile.ScaleRows(xs, xs, gains_, rows);
    const auto means = tile.SumProducts(xs, xs, rows);
    Muls(means, means, rule.inverse_cols, rows);
    Muls(rstds, gains_, rule.epsilon, rows);
    PipeBarrier<PIPE_V>();
    MulAddDst(means, rstds, gains_, rows);
    InvertRoots(rstds, means, rows);
  }

  __aicore__ inline void Restore(const LocalTensor<float>& rstds, int32_t rows) const {
    Mul(rstds, rstds, gains_, rows);
  }

 private:
  LocalTensor<float> gains_, scratch_;
};

// Requests the tile of short rows that starts at `row`, and gives their number.
template <typename Source>
__aicore__ inline int32_t RequestRows(Source& x_in, int64_t row, int64_t end,
                                      const RmsNormTiling& t) {
  if (row >= end) return 0;
  const int64_t left = Lesser(end - row, t.inner_rows - row % t.inner_rows);
  const int32_t rows = Lesser<int64_t>(t.tile_rows, left);
  x_in.Request(RowStart(t, row), t.cols, rows, rows > 1 ? t.inner_stride - t.cols : 0);
  return rows;
}

template <typename T, typename Gamma, typename Source>
__aicore__ inline void ShortRows(TPipe& pipe, Source& x_in, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                 const RmsNormTiling& t) {
  ShortRowsTile<T> tile(pipe, t.cols, t.tile_rows);
  const RowGains<T> gains(pipe, t.tile_rows);
  TileReader<Gamma> gamma_in(pipe, gamma, Pitch<T>(t.cols), t.buffers);
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers, t.stream);
  TileWriter<float> rstd_out(pipe, rstd, t.tile_rows, t.buffers);

  const auto weights = gamma_in.Load(0, t.cols);
  const Range share = ShareOf(t.rows);
  int32_t requested = 0;
  for (int64_t row = share.begin; row < share.end;) {
    const int32_t rows = requested > 0 ? requested : RequestRows(x_in, row, share.end, t);
    const auto xs = x_in.Receive(t.cols, rows);
    if (t.buffers > 1) requested = RequestRows(x_in, row + rows, share.end, t);
    const auto rstds = rstd_out.Begin(), sums = tile.SumProducts(xs, xs, rows);
    RuleOf(t).Apply(rstds, sums, rows);
    const bool gained = gains.Needed(rstds, sums, rows);
    if (gained) gains.Apply(RuleOf(t), tile, xs, rstds, rows);
    const auto ys = y_out.Begin();
    tile.ScaleRows(ys, xs, rstds, rows);
    x_in.Release();
    if (gained) gains.Restore(rstds, rows);
    rstd_out.Store(row, rows);
    tile.ScaleColumns(ys, ys, weights, rows);
    y_out.Store(row * t.cols, t.cols, rows);
    row += rows;
  }
  gamma_in.Release();
}

// As each tile of one row leaves UB, the same tile of the next row takes its place, so memory is
// read and written at the same time. With kAhead, a row's first tile has been requested already.
template <typename T, typename Source, bool kAhead>
struct RowExchange {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    if (leaving >= 0) {
      Scale(y_out.Begin(), kept[at], factor, weights[at], count);
      y_out.Store(leaving + at, count);
    }
    if (coming >= 0) {
      if (!kAhead || at > 0) x_in.Request(coming + at, count);
      x_in.ReceiveInto(kept[at], count);
      squares.AddProducts(kept[at], kept[at], count);
    }
  }

  // Of the kept row, which is left multiplied by the gain.
  __aicore__ inline LocalTensor<float> SumSquares(float gain) {
    if (gain != 1.0f) {
      Muls(kept, kept, gain, t.cols);
      for (int32_t at = 0; at < t.cols; at += t.tile) {
        squares.AddProducts(kept[at], kept[at], Lesser<int64_t>(t.tile, t.cols - at));
      }
    }
    return squares.Finish();
  }

  const RmsNormTiling& t;
  Source& x_in;
  TileWriter<T> y_out;
  LocalTensor<float> kept, weights;
  RowSum squares;
  float factor = 0.0f;                // The leaving row's.
  int64_t leaving = -1, coming = -1;  // Where the two rows start in y and x; -1 for none.
};

template <typename T, typename Gamma, bool kAhead, typename Source>
__aicore__ inline void WholeRows(TPipe& pipe, Source& x_in, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                 const RmsNormTiling& t) {
  TileReader<Gamma> gamma_in(pipe, gamma, t.tile, t.buffers);
  TileWriter<float> rstd_out(pipe, rstd, 1, t.buffers);
  RowExchange<T, Source, kAhead> rows{t,
                                      x_in,
                                      {pipe, y, t.tile, t.buffers, t.stream},
                                      Scratch<float>(pipe, t.cols),
                                      Scratch<float>(pipe, t.cols),
                                      {pipe, t.tile}};

  LoadWeights(rows.weights, gamma_in, 0, t.cols, t.tile);
  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row <= share.end; ++row) {
    rows.coming = row < share.end ? RowStart(t, row) : -1;
    // The scalar unit issues every copy, and is about to wait for the last row's rstd.
    if (kAhead && row < share.end) x_in.Request(rows.coming, Lesser<int64_t>(t.tile, t.cols));
    if (row > share.begin) {
      rows.factor = FindRstd<T>(RuleOf(t), rstd_out.Begin(), rows).factor;
      rstd_out.Store(row - 1, 1);
      rows.leaving = (row - 1) * t.cols;
    }
    ForEachTile(rows, 0, t.cols, t.tile);
  }
}

}  // namespace

}  // namespace ascops
