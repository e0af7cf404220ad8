// Build: divergence_loss<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

struct DivergenceLoss : ShortSteps {
  __aicore__ inline void operator()(const Value& x, Value& p, Value& losses, Value& total) const {
    Value log_p = p;
    log_target ? p = Exp(p) : log_p = Ln(p);
    Divergence(losses, x, p, log_p, scale);
    total = losses;
  }

  float scale;
  bool log_target;
};

template <typename T>
__global__ __vector__ void divergence_loss(GM_ADDR x, GM_ADDR target, GM_ADDR losses, GM_ADDR total,
                                           GM_ADDR workspace, DivergenceTiling t) {
  Map(t.loss.map, workspace, DivergenceLoss{{}, t.loss.scale, t.log_target}, In<T>(x),
      In<T>(target), Optional(Out<T>(losses)), Optional(Sum<float>(total)));
}

}  // namespace ascops
