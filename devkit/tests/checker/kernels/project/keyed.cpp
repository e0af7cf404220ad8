// As in an operator project: a macro gives the type, and the tiling comes by pointer, with a key.
#include "ascops/kernel.h"
#include "keyed_tiling.h"

using namespace AscendC;

__global__ __aicore__ void keyed(GM_ADDR y, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(KeyedTiling, t, tiling);
  TPipe pipe;
  const auto values = ascops::Scratch<DTYPE_Y>(pipe, t.count);
  Duplicate(values, DTYPE_Y(VALUE), t.count);
  Add(values, values, values, t.count);  // It needs auto-sync.
  ascops::Order<HardEvent::V_MTE3>();
  ascops::CopyOut(ascops::Global<DTYPE_Y>(y), values, t.count);
}
