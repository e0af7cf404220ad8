// What the row kernels of cross entropy need for each class and each row. Those kernels are
// SparseSoftmaxCrossEntropyWithLogits', CrossEntropyLoss's and SoftCrossEntropy's.
//
// Build: class_weights<FLOATS>
// Build: label_weights
// Build: row_scales<FLOATS>
#include "ascops/elementwise.h"
#include "ascops/rows/labels.h"

namespace ascops {

struct ClassWeights {
  __aicore__ inline void operator()(const Value& weight, Value& share, Value& sum) const {
    given ? share = weight : share = 1;
    sum = share;
  }

  bool given;
};

template <typename T>
__global__ __vector__ void class_weights(GM_ADDR weight, GM_ADDR shares, GM_ADDR share_sum,
                                         GM_ADDR workspace, MapTiling t) {
  Map(t, workspace, ClassWeights{weight != nullptr}, Optional(In<T>(weight)), Out<float>(shares),
      Sum<float>(share_sum));
}

struct LabelWeightsTiling {
  MapTiling map;
  int64_t classes;
  int64_t ignore_index;
  int32_t label_bytes;
};

struct LabelWeights : Labelled, Positional {
  __aicore__ inline void operator()(Value& weight, Value& kept, Value& sum) const {
    const int64_t first = TileStart(weight);
    Order<HardEvent::V_S>();
    for (int32_t row = 0, rows = TileCount(weight); row < rows; ++row) {
      const int64_t label = LabelOf(first + row);
      weight.data.SetValue(row, LookUp(shares, label, classes));
      kept.data.SetValue(row, label == ignored ? 0.0f : 1.0f);
    }
    Order<HardEvent::S_V>();
    sum = weight;
  }

  GM_ADDR shares;
  int64_t classes;
};

__global__ __vector__ void label_weights(GM_ADDR target, GM_ADDR shares, GM_ADDR weights,
                                         GM_ADDR kept, GM_ADDR weight_sum, GM_ADDR workspace,
                                         LabelWeightsTiling t) {
  Map(t.map, workspace,
      LabelWeights{{target, t.label_bytes, t.ignore_index}, {}, shares, t.classes},
      Out<float>(weights), Out<float>(kept), Sum<float>(weight_sum));
}

struct RowScalesTiling {
  MapTiling map;
  float factor;
};

struct RowScales {
  __aicore__ inline void operator()(const Value& grad, const Value& weight, const Value& kept,
                                    Value& scale) const {
    scale = factor;
    if (has_grads) scale *= grad;
    if (weighs) scale *= weight;
    // Not a product: the factor is infinite when every row is ignored.
    if (ignores) scale = Where(kept == 0, 0, scale);
  }

  float factor;
  bool has_grads, weighs, ignores;
};

// What multiplies each row's gradient. `grad` is one number, and `grads` one for each row. Any
// input may be absent.
template <typename T>
__global__ __vector__ void row_scales(GM_ADDR grad, GM_ADDR grads, GM_ADDR weights, GM_ADDR kept,
                                      GM_ADDR weight_sum, GM_ADDR scale, RowScalesTiling t) {
  float factor = t.factor;
  if (grad != nullptr) factor *= ScalarAt<T>(grad);
  if (weight_sum != nullptr) factor /= ScalarAt<float>(weight_sum);
  Map(t.map, RowScales{factor, grads != nullptr, weights != nullptr, kept != nullptr},
      Optional(In<T>(grads)), Optional(In<float>(weights)), Optional(In<float>(kept)),
      Out<float>(scale));
}

}  // namespace ascops
