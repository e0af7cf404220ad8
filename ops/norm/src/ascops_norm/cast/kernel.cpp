// y = x. Both 16-bit types widen to float exactly, so every conversion rounds once.
//
// Build: cast<FLOATS, FLOATS>
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

struct CastTiling {
  int64_t elements;
  int32_t tile;
  int32_t buffers;
  bool stream;
};

namespace {

template <typename From, typename To>
struct Conversion {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    reader.LoadInto(writer.Begin(), at, count);
    writer.Store(at, count);
  }

  TileReader<From> reader;
  TileWriter<To> writer;
};

}  // namespace

template <typename From, typename To>
__global__ __vector__ void cast(GM_ADDR x, GM_ADDR y, CastTiling t) {
  TPipe pipe;
  Conversion<From, To> work{{pipe, x, t.tile, t.buffers}, {pipe, y, t.tile, t.buffers, t.stream}};
  const Range share = ShareOf(t.elements, t.tile);
  ForEachTile(work, share.begin, share.end, t.tile);
}

}  // namespace ascops
