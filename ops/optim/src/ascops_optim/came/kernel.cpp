// CAME for a parameter that has no rows and columns to factor, and so no confidence term either.
// Both launches compute u = grad / sqrt(exp_avg_sq'), which is cheaper than storing it.
//
// Build: came_vector_{moment|update}<FLOATS>
#include "../_shared/clip.h"

namespace ascops {

struct SecondMoment {
  __aicore__ inline void operator()(const Value& grad, Value& exp_avg_sq, Value& square_u) const {
    const Value scaled = unit * grad;
    const Value square = scaled * scaled;
    exp_avg_sq = Faded(1 - gain, exp_avg_sq) + gain / (unit * unit) * (square + eps * unit * unit);
    const Value u = grad / Sqrt(exp_avg_sq);
    square_u = u * u;
  }

  float eps, gain, unit;
};

template <typename T>
__global__ __vector__ void came_vector_moment(GM_ADDR grad, GM_ADDR exp_avg_sq, GM_ADDR eps1,
                                              GM_ADDR gain2, GM_ADDR sum_square_u,
                                              GM_ADDR workspace, MapTiling t) {
  // A bare square may overflow where its share of the average does not. So the gradient is first
  // multiplied by a power of two, which changes no digit.
  SecondMoment formula{ScalarAt(eps1), ScalarAt(gain2), 1.0f};
  while (formula.unit * formula.unit > formula.gain && formula.unit > 0x1p-12f) formula.unit /= 2;
  Map(t, workspace, formula, In<T>(grad), InOut<float>(exp_avg_sq), Sum<float>(sum_square_u));
}

struct VectorUpdate {
  __aicore__ inline void operator()(Value& param, const Value& grad, Value& exp_avg,
                                    const Value& exp_avg_sq) const {
    exp_avg = Faded(1 - gain, exp_avg) + gain * scale * (grad / Sqrt(exp_avg_sq));
    param = Faded(1 - lr * weight_decay, param) - lr * exp_avg;
  }

  float lr, gain, weight_decay, scale;
};

template <typename T>
__global__ __vector__ void came_vector_update(GM_ADDR param, GM_ADDR grad, GM_ADDR exp_avg,
                                              GM_ADDR exp_avg_sq, GM_ADDR lr, GM_ADDR gain1,
                                              GM_ADDR clip_threshold, GM_ADDR weight_decay,
                                              GM_ADDR sum_square_u, MapTiling t) {
  const float size = RootOf(ScalarAt(sum_square_u) / static_cast<float>(t.elements));
  const float scale = ClipScale(size, ScalarAt(clip_threshold));
  Map(t, VectorUpdate{ScalarAt(lr), ScalarAt(gain1), ScalarAt(weight_decay), scale},
      InOut<T>(param), In<T>(grad), InOut<float>(exp_avg), In<float>(exp_avg_sq));
}

}  // namespace ascops
