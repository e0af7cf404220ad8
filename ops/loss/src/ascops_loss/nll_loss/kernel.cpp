// At each position with label c: w = weight[c] and loss = -w * x[c]; both are 0 if c is ignored.
// Any other label that is no class reads nothing, and its loss is NaN.
//
// Build: nll_loss_{positions|blocks|finish}<FLOATS>
#include "../_shared/labels.h"
#include "ascops/sums.h"
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

struct NllLossTiling {
  int64_t positions;
  int64_t classes;
  int64_t block;  // Positions behind each partial sum.
  int64_t inner;  // Positions in a sample.
  int64_t sample_gap;
  int64_t class_stride;
  int64_t inner_stride;
  int64_t ignore_index;
  int32_t label_bytes;
  int32_t tile;
  int32_t buffers;
  int32_t threads;
  bool weighted;
  bool mean;
};

namespace {

constexpr uint32_t kNanBits = 0x7fc00000;

template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void LookUp(
    __ubuf__ float* losses, __ubuf__ float* weights, __gm__ T* x, GM_ADDR target, __gm__ T* weight,
    int64_t first, int32_t count, int32_t label_bytes, int64_t classes, int64_t ignore_index,
    bool weighted, int64_t inner, int64_t sample_gap, int64_t class_stride, int64_t inner_stride) {
  for (int32_t i = threadIdx.x; i < count;) {
    const int64_t sample = (first + i) / inner, start = sample * sample_gap + first * inner_stride;
    const int32_t end = min(int64_t(count), (sample + 1) * inner - first);
    for (; i < end; i += int32_t(blockDim.x)) {
      const int64_t label = LabelAt(target, label_bytes, first + i);
      float w = 0.0f, loss = label == ignore_index ? 0.0f : __uint_as_float(kNanBits);
      if (label != ignore_index && uint64_t(label) < uint64_t(classes)) {
        w = weighted ? AsFloat(weight[label]) : 1.0f;
        loss = -w * AsFloat(x[start + i * inner_stride + label * class_stride]);
      }
      losses[i] = loss;
      weights[i] = w;
    }
  }
}

template <typename T>
__aicore__ inline void LookUpTile(const NllLossTiling& t, const LocalTensor<float>& losses,
                                  const LocalTensor<float>& weights, GM_ADDR x, GM_ADDR target,
                                  GM_ADDR weight, int64_t first, int32_t count) {
  RunThreads<LookUp<T>>(dim3(t.threads), Pointer(losses), Pointer(weights), (__gm__ T*)x, target,
                        (__gm__ T*)weight, first, count, t.label_bytes, t.classes, t.ignore_index,
                        t.weighted, t.inner, t.sample_gap, t.class_stride, t.inner_stride);
}

}  // namespace

template <typename T>
__global__ __vector__ void nll_loss_positions(GM_ADDR x, GM_ADDR target, GM_ADDR weight, GM_ADDR y,
                                              GM_ADDR total_weight, NllLossTiling t) {
  TPipe pipe;
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers);
  TileWriter<T> total_out(pipe, total_weight, 1, t.buffers);
  const auto weights = Scratch<float>(pipe, t.tile);

  if (GetBlockIdx() == 0) {
    Duplicate(total_out.Begin(), 0.0f, 1);
    total_out.Store(0, 1);
  }
  const Range share = ShareOf(t.positions, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    LookUpTile<T>(t, y_out.Begin(), weights, x, target, weight, at, count);
    y_out.Store(at, count);
  }
}

// The workspace gets each block's sum of losses, and then each block's sum of weights.
template <typename T>
__global__ __vector__ void nll_loss_blocks(GM_ADDR x, GM_ADDR target, GM_ADDR weight,
                                           GM_ADDR workspace, NllLossTiling t) {
  TPipe pipe;
  TileWriter<float> sums_out(pipe, workspace, 1, t.buffers);
  const auto losses = Scratch<float>(pipe, t.tile), weights = Scratch<float>(pipe, t.tile);
  RowSum loss_sum(pipe, t.tile), weight_sum(pipe, t.tile);

  const int64_t blocks = CeilDiv(t.positions, t.block);
  const Range share = ShareOf(blocks);
  for (int64_t block = share.begin; block < share.end; ++block) {
    const int64_t end = Lesser((block + 1) * t.block, t.positions);
    for (int64_t at = block * t.block; at < end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, end - at);
      LookUpTile<T>(t, losses, weights, x, target, weight, at, count);
      loss_sum.AddValues(losses, count);
      weight_sum.AddValues(weights, count);
    }
    loss_sum.FinishInto(sums_out.Begin());
    sums_out.Store(block, 1);
    weight_sum.FinishInto(sums_out.Begin());
    sums_out.Store(blocks + block, 1);
  }
}

template <typename T>
__global__ __vector__ void nll_loss_finish(GM_ADDR y, GM_ADDR total_weight, GM_ADDR workspace,
                                           NllLossTiling t) {
  TPipe pipe;
  TileReader<float> sums_in(pipe, workspace, t.tile, t.buffers);
  TileWriter<T> y_out(pipe, y, 1, t.buffers), total_out(pipe, total_weight, 1, t.buffers);
  RowSum sum(pipe, t.tile);

  const int64_t blocks = CeilDiv(t.positions, t.block);
  const auto loss = y_out.Begin(), total = total_out.Begin();
  for (int32_t part = 0; part < 2; ++part) {
    for (int64_t at = 0; at < blocks; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, blocks - at);
      sum.AddValues(sums_in.Load(part * blocks + at, count), count);
      sums_in.Release();
    }
    sum.FinishInto(part == 0 ? loss : total);
  }
  if (t.mean) Div(loss, loss, total, 1);
  y_out.Store(0, 1);
  total_out.Store(0, 1);
}

}  // namespace ascops
