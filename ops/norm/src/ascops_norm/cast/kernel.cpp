// y = x. Both 16-bit types widen to float exactly, so every conversion rounds once.
#include "ascops/tiles.h"

using namespace AscendC;
using namespace ascops;

struct CastTiling {
  int64_t elements;
  int32_t tile;
  int32_t buffers;
  bool stream;
};

template <typename From, typename To>
__global__ __vector__ void cast(GM_ADDR x, GM_ADDR y, CastTiling t) {
  TPipe pipe;
  TileReader<From> reader(pipe, x, t.tile, t.buffers);
  TileWriter<To> writer(pipe, y, t.tile, t.buffers, t.stream);
  const Range share = ShareOf(t.elements, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    if constexpr (kIsFloat<From>) {
      writer.StoreFrom(reader.Load(at, count), at, count);
      reader.Release();
    } else {
      reader.LoadInto(writer.Begin(), at, count);
      writer.Store(at, count);
    }
  }
}
