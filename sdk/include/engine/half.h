// The 16-bit float types. Arithmetic goes through float; conversions round ties to even.
#pragma once

#include <type_traits>

#include "engine/simd.h"

// On a chip these types are built in, so SIMT kernels read and write them through volatile. As
// templates, these leave the types trivial to copy.
#ifdef ASCOPS_CHECKED
#define ASCOPS_VOLATILE(T)                                                       \
  template <typename Same, typename = std::enable_if_t<std::is_same_v<Same, T>>> \
  T(const volatile Same& other) : bits(other.bits) {}                            \
  template <int = 0>                                                             \
  void operator=(T other) volatile {                                             \
    bits = other.bits;                                                           \
  }                                                                              \
  operator float() const volatile { return T(*this); }
#else
#define ASCOPS_VOLATILE(T)
#endif

struct half {
  half() = default;
  constexpr half(float value) : bits(ascops::simd::FloatToHalfBits(value)) {}
  constexpr operator float() const { return ascops::simd::HalfBitsToFloat(uint32_t{bits}); }
  ASCOPS_VOLATILE(half)

  uint16_t bits;
};

struct bfloat16_t {
  bfloat16_t() = default;
  constexpr bfloat16_t(float value) : bits(ascops::simd::FloatToBfloat16Bits(value)) {}
  constexpr operator float() const { return ascops::simd::BitCast<float>(uint32_t{bits} << 16); }
  ASCOPS_VOLATILE(bfloat16_t)

  uint16_t bits;
};

#undef ASCOPS_VOLATILE

using float16_t = half;
using float32_t = float;

namespace ascops {

template <typename T>
struct Float16 {};
template <>
struct Float16<half> {
  using type = half;
};
template <>
struct Float16<bfloat16_t> {
  using type = bfloat16_t;
};

}  // namespace ascops

// Two operands of one type give that type. As templates, these leave any other pair to float.
#define ASCOPS_OPERATOR(op, assign)                                             \
  template <typename T>                                                         \
  constexpr typename ascops::Float16<T>::type operator op(T a, T b) {           \
    return float(a) op float(b);                                                \
  }                                                                             \
  template <typename T>                                                         \
  constexpr typename ascops::Float16<T>::type& operator assign(T& a, float b) { \
    return a = float(a) op b;                                                   \
  }

ASCOPS_OPERATOR(+, +=)
ASCOPS_OPERATOR(-, -=)
ASCOPS_OPERATOR(*, *=)
ASCOPS_OPERATOR(/, /=)
#undef ASCOPS_OPERATOR

template <typename T>
constexpr typename ascops::Float16<T>::type operator-(T a) {
  a.bits ^= 0x8000;
  return a;
}

namespace AscendC {

inline float ToFloat(const bfloat16_t& value) { return value; }
inline bfloat16_t ToBfloat16(const float& value) { return value; }

}  // namespace AscendC
