// Build: inplace_apply_keras_momentum<FLOATS>
#include "../_shared/averages.h"

namespace ascops {

struct KerasMomentumTiling {
  MapTiling map;
  bool nesterov;
};

struct KerasMomentum {
  __aicore__ inline void operator()(Value& var, Value& accum, const Value& grad) const {
    accum = Faded(momentum, accum) - lr * grad;
    if (nesterov && momentum != 0.0f) {  // With no momentum the two rules are one.
      var += -lr * grad + momentum * accum;
    } else {
      var += accum;
    }
  }

  float lr, momentum;
  bool nesterov;
};

template <typename T>
__global__ __vector__ void inplace_apply_keras_momentum(GM_ADDR var, GM_ADDR accum, GM_ADDR lr,
                                                        GM_ADDR grad, GM_ADDR momentum,
                                                        KerasMomentumTiling t) {
  const KerasMomentum formula{ScalarAt(lr), ScalarAt(momentum), t.nesterov};
  Map(t.map, formula, InOut<T>(var), InOut<T>(accum), In<T>(grad));
}

}  // namespace ascops
