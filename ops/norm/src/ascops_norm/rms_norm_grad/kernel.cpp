// With h = x * rstd and g = dy * gamma:
// dx = rstd * (g - h * mean(g * h)) along each row, and dgamma = sum(dy * h) down each column.
//
// Build: rms_norm_grad_{short_rows|whole_rows|sum_segments|finish_segments}<MIXED_FLOATS>
// Build: rms_norm_grad_merge_{dgamma|sums}
#include "../rows.h"

namespace ascops {

struct RmsNormGradTiling {
  int64_t rows;
  int64_t cols;
  int32_t segment;  // Columns in a piece of a split row.
  int32_t tile;
  int32_t tile_rows;
  int32_t buffers;
  float inverse_cols;
  bool stream;
};

struct MergeTiling {
  int64_t parts;
  int64_t length;
  int32_t tile;
  int32_t batch;  // The parts that one copy fetches.
  int32_t buffers;
};

namespace {

template <typename T, typename Gamma>
struct Operands {
  __aicore__ inline Operands(TPipe& pipe, GM_ADDR dys, GM_ADDR xs, GM_ADDR gammas,
                             int32_t gamma_tile, const RmsNormGradTiling& t)
      : dy(pipe, dys, t.tile, t.buffers),
        x(pipe, xs, t.tile, t.buffers),
        gamma(pipe, gammas, gamma_tile, t.buffers) {}

  TileReader<T> dy, x;
  TileReader<Gamma> gamma;
};

// Overwrites g.
template <bool kAhead>
__aicore__ inline void ComputeDx(const LocalTensor<float>& dx, const LocalTensor<float>& g,
                                 const LocalTensor<float>& h, const RowFactor<kAhead>& minus_mean,
                                 float rstd, int32_t count) {
  PipeBarrier<PIPE_V>();
  minus_mean.AddTimes(g, h, count);
  PipeBarrier<PIPE_V>();
  Muls(dx, g, rstd, count);
}

// As each tile of one row leaves UB, the same tile of the next row takes its place.
template <typename T, typename Gamma, bool kAhead>
struct RowExchange {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    if (leaving >= 0) {
      ComputeDx(dx_out.Begin(), g[at], h[at], minus_mean, leaving_rstd, count);
      dx_out.Store(leaving + at, count);
    }
    if (coming >= 0) {
      const auto xs = in.x.Load(coming + at, count), dys = in.dy.Load(coming + at, count);
      PipeBarrier<PIPE_V>();
      Muls(h[at], xs, coming_rstd, count);
      Mul(g[at], dys, weights[at], count);
      sum.AddProducts(g[at], h[at], count);
      MulAddDst(dgamma.Recent()[at], dys, h[at], count);
      in.x.Release();
      in.dy.Release();
    }
  }

  Operands<T, Gamma> in;
  TileWriter<T> dx_out;
  LocalTensor<float> h, g, weights;
  Totals dgamma;
  RowSum sum;
  RowFactor<kAhead> minus_mean;       // The leaving row's.
  int64_t leaving = -1, coming = -1;  // Where the two rows start; -1 for none.
  float leaving_rstd = 0.0f, coming_rstd = 0.0f;
};

// One row's part of a segment, whose weights are in UB.
template <typename T, typename Gamma>
struct SegmentSum {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto h = in.x.Load(start + at, count), g = in.dy.Load(start + at, count);
    Muls(h, h, rstd, count);
    Mul(g, g, weights[at], count);
    sum.AddProducts(g, h, count);
    in.x.Release();
    in.dy.Release();
  }

  Operands<T, Gamma> in;
  LocalTensor<float> weights;
  RowSum sum;
  int64_t start = 0;
  float rstd = 0.0f;
};

template <typename T, typename Gamma>
struct SegmentGradients {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto h = in.x.Load(start + at, count), g = in.dy.Load(start + at, count);
    Muls(h, h, rstd, count);
    PipeBarrier<PIPE_V>();
    MulAddDst(dgamma.Recent()[at], g, h, count);
    PipeBarrier<PIPE_V>();
    Mul(g, g, weights[at], count);
    ComputeDx(dx_out.Begin(), g, h, RowFactor<false>(minus_mean), rstd, count);
    in.x.Release();
    in.dy.Release();
    dx_out.Store(start + at, count);
  }

  Operands<T, Gamma> in;
  TileWriter<T> dx_out;
  LocalTensor<float> weights;
  Totals dgamma;
  int64_t start = 0;
  float rstd = 0.0f, minus_mean = 0.0f;
};

__aicore__ inline void SendSums(GM_ADDR to, int64_t offset, const LocalTensor<float>& sums,
                                int32_t count) {
  Order<HardEvent::V_MTE3>();
  CopyOut(Global<float>(to)[offset], sums, count);
}

// total[i] = the sum over p of parts[p, i]. `total` may be the first part.
__aicore__ inline void Merge(GM_ADDR parts, GM_ADDR total, const MergeTiling& t) {
  TPipe pipe;
  TileReader<float> parts_in(pipe, parts, t.batch * t.tile, t.buffers);
  TileWriter<float> total_out(pipe, total, t.tile, t.buffers);
  Totals sums(pipe, t.tile);
  const Range share = ShareOf(t.length, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    sums.Start(count);
    for (int64_t part = 0; part < t.parts; part += t.batch) {
      const int32_t rows = Lesser<int64_t>(t.batch, t.parts - part);
      const int64_t gap = rows > 1 ? t.length - count : 0;
      const auto fetched = parts_in.Load(part * t.length + at, count, rows, gap);
      for (int32_t row = 0; row < rows; ++row) sums.AddTerm(fetched[row * Pitch<float>(count)]);
      parts_in.Release();
    }
    total_out.StoreFrom(sums.Finish(), at, count);
    PipeBarrier<PIPE_V>();
  }
}

}  // namespace

// workspace[core] = that core's share of dgamma.
template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_grad_short_rows(GM_ADDR dy, GM_ADDR x, GM_ADDR rstd,
                                                    GM_ADDR gamma, GM_ADDR dx, GM_ADDR workspace,
                                                    RmsNormGradTiling t) {
  const int32_t cols = t.cols, pitch = Pitch<T>(cols);
  TPipe pipe;
  Operands<T, Gamma> in(pipe, dy, x, gamma, pitch, t);
  TileReader<float> rstd_in(pipe, rstd, t.tile_rows, t.buffers);
  TileWriter<T> dx_out(pipe, dx, t.tile, t.buffers, t.stream);
  ShortRowsTile<T> tile(pipe, cols, t.tile_rows);
  Totals totals(pipe, t.tile);  // One for each row of the tile.

  totals.Start(t.tile);
  const auto weights = in.gamma.Load(0, cols);
  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row < share.end; row += t.tile_rows) {
    const int32_t rows = Lesser<int64_t>(t.tile_rows, share.end - row), span = Span<T>(cols, rows);
    const auto rstds = rstd_in.Load(row, rows);
    const auto h = in.x.Load(row * cols, cols, rows), g = in.dy.Load(row * cols, cols, rows);
    tile.ScaleRows(h, h, rstds, rows);
    PipeBarrier<PIPE_V>();
    MulAddDst(totals.Recent(), g, h, span);
    totals.Count();
    tile.ScaleColumns(g, g, weights, rows);
    const auto means = tile.SumProducts(g, h, rows);
    Muls(means, means, t.inverse_cols, rows);
    tile.ScaleRows(h, h, means, rows);
    PipeBarrier<PIPE_V>();
    Sub(g, g, h, span);
    tile.ScaleRows(dx_out.Begin(), g, rstds, rows);
    in.x.Release();
    in.dy.Release();
    rstd_in.Release();
    dx_out.Store(row * cols, cols, rows);
  }
  in.gamma.Release();
  const auto dgammas = totals.Finish();
  for (int32_t row = 1; row < t.tile_rows; ++row) {
    PipeBarrier<PIPE_V>();
    Add(dgammas, dgammas, dgammas[row * pitch], cols);
  }
  SendSums(workspace, GetBlockIdx() * cols, dgammas, cols);
}

// The same.
template <typename T, typename Gamma, bool kAhead = false>
__global__ __vector__ void rms_norm_grad_whole_rows(GM_ADDR dy, GM_ADDR x, GM_ADDR rstd,
                                                    GM_ADDR gamma, GM_ADDR dx, GM_ADDR workspace,
                                                    RmsNormGradTiling t) {
  const int32_t cols = t.cols;
  TPipe pipe;
  RowExchange<T, Gamma, kAhead> rows{{pipe, dy, x, gamma, t.tile, t},
                                     {pipe, dx, t.tile, t.buffers, t.stream},
                                     Scratch<float>(pipe, cols),
                                     Scratch<float>(pipe, cols),
                                     Scratch<float>(pipe, cols),
                                     {pipe, cols},
                                     {pipe, t.tile},
                                     RowFactor<kAhead>(pipe)};

  rows.dgamma.Start(cols);
  LoadWeights(rows.weights, rows.in.gamma, 0, cols, t.tile);
  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row <= share.end; ++row) {
    rows.coming = row < share.end ? row * cols : -1;
    if (row < share.end) rows.coming_rstd = Global<float>(rstd).GetValue(row);
    ForEachTile(rows, 0, cols, t.tile);
    if (row < share.end) {
      rows.dgamma.Count();
      rows.minus_mean.Take(rows.sum.Finish());
      rows.minus_mean.Scale(-t.inverse_cols);
    }
    rows.leaving = rows.coming;
    rows.leaving_rstd = rows.coming_rstd;
  }
  SendSums(workspace, GetBlockIdx() * cols, rows.dgamma.Finish(), cols);
}

// workspace[segment, row] = that segment's sum of g * h.
template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_grad_sum_segments(GM_ADDR dy, GM_ADDR x, GM_ADDR rstd,
                                                      GM_ADDR gamma, GM_ADDR workspace,
                                                      RmsNormGradTiling t) {
  TPipe pipe;
  SegmentSum<T, Gamma> work{
      {pipe, dy, x, gamma, t.tile, t}, Scratch<float>(pipe, t.segment), {pipe, t.tile}};
  TileWriter<float> sums_out(pipe, workspace, 1, t.buffers);

  const Range share = ShareOf(t.cols, t.segment);
  for (int64_t first = share.begin; first < share.end; first += t.segment) {
    const int32_t cols = Lesser<int64_t>(t.segment, share.end - first);
    LoadWeights(work.weights, work.in.gamma, first, cols, t.tile);
    for (int64_t row = 0; row < t.rows; ++row) {
      work.start = row * t.cols + first;
      work.rstd = Global<float>(rstd).GetValue(row);
      ForEachTile(work, 0, cols, t.tile);
      work.sum.FinishInto(sums_out.Begin());
      sums_out.Store(first / t.segment * t.rows + row, 1);
    }
  }
}

// workspace[row] is by now the whole row's sum.
template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_grad_finish_segments(GM_ADDR dy, GM_ADDR x, GM_ADDR rstd,
                                                         GM_ADDR gamma, GM_ADDR dx, GM_ADDR dgamma,
                                                         GM_ADDR workspace, RmsNormGradTiling t) {
  TPipe pipe;
  SegmentGradients<T, Gamma> work{{pipe, dy, x, gamma, t.tile, t},
                                  {pipe, dx, t.tile, t.buffers, t.stream},
                                  Scratch<float>(pipe, t.segment),
                                  {pipe, t.segment}};

  const Range share = ShareOf(t.cols, t.segment);
  for (int64_t first = share.begin; first < share.end; first += t.segment) {
    const int32_t cols = Lesser<int64_t>(t.segment, share.end - first);
    Order<HardEvent::MTE3_V>();  // The last segment's sums may still be on their way out.
    work.dgamma.Start(cols);
    LoadWeights(work.weights, work.in.gamma, first, cols, t.tile);
    for (int64_t row = 0; row < t.rows; ++row) {
      work.start = row * t.cols + first;
      work.rstd = Global<float>(rstd).GetValue(row);
      work.minus_mean = Global<float>(workspace).GetValue(row) * -t.inverse_cols;
      ForEachTile(work, 0, cols, t.tile);
      work.dgamma.Count();
    }
    SendSums(dgamma, first, work.dgamma.Finish(), cols);
  }
}

__global__ __vector__ void rms_norm_grad_merge_dgamma(GM_ADDR workspace, GM_ADDR dgamma,
                                                      MergeTiling t) {
  Merge(workspace, dgamma, t);
}

__global__ __vector__ void rms_norm_grad_merge_sums(GM_ADDR workspace, MergeTiling t) {
  Merge(workspace, workspace, t);
}

}  // namespace ascops
