// CAME for a parameter that has no rows and columns to factor, and so no confidence term either.
// Both launches compute u = grad / sqrt(exp_avg_sq'), which is cheaper than storing it.
//
// Build: came_vector_{moment|update}<FLOATS>
#include "../_shared/flat.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"
#include "../_shared/total.h"

namespace ascops {

using namespace AscendC;

namespace {

// grads /= sqrt(mean_square). `roots` is scratch space, and may be `mean_square`.
__aicore__ inline void Normalise(const LocalTensor<float>& grads, const LocalTensor<float>& roots,
                                 const LocalTensor<float>& mean_square, int32_t count) {
  PipeBarrier<PIPE_V>();
  Sqrt(roots, mean_square, count);
  PipeBarrier<PIPE_V>();
  Div(grads, grads, roots, count);
}

// A bare square may overflow where its share of the average does not. So the gradient is first
// multiplied by this power of two, which changes no digit.
__aicore__ inline float UnitFor(float gain) {
  float unit = 1.0f;
  while (unit * unit > gain && unit > 0x1p-12f) unit /= 2;
  return unit;
}

template <typename T>
struct SecondMoment {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto grads = grad.Load(at, count);
    Muls(scratch, grads, unit, count);
    PipeBarrier<PIPE_V>();
    Mul(scratch, scratch, scratch, count);
    PipeBarrier<PIPE_V>();
    Adds(scratch, scratch, eps * unit * unit, count);
    const auto mean_square = exp_avg_sq.Decayed(1.0f - gain, at, count);
    Axpy(mean_square, scratch, gain / (unit * unit), count);
    Normalise(grads, scratch, mean_square, count);
    squares.AddSquares(grads, count);
    grad.Release();
    exp_avg_sq.Store(at, count);
  }

  TileReader<T> grad;
  State<float> exp_avg_sq;
  Total squares;
  LocalTensor<float> scratch;
  float eps, gain;
  float unit = UnitFor(gain);
};

template <typename T>
struct Update {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    const auto grads = grad.Load(at, count);
    const auto mean_square = exp_avg_sq.Load(at, count);
    Normalise(grads, mean_square, mean_square, count);
    exp_avg_sq.Release();
    const auto step = exp_avg.Decayed(1.0f - gain, at, count);
    Axpy(step, grads, gain * scale, count);
    grad.Release();
    Axpy(param.Decayed(1.0f - lr * weight_decay, at, count), step, -lr, count);
    exp_avg.Store(at, count);
    param.Store(at, count);
  }

  State<T> param;
  TileReader<T> grad;
  State<float> exp_avg;
  TileReader<float> exp_avg_sq;
  float lr, gain, weight_decay, scale;
};

}  // namespace

// Updates exp_avg_sq, and writes each core's part of the sum of u^2.
template <typename T>
__global__ __vector__ void came_vector_moment(GM_ADDR grad, GM_ADDR exp_avg_sq, GM_ADDR eps1,
                                              GM_ADDR gain2, GM_ADDR total, FlatTiling t) {
  TPipe pipe;
  const auto [epsilon, gain] = ReadScalars(pipe, {eps1, gain2}).values;
  SecondMoment<T> work{{pipe, grad, t.tile, t.buffers},
                       {pipe, exp_avg_sq, t.tile, t.buffers},
                       {pipe, t.tile},
                       Scratch<float>(pipe, t.tile),
                       epsilon,
                       gain};
  TileWriter<float> total_out(pipe, total, 1, 1);
  ForEachTile(work, t);
  work.squares.Finish(total_out.Begin());
  total_out.Store(GetBlockIdx(), 1);
}

template <typename T>
__global__ __vector__ void came_vector_update(GM_ADDR param, GM_ADDR grad, GM_ADDR exp_avg,
                                              GM_ADDR exp_avg_sq, GM_ADDR lr, GM_ADDR gain1,
                                              GM_ADDR clip_threshold, GM_ADDR weight_decay,
                                              GM_ADDR sum_square_u, FlatTiling t) {
  TPipe pipe;
  const auto [rate, gain, threshold, decay, squares] =
      ReadScalars(pipe, {lr, gain1, clip_threshold, weight_decay, sum_square_u}).values;
  const float scale = ClipScale(pipe, squares / static_cast<float>(t.elements), threshold, true);
  Update<T> work{{pipe, param, t.tile, t.buffers},
                 {pipe, grad, t.tile, t.buffers},
                 {pipe, exp_avg, t.tile, t.buffers},
                 {pipe, exp_avg_sq, t.tile, t.buffers},
                 rate,
                 gain,
                 decay,
                 scale};
  ForEachTile(work, t);
}

}  // namespace ascops
