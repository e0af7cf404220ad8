// Build: fused_sgd<FLOATS>
#include "../_shared/averages.h"
#include "ascops/lists.h"

namespace ascops {

struct FusedSgdTiling {
  MapTiling map;
  float weight_decay;
  float momentum;
  float lr;
  float gain;  // 1 - dampening
  bool nesterov;
  bool maximize;
  bool is_first_step;
};

struct Sgd {
  __aicore__ inline void operator()(Value& param, Value& grad, Value& unscaled) const {
    Complete(param, grad, unscaled);
    param -= lr * grad;
  }

  __aicore__ inline void operator()(Value& param, Value& grad, Value& unscaled, const Value& x,
                                    Value& y) const {
    Complete(param, grad, unscaled);
    y = Faded(decay.keep, x) + decay.gain * grad;
    if (nesterov) {
      param -= lr * (grad + momentum * y);
    } else {
      param -= lr * y;
    }
  }

  __aicore__ inline void Complete(const Value& param, Value& grad, Value& unscaled) const {
    unscaled = unscale * grad;
    grad = Faded(weight_decay, param) + sign * unscaled;
  }

  __aicore__ inline Sgd For(int32_t) const { return *this; }

  Decay decay;
  float lr, momentum, weight_decay, sign, unscale;
  bool nesterov;
};

template <typename T>
__global__ __vector__ void fused_sgd(GM_ADDR params, GM_ADDR grads, GM_ADDR x, GM_ADDR grad_scale,
                                     GM_ADDR schedule, GM_ADDR y, FusedSgdTiling t) {
  if (schedule) ReadSchedule(schedule, t.lr, t.momentum, t.weight_decay);
  const Sgd sgd{t.is_first_step ? Decay{0.0f, 1.0f} : Decay{t.momentum, t.gain},
                t.lr,
                t.momentum,
                t.weight_decay,
                t.maximize ? -1.0f : 1.0f,
                grad_scale ? 1.0f / ScalarAt(grad_scale) : 1.0f,
                t.nesterov};
  GM_ADDR rewritten = grad_scale ? grads : nullptr;
  const auto unscaled = Optional(Out<T>(rewritten));
  if (x) return MapLists(t.map, sgd, InOut<T>(params), In<T>(grads), unscaled, In<T>(x), Out<T>(y));
  MapLists(t.map, sgd, InOut<T>(params), In<T>(grads), unscaled);
}

}  // namespace ascops
