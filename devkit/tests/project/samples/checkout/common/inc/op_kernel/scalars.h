#pragma once

#include "kernel_operator.h"

template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> At(__gm__ void* address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)address);
  return tensor;
}

template <typename T>
__aicore__ inline void Flush(AscendC::GlobalTensor<T> tensor) {
  AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(tensor);
}
