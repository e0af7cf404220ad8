// The first vector core of each block writes the block's number to its row of 16.
#include "ascops/kernel.h"

namespace ascops {

struct MixedTiling {
  int32_t row;
};

__global__ __mix__(1, 2) void mixed(GM_ADDR y, MixedTiling tiling) {
  using namespace AscendC;
  if ASCEND_IS_AIV {
    if (GetSubBlockIdx() != 0) return;
    TPipe pipe;
    const int32_t block = GetBlockIdx() / GetTaskRatio();
    const auto row = Scratch<float>(pipe, tiling.row);
    Duplicate(row, float(block), tiling.row);
    Order<HardEvent::V_MTE3>();
    DataCopy(Global<float>(y)[block * tiling.row], row, tiling.row);
  }
}

}  // namespace ascops
