// MseLossGrad and L1LossGrad are this kernel too, with a sigma that is infinite or 0.
//
// Build: distance_loss_grad<FLOATS>
#include "../_pointwise/pointwise.h"

namespace ascops {

struct DistanceLossGrad : ShortSteps {
  __aicore__ inline void operator()(Value& d, const Value& target, OptionalValue& dout,
                                    const OptionalValue& weight, Value& dx, Value& dtarget,
                                    OptionalValue& dweight) const {
    Scale(dout, scale);
    d -= target;
    if (dweight.given) {
      Distance(dweight, c, d, dout);
      dweight += dout * -mean;
    }
    if (weight.given) dout *= weight;
    if (c.sigma > kLargest) {
      dx = dout * (2 * c.inner) * d;
    } else {
      // As in PyTorch, L1's slope at a NaN is 0.
      dx = Where(d < -c.sigma, -c.outer, Faded(2 * c.inner, d));
      dx = Where(d > c.sigma, c.outer, dx) * dout;
    }
    dtarget = -dx;
  }

  float scale;
  Curve c;
  float mean;  // Of the losses, if it divides by the weights; else 0.
};

template <typename T>
__global__ __vector__ void distance_loss_grad(GM_ADDR x, GM_ADDR target, GM_ADDR dout,
                                              GM_ADDR one_dout, GM_ADDR weight,
                                              GM_ADDR total_weight, GM_ADDR mean, GM_ADDR dx,
                                              GM_ADDR dtarget, GM_ADDR dweight, DistanceTiling t) {
  const float scale = t.loss.scale * OneOr(one_dout) / OneOr(total_weight);
  const DistanceLossGrad formula{{}, scale, t.curve, mean ? ScalarAt(mean) : 0};
  Map(t.loss.map, formula, In<T>(x), In<T>(target), Optional(In<T>(dout)),
      Optional(RepeatedIn<float>(weight)), Optional(Out<T>(dx)), Optional(Out<T>(dtarget)),
      Optional(Out<T>(dweight)));
}

}  // namespace ascops
