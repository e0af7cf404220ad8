// Build: layer_norm_v4<MIXED_FLOATS>
// Build: fill_floats
#include "../_shared/moments.h"
#include "ascops/elementwise.h"
#include "ascops/rows.h"

namespace ascops {

struct LayerNorm : Moments {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Row<1> gamma, Row<2> beta, Row<3> y,
                                    Value& mean, Value& rstd) const {
    if constexpr (Rows::IsOneRow()) {
      if (!MeasureAtOnce(rows, x, mean, rstd)) Measure(rows, x, mean, rstd);
    } else {
      mean = rows.Sum(x * share);
      Measure(rows, x, mean, rstd);
    }
    rstd = 1 / rstd;
    const Halving half(mean);
    const Value twice = rstd * 2;
    rows.Store(y = half(x) * twice * gamma + beta);
  }

  // The mean, and the root if one pass gives all its digits: that takes a mean well within a
  // deviation of 0, and squares that neither overflow nor vanish.
  template <typename Rows>
  __aicore__ inline bool MeasureAtOnce(Rows& rows, Row<0> x, Value& mean, Value& root) const {
    rows.SumBoth(mean, x * share, root, x * x);
    const float shift = TileSum(mean * mean), variance = TileSum(root) * share - shift;
    root = variance + added * added;
    root = Sqrt(root);
    return added >= 0 && variance > 8 * shift + 1 / kHuge && variance + added * added < kHuge;
  }
};

struct LayerNormTiling {
  RowsTiling rows;
  float root_epsilon;
};

template <typename T, typename Gamma>
__global__ __vector__ void layer_norm_v4(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                                         GM_ADDR mean, GM_ADDR rstd, GM_ADDR workspace,
                                         LayerNormTiling t) {
  ForEachRow(t.rows, workspace, LayerNorm{{t.rows.inverse_count, t.root_epsilon, 0}}, In<T>(x),
             ColumnIn<Gamma>(gamma), ColumnIn<Gamma>(beta), Out<T>(y), RowOut<float>(mean),
             RowOut<float>(rstd));
}

struct Filling {
  __aicore__ inline void operator()(Value& y) const { y = number; }

  float number;
};

struct FillTiling {
  MapTiling map;
  float number;
};

// Stands in for an absent parameter.
__global__ __vector__ void fill_floats(GM_ADDR y, FillTiling t) {
  Map(t.map, Filling{t.number}, Out<float>(y));
}

}  // namespace ascops
