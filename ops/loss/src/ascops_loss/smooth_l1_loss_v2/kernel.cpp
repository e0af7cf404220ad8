// MseLoss and LpLoss are this kernel too, with a sigma that is infinite or 0.
//
// Build: distance_loss<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

struct DistanceLoss : ShortSteps {
  __aicore__ inline void operator()(Value& d, const Value& target, OptionalValue& weight,
                                    Value& losses, Value& total) const {
    Scale(weight, scale);
    d -= target;
    Distance(losses, curve, d, weight);
    total = losses;
  }

  float scale;
  Curve curve;
};

template <typename T>
__global__ __vector__ void distance_loss(GM_ADDR x, GM_ADDR target, GM_ADDR weight,
                                         GM_ADDR total_weight, GM_ADDR losses, GM_ADDR total,
                                         GM_ADDR workspace, DistanceTiling t) {
  const DistanceLoss formula{{}, t.loss.scale / OneOr(total_weight), t.curve};
  Map(t.loss.map, workspace, formula, In<T>(x), In<T>(target), Optional(RepeatedIn<float>(weight)),
      Optional(Out<T>(losses)), Optional(Sum<float>(total)));
}

}  // namespace ascops
