// Build: probability_loss_grad<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

struct ProbabilityLossGrad : ShortSteps {
  __aicore__ inline void operator()(const Value& x, const Value& target, OptionalValue& dout,
                                    const OptionalValue& weight, Value& dx,
                                    OptionalValue& dtarget) const {
    Scale(dout, scale);
    if (weight.given) dout *= weight;
    dx = (x - target) / Max((1 - x) * x, 1e-12f) * dout;
    if (dtarget.given) dtarget = (Ln(1 - x) - Ln(x)) * dout;
  }

  float scale;
};

template <typename T>
__global__ __vector__ void probability_loss_grad(GM_ADDR x, GM_ADDR target, GM_ADDR dout,
                                                 GM_ADDR one_dout, GM_ADDR weight, GM_ADDR dx,
                                                 GM_ADDR dtarget, PointwiseTiling t) {
  Map(t.map, ProbabilityLossGrad{{}, t.scale * OneOr(one_dout)}, In<T>(x), In<T>(target),
      Optional(In<T>(dout)), Optional(RepeatedIn<float>(weight)), Optional(Out<T>(dx)),
      Optional(Out<T>(dtarget)));
}

}  // namespace ascops
