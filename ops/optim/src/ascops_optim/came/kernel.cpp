// CAME for a parameter that has no rows and columns to factor, and so no confidence term either.
// Both launches compute u = grad / sqrt(exp_avg_sq'), which is cheaper than storing it.
#include "../_shared/flat.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"
#include "../_shared/total.h"

using namespace AscendC;
using namespace ascops;

namespace {

// grads /= sqrt(mean_square). `roots` is scratch space, and may be `mean_square`.
__aicore__ inline void Normalise(const LocalTensor<float>& grads, const LocalTensor<float>& roots,
                                 const LocalTensor<float>& mean_square, int32_t count) {
  PipeBarrier<PIPE_V>();
  Sqrt(roots, mean_square, count);
  PipeBarrier<PIPE_V>();
  Div(grads, grads, roots, count);
}

}  // namespace

// Updates exp_avg_sq, and writes each core's part of the sum of u^2.
template <typename T>
__global__ __vector__ void came_vector_moment(GM_ADDR grad, GM_ADDR exp_avg_sq, GM_ADDR eps1,
                                              GM_ADDR gain2, GM_ADDR total, FlatTiling t) {
  TPipe pipe;
  const auto [epsilon, gain] = ReadScalars(pipe, {eps1, gain2}).values;
  TileReader<T> grad_in(pipe, grad, t.tile, t.buffers);
  State<float> average(pipe, exp_avg_sq, t.tile, t.buffers);
  TileWriter<float> total_out(pipe, total, 1, 1);
  Total squares(pipe, t.tile);
  const auto scratch = Scratch<float>(pipe, t.tile);

  for (FlatTile tile(t); tile.Next();) {
    const auto grads = grad_in.Load(tile.at, tile.count);
    Mul(scratch, grads, grads, tile.count);
    PipeBarrier<PIPE_V>();
    Adds(scratch, scratch, epsilon, tile.count);
    const auto mean_square = average.Decayed(1.0f - gain, tile.at, tile.count);
    Axpy(mean_square, scratch, gain, tile.count);
    Normalise(grads, scratch, mean_square, tile.count);
    squares.AddSquares(grads, tile.count);
    grad_in.Release();
    average.Store(tile.at, tile.count);
  }
  squares.Finish(total_out.Begin());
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
  TileReader<T> grad_in(pipe, grad, t.tile, t.buffers);
  TileReader<float> average_in(pipe, exp_avg_sq, t.tile, t.buffers);
  State<float> moment(pipe, exp_avg, t.tile, t.buffers);
  State<T> weights(pipe, param, t.tile, t.buffers);

  for (FlatTile tile(t); tile.Next();) {
    const auto grads = grad_in.Load(tile.at, tile.count);
    const auto mean_square = average_in.Load(tile.at, tile.count);
    Normalise(grads, mean_square, mean_square, tile.count);
    average_in.Release();
    const auto step = moment.Decayed(1.0f - gain, tile.at, tile.count);
    Axpy(step, grads, gain * scale, tile.count);
    grad_in.Release();
    Axpy(weights.Decayed(1.0f - rate * decay, tile.at, tile.count), step, -rate, tile.count);
    moment.Store(tile.at, tile.count);
    weights.Store(tile.at, tile.count);
  }
}
