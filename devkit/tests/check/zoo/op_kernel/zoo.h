#pragma once

#include "kernel_operator.h"
#include "zoo_tiling.h"

using namespace AscendC;

template <class T = float>
__aicore__ inline GlobalTensor<T> At(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)address);
  return tensor;
}

// y[i] = element(i), on the scalar unit.
template <class T = float, class Element>
__aicore__ inline void Each(GM_ADDR y, GM_ADDR tiling, Element element) {
  GET_TILING_DATA_WITH_STRUCT(ZooTiling, data, tiling);
  GlobalTensor<T> out = At<T>(y);
  for (uint32_t i = 0; i < data.count; ++i) out.SetValue(i, element(i));
  DataCacheCleanAndInvalid<T, CacheLine::ENTIRE_DATA_CACHE>(out);
}
