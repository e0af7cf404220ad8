// PyTorch's RMSProp: its epsilon is outside the root, and its rate outside the momentum.
//
// Build: rms_prop<FLOATS>
#include "../_shared/flat.h"
#include "../_shared/mean_square.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T>
struct Update {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto grads = grad.Load(at, count), params = param_in.Load(at, count);
    Muls(grads, grads, sign, count);
    PipeBarrier<PIPE_V>();
    if (weight_decay != 0.0f) {
      Axpy(grads, params, weight_decay, count);
      PipeBarrier<PIPE_V>();
    }
    Normalise(grads, at, count);
    const auto updated = param_out.Begin();
    if (has_momentum) {
      const auto step = momentum_buffer.Decayed(momentum, at, count);
      Add(step, step, grads, count);
      PipeBarrier<PIPE_V>();
      Muls(updated, step, -lr, count);
      momentum_buffer.Store(at, count);
    } else {
      PipeBarrier<PIPE_V>();
      Muls(updated, grads, -Rate(lr).after, count);
    }
    grad.Release();
    PipeBarrier<PIPE_V>();
    Add(updated, updated, params, count);
    param_in.Release();
    param_out.Store(at, count);
  }

  // Updates the averages, and divides the gradients by their root.
  __aicore__ inline void Normalise(const LocalTensor<float>& grads, int64_t at, int32_t count) {
    square_avg.Update(grads, at, count);
    LocalTensor<float> roots;
    if (centered) {
      const auto mean = grad_avg.Decayed(alpha, at, count);
      Axpy(mean, grads, gain, count);
      roots = square_avg.Roots(grads, count, &mean);
      grad_avg.Store(at, count);
    } else {
      roots = square_avg.Roots(grads, count);
    }
    Adds(roots, roots, eps, count);
    if (!has_momentum) Muls(grads, grads, Rate(lr).before, count);
    PipeBarrier<PIPE_V>();
    Div(grads, grads, roots, count);
    square_avg.Drop(roots);
  }

  TileReader<T> grad, param_in;
  TileWriter<T> param_out;
  MeanSquare<float> square_avg;
  State<float> momentum_buffer, grad_avg;
  float lr, alpha, gain, eps, momentum, weight_decay, sign;
  bool has_momentum, centered;
};

}  // namespace

// `gain` is 1 - alpha, and `sign` is -1 to maximise.
template <typename T>
__global__ __vector__ void rms_prop(GM_ADDR param, GM_ADDR grad, GM_ADDR square_avg,
                                    GM_ADDR momentum_buffer, GM_ADDR grad_avg, GM_ADDR lr,
                                    GM_ADDR alpha, GM_ADDR gain, GM_ADDR eps, GM_ADDR momentum,
                                    GM_ADDR weight_decay, GM_ADDR sign, FlatTiling t) {
  // From here up, eps hides the root of any square that underflows.
  constexpr float kHidingEps = 0x1p-46f;
  TPipe pipe;
  const auto [rate, keep, add, epsilon, keep_step, decay, direction] =
      ReadScalars(pipe, {lr, alpha, gain, eps, momentum, weight_decay, sign}).values;
  // The 910B has event ids for eight buffers each way, so the optional arrays get one each.
  Update<T> work{{pipe, grad, t.tile, t.buffers},
                 {pipe, param, t.tile, t.buffers},
                 {pipe, param, t.tile, t.buffers},
                 {pipe, square_avg, t.tile, t.buffers, keep, add, 0.0f, epsilon < kHidingEps},
                 {pipe, momentum_buffer, t.tile, 1},
                 {pipe, grad_avg, t.tile, 1},
                 rate,
                 keep,
                 add,
                 epsilon,
                 keep_step,
                 decay,
                 direction,
                 t.has_momentum,
                 t.centered};
  ForEachTile(work, t);
}

}  // namespace ascops
