// The 16-bit float types. Arithmetic goes through float; conversions round ties to even.
#pragma once

#include "engine/simd.h"

struct half {
  half() = default;
  half(float value) : bits(ascops::simd::FloatToHalfBits(value)) {}
  operator float() const { return ascops::simd::HalfBitsToFloat(uint32_t{bits}); }

  uint16_t bits;
};

struct bfloat16_t {
  bfloat16_t() = default;
  bfloat16_t(float value) : bits(ascops::simd::FloatToBfloat16Bits(value)) {}
  operator float() const { return ascops::simd::BitCast<float>(uint32_t{bits} << 16); }

  uint16_t bits;
};

namespace AscendC {

inline float ToFloat(const bfloat16_t& value) { return value; }
inline bfloat16_t ToBfloat16(const float& value) { return value; }

}  // namespace AscendC
