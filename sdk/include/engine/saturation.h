// An operation whose results stay finite as 16-bit floats, while the control register says so.
#pragma once

#include "engine/lanes.h"

namespace ascops::engine {

// Infinities become the largest T, and NaN becomes 0.
template <typename T, typename Op>
struct Saturating : Op {
  template <typename... V>
  auto operator()(V... operands) const {
    const auto x = Op::operator()(operands...);
    if (!on) return x;
    constexpr float kMost = is_same_v<T, half> ? 0x1.ffcp15f : 0x1.fep127f;
    const auto most = simd::Splat<decltype(+x)>(kMost);
    return x > most ? most : (x < -most ? -most : (x == x ? x : most - most));
  }

  bool on;
};

}  // namespace ascops::engine
