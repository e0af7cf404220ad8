// z = x + y, written as in an operator project: tiling macros, a tiling key, double buffering.
#include "kernel_operator.h"

using namespace AscendC;

struct AddTiling {
  uint32_t per_core;
  uint32_t tile;
};

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(AddTiling);
  GET_TILING_DATA(t, tiling);
  if ASCEND_IS_AIC {
    return;
  }
  const uint32_t start = GetBlockIdx() * t.per_core;
  GlobalTensor<DTYPE_X> xs, ys, zs;
  xs.SetGlobalBuffer((__gm__ DTYPE_X*)x + start, t.per_core);
  ys.SetGlobalBuffer((__gm__ DTYPE_X*)y + start, t.per_core);
  zs.SetGlobalBuffer((__gm__ DTYPE_X*)z + start, t.per_core);
  TPipe pipe;
  TQue<QuePosition::VECIN, 2> x_queue, y_queue;
  TQue<QuePosition::VECOUT, 2> z_queue;
  pipe.InitBuffer(x_queue, 2, t.tile * sizeof(DTYPE_X));
  pipe.InitBuffer(y_queue, 2, t.tile * sizeof(DTYPE_X));
  pipe.InitBuffer(z_queue, 2, t.tile * sizeof(DTYPE_X));
  for (uint32_t at = 0; at < t.per_core; at += t.tile) {
    auto a = x_queue.AllocTensor<DTYPE_X>(), b = y_queue.AllocTensor<DTYPE_X>();
    DataCopy(a, xs[at], t.tile);
    DataCopy(b, ys[at], t.tile);
    x_queue.EnQue(a);
    y_queue.EnQue(b);

    a = x_queue.DeQue<DTYPE_X>(), b = y_queue.DeQue<DTYPE_X>();
    auto c = z_queue.AllocTensor<DTYPE_X>();
    if (TILING_KEY_IS(0)) {
      Add(c, a, b, t.tile);
    } else if (TILING_KEY_IS(1)) {
      Sub(c, a, b, t.tile);
    }
    z_queue.EnQue(c);
    x_queue.FreeTensor(a);
    y_queue.FreeTensor(b);

    c = z_queue.DeQue<DTYPE_X>();
    DataCopy(zs[at], c, t.tile);
    z_queue.FreeTensor(c);
  }
}
