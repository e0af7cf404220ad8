// Build: divergence_loss_grad<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

struct DivergenceLossGrad : ShortSteps {
  __aicore__ inline void operator()(const Value& x, const Value& target, OptionalValue& dout,
                                    Value& dx, OptionalValue& dtarget) const {
    Scale(dout, scale);
    log_target ? dx = Exp(target) : dx = target;
    if (dtarget.given) {
      if (log_target) {
        Divergence(dtarget, x - 1, dx, target, 1);
      } else {
        // As in PyTorch, there is no slope at 0, and a negative target may be masked out.
        dtarget = Where(dout == 0, 0, Ln(target)) - x + target / target;
      }
      dtarget *= dout;
    }
    dx *= -dout;
  }

  float scale;
  bool log_target;
};

template <typename T>
__global__ __vector__ void divergence_loss_grad(GM_ADDR x, GM_ADDR target, GM_ADDR dout,
                                                GM_ADDR one_dout, GM_ADDR dx, GM_ADDR dtarget,
                                                DivergenceTiling t) {
  const DivergenceLossGrad formula{{}, t.loss.scale * OneOr(one_dout), t.log_target};
  Map(t.loss.map, formula, In<T>(x), In<T>(target), Optional(In<T>(dout)), Optional(Out<T>(dx)),
      Optional(Out<T>(dtarget)));
}

}  // namespace ascops
