// Complex numbers.
//
// Names: Complex complex(32|64)
#pragma once

#include "model/hooks.h"

namespace AscendC {

template <typename T>
struct Complex {
  Complex() = default;
  constexpr Complex(T real_part, T imaginary_part) : real(real_part), imag(imaginary_part) {}
  template <typename U, typename = decltype(T(+U()))>
  constexpr Complex(U real_part) : real(real_part), imag(0) {}

  T real, imag;
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

namespace ascops::checker {

template <>
inline constexpr Type kTypeOf<complex32> = Type::kComplex32;
template <>
inline constexpr Type kTypeOf<complex64> = Type::kComplex64;

}  // namespace ascops::checker
