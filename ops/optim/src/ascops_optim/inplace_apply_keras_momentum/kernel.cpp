// accum' = momentum * accum - lr * grad. var moves by accum' or, with Nesterov's rule, by
// momentum * accum' - lr * grad.
//
// Build: inplace_apply_keras_momentum<FLOATS>
#include "../_shared/flat.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T>
struct Momentum {
  // With no branch inside an update, a CPU keeps its tiles in registers.
  __aicore__ inline void Step(int64_t at, int32_t count) {
    if (momentum == 0.0f) return Update<false>(at, count);  // The two rules are then one.
    nesterov ? Update<true>(at, count) : Update<false>(at, count);
  }

  template <bool kNesterov>
  __aicore__ inline void Update(int64_t at, int32_t count) {
    const auto updated = accum.Decayed(momentum, at, count);
    const auto grads = grad.Load(at, count);
    Axpy(updated, grads, -lr, count);
    if constexpr (kNesterov) {
      PipeBarrier<PIPE_V>();
      Muls(grads, grads, -lr, count);
      PipeBarrier<PIPE_V>();
      Axpy(grads, updated, momentum, count);
      var.Move(grads, at, count);
    } else {
      var.Move(updated, at, count);
    }
    grad.Release();
    accum.Store(at, count);
  }

  State<T> var, accum;
  TileReader<T> grad;
  float lr, momentum;
  bool nesterov;
};

}  // namespace

template <typename T>
__global__ __vector__ void inplace_apply_keras_momentum(GM_ADDR var, GM_ADDR accum, GM_ADDR lr,
                                                        GM_ADDR grad, GM_ADDR momentum,
                                                        FlatTiling t) {
  TPipe pipe;
  const auto [rate, keep] = ReadScalars(pipe, {lr, momentum}).values;
  Momentum<T> work{{pipe, var, t.tile, t.buffers},
                   {pipe, accum, t.tile, t.buffers},
                   {pipe, grad, t.tile, t.buffers},
                   rate,
                   keep,
                   t.nesterov};
  // It only waits for memory, and the shorter the step, the more evenly it asks for it.
  ForEachTile<128 / sizeof(T)>(work, t);
}

}  // namespace ascops
