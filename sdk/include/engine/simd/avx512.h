// AVX-512 F, BW, DQ and VL. Work on single 32-byte blocks keeps the AVX2 forms.
#pragma once

#include "engine/simd/avx2.h"

namespace ascops::simd {

inline Vec<float, 16> Fma(Vec<float, 16> a, Vec<float, 16> b, Vec<float, 16> c) {
  return _mm512_fmadd_ps(a, b, c);
}

// The zero-masking forms compile to the plain instructions, which g++ 12 warns about falsely.
constexpr __mmask16 kEveryLane = 0xffff;

inline Vec<float, 16> Sqrt(Vec<float, 16> x) { return _mm512_maskz_sqrt_ps(kEveryLane, x); }

inline Vec<uint64_t, 8> MulLow(Vec<uint64_t, 8> x, uint32_t factor) {
  return Vec<uint64_t, 8>(_mm512_maskz_mul_epu32(0xff, __m512i(x), _mm512_set1_epi64(factor)));
}

inline void Stream(void* to, Vec<float, 16> value) {
  _mm512_stream_ps(static_cast<float*>(to), value);
}

inline uint32_t PackBits(Vec<int32_t, 16> holds) {
  return _mm512_movepi32_mask(BitCast<__m512i>(holds));
}

inline Vec<uint32_t, 16> Blend(uint32_t bits, Vec<uint32_t, 16> set, Vec<uint32_t, 16> clear) {
  return BitCast<Vec<uint32_t, 16>>(
      _mm512_mask_blend_epi32(bits, BitCast<__m512i>(clear), BitCast<__m512i>(set)));
}

inline Vec<uint16_t, 16> Blend(uint32_t bits, Vec<uint16_t, 16> set, Vec<uint16_t, 16> clear) {
  return BitCast<Vec<uint16_t, 16>>(
      _mm256_mask_blend_epi16(bits, BitCast<__m256i>(clear), BitCast<__m256i>(set)));
}

inline Vec<uint32_t, 16> WidenBits(Vec<uint16_t, 16> bits) {
  return BitCast<Vec<uint32_t, 16>>(
      _mm512_maskz_cvtepu16_epi32(kEveryLane, BitCast<__m256i>(bits)));
}

inline Vec<uint16_t, 16> NarrowBits(Vec<uint32_t, 16> bits) {
  return BitCast<Vec<uint16_t, 16>>(
      _mm512_maskz_cvtepi32_epi16(kEveryLane, BitCast<__m512i>(bits)));
}

inline Vec<float, 16> WidenBfloat16(Vec<uint16_t, 16> bits) {
  return BitCast<Vec<float, 16>>(WidenBits(bits) << 16);
}

inline Vec<float, 16> WidenHalf(Vec<uint16_t, 16> bits) {
  return _mm512_maskz_cvtph_ps(kEveryLane, BitCast<__m256i>(bits));
}

inline Vec<uint16_t, 16> NarrowHalf(Vec<float, 16> value) {
  return BitCast<Vec<uint16_t, 16>>(
      _mm512_maskz_cvtps_ph(kEveryLane, value, _MM_FROUND_TO_NEAREST_INT));
}

}  // namespace ascops::simd
