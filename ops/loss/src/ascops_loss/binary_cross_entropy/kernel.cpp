// Build: probability_loss<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

struct ProbabilityLoss {
  __aicore__ inline void operator()(const Value& x, const Value& target, OptionalValue& weight,
                                    Value& losses, Value& total) const {
    Scale(weight, scale);
    const Value rest = 1 - x;
    // The last term of ln(1 - x) is what the subtraction rounded away.
    losses = (target - 1) * Max(Ln(rest) + (1 - rest - x), -100);
    losses = (losses - target * Max(Ln(x), -100)) * weight;
    total = losses;
  }

  float scale;
};

template <typename T>
__global__ __vector__ void probability_loss(GM_ADDR x, GM_ADDR target, GM_ADDR weight,
                                            GM_ADDR losses, GM_ADDR total, GM_ADDR workspace,
                                            PointwiseTiling t) {
  Map(t.map, workspace, ProbabilityLoss{t.scale}, In<T>(x), In<T>(target),
      Optional(RepeatedIn<float>(weight)), Optional(Out<T>(losses)), Optional(Sum<float>(total)));
}

}  // namespace ascops
