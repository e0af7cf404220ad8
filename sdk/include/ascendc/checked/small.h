// The types of 8 bits and of 4.
//
// Names: int4(b|x2)_t fp[48]\w*_e\dm\d\w*_t hifloat8_t float[48]_e\dm\d\w*_t
#pragma once

#include "engine/small_numbers.h"
#include "model/hooks.h"

// Not `engine`: a call on tensors of these looks in their namespace too.
namespace ascops::small {

using AscendC::RoundMode;
using engine::Small;

// A scalar of 4 bits lies in the low half.
template <Small type>
struct Number {
  Number() = default;
  constexpr Number(float value)
      : bits(simd::BitCast<uint32_t>(value) == 0
                 ? 0
                 : SmallBits(
                       type, value,
                       {type == Small::kHi8 ? RoundMode::CAST_ROUND : RoundMode::CAST_RINT})) {}
  operator float() const { return SmallValue(type, bits); }

  uint8_t bits;
};

}  // namespace ascops::small

using int4b_t = ascops::small::Number<ascops::engine::Small::kInt4>;
using fp4x2_e2m1_t = ascops::small::Number<ascops::engine::Small::kE2M1>;
using fp4x2_e1m2_t = ascops::small::Number<ascops::engine::Small::kE1M2>;
using fp8_e4m3fn_t = ascops::small::Number<ascops::engine::Small::kE4M3>;
using fp8_e5m2_t = ascops::small::Number<ascops::engine::Small::kE5M2>;
using hifloat8_t = ascops::small::Number<ascops::engine::Small::kHi8>;
using fp8_e8m0_t = ascops::small::Number<ascops::engine::Small::kE8M0>;

// Two int4b_t, for registers.
struct int4x2_t {
  uint8_t bits;
};

// The compiler's own names for them.
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {

using ::int4b_t;

template <ascops::engine::Small type>
constexpr uint32_t detail::kPacked<ascops::small::Number<type>> =
    type <= ascops::engine::Small::kE1M2 ? 2 : 1;

}  // namespace AscendC

namespace ascops::checker {

template <engine::Small type>
constexpr Type kTypeOf<small::Number<type>> = Type(int(Type::kInt4) + int(type));
template <>
inline constexpr Type kTypeOf<int4x2_t> = Type::kInt4;

}  // namespace ascops::checker
