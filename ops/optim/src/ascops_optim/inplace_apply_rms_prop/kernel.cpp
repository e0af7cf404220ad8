// ms' = rho * ms + (1 - rho) * grad^2, mom' = momentum * mom + lr * grad / sqrt(ms' + epsilon),
// var' = var - mom'.
#include "../_shared/flat.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T>
struct RmsProp {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto grads = grad.Load(at, count);
    const auto scratch = temporary.Take();
    Mul(scratch, grads, grads, count);
    const auto mean_square = ms.Decayed(rho, at, count);
    Axpy(mean_square, scratch, 1.0f - rho, count);
    PipeBarrier<PIPE_V>();
    Adds(scratch, mean_square, epsilon, count);
    PipeBarrier<PIPE_V>();
    Sqrt(scratch, scratch, count);
    ms.Store(at, count);
    PipeBarrier<PIPE_V>();
    Div(grads, grads, scratch, count);
    temporary.Drop(scratch);
    const auto step = mom.Decayed(momentum, at, count);
    Axpy(step, grads, lr, count);
    grad.Release();
    var.template Move<true>(step, at, count);
    mom.Store(at, count);
  }

  State<T> var, ms, mom;
  TileReader<T> grad;
  float lr, rho, momentum, epsilon;
  Temporary temporary{};
};

}  // namespace

template <typename T>
__global__ __vector__ void inplace_apply_rms_prop(GM_ADDR var, GM_ADDR ms, GM_ADDR mom, GM_ADDR lr,
                                                  GM_ADDR rho, GM_ADDR momentum, GM_ADDR epsilon,
                                                  GM_ADDR grad, FlatTiling t) {
  constexpr float kSmallestNormal = 1.17549435e-38f;
  TPipe pipe;
  const auto [rate, keep_square, keep_step, given] =
      ReadScalars<T>(pipe, {lr, rho, momentum, epsilon}, t.narrow).values;
  RmsProp<T> work{{pipe, var, t.tile, t.buffers},
                  {pipe, ms, t.tile, t.buffers},
                  {pipe, mom, t.tile, t.buffers},
                  {pipe, grad, t.tile, t.buffers},
                  rate,
                  keep_square,
                  keep_step,
                  given > kSmallestNormal ? given : kSmallestNormal};
  work.temporary.Init(pipe, t.tile);
  ForEachTile(work, t);
}

}  // namespace ascops
