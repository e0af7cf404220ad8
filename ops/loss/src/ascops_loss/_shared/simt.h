// What the loss kernels' thread functions share.
#pragma once

#include "ascops/tiles.h"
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

// Labels are uint8_t, int32_t or int64_t. Every thread takes the same branch, which costs less
// than three times the instantiations.
__simt_callee__ inline int64_t LabelAt(GM_ADDR labels, int32_t label_bytes, int64_t index) {
  if (label_bytes == 8) return ((__gm__ int64_t*)labels)[index];
  if (label_bytes == 4) return ((__gm__ int32_t*)labels)[index];
  return labels[index];
}

}  // namespace ascops
