#include "zoo.h"

extern "C" __global__ __aicore__ void count(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                            GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(ZooTiling, data, tiling);
  GlobalTensor<float> bins = At(y);
  for (int32_t i = 0; i < data.number; ++i) bins.SetValue(i, 0);
  for (uint32_t i = 0; i < data.count; ++i) bins(At<int32_t>(x).GetValue(i)) += 1;
  DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(bins);
}
