// Adam's step, with either kind of weight decay.
#pragma once

#include "averages.h"

namespace ascops {

struct AdamTiling {
  MapTiling map;
  float lr;
  float gain1;  // 1 - beta1
  float gain2;
  float weight_decay;
  float eps;
  bool amsgrad;
  bool maximize;
  bool decoupled;
  bool float_step;
};

// 1 - beta^step, from gain = 1 - beta. It never subtracts from 1, which would lose a small gain.
__aicore__ inline float BiasCorrection(float gain, int64_t step) {
  float correction = 0.0f;
  for (; step > 0; step /= 2, gain *= 2.0f - gain) {
    if (step % 2 == 1) correction += gain * (1.0f - correction);
  }
  return correction;
}

// By Heron's rule, from above. The docs give the 910B no root of a scalar.
__aicore__ inline float ScalarRoot(float x) {
  if (!(x >= 0.0f)) return (x - x) / 0.0f;
  float root = x > 1.0f ? x : 1.0f;
  while (0.5f * (root + x / root) < root) root = 0.5f * (root + x / root);
  return root;
}

__aicore__ inline int64_t StepCount(GM_ADDR step, bool is_float) {
  return is_float ? static_cast<int64_t>(ScalarAt(step)) : Global<int64_t>(step).GetValue(0);
}

struct Adam {
  __aicore__ inline explicit Adam(const AdamTiling& t, float grad_scale = 1.0f)
      : first(DecayOf(t.gain1, true)),
        second(DecayOf(t.gain2, true)),
        lr(t.lr),
        eps(t.eps),
        factor((t.maximize ? -1.0f : 1.0f) / grad_scale),
        l2(t.decoupled ? 0.0f : t.weight_decay),
        shrink(t.decoupled ? 1.0f - t.lr * t.weight_decay : 1.0f),
        amsgrad(t.amsgrad),
        changes_grad(l2 != 0.0f || factor != 1.0f),
        forgets(first.keep == 0.0f || second.keep == 0.0f) {}

  __aicore__ inline Adam At(int64_t step) const {
    Adam adam = *this;
    adam.rate = lr / BiasCorrection(first.gain, step);
    adam.unbias = 1.0f / ScalarRoot(BiasCorrection(second.gain, step));
    return adam;
  }

  __aicore__ inline void operator()(Value& param, Value& grad, Value& m, Value& v,
                                    Value& most) const {
    if (changes_grad) grad = Faded(l2, param) + factor * grad;
    if (forgets) {  // What Faded does, which the usual betas need not pay for.
      if (first.keep == 0.0f) m = 0;
      if (second.keep == 0.0f) v = 0;
    }
    m = first.keep * m + first.gain * grad;
    v = second.keep * v + second.gain * grad * grad;
    if (amsgrad) {
      most = Max(most, v);
      Descend(param, m, most);
    } else {
      Descend(param, m, v);
    }
  }

  __aicore__ inline void Descend(Value& param, const Value& m, const Value& squares) const {
    param = shrink * param - rate * (m / (Sqrt(squares) * unbias + eps));
  }

  Decay first, second;
  float lr, eps, factor, l2, shrink;
  bool amsgrad, changes_grad, forgets;
  float rate = 0.0f, unbias = 0.0f;  // Of one step.
};

}  // namespace ascops
