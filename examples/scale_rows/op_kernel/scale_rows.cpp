// y = x * weight * scale. The cores take the rows' tiles in turn.
#include "kernel_operator.h"
#include "scale_rows_tiling.h"

using namespace AscendC;

template <class T>
class ScaleRows {
 public:
  __aicore__ inline ScaleRows(GM_ADDR x, GM_ADDR weight, GM_ADDR y, const ScaleRowsTiling& tiling)
      : tiling_(tiling) {
    x_.SetGlobalBuffer((__gm__ T*)x);
    weight_.SetGlobalBuffer((__gm__ T*)weight);
    y_.SetGlobalBuffer((__gm__ T*)y);
    pipe_.InitBuffer(xs_, 2, tiling.tile * sizeof(T));
    pipe_.InitBuffer(weights_, 2, tiling.tile * sizeof(T));
    pipe_.InitBuffer(ys_, 2, tiling.tile * sizeof(T));
  }

  __aicore__ inline void Run() {
    const uint64_t tiles = (tiling_.columns + tiling_.tile - 1) / tiling_.tile;
    for (uint64_t i = GetBlockIdx(); i < tiling_.rows * tiles; i += GetBlockNum()) {
      const uint64_t column = i % tiles * tiling_.tile;
      const uint64_t left = tiling_.columns - column;
      Scale(i / tiles * tiling_.columns + column, column,
            left < tiling_.tile ? left : tiling_.tile);
    }
  }

 private:
  using InQueue = TQue<TPosition::VECIN, 2>;

  __aicore__ inline void Scale(uint64_t start, uint64_t column, uint32_t count) {
    const DataCopyExtParams copy{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    LocalTensor<T> x = Load(xs_, x_[start], copy);
    LocalTensor<T> weight = Load(weights_, weight_[column], copy);
    LocalTensor<T> y = ys_.AllocTensor<T>();
    Mul(y, x, weight, count);
    Muls(y, y, static_cast<T>(tiling_.scale), count);
    xs_.FreeTensor(x);
    weights_.FreeTensor(weight);
    ys_.EnQue(y);
    y = ys_.DeQue<T>();
    DataCopyPad(y_[start], y, copy);
    ys_.FreeTensor(y);
  }

  __aicore__ inline LocalTensor<T> Load(InQueue& queue, const GlobalTensor<T>& from,
                                        const DataCopyExtParams& copy) {
    LocalTensor<T> tile = queue.AllocTensor<T>();
    DataCopyPad(tile, from, copy, DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(tile);
    return queue.DeQue<T>();
  }

  const ScaleRowsTiling& tiling_;
  TPipe pipe_;
  InQueue xs_, weights_;
  TQue<TPosition::VECOUT, 2> ys_;
  GlobalTensor<T> x_, weight_, y_;
};

extern "C" __global__ __aicore__ void scale_rows(GM_ADDR x, GM_ADDR weight, GM_ADDR y,
                                                 GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(ScaleRowsTiling);
  GET_TILING_DATA(data, tiling);
  ScaleRows<DTYPE_X>(x, weight, y, data).Run();
}
