// The steps of a softmax cross entropy.
//
// The label's logit is masked out of its row, and the other classes are summed apart from it. So
// neither the loss nor the label's gradient is a difference of nearly equal numbers, and both keep
// their precision when the label's probability is close to 1.
#pragma once

#include "../_shared/labels.h"
#include "ascops/sums.h"
#include "ascops/tiles.h"

namespace ascops {

struct CrossEntropyTiling {
  int64_t rows;
  int64_t cols;
  int64_t segment;  // Columns in a piece of a split row.
  int64_t ignore_index;
  int32_t parts;  // The most maxima that are merged at once.
  int32_t tile;
  int32_t tile_rows;
  int32_t pitch;  // From one row of a tile to the next.
  int32_t buffers;
  int32_t threads;
  int32_t label_bytes;
  bool scaled;       // Whether `scale` has a factor for each row's gradient.
  bool likelihoods;  // Whether `loss` gets each loss negated, as float.
  bool gradient;
  bool stream;
};

namespace softmax {

using namespace AscendC;

// No maximum is below this, so that a tile of -inf gives zeros and not NaN.
constexpr float kLowest = -3.40282347e38f;

// Sets each row's label, if it is among the tile's columns, to its value, or else to -inf.
//
// An ignored row's gradients are multiplied by 0, which leaves NaN where its logits have no
// softmax. Its value is then NaN too, and the row is cleared.
template <bool kMask>
__simt_vf__ __launch_bounds__(kMostThreads) inline void SetLabels(
    __ubuf__ float* tile, __ubuf__ float* values, GM_ADDR labels, int32_t label_bytes,
    int64_t first_row, int32_t rows, int32_t pitch, int64_t first_col, int32_t cols,
    int64_t ignore_index) {
  for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
    const int64_t label = LabelAt(labels, label_bytes, first_row + r);
    if (!kMask && label == ignore_index && values[r] != values[r]) {
      for (int32_t c = 0; c < cols; ++c) tile[r * pitch + c] = 0.0f;
      continue;
    }
    if (label < first_col || label >= first_col + cols) continue;
    tile[r * pitch + (label - first_col)] = kMask ? -Infinity() : values[r];
  }
}

// From the other classes' maximum and sum of exponentials: the loss, the factor that turns those
// exponentials into gradients, and the label's gradient.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void FinishRows(
    __ubuf__ float* __restrict__ losses, __ubuf__ float* __restrict__ factors,
    __ubuf__ float* __restrict__ label_grads, __ubuf__ float* __restrict__ maxima,
    __ubuf__ float* __restrict__ sums, __gm__ T* features, GM_ADDR labels, __gm__ float* scale,
    int32_t label_bytes, bool scaled, int64_t first_row, int32_t rows, int64_t cols) {
  // The look-ups have a loop of their own, so that the arithmetic's vectorises on a CPU.
  for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
    const int64_t row = first_row + r;
    const int64_t label = LabelAt(labels, label_bytes, row);  // An ignored one may be no class.
    losses[r] = AsFloat(features[row * cols + (label >= 0 && label < cols ? label : 0)]);
    factors[r] = scaled ? scale[row] : 1.0f;
  }
  for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
    const float logit = losses[r], largest = fmaxf(maxima[r], logit);
    const float shrink = expf(maxima[r] - largest), own = expf(logit - largest);
    const float others = sums[r] * shrink, unit = factors[r] / (others + own);
    losses[r] = log1pf(others + (own - 1.0f)) - (logit - largest);
    factors[r] = shrink * unit;
    label_grads[r] = -others * unit;
  }
}

template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void StoreLosses(__gm__ T* loss,
                                                                    __ubuf__ float* losses,
                                                                    int32_t rows, float sign) {
  for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
    loss[r] = Rounded<T>(sign * losses[r]);
  }
}

// What is known of the rows in hand, one element a row, and the steps that need their labels.
template <typename T>
class Rows {
 public:
  __aicore__ inline Rows(TPipe& pipe, const CrossEntropyTiling& t, GM_ADDR features, GM_ADDR labels,
                         GM_ADDR scale, GM_ADDR loss)
      : maxima(Scratch<float>(pipe, t.tile_rows)),
        sums(Scratch<float>(pipe, t.tile_rows)),
        factors(Scratch<float>(pipe, t.tile_rows)),
        losses_(Scratch<float>(pipe, t.tile_rows)),
        label_grads_(Scratch<float>(pipe, t.tile_rows)),
        t_(t),
        features_(features),
        labels_(labels),
        scale_(scale),
        loss_(loss) {}

  // The tile has `cols` columns from `col` on, of `rows` rows from `row` on.
  __aicore__ inline void MaskLabels(const LocalTensor<float>& tile, int64_t row, int32_t rows,
                                    int64_t col, int32_t cols) const {
    Set<true>(tile, row, rows, col, cols);
  }

  __aicore__ inline void PutLabelGrads(const LocalTensor<float>& tile, int64_t row, int32_t rows,
                                       int64_t col, int32_t cols) const {
    Set<false>(tile, row, rows, col, cols);
  }

  // Takes `maxima` and `sums`, and gives `factors`.
  __aicore__ inline void Finish(int64_t row, int32_t rows) const {
    RunThreads<FinishRows<T>>(dim3(t_.threads), Pointer(losses_), Pointer(factors),
                              Pointer(label_grads_), Pointer(maxima), Pointer(sums),
                              (__gm__ T*)features_, labels_, (__gm__ float*)scale_, t_.label_bytes,
                              t_.scaled, row, rows, t_.cols);
  }

  __aicore__ inline void StoreLoss(int64_t row, int32_t rows) const {
    const dim3 threads(t_.threads);
    if (t_.likelihoods) {
      RunThreads<StoreLosses<float>>(threads, (__gm__ float*)loss_ + row, Pointer(losses_), rows,
                                     -1.0f);
    } else {
      RunThreads<StoreLosses<T>>(threads, (__gm__ T*)loss_ + row, Pointer(losses_), rows, 1.0f);
    }
  }

  const LocalTensor<float> maxima, sums, factors;

 private:
  template <bool kMask>
  __aicore__ inline void Set(const LocalTensor<float>& tile, int64_t row, int32_t rows, int64_t col,
                             int32_t cols) const {
    RunThreads<SetLabels<kMask>>(dim3(t_.threads), Pointer(tile), Pointer(label_grads_), labels_,
                                 t_.label_bytes, row, rows, t_.pitch, col, cols, t_.ignore_index);
  }

  const LocalTensor<float> losses_, label_grads_;
  const CrossEntropyTiling& t_;
  GM_ADDR features_;
  GM_ADDR labels_;
  GM_ADDR scale_;
  GM_ADDR loss_;
};

// A long row in parts, each with its own maximum and its own sum of exponentials.
class Parts {
 public:
  __aicore__ inline Parts(TPipe& pipe, const CrossEntropyTiling& t)
      : maxima(Scratch<float>(pipe, t.parts)),
        sums(Scratch<float>(pipe, t.parts)),
        shrinks(Scratch<float>(pipe, t.parts)),
        scratch_(Scratch<float>(pipe, 2 * CeilDiv(t.tile + t.parts, kRepeatFloats))) {}

  // dst = exp(tile - its maximum). The tile is overwritten.
  __aicore__ inline void Exponentiate(int32_t part, const LocalTensor<float>& dst,
                                      const LocalTensor<float>& tile, int32_t count) const {
    ReduceMax(maxima[part], tile, scratch_, count);
    const float largest = ReadScalar(maxima[part]);
    Adds(tile, tile, largest < kLowest ? -kLowest : -largest, count);
    PipeBarrier<PIPE_V>();
    Exp(dst, tile, count);
    PipeBarrier<PIPE_V>();
    ReduceSum(sums[part], dst, scratch_, count);
  }

  // The maximum and the sum over `count` parts. `shrinks` brings each part to that maximum.
  __aicore__ inline void Merge(const LocalTensor<float>& maximum, const LocalTensor<float>& sum,
                               int32_t count) const {
    PipeBarrier<PIPE_V>();
    Maxs(maxima, maxima, kLowest, count);
    PipeBarrier<PIPE_V>();
    ReduceMax(maximum, maxima, scratch_, count);
    Adds(maxima, maxima, -ReadScalar(maximum), count);
    PipeBarrier<PIPE_V>();
    Exp(shrinks, maxima, count);
    PipeBarrier<PIPE_V>();
    Mul(sums, sums, shrinks, count);
    PipeBarrier<PIPE_V>();
    ReduceSum(sum, sums, scratch_, count);
  }

  const LocalTensor<float> maxima, sums, shrinks;

 private:
  const LocalTensor<float> scratch_;
};

}  // namespace softmax
}  // namespace ascops
