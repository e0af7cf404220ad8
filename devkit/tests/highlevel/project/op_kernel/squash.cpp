#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void squash(GM_ADDR in, GM_ADDR out, GM_ADDR, GM_ADDR tiling) {
  GET_TILING_DATA(t, tiling);
  GlobalTensor<float> x, y;
  x.SetGlobalBuffer((__gm__ float*)in);
  y.SetGlobalBuffer((__gm__ float*)out);
  TPipe pipe;
  TBuf<> tiles, space;
  pipe.InitBuffer(tiles, 2 * t.count * sizeof(float));
  pipe.InitBuffer(space, t.space);
  const auto a = tiles.Get<float>(), b = a[t.count];
  DataCopy(a, x, t.count);
  PipeBarrier<PIPE_ALL>();
  Tanh(b, a, space.Get<uint8_t>(), t.count);
  SoftMax(b, b, space.Get<uint8_t>(), t.rows);
  PipeBarrier<PIPE_ALL>();
  DataCopy(y, b, t.count);
}
