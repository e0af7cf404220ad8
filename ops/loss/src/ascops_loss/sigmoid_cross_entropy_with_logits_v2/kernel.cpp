// Build: logit_loss<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

// Each class loses ln(1 + e^-|x|), and the one that x is against loses |x| more. Nothing cancels.
struct LogitLoss : ShortSteps {
  __aicore__ inline void operator()(const Value& x, const Value& target, OptionalValue& weight,
                                    OptionalValue& positive, Value& losses, Value& total) const {
    Scale(weight, scale);
    positive.given ? positive *= target : positive = target;
    Value e = Exp(-Abs(x));
    losses = Where(x > 0, 1 - target, positive);
    losses = Where(losses == 0, 0, Abs(x)) * (losses * weight);  // An infinite x may be right.
    weight *= 1 - target + positive;
    AddLog1p(losses, weight, e);
    total = losses;
  }

  float scale;
};

template <typename T>
__global__ __vector__ void logit_loss(GM_ADDR x, GM_ADDR target, GM_ADDR weight, GM_ADDR pos_weight,
                                      GM_ADDR losses, GM_ADDR total, GM_ADDR workspace,
                                      PointwiseTiling t) {
  Map(t.map, workspace, LogitLoss{{}, t.scale}, In<T>(x), In<T>(target),
      Optional(RepeatedIn<float>(weight)), Optional(RepeatedIn<float>(pos_weight)),
      Optional(Out<T>(losses)), Optional(Sum<float>(total)));
}

}  // namespace ascops
