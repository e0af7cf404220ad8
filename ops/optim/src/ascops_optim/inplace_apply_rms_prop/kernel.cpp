// ms' = rho * ms + (1 - rho) * grad^2, mom' = momentum * mom + lr * grad / sqrt(ms' + epsilon),
// var' = var - mom'.
//
// Build: inplace_apply_rms_prop<FLOATS>
#include "../_shared/flat.h"
#include "../_shared/mean_square.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T>
struct RmsProp {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto grads = grad.Load(at, count);
    ms.Update(grads, at, count);
    const auto step = mom.Decayed(momentum, at, count), vars = var_in.Load(at, count);
    const auto roots = ms.Roots(grads, count);
    Muls(grads, grads, lr.before, count);
    PipeBarrier<PIPE_V>();
    Div(grads, grads, roots, count);
    ms.Drop(roots);
    PipeBarrier<PIPE_V>();
    Axpy(step, grads, lr.after, count);
    grad.Release();
    const auto updated = var_out.Begin();
    PipeBarrier<PIPE_V>();
    Sub(updated, vars, step, count);
    var_in.Release();
    var_out.Store(at, count);
    mom.Store(at, count);
  }

  TileReader<T> var_in;
  TileWriter<T> var_out;
  State<T> mom;
  MeanSquare<T> ms;
  TileReader<T> grad;
  Rate lr;
  float momentum;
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
  const float floored = given > kSmallestNormal ? given : kSmallestNormal;
  RmsProp<T> work{{pipe, var, t.tile, t.buffers},
                  {pipe, var, t.tile, t.buffers},
                  {pipe, mom, t.tile, t.buffers},
                  {pipe, ms, t.tile, t.buffers, keep_square, 1.0f - keep_square, floored, false},
                  {pipe, grad, t.tile, t.buffers},
                  rate,
                  keep_step};
  ForEachTile(work, t);
}

}  // namespace ascops
