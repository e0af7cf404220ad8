// y = z, the stream of standard normals, rounded to T.
//
// Build: stateless_random_normal_v2<FLOATS>
// Build for AVX-512 too.
#include "../_shared/normals.h"
#include "../_shared/stream.h"

namespace ascops {

template <typename T>
__global__ __vector__ void stateless_random_normal_v2(GM_ADDR key, GM_ADDR counter, GM_ADDR y,
                                                      StreamTiling t) {
  AscendC::TPipe pipe;
  DrawTiles<T>(pipe, t, key, counter, y);
}

}  // namespace ascops
