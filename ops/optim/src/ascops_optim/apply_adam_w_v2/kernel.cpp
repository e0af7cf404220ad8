// Build: apply_adam_w_v2<MIXED_FLOATS>
#include "../_shared/adam.h"

namespace ascops {

template <typename G, typename T>
__global__ __vector__ void apply_adam_w_v2(GM_ADDR var, GM_ADDR m, GM_ADDR v, GM_ADDR grad,
                                           GM_ADDR step, GM_ADDR max_grad_norm, AdamTiling t) {
  if (!t.amsgrad) max_grad_norm = nullptr;
  Map(t.map, Adam(t).At(StepCount(step, t.float_step)), InOut<T>(var), In<G>(grad), InOut<T>(m),
      InOut<T>(v), Optional(InOut<G>(max_grad_norm)));
}

}  // namespace ascops
