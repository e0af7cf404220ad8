// ms' = rho * ms + (1 - rho) * grad^2, mom' = momentum * mom + lr * grad / sqrt(ms' + epsilon),
// var' = var - mom'.
#include "../_shared/flat.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"

using namespace AscendC;
using namespace ascops;

template <typename T>
__global__ __vector__ void inplace_apply_rms_prop(GM_ADDR var, GM_ADDR ms, GM_ADDR mom, GM_ADDR lr,
                                                  GM_ADDR rho, GM_ADDR momentum, GM_ADDR epsilon,
                                                  GM_ADDR grad, FlatTiling t) {
  constexpr float kSmallestNormal = 1.17549435e-38f;
  TPipe pipe;
  const auto [rate, keep_square, keep_step, given] =
      ReadScalars<T>(pipe, {lr, rho, momentum, epsilon}, t.narrow).values;
  const float floored = given > kSmallestNormal ? given : kSmallestNormal;
  State<T> weights(pipe, var, t.tile, t.buffers), squares(pipe, ms, t.tile, t.buffers);
  State<T> steps(pipe, mom, t.tile, t.buffers);
  TileReader<T> grad_in(pipe, grad, t.tile, t.buffers);
  const auto scratch = Scratch<float>(pipe, t.tile);

  for (FlatTile tile(t); tile.Next();) {
    const int32_t count = tile.count;
    const auto grads = grad_in.Load(tile.at, count);
    Mul(scratch, grads, grads, count);
    const auto mean_square = squares.Decayed(keep_square, tile.at, count);
    Axpy(mean_square, scratch, 1.0f - keep_square, count);
    PipeBarrier<PIPE_V>();
    Adds(scratch, mean_square, floored, count);
    PipeBarrier<PIPE_V>();
    Sqrt(scratch, scratch, count);
    squares.Store(tile.at, count);
    PipeBarrier<PIPE_V>();
    Div(grads, grads, scratch, count);
    const auto step = steps.Decayed(keep_step, tile.at, count);
    Axpy(step, grads, rate, count);
    grad_in.Release();
    weights.template Move<true>(step, tile.at, count);
    steps.Store(tile.at, count);
  }
}
