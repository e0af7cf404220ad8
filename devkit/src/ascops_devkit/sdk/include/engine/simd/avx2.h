// AVX2 with FMA and F16C.
#pragma once

#include <immintrin.h>

#include "engine/simd/vec.h"

namespace ascops::simd {

inline float Fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

inline Vec<float, 8> Fma(Vec<float, 8> a, Vec<float, 8> b, Vec<float, 8> c) {
  return _mm256_fmadd_ps(a, b, c);
}

inline Vec<float, 8> Sqrt(Vec<float, 8> x) { return _mm256_sqrt_ps(x); }

inline void Stream(void* to, Vec<float, 4> value) { _mm_stream_ps(static_cast<float*>(to), value); }

inline void Stream(void* to, Vec<float, 8> value) {
  _mm256_stream_ps(static_cast<float*>(to), value);
}

inline Vec<uint32_t, 8> WidenBits(Vec<uint16_t, 8> bits) {
  return BitCast<Vec<uint32_t, 8>>(_mm256_cvtepu16_epi32(BitCast<__m128i>(bits)));
}

inline Vec<uint16_t, 8> NarrowBits(Vec<uint32_t, 8> bits) {
  const __m256i wide = BitCast<__m256i>(bits);
  return BitCast<Vec<uint16_t, 8>>(
      _mm_packus_epi32(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1)));
}

inline Vec<float, 8> WidenHalf(Vec<uint16_t, 8> bits) {
  return _mm256_cvtph_ps(BitCast<__m128i>(bits));
}

inline Vec<uint16_t, 8> NarrowHalf(Vec<float, 8> value) {
  return BitCast<Vec<uint16_t, 8>>(_mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

}  // namespace ascops::simd
