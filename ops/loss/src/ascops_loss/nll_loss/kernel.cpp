// At each position with label c: w = weight[c] and loss = -w * x[c]; both are 0 if c is ignored.
#include "../_shared/nll.h"

using namespace AscendC;
using namespace ascops;

struct NllLossTiling {
  int64_t positions;
  int64_t block;  // Positions behind each partial sum.
  int64_t inner;
  int64_t batch_stride;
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

template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void LookUp(
    __ubuf__ float* losses, __ubuf__ float* weights, __gm__ T* x, GM_ADDR target, __gm__ T* weight,
    int64_t first, int32_t count, int32_t label_bytes, int64_t ignore_index, bool weighted,
    int64_t inner, int64_t batch_stride, int64_t class_stride, int64_t inner_stride) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    const int64_t label = LabelAt(target, label_bytes, first + i);
    float w = 0.0f, loss = 0.0f;
    if (label != ignore_index) {
      const int64_t start = PositionStart(first + i, inner, batch_stride, inner_stride);
      w = weighted ? AsFloat(weight[label]) : 1.0f;
      loss = -w * AsFloat(x[start + label * class_stride]);
    }
    losses[i] = loss;
    weights[i] = w;
  }
}

template <typename T>
__aicore__ inline void LookUpTile(const NllLossTiling& t, const LocalTensor<float>& losses,
                                  const LocalTensor<float>& weights, GM_ADDR x, GM_ADDR target,
                                  GM_ADDR weight, int64_t first, int32_t count) {
  RunThreads<LookUp<T>>(dim3(t.threads), Pointer(losses), Pointer(weights), (__gm__ T*)x, target,
                        (__gm__ T*)weight, first, count, t.label_bytes, t.ignore_index, t.weighted,
                        t.inner, t.batch_stride, t.class_stride, t.inner_stride);
}

// Lanes add up apart, which is more accurate than one running total.
class Sum {
 public:
  __aicore__ inline Sum(TPipe& pipe, int32_t tile)
      : tile_(tile),
        lanes_(Scratch<float>(pipe, tile)),
        scratch_(Scratch<float>(pipe, tile / kRepeatFloats)) {
    Duplicate(lanes_, 0.0f, tile_);
  }

  __aicore__ inline void Include(const LocalTensor<float>& values, int32_t count) {
    PipeBarrier<PIPE_V>();
    Add(lanes_, lanes_, values, count);
  }

  // Puts the sum in dst[0] and starts a new one.
  __aicore__ inline void Finish(const LocalTensor<float>& dst) {
    PipeBarrier<PIPE_V>();
    ReduceSum(dst, lanes_, scratch_, tile_);
    PipeBarrier<PIPE_V>();
    Duplicate(lanes_, 0.0f, tile_);
  }

 private:
  int32_t tile_;
  LocalTensor<float> lanes_, scratch_;
};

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
  Sum loss_sum(pipe, t.tile), weight_sum(pipe, t.tile);

  const int64_t blocks = CeilDiv(t.positions, t.block);
  const Range share = ShareOf(blocks);
  for (int64_t block = share.begin; block < share.end; ++block) {
    const int64_t end = Lesser((block + 1) * t.block, t.positions);
    for (int64_t at = block * t.block; at < end; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, end - at);
      LookUpTile<T>(t, losses, weights, x, target, weight, at, count);
      loss_sum.Include(losses, count);
      weight_sum.Include(weights, count);
    }
    loss_sum.Finish(sums_out.Begin());
    sums_out.Store(block, 1);
    weight_sum.Finish(sums_out.Begin());
    sums_out.Store(blocks + block, 1);
  }
}

template <typename T>
__global__ __vector__ void nll_loss_finish(GM_ADDR y, GM_ADDR total_weight, GM_ADDR workspace,
                                           NllLossTiling t) {
  TPipe pipe;
  TileReader<float> sums_in(pipe, workspace, t.tile, t.buffers);
  TileWriter<T> y_out(pipe, y, 1, t.buffers), total_out(pipe, total_weight, 1, t.buffers);
  Sum sum(pipe, t.tile);

  const int64_t blocks = CeilDiv(t.positions, t.block);
  const auto loss = y_out.Begin(), total = total_out.Begin();
  for (int32_t part = 0; part < 2; ++part) {
    for (int64_t at = 0; at < blocks; at += t.tile) {
      const int32_t count = Lesser<int64_t>(t.tile, blocks - at);
      sum.Include(sums_in.Load(part * blocks + at, count), count);
      sums_in.Release();
    }
    sum.Finish(part == 0 ? loss : total);
  }
  if (t.mean) Div(loss, loss, total, 1);
  y_out.Store(0, 1);
  total_out.Store(0, 1);
}
