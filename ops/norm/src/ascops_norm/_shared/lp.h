// sum(|x|^p)^(1/p) along a row, for any elements that a float can hold.
#pragma once

#include "ascops/rows.h"
#include "moments.h"

namespace ascops {

struct Measuring {
  template <typename Rows>
  __aicore__ inline void Measure(Rows& rows, Row<0> x, Value& y) const {
    if (p == 2) {
      Euclidean(rows, x, y);
    } else if (p == 1) {
      y = rows.Sum(Rarely(), Abs(x));
    } else if (p == 0) {
      y = rows.Sum(Rarely(), Where(x == 0, 0, 1));
    } else {
      General(rows, x, y);
    }
  }

  template <typename Rows>
  __aicore__ inline void Euclidean(Rows& rows, Row<0> x, Value& y) const {
    y = Sqrt(rows.Sum(x * x));
    if (TileSum(y + 1 / y) < kOrdinary / 2) return;
    const Value gain = GainFor(y);
    y = Sqrt(rows.Sum(Rarely(), Squared(x * gain))) / gain;
  }

  // Powers are taken relative to the greatest of them, so none overflows.
  template <typename Rows>
  __aicore__ inline void General(Rows& rows, Row<0> x, Value& y) const {
    const float sign = p < 0 ? -1 : 1;
    y = Abs(rows.Largest(Rarely(), Abs(x) * sign));
    if (p * sign > kLargest) return;
    const Value log = Ln(y);
    Value norm = rows.Sum(Rarely(), Exp((Ln(Abs(x)) - log) * p));
    norm = Exp(Ln(norm) / p + log);
    y = Where(Abs(log) <= kLargest, norm, y);
  }

  float p, epsilon;
};

struct LpNormTiling {
  RowsTiling rows;
  float p;
  float epsilon;
};

}  // namespace ascops
