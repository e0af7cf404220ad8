// The numbers of 8 bits and of 4, from and to their bits.
#pragma once

#include "engine/rounding.h"

namespace ascops::engine {

enum class Small : uint8_t { kInt4, kE2M1, kE1M2, kE4M3, kE5M2, kHi8, kE8M0 };

struct SmallFloat {
  int sign;      // Its bit.
  int fraction;  // How many bits that has.
  int least;     // The exponent below which the numbers lie evenly.
  double most;
  uint8_t largest, infinity, nan;  // A type that lacks one of the last two has what it gives.
};

constexpr SmallFloat kSmallFloats[] = {{},
                                       {8, 1, 0, 6, 7, 7, 0},
                                       {8, 2, 0, 1.75, 7, 7, 0},
                                       {0x80, 3, -6, 448, 0x7e, 0x7f, 0x7f},
                                       {0x80, 2, -14, 57344, 0x7b, 0x7c, 0x7e},
                                       {0x80, 0, -22, 32768, 0x6e, 0x6f, 0x80}};

// hifloat8_t begins with a prefix that says how many bits its exponent has, which is a sign and a
// size without its leading 1. The fraction has the rest.
constexpr int kHiPrefixes[] = {0x08, 0x10, 0x20, 0x40, 0x60}, kHiFractions[] = {3, 3, 3, 2, 1};

inline int HiWidth(int exponent) { return 31 - __builtin_clz(2 * __builtin_abs(exponent) + 1); }

inline double HiMagnitude(int code) {
  if (code < kHiPrefixes[0]) return code ? __builtin_ldexp(1, code - 23) : 0;
  int width = 4;
  while (code < kHiPrefixes[width]) --width;
  const int fraction = kHiFractions[width], field = (code - kHiPrefixes[width]) >> fraction;
  const int lead = 1 << width >> 1, exponent = field < lead ? lead + field : -field;
  return __builtin_ldexp(1 << fraction | code % (1 << fraction), exponent - fraction);
}

inline int HiCode(double magnitude) {
  const int exponent = __builtin_ilogb(magnitude);
  if (exponent < -15) return exponent + 23;
  const int width = HiWidth(exponent), fraction = kHiFractions[width];
  const int field = exponent > 0 ? exponent - (1 << width >> 1) : -exponent;
  return kHiPrefixes[width] + (field - 1) * (1 << fraction) +
         int(__builtin_ldexp(magnitude, fraction - exponent));
}

// A 4-bit number is the low half of `bits`.
inline double SmallValue(Small type, uint8_t bits) {
  if (type == Small::kInt4) return (bits & 7) - (bits & 8);
  if (type == Small::kE8M0)
    return bits == 0xff ? __builtin_nan("") : __builtin_ldexp(1, bits - 127);
  if (type == Small::kHi8 && bits == 0x80) return __builtin_nan("");
  const SmallFloat& form = kSmallFloats[int(type)];
  const int code = bits & (form.sign - 1), above = code >> form.fraction;
  const int steps = above > 0 ? above - 1 : 0;
  double x = type == Small::kHi8 ? HiMagnitude(code)
                                 : __builtin_ldexp(code - (steps << form.fraction),
                                                   form.least + steps - form.fraction);
  if (x > form.most)
    x = code == form.infinity && code != form.nan ? __builtin_inf() : __builtin_nan("");
  return bits & form.sign ? -x : x;
}

struct SmallRounding {
  RoundMode mode;
  bool saturate = false;
  bool keeps_nan = false;  // Even when it saturates.
  double threshold = 0.5;  // The part of a unit from which CAST_HYBRID rounds away from 0.
};

inline uint8_t SmallBits(Small type, double x, SmallRounding rounding) {
  if (type == Small::kInt4) {
    const int whole = RoundToInteger<int32_t>(x, rounding.mode);
    return (!rounding.saturate && !__builtin_isinf(x) ? whole
            : whole < -8                              ? -8
            : whole > 7                               ? 7
                                                      : whole) &
           15;
  }
  if (type == Small::kE8M0)
    return __builtin_isinf(x) ? 0xfe : simd::BitCast<uint32_t>(float(x)) >> 23;
  const SmallFloat& form = kSmallFloats[int(type)];
  if (x != x) return rounding.saturate && !rounding.keeps_nan ? 0 : form.nan;
  const int sign = __builtin_signbit(x) ? form.sign : 0;
  const int own = int(simd::BitCast<uint64_t>(x) >> 52 & 0x7ff) - 1023;
  const int exponent = own < form.least ? form.least : own;
  const bool tapers = type == Small::kHi8 && __builtin_abs(exponent) <= 15;
  const int fraction = tapers ? kHiFractions[HiWidth(exponent)] : form.fraction;
  const double units = __builtin_ldexp(x, fraction - exponent);
  double whole = __builtin_fabs(RoundToWhole(units, rounding.mode));
  if (rounding.mode == RoundMode::CAST_HYBRID) {
    const double threshold = fraction == 3 || own < -23 ? 0.5 : rounding.threshold;
    whole = __builtin_floor(__builtin_fabs(units));
    whole += __builtin_fabs(units) - whole >= threshold;
  }
  const double magnitude = __builtin_ldexp(whole, exponent - fraction);
  if (magnitude > form.most) return sign | (rounding.saturate ? form.largest : form.infinity);
  if (type == Small::kHi8) return whole == 0 ? 0 : sign | HiCode(magnitude);
  return sign | (((exponent - form.least) << fraction) + int(whole));
}

}  // namespace ascops::engine
