#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void affine(GM_ADDR in, GM_ADDR bias, GM_ADDR out,
                                             GM_ADDR workspace, GM_ADDR tiling) {
  using T = DTYPE_X;
  GET_TILING_DATA(t, tiling);
  const uint32_t start = GetBlockIdx() * t.share, count = min(t.share, t.total - start);
  GlobalTensor<T> x, b, y;
  x.SetGlobalBuffer((__gm__ T*)in + start);
  y.SetGlobalBuffer((__gm__ T*)out + start);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  pipe.InitBuffer(inputs, 1, 2 * t.share * sizeof(T));
  pipe.InitBuffer(outputs, 1, t.share * sizeof(T));

  // Whole blocks, which may reach into the allocation's padding.
  const uint32_t padded = AlignUp(count, 32 / sizeof(T));
  auto tile = inputs.AllocTensor<T>();
  DataCopy(tile, x, padded);
#if TILING_KEY_VAR == 2
  b.SetGlobalBuffer((__gm__ T*)bias + start);
  DataCopy(tile[t.share], b, padded);
#endif
  inputs.EnQue(tile);
  tile = inputs.DeQue<T>();
  auto result = outputs.AllocTensor<T>();
  Muls(result, tile, T(t.terms.values[0]), count);
  if (ORDERED) PipeBarrier<PIPE_V>();
  if (TILING_KEY_IS(1)) {
    assert(bias == nullptr);
    Adds(result, result, T(t.terms.values[1]), count);
  } else if (TILING_KEY_IS(2)) {
    Add(result, result, tile[t.share], count);
  }
  inputs.FreeTensor(tile);
  outputs.EnQue(result);
  result = outputs.DeQue<T>();
  DataCopyPad(y, result, DataCopyExtParams{1, uint32_t(count * sizeof(T)), 0, 0, 0});
  outputs.FreeTensor(result);
}
