// Cross entropy with label smoothing. With l = -log_softmax(x), a row's loss is
// hard * weight * l[label] + even * sum(shares * l). It also gives either its gradient or -l.
//
// As in SparseSoftmaxCrossEntropyWithLogits, the other classes are summed apart from the label.
//
// Build: smoothed_cross_entropy<FLOATS>
#include "../_shared/logarithm.h"
#include "ascops/rows.h"

namespace ascops {

struct SmoothedTiling {
  RowsTiling rows;
  int64_t blanked;  // The label of the rows that are read as zeros.
  int32_t label_bytes;
  float hard;
  float even;
  bool gives_log_prob;
  bool spreads;  // The loss is wanted, and `even` is not 0.
};

struct Smoothed : Labelled {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Row<1> shares, const Value& weight,
                                    const Value& kept, const Value& scale, Row<5> y,
                                    Value& loss) const {
    const Value largest = rows.Largest(x);
    const Value picked = rows.At(x);
    const auto lead = picked - largest;
    loss = 0;
    // A class of no weight may be masked with minus infinity.
    if (spreads) loss = even * rows.Sum(Where(shares == 0, 0, shares * (largest - x)));
    rows.Put(x, Maximising::Start());
    Value others = lead;
    if (gives_log_prob) {
      others = rows.Sum(Exp(x - largest));
    } else {
      others = rows.Sum(x = Exp(x - largest), x);
    }
    Value excess = Where(lead == 0, others, (others - 1) + Exp(lead));
    // Another class's log-probability may be close to 0 too.
    if (gives_log_prob && AnyIsSlight(Where(lead == 0, 1, excess))) {
      others = rows.Sum(Rarely(), ExpBelowTop(x - largest));
      others = Where(lead == 0, excess, others + Exp(lead));
      excess = Where(excess < kSlightExcess, others, excess);
    }
    {
      const Value log_total = LnOfTotal(excess);
      loss += Faded(hard, weight * (log_total - lead));
      if (spreads) loss += even_sum * log_total;
      loss = Where(kept == 0, 0, loss);
      if (gives_log_prob) {
        rows.Put(x, picked);
        return rows.Store(y = (x - largest) - log_total);
      }
    }
    if (!gives_gradient) return;
    // The gradient is scale * (mass * softmax - even * shares), less hard * weight at the label,
    // where x gets what makes it so. Weights that cancel leave a mass too small to matter.
    Value mass = hard * weight + even_sum;
    mass = Where(mass == 0, 0x1p-40f * weight, mass);
    others = even_sum * Exp(lead) - hard * weight * others;
    rows.Put(x, Where(mass == 0, 0, others / mass));
    mass *= scale;
    mass /= 1 + excess;
    rows.Store(y = x * mass - shares * Value(even * scale));
  }

  float hard, even, even_sum;
  bool gives_log_prob, gives_gradient, spreads;
};

// `weights` and `kept` are each label's. `scale` must be 0 for an ignored row.
template <typename T>
__global__ __vector__ void smoothed_cross_entropy(GM_ADDR input, GM_ADDR target, GM_ADDR shares,
                                                  GM_ADDR share_sum, GM_ADDR weights, GM_ADDR kept,
                                                  GM_ADDR scale, GM_ADDR y, GM_ADDR losses,
                                                  GM_ADDR workspace, SmoothedTiling t) {
  const Smoothed formula{{target, t.label_bytes, t.blanked},
                         t.hard,
                         t.even,
                         t.even * ScalarAt<float>(share_sum),
                         t.gives_log_prob,
                         scale != nullptr,
                         t.spreads};
  ForEachRow(t.rows, workspace, formula, In<T>(input), ColumnIn<float>(shares),
             RowIn<float>(weights), RowIn<float>(kept), Optional(RowIn<float>(scale)),
             Optional(Out<T>(y)), Optional(RowOut<float>(losses)));
}

}  // namespace ascops
