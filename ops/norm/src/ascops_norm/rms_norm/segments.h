// Rows too long for UB. One launch sums the squares of each segment, and a second scales it.
//
// Only the whole row shows which gain it needs, so the workspace has each segment's sum under all
// three: it is [gain, row, segment].
#pragma once

#include "forward.h"

namespace ascops {

namespace {

constexpr int32_t kGains = 3;       // 1 / kGain, 1 and kGain.
constexpr int64_t kRunTiles = 256;  // Each lane of a RowSum adds its terms one by one.

__aicore__ inline int32_t IndexOfGain(float gain) { return gain < 1.0f ? 0 : gain > 1.0f ? 2 : 1; }

// A sum of squares under one gain, as it is under another. It may become 0 or infinite.
__aicore__ inline float UnderGain(float sum, int32_t from, int32_t to) {
  for (; from < to; ++from) sum = sum * kGain * kGain;
  for (; from > to; --from) sum = sum / kGain / kGain;
  return sum;
}

template <typename Source>
struct SegmentSquares {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    x_in.Request(at, count);
    const auto xs = x_in.Receive(count);
    sum.AddProducts(xs, xs, count);
    x_in.Release();
  }

  Source& x_in;
  RowSum sum;
};

// The rare second reading of a segment.
template <typename Source>
__aicore__ inline void AddGainedSquares(RowSum& sum, Source& x_in, int64_t begin, int64_t end,
                                        int32_t tile, float gain) {
  for (int64_t at = begin; at < end; at += tile) {
    const int32_t count = Lesser<int64_t>(tile, end - at);
    x_in.Request(at, count);
    const auto xs = x_in.Receive(count);
    PipeBarrier<PIPE_V>();
    Muls(xs, xs, gain, count);
    sum.AddProducts(xs, xs, count);
    x_in.Release();
  }
}

// `again` gives the values that `x_in` has given, perhaps from where that has written them.
template <typename T, typename Source, typename Again>
__aicore__ inline void SumSegments(TPipe& pipe, Source& x_in, Again& again, GM_ADDR workspace,
                                   const RmsNormTiling& t) {
  SegmentSquares<Source> squares{x_in, {pipe, t.tile}};
  TileWriter<float> sums_out(pipe, workspace, 1, t.buffers);

  const int64_t segments = CeilDiv(t.cols, t.segment), run = kRunTiles * t.tile;
  const Range share = ShareOf(t.rows * segments);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t start = RowStart(t, item / segments), first = item % segments * t.segment;
    const int64_t end = start + Lesser(first + t.segment, t.cols);
    float sums[kGains] = {};
    for (int64_t at = start + first; at < end; at += run) {
      const int64_t run_end = Lesser(at + run, end);
      ForEachTile(squares, at, run_end, t.tile);
      float sum = ReadScalar(squares.sum.Finish());
      const float gain = GainForMean<T>(sum * t.inverse_cols + t.epsilon);
      if (gain != 1.0f) {
        Order<HardEvent::MTE3_MTE2>();
        AddGainedSquares(squares.sum, again, at, run_end, t.tile, gain);
        sum = ReadScalar(squares.sum.Finish());
      }
      for (int32_t i = 0; i < kGains; ++i) sums[i] += UnderGain(sum, IndexOfGain(gain), i);
    }
    for (int32_t i = 0; i < kGains; ++i) {
      Duplicate(sums_out.Begin(), sums[i], 1);
      sums_out.Store(i * t.rows * segments + item, 1);
    }
  }
}

// The segments' sums of one row.
struct SegmentSums {
  __aicore__ inline LocalTensor<float> SumSquares(float gain) {
    const int64_t first = (IndexOfGain(gain) * t.rows + row) * segments;
    for (int64_t at = 0; at < segments; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, segments - at);
      sum.AddValues(sums_in.Load(first + at, count), count);
      sums_in.Release();
    }
    return sum.Finish();
  }

  const RmsNormTiling& t;
  int64_t segments;
  TileReader<float> sums_in;
  RowSum sum;
  int64_t row = 0;
};

template <typename T, typename Gamma, typename Source>
struct SegmentScaling {
  __aicore__ inline void Step(int64_t at, int32_t count, bool gained = false) {
    x_in.Request(x_start + at, count);
    const auto xs = x_in.Receive(count);
    if (gained) {
      PipeBarrier<PIPE_V>();
      Muls(xs, xs, rstd.gain, count);
      PipeBarrier<PIPE_V>();
    }
    const auto weights = gamma_in.Load(at, count);
    Scale(y_out.Begin(), xs, rstd.factor, weights, count);
    x_in.Release();
    gamma_in.Release();
    y_out.Store(y_start + at, count);
  }

  Source& x_in;
  TileReader<Gamma> gamma_in;
  TileWriter<T> y_out;
  Rstd rstd{};
  int64_t x_start = 0, y_start = 0;  // Of the row.
};

template <typename T, typename Gamma, typename Source>
__aicore__ inline void ScaleSegments(TPipe& pipe, Source& x_in, GM_ADDR gamma, GM_ADDR y,
                                     GM_ADDR rstd, GM_ADDR workspace, const RmsNormTiling& t) {
  const int64_t segments = CeilDiv(t.cols, t.segment);
  SegmentScaling<T, Gamma, Source> work{
      x_in, {pipe, gamma, t.tile, t.buffers}, {pipe, y, t.tile, t.buffers, t.stream}};
  SegmentSums sums{t, segments, {pipe, workspace, t.tile, t.buffers}, {pipe, t.tile}};
  TileWriter<float> rstd_out(pipe, rstd, 1, t.buffers);

  const Range share = ShareOf(t.rows * segments);
  for (int64_t item = share.begin; item < share.end; ++item) {
    // A segment of each row in turn, so that its weights are still in the cache.
    const int64_t row = item % t.rows;
    const int64_t begin = item / t.rows * t.segment, end = Lesser(begin + t.segment, t.cols);
    if (item == share.begin || t.rows > 1) {
      sums.row = row;
      work.rstd = FindRstd<T>(RuleOf(t), rstd_out.Begin(), sums);
      // Several cores may share a row; the one with its first segment writes its rstd.
      rstd_out.Store(row, begin == 0 ? 1 : 0);
    }
    work.x_start = RowStart(t, row);
    work.y_start = row * t.cols;
    if (kMayNeedGain<T> && work.rstd.gain != 1.0f) {
      for (int64_t at = begin; at < end; at += t.tile) {
        work.Step(at, Lesser<int64_t>(t.tile, end - at), true);
      }
    } else {
      ForEachTile(work, begin, end, t.tile);
    }
  }
}

}  // namespace

}  // namespace ascops
