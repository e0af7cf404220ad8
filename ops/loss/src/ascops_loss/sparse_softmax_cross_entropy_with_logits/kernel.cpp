// For each row: loss = -ln(softmax(features)[label]), backprop = softmax(features) - onehot(label).
//
// Build: cross_entropy_{narrow_rows|short_rows|long_rows|sum_segments|finish_segments}<FLOATS>
// Build for AVX-512 too.
#include "reader.h"
#include "softmax.h"

namespace ascops {

using namespace AscendC;
using namespace softmax;

namespace {

// Thread r takes row r, and keeps its exponentials in `columns`, which is the tile transposed.
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(
    kMostThreads) inline void ExponentiateColumns(__ubuf__ float* __restrict__ columns,
                                                  __ubuf__ float* __restrict__ maxima,
                                                  __ubuf__ float* __restrict__ sums,
                                                  __ubuf__ float* __restrict__ tile, int32_t rows,
                                                  int32_t cols) {
  for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
    maxima[r] = kLowest;
    sums[r] = 0.0f;
  }
  for (int32_t c = 0; c < cols; ++c) {
    for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
      const float logit = tile[r * cols + c], largest = maxima[r];
      columns[c * rows + r] = logit;
      maxima[r] = logit > largest ? logit : largest;  // A NaN is left to reach the sum.
    }
  }
  for (int32_t c = 0; c < cols; ++c) {
    for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
      columns[c * rows + r] = expf(columns[c * rows + r] - maxima[r]);
      sums[r] += columns[c * rows + r];
    }
  }
}

__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(
    kMostThreads) inline void ScaleColumns(__ubuf__ float* __restrict__ tile,
                                           __ubuf__ float* __restrict__ columns,
                                           __ubuf__ float* __restrict__ factors, int32_t rows,
                                           int32_t cols) {
  for (int32_t c = 0; c < cols; ++c) {
    for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
      tile[r * cols + c] = columns[c * rows + r] * factors[r];
    }
  }
}

}  // namespace

// Rows too narrow to fill a vector. They lie in UB as they do in memory, and a thread takes each.
template <typename T>
__global__ __vector__ void cross_entropy_narrow_rows(GM_ADDR features, GM_ADDR labels,
                                                     GM_ADDR scale, GM_ADDR loss, GM_ADDR backprop,
                                                     CrossEntropyTiling t) {
  const int32_t cols = t.cols;
  TPipe pipe;
  TileReader<T> features_in(pipe, features, t.tile, t.buffers);
  TileWriter<T> backprop_out(pipe, backprop, t.tile, t.buffers, t.stream);
  const Rows<T> state(pipe, t, features, labels, scale, loss);
  const auto columns = Scratch<float>(pipe, t.tile);

  const Range share = ShareOf(t.rows, t.tile_rows);
  for (int64_t row = share.begin; row < share.end; row += t.tile_rows) {
    const int32_t rows = Lesser<int64_t>(t.tile_rows, share.end - row);
    const auto tile = features_in.Load(row * cols, rows * cols);
    state.MaskLabels(tile, row, rows, 0, cols);
    RunThreads<ExponentiateColumns>(dim3(t.threads), Pointer(columns), Pointer(state.maxima),
                                    Pointer(state.sums), Pointer(tile), rows, cols);
    features_in.Release();
    state.Finish(row, rows);
    state.StoreLoss(row, rows);

    if (t.gradient) {
      const auto grads = backprop_out.Begin();
      RunThreads<ScaleColumns>(dim3(t.threads), Pointer(grads), Pointer(columns),
                               Pointer(state.factors), rows, cols);
      state.PutLabelGrads(grads, row, rows, 0, cols);
      backprop_out.Store(row * cols, rows * cols);
    }
  }
}

// Many rows in a tile. A repeat is a row, so each element-wise call takes 64 columns of them all.
template <typename T>
__global__ __vector__ void cross_entropy_short_rows(GM_ADDR features, GM_ADDR labels, GM_ADDR scale,
                                                    GM_ADDR loss, GM_ADDR backprop,
                                                    CrossEntropyTiling t) {
  const int32_t cols = t.cols, pitch = t.pitch;
  const uint8_t step = pitch / 8;  // Blocks from one widened row to the next.
  const BinaryRepeatParams by_row(1, 1, 0, step, step, 1);
  TPipe pipe;
  TileReader<T> features_in(pipe, features, t.tile, t.buffers);
  TileWriter<T> backprop_out(pipe, backprop, t.tile, t.buffers, t.stream);
  const Rows<T> state(pipe, t, features, labels, scale, loss);
  const auto blocks = Scratch<float>(pipe, 8 * Pitch<float>(t.tile_rows));
  const auto scratch = Scratch<float>(pipe, 2 * CeilDiv(cols, kRepeatFloats));

  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row < share.end; row += t.tile_rows) {
    const int32_t rows = Lesser<int64_t>(t.tile_rows, share.end - row);
    const auto tile = features_in.Load(row * cols, cols, rows);
    state.MaskLabels(tile, row, rows, 0, cols);
    for (int32_t r = 0; r < rows; ++r) {
      ReduceMax(state.maxima[r], tile[r * pitch], scratch, cols);
      PipeBarrier<PIPE_V>();
    }
    Maxs(state.maxima, state.maxima, kLowest, rows);
    PipeBarrier<PIPE_V>();
    Brcb(blocks, state.maxima, CeilDiv(rows, 8), {1, 8});
    PipeBarrier<PIPE_V>();
    for (int32_t at = 0; at < cols; at += kRepeatFloats) {
      Sub(tile[at], tile[at], blocks, Lesser(cols - at, kRepeatFloats), rows, by_row);
    }
    PipeBarrier<PIPE_V>();
    Exp(tile, tile, Span<T>(cols, rows));
    for (int32_t r = 0; r < rows; ++r) {
      PipeBarrier<PIPE_V>();
      ReduceSum(state.sums[r], tile[r * pitch], scratch, cols);
    }
    state.Finish(row, rows);
    state.StoreLoss(row, rows);

    if (t.gradient) {
      const auto grads = backprop_out.Begin();
      Brcb(blocks, state.factors, CeilDiv(rows, 8), {1, 8});
      PipeBarrier<PIPE_V>();
      for (int32_t at = 0; at < cols; at += kRepeatFloats) {
        Mul(grads[at], tile[at], blocks, Lesser(cols - at, kRepeatFloats), rows, by_row);
      }
      state.PutLabelGrads(grads, row, rows, 0, cols);
      backprop_out.Store(row * cols, cols, rows);
    }
    features_in.Release();
  }
}

// A row's exponentials stay in UB. As each tile of them leaves as gradients, the same tile of the
// next row takes its place, so memory is read and written while the vector pipe works.
template <typename T, bool kAhead = false>
__global__ __vector__ void cross_entropy_long_rows(GM_ADDR features, GM_ADDR labels, GM_ADDR scale,
                                                   GM_ADDR loss, GM_ADDR backprop,
                                                   CrossEntropyTiling t) {
  const int32_t cols = t.cols;
  const Range share = ShareOf(t.rows);
  TPipe pipe;
  RowReader<T, kAhead> features_in(pipe, features, t.tile, t.buffers, cols, share.end * cols);
  TileWriter<T> backprop_out(pipe, backprop, t.tile, t.buffers, t.stream);
  const Rows<T> state(pipe, t, features, labels, scale, loss);
  const Parts tiles(pipe, t);
  const auto kept = Scratch<float>(pipe, cols);

  for (int64_t row = share.begin; row <= share.end; ++row) {
    for (int32_t at = 0, part = 0; at < cols; at += t.tile, ++part) {
      const int32_t count = Lesser(t.tile, cols - at);
      if (row > share.begin && t.gradient) {
        const auto grads = backprop_out.Begin();
        Muls(grads, kept[at], ReadScalar(tiles.shrinks[part]), count);
        state.PutLabelGrads(grads, row - 1, 1, at, count);
        backprop_out.Store((row - 1) * cols + at, count);
      }
      if (row < share.end) {
        const auto tile = features_in.Load(row * cols + at, count);
        state.MaskLabels(tile, row, 1, at, count);
        tiles.Exponentiate(part, t.gradient ? kept[at] : tile, tile, count);
        features_in.Release();
      }
    }
    if (row < share.end) {
      tiles.Merge(state.maxima, state.sums, t.parts);
      state.Finish(row, 1);
      state.StoreLoss(row, 1);
      Muls(tiles.shrinks, tiles.shrinks, ReadScalar(state.factors), t.parts);
    }
  }
}

__aicore__ inline int64_t SegmentStart(const CrossEntropyTiling& t, int64_t item,
                                       int64_t segments) {
  return item / segments * t.cols + item % segments * t.segment;
}

// The workspace gets each segment's maximum, and then each segment's sum of exponentials.
template <typename T, bool kAhead = false>
__global__ __vector__ void cross_entropy_sum_segments(GM_ADDR features, GM_ADDR labels,
                                                      GM_ADDR workspace, CrossEntropyTiling t) {
  const int64_t segments = CeilDiv(t.cols, t.segment), items = t.rows * segments;
  const Range share = ShareOf(items);
  TPipe pipe;
  RowReader<T, kAhead> features_in(pipe, features, t.tile, t.buffers, t.cols,
                                   SegmentStart(t, share.end, segments));
  TileWriter<float> maxima_out(pipe, workspace, 1, t.buffers);
  TileWriter<float> sums_out(pipe, workspace, 1, t.buffers);
  const Rows<T> state(pipe, t, features, labels, nullptr, nullptr);
  const Parts tiles(pipe, t);

  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t row = item / segments;
    const int64_t begin = item % segments * t.segment, end = Lesser(begin + t.segment, t.cols);
    int32_t part = 0;
    for (int64_t at = begin; at < end; at += t.tile, ++part) {
      const int32_t count = Lesser<int64_t>(t.tile, end - at);
      const auto tile = features_in.Load(row * t.cols + at, count);
      state.MaskLabels(tile, row, 1, at, count);
      tiles.Exponentiate(part, tile, tile, count);
      features_in.Release();
    }
    tiles.Merge(maxima_out.Begin(), sums_out.Begin(), part);
    maxima_out.Store(item, 1);
    sums_out.Store(items + item, 1);
  }
}

template <typename T, bool kAhead = false>
__global__ __vector__ void cross_entropy_finish_segments(GM_ADDR features, GM_ADDR labels,
                                                         GM_ADDR scale, GM_ADDR loss,
                                                         GM_ADDR backprop, GM_ADDR workspace,
                                                         CrossEntropyTiling t) {
  const int64_t segments = CeilDiv(t.cols, t.segment), items = t.rows * segments;
  const Range share = ShareOf(items);
  TPipe pipe;
  RowReader<T, kAhead> features_in(pipe, features, t.tile, t.buffers, t.cols,
                                   SegmentStart(t, share.end, segments));
  TileReader<float> parts_in(pipe, workspace, t.parts, t.buffers);
  TileWriter<T> backprop_out(pipe, backprop, t.tile, t.buffers, t.stream);
  const Rows<T> state(pipe, t, features, labels, scale, loss);
  const Parts parts(pipe, t);

  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t row = item / segments;
    const int64_t begin = item % segments * t.segment, end = Lesser(begin + t.segment, t.cols);
    if (begin == 0 || item == share.begin) {
      parts_in.LoadInto(parts.maxima, row * segments, segments);
      parts_in.LoadInto(parts.sums, items + row * segments, segments);
      parts.Merge(state.maxima, state.sums, segments);
      state.Finish(row, 1);
      // Several cores may share a row; the one with its first segment writes its loss.
      if (begin == 0) state.StoreLoss(row, 1);
    }
    if (!t.gradient) continue;
    const float largest = ReadScalar(state.maxima), factor = ReadScalar(state.factors);
    for (int64_t at = begin; at < end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, end - at);
      const auto grads = backprop_out.Begin();
      Adds(grads, features_in.Load(row * t.cols + at, count), -largest, count);
      features_in.Release();
      PipeBarrier<PIPE_V>();
      Exp(grads, grads, count);
      PipeBarrier<PIPE_V>();
      Muls(grads, grads, factor, count);
      state.PutLabelGrads(grads, row, 1, at, count);
      backprop_out.Store(row * t.cols + at, count);
    }
  }
}

}  // namespace ascops
