// rstd = 1 / sqrt(mean(x^2) + epsilon) and y = (x * rstd) * gamma, for any x that T can hold.
#pragma once

#include "ascops/rows.h"

namespace ascops {

struct RmsTiling {
  RowsTiling rows;
  float epsilon;
};

// `also` is stored beside y.
template <typename T, typename Rows, typename X, typename Gamma, typename Y, typename... Also>
__aicore__ inline void Normalise(Rows& rows, const X& x, Gamma gamma, Y y, Value& rstd,
                                 float epsilon, const Also&... also) {
  constexpr float kLargestRstd = 0x1p50f, kGain = 0x1p96f;
  const Value root = Sqrt(rows.Mean(x * x) + epsilon);
  rstd = 1 / root;
  // The square of every half is an ordinary float.
  if (AscendC::IsSameType<T, half>::value || TileSum(root + rstd) < kLargestRstd / 2) {
    return rows.Store(y = x * rstd * gamma, also...);
  }
  // Squares overflowed or vanished. Such a row is multiplied by a power of two, which changes no
  // digit, and summed again.
  const Value gain = Where(rstd > kLargestRstd, kGain, Where(root > kLargestRstd, 1 / kGain, 1));
  const auto gained = x * gain;
  rstd = 1 / Sqrt(rows.Mean(gained * gained) + epsilon * gain * gain);
  rows.Store(y = gained * rstd * gamma, also...);
  rstd *= gain;
}

}  // namespace ascops
