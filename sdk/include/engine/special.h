// Special functions that the C library lacks, in double, so that a float result is rounded once.
#pragma once

#include <math.h>

namespace ascops::engine {

// exp(x^2) * erfc(x). Past 25 the factors leave double's range, and the asymptotic series serves.
inline double ScaledErfc(double x) {
  if (!(x > 25)) return exp(x * x) * erfc(x);
  const double r = 0.5 / (x * x);
  return M_2_SQRTPI / 2 / x * (1 - r * (1 - 3 * r));
}

// Newton's method on log erfc, which is concave, so it closes in from the first guess above.
inline double InverseErfc(double y) {
  const double tail = y > 1 ? 2 - y : y;
  double x = sqrt(0 - log(tail));
  for (int i = 0; i < 8 && tail > 0; ++i) x += log(erfc(x) / tail) * ScaledErfc(x) / M_2_SQRTPI;
  return y > 1 ? -x : x;
}

inline double InverseErf(double y) {
  if (fabs(y) < 1e-4) return y / M_2_SQRTPI * (1 + M_PI / 12 * y * y);
  return copysign(InverseErfc(1 - fabs(y)), y);
}

// Of order 0 or 1, by its power series. Far below |x| = 200 it has left float's range.
inline double BesselI(int order, double x) {
  const double h = (fabs(x) > 200 ? copysign(200, x) : x) / 2;
  double term = order ? h : 1, sum = term;
  for (int k = 1; k < 200; ++k) sum += term *= h * h / (k * (k + order));
  return sum;
}

inline double Norm(double a, double b, double c = 0, double d = 0) {
  return hypot(hypot(a, b), hypot(c, d));
}

inline double NormOf(int count, const float* x) {
  double norm = fabs(x[0]);
  for (int i = 1; i < count; ++i) norm = hypot(norm, double{x[i]});
  return norm;
}

}  // namespace ascops::engine
