#include "zoo.h"

extern "C" __global__ __aicore__ void picky(GM_ADDR x, GM_ADDR gain, GM_ADDR shift, GM_ADDR order,
                                            GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  Each<DTYPE_Y>(y, tiling, [&](uint32_t i) { return DTYPE_Y(At(x).GetValue(i)); });
}
