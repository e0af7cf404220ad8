#include "ascops/tiles.h"

using namespace AscendC;
using namespace ascops;

// tiling.py fills these in by name.
struct BaselineTiling {
  int64_t elements;
  int32_t tile;
  int32_t buffers;
  float alpha;
};

// Each GM_ADDR is named for one of the operator's tensors. Tiles of any T are seen as float.
template <typename T>
__global__ __vector__ void baseline_kernel(GM_ADDR x, GM_ADDR y, BaselineTiling t) {
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers);

  const Range share = ShareOf(t.elements, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    const auto xs = x_in.Load(at, count);
    Muls(y_out.Begin(), xs, t.alpha, count);
    x_in.Release();
    y_out.Store(at, count);
  }
}
