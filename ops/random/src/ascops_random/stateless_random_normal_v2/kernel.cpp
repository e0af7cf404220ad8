// y = z, the stream of standard normals, rounded to T.
//
// Build: stateless_random_normal_v2<FLOATS>
// Build for AVX-512 too.
#include "../_stream/normals.h"
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

struct NormalV2Tiling {
  int64_t elements;
  int32_t tile;
  int32_t threads;
  int32_t buffers;
  bool stream;
};

template <typename T>
__global__ __vector__ void stateless_random_normal_v2(GM_ADDR key, GM_ADDR counter, GM_ADDR y,
                                                      NormalV2Tiling t) {
  TPipe pipe;
  const NormalStream normals(pipe, key, counter, t.tile, t.threads);
  TileWriter<T> writer(pipe, y, t.tile, t.buffers, t.stream);
  const Range share = ShareOf(t.elements, t.tile);
  for (int64_t at = share.begin; at < share.end;) {
    const int32_t count = normals.Draw(writer.Begin(), at, share.end);
    writer.Store(at, count);
    at += count;
  }
}

}  // namespace ascops
