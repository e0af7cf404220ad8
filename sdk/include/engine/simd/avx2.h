// AVX2 with FMA and F16C.
#pragma once

// Parsing the rest of <immintrin.h>, mostly AVX-512, would cost each kernel half a second. g++'s
// parts only ask that its guard be set.
#if defined(__clang__) || defined(ASCOPS_ISA_AVX512) || defined(_IMMINTRIN_H_INCLUDED)
#include <immintrin.h>
#else
// clang-format off
#include <smmintrin.h>
#define _IMMINTRIN_H_INCLUDED
#include <avxintrin.h>
#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#undef _IMMINTRIN_H_INCLUDED
// clang-format on
#endif

#include "engine/simd/vec.h"

namespace ascops::simd {

inline float Fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

inline Vec<float, 8> Fma(Vec<float, 8> a, Vec<float, 8> b, Vec<float, 8> c) {
  return _mm256_fmadd_ps(a, b, c);
}

inline Vec<float, 8> Sqrt(Vec<float, 8> x) { return _mm256_sqrt_ps(x); }

inline Vec<uint64_t, 4> MulLow(Vec<uint64_t, 4> x, uint32_t factor) {
  return Vec<uint64_t, 4>(_mm256_mul_epu32(__m256i(x), _mm256_set1_epi64x(factor)));
}

inline void Stream(void* to, Vec<float, 4> value) { _mm_stream_ps(static_cast<float*>(to), value); }

inline void Stream(void* to, Vec<float, 8> value) {
  _mm256_stream_ps(static_cast<float*>(to), value);
}

inline uint32_t PackBits(Vec<int32_t, 4> holds) { return _mm_movemask_ps(BitCast<__m128>(holds)); }

inline uint32_t PackBits(Vec<int32_t, 8> holds) {
  return _mm256_movemask_ps(BitCast<__m256>(holds));
}

inline Vec<uint32_t, 8> WidenBits(Vec<uint16_t, 8> bits) {
  return BitCast<Vec<uint32_t, 8>>(_mm256_cvtepu16_epi32(BitCast<__m128i>(bits)));
}

inline Vec<uint16_t, 8> NarrowBits(Vec<uint32_t, 8> bits) {
  const __m256i wide = BitCast<__m256i>(bits);
  return BitCast<Vec<uint16_t, 8>>(
      _mm_packus_epi32(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1)));
}

// A load fills both halves for nothing, and then one shuffle within them does the rest.
inline Vec<float, 8> WidenBfloat16(Vec<uint16_t, 8> bits) {
  const __m256i places =
      _mm256_setr_epi8(-1, -1, 0, 1, -1, -1, 2, 3, -1, -1, 4, 5, -1, -1, 6, 7, -1, -1, 8, 9, -1, -1,
                       10, 11, -1, -1, 12, 13, -1, -1, 14, 15);
  return BitCast<Vec<float, 8>>(
      _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(BitCast<__m128i>(bits)), places));
}

inline Vec<float, 8> WidenHalf(Vec<uint16_t, 8> bits) {
  return _mm256_cvtph_ps(BitCast<__m128i>(bits));
}

inline Vec<uint16_t, 8> NarrowHalf(Vec<float, 8> value) {
  return BitCast<Vec<uint16_t, 8>>(_mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

inline __m256i Join(Vec<uint16_t, 8> first, Vec<uint16_t, 8> second) {
  return _mm256_set_m128i(BitCast<__m128i>(second), BitCast<__m128i>(first));
}

// Rounding could carry a NaN's payload into its exponent and sign. So a NaN is first made quiet,
// and loses its low half.
inline void ShortenNans(Vec<float, 8>& first, Vec<float, 8>& second) {
  if (__builtin_expect(_mm256_movemask_ps(_mm256_cmp_ps(first, second, _CMP_UNORD_Q)), 0)) {
    const auto shorten = [](Vec<float, 8> floats) {
      const auto nans = BitCast<Vec<uint32_t, 8>>(floats != floats);
      const auto quiet = BitCast<Vec<uint32_t, 8>>(floats) | nans >> 31 << 22;
      return BitCast<Vec<float, 8>>(quiet & ~(nans >> 16));
    };
    first = shorten(first), second = shorten(second);
  }
}

// Rounds sixteen floats, given as their high and low halves. Taking 1 from the low half beside an
// even high one leaves the carry in its top bit.
inline __m256i RoundHighHalves(__m256i high, __m256i low) {
  const __m256i less = _mm256_subs_epu16(low, _mm256_andnot_si256(high, _mm256_set1_epi16(1)));
  return _mm256_add_epi16(high, _mm256_srli_epi16(less, 15));
}

inline __m256i NarrowBfloat16(Vec<float, 8> first, Vec<float, 8> second) {
  ShortenNans(first, second);
  // Each half of `a` gets four low halves and then their high ones, and `b` the other way round. A
  // blend, which needs no shuffling unit, can then join the low ones.
  const __m256i lows_first = _mm256_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15,
                                              0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  const __m256i a = _mm256_shuffle_epi8(BitCast<__m256i>(first), lows_first);
  const __m256i b = _mm256_shuffle_epi8(BitCast<__m256i>(second), lows_first ^ _mm256_set1_epi8(2));
  return _mm256_permute4x64_epi64(
      RoundHighHalves(_mm256_alignr_epi8(b, a, 8), _mm256_blend_epi32(a, b, 0xcc)), 0xd8);
}

inline __m256i NarrowDealt(Vec<float, 8> even, Vec<float, 8> odd) {
  ShortenNans(even, odd);
  const __m256i a = BitCast<__m256i>(even), b = BitCast<__m256i>(odd);
  return RoundHighHalves(_mm256_blend_epi16(_mm256_srli_si256(a, 2), b, 0xaa),
                         _mm256_blend_epi16(a, _mm256_slli_si256(b, 2), 0xaa));
}

}  // namespace ascops::simd
