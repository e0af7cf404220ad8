// x_grad = -weight[c] * y_grad at each position's labelled class c, and 0 elsewhere.
//
// Build: nll_loss_grad_clear
// Build: nll_loss_grad_{short_rows|scatter}<FLOATS>
#include "../_shared/labels.h"
#include "ascops/elementwise.h"

namespace ascops {

struct ScatterTiling {
  int64_t positions;
  int64_t inner;  // Positions in a sample.
  int64_t sample_gap;
  int64_t class_stride;
  int64_t inner_stride;
  int64_t ignore_index;
  int32_t label_bytes;
  int32_t threads;
  bool reduced;
  bool mean;
};

struct ShortRowsTiling {
  MapTiling map;
  ScatterTiling scatter;
};

namespace {

// Writes those gradients of the positions from `begin` to `end` that are among the `count` elements
// of x_grad from `first` on. `out` is where these lie, in UB or in global memory.
template <typename T, typename Element, typename Elements>
__simt_vf__ __launch_bounds__(kMostThreads) inline void Spread(
    Elements __restrict__ out, int64_t first, uint64_t count, __gm__ T* y_grad, GM_ADDR target,
    __gm__ T* weight, float divisor, int64_t begin, int64_t end, int32_t label_bytes,
    int64_t ignore_index, bool reduced, int64_t inner, int64_t sample_gap, int64_t class_stride,
    int64_t inner_stride) {
  for (int64_t i = begin + threadIdx.x; i < end;) {
    const int64_t sample = i / inner, sample_end = min(end, (sample + 1) * inner);
    for (; i < sample_end; i += blockDim.x) {
      const int64_t label = LabelAt(target, label_bytes, i);
      if (label == ignore_index) continue;
      const uint64_t at = sample * sample_gap + i * inner_stride + label * class_stride - first;
      const float scale = AsFloat(y_grad[reduced ? 0 : i]) / divisor;
      if (at < count) out[at] = Rounded<Element>(-AsFloat(weight[label]) * scale);
    }
  }
}

template <typename T>
struct Gradient : RunsThreads {
  template <typename Element, typename Elements>
  __aicore__ inline void Write(Elements out, int64_t first, uint64_t count, Range positions) const {
    RunThreads<Spread<T, Element, Elements>>(
        dim3(t.threads), out, first, count, (__gm__ T*)y_grad, target, (__gm__ T*)weight,
        t.mean ? ScalarAt<T>(total_weight) : 1.0f, positions.begin, positions.end, t.label_bytes,
        t.ignore_index, t.reduced, t.inner, t.sample_gap, t.class_stride, t.inner_stride);
  }

  // For rows of classes. They are made in UB, so memory is written once.
  __aicore__ inline void operator()(Value& x_grad) const {
    const int64_t first = TileStart(x_grad), count = TileCount(x_grad), classes = t.inner_stride;
    x_grad = 0;
    Write<float>(Pointer(x_grad.data), first, count,
                 {first / classes, CeilDiv(first + count, classes)});
  }

  const ScatterTiling& t;
  GM_ADDR y_grad;
  GM_ADDR target;
  GM_ADDR weight;
  GM_ADDR total_weight;
};

struct Clear {
  __aicore__ inline void operator()(Value& x_grad) const { x_grad = 0; }
};

}  // namespace

template <typename T>
__global__ __vector__ void nll_loss_grad_short_rows(GM_ADDR y_grad, GM_ADDR target, GM_ADDR weight,
                                                    GM_ADDR total_weight, GM_ADDR x_grad,
                                                    ShortRowsTiling t) {
  Map(t.map, Gradient<T>{{}, t.scatter, y_grad, target, weight, total_weight}, Out<T>(x_grad));
}

// Zero has the same bits in every dtype, so this one serves them all.
__global__ __vector__ void nll_loss_grad_clear(GM_ADDR x_grad, MapTiling t) {
  Map(t, Clear(), Out<half>(x_grad));
}

template <typename T>
__global__ __vector__ void nll_loss_grad_scatter(GM_ADDR y_grad, GM_ADDR target, GM_ADDR weight,
                                                 GM_ADDR total_weight, GM_ADDR x_grad,
                                                 ScatterTiling t) {
  const Gradient<T> gradient{{}, t, y_grad, target, weight, total_weight};
  gradient.template Write<T>((__gm__ T*)x_grad, 0, ~uint64_t{0}, ShareOf(t.positions));
}

}  // namespace ascops
