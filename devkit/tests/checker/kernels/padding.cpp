// y = x + 1, or the sum of x, with copies of as many elements as the test asks for.
#include "ascops/kernel.h"

using namespace AscendC;
using namespace ascops;

extern "C" __global__ __aicore__ void padding(GM_ADDR x, GM_ADDR y, int32_t read, int32_t summed,
                                              int32_t written) {
  TPipe pipe;
  const auto tile = Scratch<float>(pipe, 64), scratch = Scratch<float>(pipe, 64);
  DataCopy(tile, Global<float>(x), read);
  Order<HardEvent::MTE2_V>();
  summed ? ReduceSum(tile, tile, scratch, summed) : Adds(tile, tile, 1.0f, read);
  Order<HardEvent::V_MTE3>();
  CopyOut(Global<float>(y), tile, written);
}
