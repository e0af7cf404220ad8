// rstd = 1 / sqrt(mean(x^2) + epsilon) and y = (x * rstd) * gamma, for any x that T can hold.
#pragma once

#include "ascops/rows.h"

namespace ascops {

struct RmsTiling {
  RowsTiling rows;
  float epsilon;
};

struct Normalising {
  // `also` is stored beside y.
  template <typename Rows, typename X, typename Gamma, typename Y, typename... Also>
  __aicore__ inline void Normalise(Rows& rows, X x, Gamma gamma, Y y, Value& rstd,
                                   const Also&... also) const {
    constexpr float kLargestRstd = 0x1p50f, kGain = 0x1p96f;
    const Value root = Sqrt(rows.Mean(x * x) + epsilon);
    rstd = 1 / root;
    if (is_half || TileSum(root + rstd) < kLargestRstd / 2) {
      return rows.Store(y = x * rstd * gamma, also...);
    }
    // Squares overflowed or vanished. Such a row is multiplied by a power of two, which changes no
    // digit, and summed again.
    const Value gain = Where(rstd > kLargestRstd, kGain, Where(root > kLargestRstd, 1 / kGain, 1));
    rstd = 1 / Sqrt(rows.Mean(Rarely(), (x * gain) * (x * gain)) + epsilon * gain * gain);
    rows.Store(Rarely(), y = x * gain * rstd * gamma, also...);
    rstd *= gain;
  }

  float epsilon;
  bool is_half;  // Every square is then an ordinary float.
};

}  // namespace ascops
