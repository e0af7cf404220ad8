// scale * (mass * exp(log_prob) - even * shares), less scale * hard * weight at the label.
//
// Build: cross_entropy_grad<FLOATS>
#include "ascops/rows.h"

namespace ascops {

struct LossGradTiling {
  RowsTiling rows;
  int64_t ignore_index;
  int32_t label_bytes;
  float hard;
  float even;
};

struct LossGrad : Labelled {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> log_prob, Row<1> shares, const Value& weight,
                                    const Value& kept, const Value& scale, Row<5> x_grad) const {
    if (Rows::IsOneRow() && TileSum(kept) == 0) return rows.Store(Rarely(), x_grad = 0.0f);
    const Value mass = hard * weight + even_sum;
    const Value picked = (mass * Exp(rows.At(log_prob)) - (hard + even) * weight) * scale;
    rows.Store(x_grad = Exp(log_prob) * Value(mass * scale) + shares * Value(-even * scale));
    rows.Put(x_grad, picked);
  }

  float hard, even, even_sum;
};

// `weights` and `kept` are each label's. `scale` must be 0 for an ignored row.
template <typename T>
__global__ __vector__ void cross_entropy_grad(GM_ADDR log_prob, GM_ADDR target, GM_ADDR shares,
                                              GM_ADDR share_sum, GM_ADDR weights, GM_ADDR kept,
                                              GM_ADDR scale, GM_ADDR x_grad, LossGradTiling t) {
  const LossGrad formula{
      {target, t.label_bytes, t.ignore_index}, t.hard, t.even, t.even * ScalarAt(share_sum)};
  ForEachRow(t.rows, nullptr, formula, In<T>(log_prob), ColumnIn<float>(shares),
             RowIn<float>(weights), RowIn<float>(kept), RowIn<float>(scale), Out<T>(x_grad));
}

}  // namespace ascops
