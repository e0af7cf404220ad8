// Build: lp_norm_v2<FLOATS>
#include "../_shared/lp.h"

namespace ascops {

struct LpNorm : Measuring {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Value& y) const {
    Measure(rows, x, y);
    y = Where(y < epsilon, epsilon, y);
  }
};

template <typename T>
__global__ __vector__ void lp_norm_v2(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, LpNormTiling t) {
  ForEachRow(t.rows, workspace, LpNorm{{t.p, t.epsilon}}, In<T>(x), RowOut<float>(y));
}

}  // namespace ascops
