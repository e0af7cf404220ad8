#include "zoo.h"

extern "C" __global__ __aicore__ void blend(GM_ADDR x, GM_ADDR alpha, GM_ADDR beta, GM_ADDR extra,
                                            GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  Each(y, tiling, [&](uint32_t i) {
    return At(x).GetValue(i) * At(alpha).GetValue(i) + At(beta).GetValue(i) +
           (extra ? At(extra).GetValue(i) : 0);
  });
}
