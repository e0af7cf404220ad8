// y = 2 * x through the workspace, in two launches. `fault` breaks it.
#include "ascops/tiles.h"

using namespace AscendC;
using namespace ascops;

struct ScaleTiling {
  int64_t rows;
  int32_t cols;
  int32_t stride;
  int32_t fault;
};

enum Fault { kNone, kReadGap, kWriteInput, kSkipRow, kDropBarrier, kDeclareTooLittle, kOverread };

__global__ __vector__ void stage(GM_ADDR x, GM_ADDR workspace, ScaleTiling t) {
  TPipe pipe;
  TileReader<float> in(pipe, x, t.cols, 2);
  TileWriter<float> out(pipe, t.fault == kWriteInput ? x : workspace, t.cols, 2);
  const Range share = ShareOf(t.rows);
  for (int64_t row = share.begin; row < share.end; ++row) {
    const bool shift = t.fault == kOverread || (t.fault == kReadGap && row == 0);
    const auto tile = in.Load(row * t.stride + shift, t.cols);
    Muls(tile, tile, 4.0f, t.cols);
    if (t.fault != kDropBarrier) PipeBarrier<PIPE_V>();
    Muls(out.Begin(), tile, 0.5f, t.cols);
    in.Release();
    out.Store(row * t.cols, t.cols);
  }
}

__global__ __vector__ void finish(GM_ADDR workspace, GM_ADDR y, ScaleTiling t) {
  TPipe pipe;
  TileReader<float> in(pipe, workspace, t.cols, 2);
  TileWriter<float> out(pipe, y, t.cols, 2);
  for (int64_t row = t.fault == kSkipRow; row < t.rows; ++row) {
    out.StoreFrom(in.Load(row * t.cols, t.cols), row * t.cols, t.cols);
    in.Release();
  }
}
