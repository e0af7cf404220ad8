// What the kernels of the point-wise losses share.
//
// A loss is scaled for its mean before it is added up, so the mean overflows only if it must.
#pragma once

#include "ascops/elementwise.h"

namespace ascops {

// An absent array counts as ones.
__aicore__ inline void Scale(OptionalValue& value, float scale) {
  value.given ? value *= scale : value = scale;
}

// A tensor of one float, or 1 if it is absent.
__aicore__ inline float OneOr(GM_ADDR scalar) { return scalar ? ScalarAt(scalar) : 1; }

struct PointwiseTiling {
  MapTiling map;
  float scale;
};

// The loss of a distance d is inner * d^2 up to sigma, and outer * (d - sigma / 2) beyond.
struct Curve {
  float sigma;
  float inner;
  float outer;
};

struct DistanceTiling {
  PointwiseTiling loss;
  Curve curve;
};

__aicore__ inline void Distance(Value& loss, const Curve& c, const Value& d, const Value& factor) {
  const auto square = d * c.inner * factor * d;
  if (c.sigma > kLargest) return loss = square;
  loss = Where(Abs(d) <= c.sigma, square, (Abs(d) - c.sigma / 2) * (factor * c.outer));
}

// sum += factor * ln(1 + e) for e from 0 to 1, as 2 atanh(e / (2 + e)). The coefficients minimise
// the largest relative error, which is 5e-9 before rounding. Halves of the series that do not wait
// for each other are quicker than Horner's rule.
__aicore__ inline void AddLog1p(Value& sum, const Value& factor, Value& e) {
  e /= e + 2;
  const Value z = e * e + 0x1p-30f;  // Or its square might be subnormal, which is slow.
  Value low = z * 0x1.99d208p-2f + 0x1.555502p-1f;
  low += (z * 0x1.1ed7d6p-2f + 0x1.1ebd08p-2f) * (z * z);
  sum += e * factor * (z * low + 2);
}

struct DivergenceTiling {
  PointwiseTiling loss;
  bool log_target;
};

// y = p * (ln p - x) * scale. Where p is 0 that is 0, even for an infinite x; but not where p only
// underflows.
__aicore__ inline void Divergence(Value& y, const Value& x, const Value& p, const Value& log_p,
                                  float scale) {
  y = log_p - x;
  y = Where(Abs(y) > kLargest, y, p * scale * y);
  y = Where(log_p < -kLargest, Where(x == x, 0, x), y);
}

}  // namespace ascops
