// At each position with label c: w = weight[c] and loss = -w * x[c]; both are 0 if c is ignored.
// Any other label that is no class reads nothing, and its loss is NaN.
//
// Build: nll_loss<FLOATS>
#include "../_shared/labels.h"
#include "ascops/elementwise.h"

namespace ascops {

struct NllLossTiling {
  MapTiling map;
  int64_t classes;
  int64_t inner;  // Positions in a sample.
  int64_t sample_gap;
  int64_t class_stride;
  int64_t inner_stride;
  int64_t ignore_index;
  int32_t label_bytes;
  int32_t threads;
};

namespace {

constexpr uint32_t kNanBits = 0x7fc00000;

template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void LookUp(
    __ubuf__ float* losses, __ubuf__ float* weights, __gm__ T* x, GM_ADDR target, __gm__ T* weight,
    int64_t first, int32_t count, int32_t label_bytes, int64_t classes, int64_t ignore_index,
    int64_t inner, int64_t sample_gap, int64_t class_stride, int64_t inner_stride) {
  for (int32_t i = threadIdx.x; i < count;) {
    const int64_t sample = (first + i) / inner, start = sample * sample_gap + first * inner_stride;
    const int32_t end = min(int64_t(count), (sample + 1) * inner - first);
    for (; i < end; i += int32_t(blockDim.x)) {
      const int64_t label = LabelAt(target, label_bytes, first + i);
      float w = 0.0f, loss = label == ignore_index ? 0.0f : __uint_as_float(kNanBits);
      if (label != ignore_index && uint64_t(label) < uint64_t(classes)) {
        w = weight ? AsFloat(weight[label]) : 1.0f;
        loss = -w * AsFloat(x[start + i * inner_stride + label * class_stride]);
      }
      losses[i] = loss;
      weights[i] = w;
    }
  }
}

template <typename T>
struct NllLoss : RunsThreads {
  __aicore__ inline void operator()(Value& y, Value& loss, Value& w) const {
    RunThreads<LookUp<T>>(dim3(t.threads), Pointer(loss.data), Pointer(w.data), (__gm__ T*)x,
                          target, (__gm__ T*)weight, TileStart(y), TileCount(y), t.label_bytes,
                          t.classes, t.ignore_index, t.inner, t.sample_gap, t.class_stride,
                          t.inner_stride);
    if (reduces) return;
    y = loss;
    w = 0;  // As in PyTorch, losses that are not reduced have no total weight.
  }

  const NllLossTiling& t;
  GM_ADDR x;
  GM_ADDR target;
  GM_ADDR weight;
  bool reduces;
};

}  // namespace

// It has `y` only if the losses are not reduced.
template <typename T>
__global__ __vector__ void nll_loss(GM_ADDR x, GM_ADDR target, GM_ADDR weight, GM_ADDR y,
                                    GM_ADDR loss_sum, GM_ADDR weight_sum, GM_ADDR workspace,
                                    NllLossTiling t) {
  Map(t.map, workspace, NllLoss<T>{{}, t, x, target, weight, y == nullptr}, Optional(Out<T>(y)),
      Sum<float>(loss_sum), Sum<float>(weight_sum));
}

}  // namespace ascops
