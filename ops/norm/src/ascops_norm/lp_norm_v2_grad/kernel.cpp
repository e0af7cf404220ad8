// The norm is measured again: a rounded one would spoil the powers, and hide the greatest element.
//
// Build: lp_norm_v2_grad<FLOATS>
#include "../_shared/lp.h"

namespace ascops {

struct LpNormGrad : Measuring {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Value& dy, Row<2> dx) const {
    Value y = dy;
    Measure(rows, x, y);
    dy = Where(y <= epsilon, 0, dy);
    // Such a row's factors of dy must be finite.
    y = Where(y <= epsilon, p > 1 ? kLargest : 0x1p-126f, y);
    const auto sign = Where(x < 0, -1, 1);
    if (p == 2) return rows.Store(dx = x / y * dy);
    if (p == 0) return rows.Store(Rarely(), dx = 0.0f);
    if (p == 1) return rows.Store(Rarely(), dx = Where(x == 0, 0, sign * dy));
    if (p > kLargest || p < -kLargest) {
      dy /= Max(rows.Sum(Rarely(), Where(Abs(x) == y, 1, 0)), 1);
      return rows.Store(Rarely(), dx = Where(Abs(x) == y, sign * dy, 0));
    }
    y = Ln(y);
    rows.Store(Rarely(), dx = Where(x == 0, 0, sign * dy * Exp((Ln(Abs(x)) - y) * (p - 1))));
  }
};

template <typename T>
__global__ __vector__ void lp_norm_v2_grad(GM_ADDR dy, GM_ADDR x, GM_ADDR dx, GM_ADDR workspace,
                                           LpNormTiling t) {
  ForEachRow(t.rows, workspace, LpNormGrad{{t.p, t.epsilon}}, In<T>(x), RowIn<float>(dy),
             Out<T>(dx));
}

}  // namespace ascops
