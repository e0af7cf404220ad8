// For each row: loss = -ln(softmax(features)[label]), backprop = softmax(features) - onehot(label).
//
// The other classes are summed apart from the label. So neither the loss nor the label's gradient
// is a difference of nearly equal numbers, and both keep their precision when the label's
// probability is close to 1.
//
// Build: cross_entropy<FLOATS>
// Build for AVX-512 too.
#include "ascops/rows.h"

namespace ascops {

struct CrossEntropyTiling {
  RowsTiling rows;
  int64_t ignore_index;
  int32_t label_bytes;
};

struct CrossEntropy : Labelled {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, const Value& scale, Row<2> backprop,
                                    Value& loss, Value& weighted_loss, Value& weight) const {
    const Value largest = rows.Largest(x), lead = rows.At(x) - largest;
    rows.Put(x, Maximising::Start());  // Minus infinity
    const Value others = rows.Sum(x = Exp(x - largest), x), total = others + Exp(lead);
    // The second term is what rounding took from the total, if the label has the largest logit.
    loss = Ln(total) + Where(lead == 0, others - (total - 1), 0) / total - lead;
    if (weighs) {
      weight = rows.LookUp(class_weights);
      weighted_loss = weight * loss;
    }
    if (!has_backprop) return;
    rows.Put(x, -others);
    Value unit = 1 / total;
    if (scaled) unit *= scale;
    rows.Store(backprop = x * unit);
  }

  GM_ADDR class_weights;
  bool weighs, scaled, has_backprop;
};

// The operator has `loss` and `backprop`. The other outputs, `weight` and `scale` are for
// FusedCrossEntropy, whose `scale` must be 0 for an ignored row.
template <typename T>
__global__ __vector__ void cross_entropy(GM_ADDR features, GM_ADDR labels, GM_ADDR weight,
                                         GM_ADDR scale, GM_ADDR loss, GM_ADDR backprop,
                                         GM_ADDR losses, GM_ADDR weights, GM_ADDR workspace,
                                         CrossEntropyTiling t) {
  const CrossEntropy formula{{labels, t.label_bytes, t.ignore_index},
                             weight,
                             losses != nullptr,
                             scale != nullptr,
                             backprop != nullptr};
  ForEachRow(t.rows, workspace, formula, In<T>(features), Optional(RowIn<float>(scale)),
             Optional(Out<T>(backprop)), Optional(RowOut<T>(loss)), Optional(RowOut<float>(losses)),
             Optional(RowOut<float>(weights)));
}

}  // namespace ascops
