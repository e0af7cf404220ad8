// Build: fused_adamw<MIXED_FLOATS>
#include "../_shared/adam.h"
#include "ascops/lists.h"

namespace ascops {

// Each parameter has its own count of steps.
struct Adams {
  __aicore__ inline Adam For(int32_t member) const {
    return adam.At(StepCount(MemberOf(steps, member), float_step));
  }

  Adam adam;
  GM_ADDR steps;
  bool float_step;
};

template <typename T, typename S>
__global__ __vector__ void fused_adamw(GM_ADDR params, GM_ADDR grads, GM_ADDR exp_avgs,
                                       GM_ADDR exp_avg_sqs, GM_ADDR max_exp_avg_sqs,
                                       GM_ADDR state_steps, GM_ADDR grad_scale, GM_ADDR found_inf,
                                       GM_ADDR schedule, AdamTiling t) {
  if (found_inf && ScalarAt(found_inf) != 0.0f) return;
  if (schedule) ReadSchedule(schedule, t.lr, t.gain1, t.weight_decay);
  if (!t.amsgrad) max_exp_avg_sqs = nullptr;
  const Adams adams{Adam(t, grad_scale ? ScalarAt(grad_scale) : 1.0f), state_steps, t.float_step};
  MapLists(t.map, adams, InOut<T>(params), In<T>(grads), InOut<S>(exp_avgs), InOut<S>(exp_avg_sqs),
           Optional(InOut<S>(max_exp_avg_sqs)));
}

}  // namespace ascops
