// x_grad = -weight[c] * y_grad at each position's labelled class c, and 0 elsewhere.
//
// Build: nll_loss_grad_clear
// Build: nll_loss_grad_{short_rows|scatter}<FLOATS>
#include "../_shared/labels.h"
#include "ascops/elementwise.h"

namespace ascops {

using namespace AscendC;

struct ScatterTiling {
  int64_t positions;
  int64_t inner;  // Positions in a sample.
  int64_t sample_gap;
  int64_t class_stride;
  int64_t inner_stride;
  int64_t ignore_index;
  int32_t label_bytes;
  int32_t threads;
  int32_t tile_rows;
  int32_t buffers;
  bool reduced;
  bool mean;
  bool stream;
};

namespace {

template <typename T>
__simt_callee__ inline float Gradient(__gm__ T* y_grad, __gm__ T* weight, int64_t position,
                                      int64_t label, bool reduced, float divisor) {
  return -AsFloat(weight[label]) * (AsFloat(y_grad[reduced ? 0 : position]) / divisor);
}

template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void ScatterInTile(
    __ubuf__ float* __restrict__ tile, __gm__ T* y_grad, GM_ADDR target, __gm__ T* weight,
    __gm__ T* total_weight, int64_t first, int32_t rows, int32_t classes, int32_t label_bytes,
    int64_t ignore_index, bool reduced, bool mean) {
  const float divisor = mean ? AsFloat(*total_weight) : 1.0f;
  for (int32_t r = threadIdx.x; r < rows; r += int32_t(blockDim.x)) {
    const int64_t label = LabelAt(target, label_bytes, first + r);
    if (label == ignore_index) continue;
    tile[r * classes + label] = Gradient(y_grad, weight, first + r, label, reduced, divisor);
  }
}

template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void ScatterGradient(
    __gm__ T* __restrict__ x_grad, __gm__ T* y_grad, GM_ADDR target, __gm__ T* weight,
    __gm__ T* total_weight, int64_t begin, int64_t end, int32_t label_bytes, int64_t ignore_index,
    bool reduced, bool mean, int64_t inner, int64_t sample_gap, int64_t class_stride,
    int64_t inner_stride) {
  const float divisor = mean ? AsFloat(*total_weight) : 1.0f;
  for (int64_t i = begin + threadIdx.x; i < end;) {
    const int64_t sample = i / inner, sample_end = min(end, (sample + 1) * inner);
    for (; i < sample_end; i += blockDim.x) {
      const int64_t label = LabelAt(target, label_bytes, i);
      if (label == ignore_index) continue;
      x_grad[sample * sample_gap + i * inner_stride + label * class_stride] =
          Rounded<T>(Gradient(y_grad, weight, i, label, reduced, divisor));
    }
  }
}

struct Clear {
  __aicore__ inline void operator()(Value& x_grad) const { x_grad = 0; }
};

}  // namespace

// Whole rows are made in UB, so memory is written once.
template <typename T>
__global__ __vector__ void nll_loss_grad_short_rows(GM_ADDR y_grad, GM_ADDR target, GM_ADDR weight,
                                                    GM_ADDR total_weight, GM_ADDR x_grad,
                                                    ScatterTiling t) {
  const int32_t classes = t.inner_stride;
  TPipe pipe;
  TileWriter<T> x_grad_out(pipe, x_grad, t.tile_rows * classes, t.buffers, t.stream);
  const Range share = ShareOf(t.positions, t.tile_rows);
  for (int64_t row = share.begin; row < share.end; row += t.tile_rows) {
    const int32_t rows = Lesser<int64_t>(t.tile_rows, share.end - row);
    const auto tile = x_grad_out.Begin();
    Duplicate(tile, 0.0f, rows * classes);
    RunThreads<ScatterInTile<T>>(dim3(t.threads), Pointer(tile), (__gm__ T*)y_grad, target,
                                 (__gm__ T*)weight, (__gm__ T*)total_weight, row, rows, classes,
                                 t.label_bytes, t.ignore_index, t.reduced, t.mean);
    x_grad_out.Store(row * classes, rows * classes);
  }
}

// Zero has the same bits in every dtype, so this one serves them all.
__global__ __vector__ void nll_loss_grad_clear(GM_ADDR x_grad, MapTiling t) {
  Map(t, Clear(), Out<half>(x_grad));
}

template <typename T>
__global__ __vector__ void nll_loss_grad_scatter(GM_ADDR y_grad, GM_ADDR target, GM_ADDR weight,
                                                 GM_ADDR total_weight, GM_ADDR x_grad,
                                                 ScatterTiling t) {
  const Range share = ShareOf(t.positions);
  asc_vf_call<ScatterGradient<T>>(dim3(t.threads), (__gm__ T*)x_grad, (__gm__ T*)y_grad, target,
                                  (__gm__ T*)weight, (__gm__ T*)total_weight, share.begin,
                                  share.end, t.label_bytes, t.ignore_index, t.reduced, t.mean,
                                  t.inner, t.sample_gap, t.class_stride, t.inner_stride);
}

}  // namespace ascops
