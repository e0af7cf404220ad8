// Build: logit_loss_grad<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

// The sigmoids of x and -x are 1 and e over 1 + e, so a saturated x keeps its small gradient.
struct LogitLossGrad : ShortSteps {
  __aicore__ inline void operator()(const Value& x, const Value& target, OptionalValue& dout,
                                    const OptionalValue& weight, OptionalValue& pos_weight,
                                    Value& dx, OptionalValue& dtarget) const {
    Scale(dout, scale);
    if (weight.given) dout *= weight;
    if (!pos_weight.given) pos_weight = 1;
    Value e = Exp(-Abs(x));
    {
      const Value up = 1 - target, down = -pos_weight * target;
      dx = (Where(x > 0, up, down) + Where(x > 0, down, up) * e) * (dout / (1 + e));
    }
    if (!dtarget.given) return;
    dtarget = Where(x > 0, x, x * pos_weight) * -dout;
    dout *= pos_weight - 1;
    AddLog1p(dtarget, dout, e);
  }

  float scale;
};

template <typename T>
__global__ __vector__ void logit_loss_grad(GM_ADDR x, GM_ADDR target, GM_ADDR dout,
                                           GM_ADDR one_dout, GM_ADDR weight, GM_ADDR pos_weight,
                                           GM_ADDR dx, GM_ADDR dtarget, PointwiseTiling t) {
  Map(t.map, LogitLossGrad{{}, t.scale * OneOr(one_dout)}, In<T>(x), In<T>(target),
      Optional(In<T>(dout)), Optional(RepeatedIn<float>(weight)),
      Optional(RepeatedIn<float>(pos_weight)), Optional(Out<T>(dx)), Optional(Out<T>(dtarget)));
}

}  // namespace ascops
