#include "zoo.h"

extern "C" __global__ __aicore__ void flat(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                           GM_ADDR tiling) {
  Each(y, tiling, [&](uint32_t i) { return At(x).GetValue(i); });
}
