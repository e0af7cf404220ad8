// x_grad = -weight[c] * y_grad at each position's labelled class c, and 0 elsewhere.
#include "../_shared/nll.h"

using namespace AscendC;
using namespace ascops;

struct ClearTiling {
  int64_t words;  // Of 16 bits, so that one kernel serves every dtype.
  int32_t tile;
  bool stream;
};

struct ScatterTiling {
  int64_t positions;
  int64_t inner;
  int64_t batch_stride;
  int64_t class_stride;
  int64_t inner_stride;
  int64_t ignore_index;
  int32_t label_bytes;
  int32_t threads;
  bool reduced;
  bool mean;
};

namespace {

template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void ScatterGradient(
    __gm__ T* x_grad, __gm__ T* y_grad, GM_ADDR target, __gm__ T* weight, __gm__ T* total_weight,
    int64_t begin, int64_t end, int32_t label_bytes, int64_t ignore_index, bool reduced, bool mean,
    int64_t inner, int64_t batch_stride, int64_t class_stride, int64_t inner_stride) {
  const float divisor = mean ? AsFloat(*total_weight) : 1.0f;
  for (int64_t i = begin + threadIdx.x; i < end; i += blockDim.x) {
    const int64_t label = LabelAt(target, label_bytes, i);
    if (label == ignore_index) continue;
    const float scale = AsFloat(y_grad[reduced ? 0 : i]) / divisor;
    const int64_t start = PositionStart(i, inner, batch_stride, inner_stride);
    x_grad[start + label * class_stride] = Rounded<T>(-AsFloat(weight[label]) * scale);
  }
}

}  // namespace

__global__ __vector__ void nll_loss_grad_clear(GM_ADDR x_grad, ClearTiling t) {
  TPipe pipe;
  GlobalTensor<half> words = Global<half>(x_grad);
  if (t.stream) words.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  const auto zeros = Scratch<half>(pipe, t.tile);
  Duplicate(zeros, half(0.0f), t.tile);
  Order<HardEvent::V_MTE3>();
  const Range share = ShareOf(t.words, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    CopyOut(words[at], zeros, Lesser<int64_t>(t.tile, share.end - at));
  }
}

template <typename T>
__global__ __vector__ void nll_loss_grad_scatter(GM_ADDR y_grad, GM_ADDR target, GM_ADDR weight,
                                                 GM_ADDR total_weight, GM_ADDR x_grad,
                                                 ScatterTiling t) {
  const Range share = ShareOf(t.positions);
  asc_vf_call<ScatterGradient<T>>(dim3(t.threads), (__gm__ T*)x_grad, (__gm__ T*)y_grad, target,
                                  (__gm__ T*)weight, (__gm__ T*)total_weight, share.begin,
                                  share.end, t.label_bytes, t.ignore_index, t.reduced, t.mean,
                                  t.inner, t.batch_stride, t.class_stride, t.inner_stride);
}
