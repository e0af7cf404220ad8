// Build: rms_norm_grad<MIXED_FLOATS>
#include "ascops/rows.h"

namespace ascops {

struct RmsNormGrad {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> dy, Row<1> x, const Value& rstd,
                                    Row<3> gamma, Row<4> dx, Row<5> dgamma) const {
    auto h = x * rstd;
    auto g = dy * gamma;
    const Value slope = -rows.Mean(g * h) * rstd;
    rows.Store(dx = (x * slope + g) * rstd, dgamma += dy * h);
  }
};

template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_grad(GM_ADDR dy, GM_ADDR x, GM_ADDR rstd, GM_ADDR gamma,
                                         GM_ADDR dx, GM_ADDR dgamma, GM_ADDR workspace,
                                         RowsTiling t) {
  ForEachRow(t, workspace, RmsNormGrad(), In<T>(dy), In<T>(x), RowIn<float>(rstd),
             ColumnIn<Gamma>(gamma), Out<T>(dx), ColumnSum<float>(dgamma));
}

}  // namespace ascops
