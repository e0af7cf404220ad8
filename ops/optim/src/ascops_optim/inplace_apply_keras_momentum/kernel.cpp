// accum' = momentum * accum - lr * grad. var moves by accum' or, with Nesterov's rule, by
// momentum * accum' - lr * grad.
#include "../_shared/flat.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"

using namespace AscendC;
using namespace ascops;

template <typename T>
__global__ __vector__ void inplace_apply_keras_momentum(GM_ADDR var, GM_ADDR accum, GM_ADDR lr,
                                                        GM_ADDR grad, GM_ADDR momentum,
                                                        FlatTiling t) {
  TPipe pipe;
  const auto [rate, keep] = ReadScalars(pipe, {lr, momentum}).values;
  State<T> weights(pipe, var, t.tile, t.buffers), velocity(pipe, accum, t.tile, t.buffers);
  TileReader<T> grad_in(pipe, grad, t.tile, t.buffers);

  for (FlatTile tile(t); tile.Next();) {
    const auto updated = velocity.Decayed(keep, tile.at, tile.count);
    const auto grads = grad_in.Load(tile.at, tile.count);
    Axpy(updated, grads, -rate, tile.count);
    if (t.nesterov) {
      PipeBarrier<PIPE_V>();
      Muls(grads, grads, -rate, tile.count);
      PipeBarrier<PIPE_V>();
      Axpy(grads, updated, keep, tile.count);
    }
    weights.template Move<false>(t.nesterov ? grads : updated, tile.at, tile.count);
    grad_in.Release();
    velocity.Store(tile.at, tile.count);
  }
}
