// PyTorch's RMSProp: its epsilon is outside the root, and its rate outside the momentum.
//
// Build: rms_prop<FLOATS>
#include "../_shared/mean_square.h"

namespace ascops {

struct TorchRmsProp {
  __aicore__ inline void operator()(Value& param, Value& grad, Value& square_avg) const {
    Descend(param, grad, Divisor(param, grad, square_avg, nullptr), nullptr);
  }

  __aicore__ inline void operator()(Value& param, Value& grad, Value& square_avg,
                                    Value& buffer) const {
    Descend(param, grad, Divisor(param, grad, square_avg, nullptr), &buffer);
  }

  __aicore__ inline void operator()(Value& param, Value& grad, Value& square_avg, Value& buffer,
                                    Value& grad_avg) const {
    const Value divisor = Divisor(param, grad, square_avg, &grad_avg);
    has_momentum ? Descend(param, grad, divisor, &buffer) : Descend(param, grad, divisor, nullptr);
  }

  // Completes the gradient, and moves the averages towards it.
  __aicore__ inline Value Divisor(const Value& param, Value& grad, Value& square_avg,
                                  Value* grad_avg) const {
    grad *= sign;
    if (weight_decay != 0.0f) grad += weight_decay * param;
    if (grad_avg) *grad_avg = Faded(squares.decay.keep, *grad_avg) + squares.decay.gain * grad;
    Value divisor = squares.Root(square_avg, grad, grad_avg);
    divisor += eps;
    return divisor;
  }

  __aicore__ inline void Descend(Value& param, const Value& grad, const Value& divisor,
                                 Value* buffer) const {
    if (buffer) {
      *buffer = Faded(momentum, *buffer) + grad / divisor;
      param -= lr * *buffer;
    } else {
      param -= rate.before * grad / divisor * rate.after;
    }
  }

  MeanSquare<Risk::kOverflowOrUnderflow> squares;
  float lr, eps, momentum, weight_decay, sign;
  bool has_momentum;
  Rate rate = lr;
};

template <typename T>
__global__ __vector__ void rms_prop(GM_ADDR param, GM_ADDR grad, GM_ADDR square_avg,
                                    GM_ADDR momentum_buffer, GM_ADDR grad_avg, GM_ADDR lr,
                                    GM_ADDR alpha, GM_ADDR gain, GM_ADDR eps, GM_ADDR momentum,
                                    GM_ADDR weight_decay, GM_ADDR sign, MapTiling t) {
  // From here up, eps hides the root of any square that underflows.
  const float least = ScalarAt(eps) < 0x1p-46f ? 0x1p-110f : -1.0f;
  const TorchRmsProp formula{{{ScalarAt(alpha), ScalarAt(gain)}, 0.0f, least},
                             ScalarAt(lr),
                             ScalarAt(eps),
                             ScalarAt(momentum),
                             ScalarAt(weight_decay),
                             ScalarAt(sign),
                             momentum_buffer != nullptr};
  const auto params = InOut<T>(param);
  const auto grads = In<T>(grad);
  const auto squares = InOut<float>(square_avg), buffer = InOut<float>(momentum_buffer);
  // A CPU is twice as fast where it need not ask, in each step, which arrays there are.
  if (grad_avg)
    return Map(t, formula, params, grads, squares, Optional(buffer), InOut<float>(grad_avg));
  momentum_buffer ? Map(t, formula, params, grads, squares, buffer)
                  : Map(t, formula, params, grads, squares);
}

}  // namespace ascops
