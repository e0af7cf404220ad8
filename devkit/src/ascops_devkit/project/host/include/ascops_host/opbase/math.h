// opbase's documented arithmetic.
#pragma once

#include "ascops_host/prelude.h"

namespace Ops::Base {

template <typename T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>, T>;

// A divisor of 0 gives x, and an alignment of 0 gives 0.
template <typename T>
IfInteger<T> FloorDiv(T x, T y) {
  return y == 0 ? x : x / y;
}

template <typename T>
IfInteger<T> CeilDiv(T x, T y) {
  return y == 0 ? x : x / y + (x % y != 0 && (x > 0) == (y > 0));
}

template <typename T>
IfInteger<T> FloorAlign(T x, T align) {
  return FloorDiv(x, align) * align;
}

template <typename T>
IfInteger<T> CeilAlign(T x, T align) {
  return CeilDiv(x, align) * align;
}

template <typename T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
  return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Ops::Base
