// What ascops kernels that use SIMT share.
#pragma once

#include "ascops/kernel.h"
#include "simt_api/asc_bf16.h"
#include "simt_api/asc_fp16.h"
#include "simt_api/asc_simt.h"

namespace ascops {

// The most threads that leave each of them 64 registers.
constexpr int32_t kMostThreads = 512;

template <typename T>
__aicore__ inline __ubuf__ T* Pointer(const LocalTensor<T>& tensor) {
  return (__ubuf__ T*)tensor.GetPhyAddr();
}

// Runs a thread function after all earlier vector work, and before all later.
template <auto function, typename... Argument>
__aicore__ inline void RunThreads(dim3 threads, Argument... arguments) {
  AscendC::PipeBarrier<PIPE_V>();
  asc_vf_call<function>(threads, arguments...);
  AscendC::PipeBarrier<PIPE_V>();
}

__simt_callee__ inline float Infinity() { return __uint_as_float(0x7f800000); }

__simt_callee__ inline float AsFloat(float value) { return value; }
__simt_callee__ inline float AsFloat(half value) { return __half2float(value); }
__simt_callee__ inline float AsFloat(bfloat16_t value) { return __bfloat162float(value); }

template <typename T>
__simt_callee__ inline T Rounded(float value) {
  if constexpr (kIsFloat<T>) {
    return value;
  } else if constexpr (AscendC::IsSameType<T, half>::value) {
    return __float2half(value);
  } else {
    return __float2bfloat16(value);
  }
}

}  // namespace ascops
