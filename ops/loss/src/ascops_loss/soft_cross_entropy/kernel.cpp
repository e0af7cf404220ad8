// For each row: loss = -sum(t * log_softmax(x)), with t = shares * (hard * target + even), and its
// gradients.
//
// Build: soft_cross_entropy<MIXED_FLOATS>
#include "../_shared/logarithm.h"
#include "ascops/rows.h"

namespace ascops {

struct SoftTiling {
  RowsTiling rows;
  float hard;
  float even;
};

struct Soft {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Row<1> target, Row<2> shares,
                                    const Value& scale, Row<4> x_grad, Row<5> target_grad,
                                    Value& loss, Value& one) const {
    const Value largest = rows.Largest(x);
    const auto t = shares * (hard * target + even);
    const Value mass = rows.Sum(t);
    // A class of no probability may be masked with minus infinity.
    if (gives_loss) loss = rows.Sum(Where(t == 0, 0, largest - x) * t);
    Value excess = rows.Sum(Exp(x - largest)) - 1;
    if (AnyIsSlight(excess)) {
      excess = Where(excess < kSlightExcess, rows.Sum(ExpBelowTop(x - largest)), excess);
    }
    const Value log_total = LnOfTotal(excess);
    if (gives_loss) loss += mass * log_total;
    one = 1;
    if (!gives_gradients) return;
    const Value unit = mass / (1 + excess);
    const auto for_x = x_grad = (Exp(x - largest) * unit - t) * scale;
    if (!gives_target_grad) return rows.Store(for_x);
    const Value slope = hard * scale;
    rows.Store(Rarely(), for_x, target_grad = ((largest - x) + log_total) * shares * slope);
  }

  float hard, even;
  bool gives_loss, gives_gradients, gives_target_grad;
};

// Each row counts 1 in `weights`, which a mean divides by.
template <typename T, typename P>
__global__ __vector__ void soft_cross_entropy(GM_ADDR input, GM_ADDR target, GM_ADDR shares,
                                              GM_ADDR scale, GM_ADDR x_grad, GM_ADDR target_grad,
                                              GM_ADDR losses, GM_ADDR weights, GM_ADDR workspace,
                                              SoftTiling t) {
  const Soft formula{t.hard, t.even, losses != nullptr, scale != nullptr, target_grad != nullptr};
  ForEachRow(t.rows, workspace, formula, In<T>(input), In<P>(target), ColumnIn<float>(shares),
             Optional(RowIn<float>(scale)), Optional(Out<T>(x_grad)), Optional(Out<P>(target_grad)),
             Optional(RowOut<float>(losses)), Optional(RowOut<float>(weights)));
}

}  // namespace ascops
