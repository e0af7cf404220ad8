// Build: inplace_apply_rms_prop<FLOATS>
#include "../_shared/mean_square.h"

namespace ascops {

struct RmsPropTiling {
  MapTiling map;
  uint32_t narrow;  // A bit for each scalar that has the state's 16-bit type.
};

// The usual hyperparameters, a rate under 1 and decays that are not 0, need fewer calls.
template <typename T, bool kUsual>
struct RmsProp {
  __aicore__ inline void operator()(Value& var, Value& ms, Value& mom, const Value& grad) const {
    const Value root = mean_square.Root(ms, grad);
    if constexpr (kUsual) {
      mom = lr.before * grad / root + momentum * mom;
    } else {
      mom = Faded(momentum, mom) + lr.before * grad / root * lr.after;
    }
    var -= mom;
  }

  Rate lr;
  float momentum;
  // A half's square is far from a float's limit.
  MeanSquare<kIsHalf<T> ? Risk::kNone : Risk::kOverflow, !kUsual> mean_square;
};

template <typename T>
__aicore__ inline float ScalarOf(GM_ADDR address, bool is_narrow) {
  return is_narrow ? ScalarAt<T>(address) : ScalarAt(address);
}

template <typename T>
__global__ __vector__ void inplace_apply_rms_prop(GM_ADDR var, GM_ADDR ms, GM_ADDR mom, GM_ADDR lr,
                                                  GM_ADDR rho, GM_ADDR momentum, GM_ADDR epsilon,
                                                  GM_ADDR grad, RmsPropTiling t) {
  const float given = ScalarOf<T>(epsilon, t.narrow & 8);
  const Decay decay = DecayOf(ScalarOf<T>(rho, t.narrow & 2), false);
  const Rate rate = ScalarOf<T>(lr, t.narrow & 1);
  const float keep = ScalarOf<T>(momentum, t.narrow & 4),
              least = given > 0x1p-126f ? given : 0x1p-126f;
  if (rate.after == 1.0f && keep != 0.0f && decay.keep != 0.0f) {
    return Map(t.map, RmsProp<T, true>{rate, keep, {decay, least}}, InOut<T>(var), InOut<T>(ms),
               InOut<T>(mom), In<T>(grad));
  }
  Map(t.map, RmsProp<T, false>{rate, keep, {decay, least}}, InOut<T>(var), InOut<T>(ms),
      InOut<T>(mom), In<T>(grad));
}

}  // namespace ascops
