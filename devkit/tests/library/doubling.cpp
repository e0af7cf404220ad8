// The lower helpers, as a hand-written kernel uses them: y = 2 * x, and the sum of x * x.
#include "ascops/sums.h"
#include "ascops/tiles.h"

using namespace ascops;

struct Doubling {
  __aicore__ inline void Step(int64_t at, int32_t count) { Step(at, count, count); }

  __aicore__ inline void Step(int64_t at, int32_t count, int32_t stored) {
    const auto xs = x.Load(at, count);
    AscendC::Muls(y.Begin(), xs, 2.0f, count);
    squares.AddProducts(xs, xs, stored);
    x.Release();
    y.Store(at, stored);
  }

  TileReader<half> x;
  TileWriter<half> y;
  RowSum squares;
};

__global__ __vector__ void doubling(GM_ADDR x, GM_ADDR y, GM_ADDR sum, int32_t count,
                                    int32_t readable, int32_t tile) {
  AscendC::TPipe pipe;
  Doubling work{{pipe, x, tile, 2}, {pipe, y, tile, 2}, {pipe, tile}};
  TileWriter<float> sum_out(pipe, sum, 1, 1);
  ForEachTile(work, 0, count, tile, readable);
  work.squares.FinishInto(sum_out.Begin());
  sum_out.Store(0, 1);
}
