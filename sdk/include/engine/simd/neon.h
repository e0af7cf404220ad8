// NEON on 64-bit Arm.
#pragma once

// Arm's header claims two names that AscendC needs.
#define bfloat16_t arm_bfloat16_t
#define float16_t arm_float16_t
#include <arm_neon.h>
#undef float16_t
#undef bfloat16_t

#include "engine/simd/vec.h"

namespace ascops::simd {

inline float Fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

inline Vec<float, 4> Fma(Vec<float, 4> a, Vec<float, 4> b, Vec<float, 4> c) {
  return vfmaq_f32(c, a, b);
}

inline Vec<float, 4> Sqrt(Vec<float, 4> x) { return vsqrtq_f32(x); }

inline Vec<uint64_t, 2> MulLow(Vec<uint64_t, 2> x, uint32_t factor) {
  return vmull_n_u32(vmovn_u64(x), factor);
}

inline Vec<uint32_t, 4> WidenBits(Vec<uint16_t, 4> bits) { return vmovl_u16(bits); }

inline Vec<uint16_t, 4> NarrowBits(Vec<uint32_t, 4> bits) { return vmovn_u32(bits); }

inline Vec<float, 4> WidenBfloat16(Vec<uint16_t, 4> bits) {
  return vreinterpretq_f32_u32(vshll_n_u16(bits, 16));
}

inline Vec<float, 4> WidenHalf(Vec<uint16_t, 4> bits) {
  return vcvt_f32_f16(vreinterpret_f16_u16(bits));
}

inline Vec<uint16_t, 4> NarrowHalf(Vec<float, 4> value) {
  return vreinterpret_u16_f16(vcvt_f16_f32(value));
}

}  // namespace ascops::simd
