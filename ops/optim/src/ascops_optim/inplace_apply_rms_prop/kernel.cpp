// Build: inplace_apply_rms_prop<FLOATS>
#include "../_shared/mean_square.h"

namespace ascops {

struct RmsPropTiling {
  MapTiling map;
  uint32_t narrow;  // A bit for each scalar that has the state's 16-bit type.
};

template <typename T>
struct RmsProp {
  __aicore__ inline void operator()(Value& var, Value& ms, Value& mom, const Value& grad) const {
    const Value root = mean_square.Root(ms, grad);
    mom = Faded(momentum, mom) + lr.before * grad / root * lr.after;
    var -= mom;
  }

  Rate lr;
  float momentum;
  // A half's square is far from a float's limit.
  MeanSquare<AscendC::IsSameType<T, half>::value ? Risk::kNone : Risk::kOverflow> mean_square;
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
  const RmsProp<T> formula{ScalarOf<T>(lr, t.narrow & 1),
                           ScalarOf<T>(momentum, t.narrow & 4),
                           {decay, given > 0x1p-126f ? given : 0x1p-126f}};
  Map(t.map, formula, InOut<T>(var), InOut<T>(ms), InOut<T>(mom), In<T>(grad));
}

}  // namespace ascops
