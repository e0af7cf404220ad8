// Build: layer_norm<{float|half}>
#include "ascops/rows.h"

namespace ascops {

struct LayerNorm {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Row<1> gamma, Row<2> beta,
                                    const Value& slow, Row<4> y, Value& top, Row<6> squares) const {
    const Value mean = rows.Mean(x);
    top = rows.Largest(x * gamma);
    const Value rstd = 1 / Sqrt(rows.Mean(x = x - mean, x * x) + 0.1f);
    if (TileSum(slow) > 0)
      return rows.Store(Rarely(), y = x * rstd * gamma + beta, squares += x * x);
    rows.Store(y = x * rstd * gamma + beta, squares += x * x);
  }
};

template <typename T>
__global__ __vector__ void layer_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR slow,
                                      GM_ADDR y, GM_ADDR top, GM_ADDR squares, GM_ADDR workspace,
                                      RowsTiling t) {
  ForEachRow(t, workspace, LayerNorm(), In<T>(x), ColumnIn<T>(gamma), ColumnIn<float>(beta),
             RowIn<T>(slow), Out<T>(y), RowOut<T>(top), ColumnSum<T>(squares));
}

}  // namespace ascops
