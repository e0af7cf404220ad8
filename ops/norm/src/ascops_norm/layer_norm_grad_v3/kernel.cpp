// Build: layer_norm_grad_v3<MIXED_FLOATS>
#include "../_shared/moments.h"
#include "ascops/rows.h"

namespace ascops {

struct LayerNormGrad : ChangesOnce {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> dy, Row<1> x, const Value& rstd,
                                    const Value& mean, Row<4> gamma, Row<5> dx, Row<6> dgamma,
                                    Row<7> dbeta) const {
    const Halving half(mean);
    const Value twice = rstd * 2;
    auto g = dy * gamma;
    Value slope = twice, shift = twice;
    // From here on, x is normalised.
    rows.SumBoth(x = half(x) * twice, slope, g * x, shift, g);
    slope *= -share;
    shift *= -share;
    // g is rounded as it was for the shift, or a large rstd would magnify what is left of it.
    rows.Store(dx = (x * slope + g + shift) * rstd, dgamma += dy * x, dbeta += dy);
  }

  float share;  // Of one element in a mean.
};

template <typename T, typename Gamma>
__global__ __vector__ void layer_norm_grad_v3(GM_ADDR dy, GM_ADDR x, GM_ADDR rstd, GM_ADDR mean,
                                              GM_ADDR gamma, GM_ADDR pd_x, GM_ADDR pd_gamma,
                                              GM_ADDR pd_beta, GM_ADDR workspace, RowsTiling t) {
  ForEachRow(t, workspace, LayerNormGrad{{}, t.inverse_count}, In<T>(dy), In<T>(x),
             RowIn<float>(rstd), RowIn<float>(mean), ColumnIn<Gamma>(gamma), Out<T>(pd_x),
             ColumnSum<Gamma>(pd_gamma), ColumnSum<Gamma>(pd_beta));
}

}  // namespace ascops
