// v = u clipped, m' = beta1 * m + (1 - beta1) * v, and the sums of (v - m')^2 + eps.
#include "../_shared/grid.h"
#include "../_shared/scalars.h"
#include "../_shared/square_sums.h"
#include "../_shared/state.h"

using namespace AscendC;
using namespace ascops;

template <typename T>
__global__ __vector__ void apply_came_part3(GM_ADDR u, GM_ADDR m, GM_ADDR eps, GM_ADDR beta1,
                                            GM_ADDR clip_threshold, GM_ADDR sum_square_u,
                                            GM_ADDR row_sums, GM_ADDR col_sums, GM_ADDR total,
                                            GridTiling t) {
  TPipe pipe;
  const auto [epsilon, beta, threshold, squares] =
      ReadScalars(pipe, {eps, beta1, clip_threshold, sum_square_u}).values;
  const Decay decay(beta, t.published);
  const float scale = ClipScale(pipe, squares * t.inverse_size, threshold, t.published);
  TileReader<float> u_in(pipe, u, t.tile, t.buffers);
  State<T> moment(pipe, m, t.tile, t.buffers);
  SquareSums sums(pipe, t, row_sums, col_sums, total);

  for (Block block(t); block.Next();) {
    sums.Begin(block);
    for (Tile tile(t, block); tile.Next();) {
      const auto us = u_in.Load(tile.offset, tile.cols, tile.rows, tile.gap);
      Muls(us, us, scale, Span<float>(tile.cols, tile.rows));
      const auto ms = t.keep_moment
                          ? moment.Decayed(decay.keep, tile.offset, tile.cols, tile.rows, tile.gap)
                          : moment.Preview(decay.keep, tile.offset, tile.cols, tile.rows, tile.gap);
      for (int32_t i = 0; i < tile.rows; ++i) {
        const auto v = tile.Row<float>(us, i), updated = tile.Row<T>(ms, i);
        Axpy(updated, v, decay.gain, tile.cols);
        PipeBarrier<PIPE_V>();
        Sub(v, v, updated, tile.cols);
        sums.Add(v, block, tile, i);
      }
      u_in.Release();
      if (t.keep_moment) {
        moment.Store(tile.offset, tile.cols, tile.rows, tile.gap);
      } else {
        moment.Discard();
      }
    }
    sums.Store(block, epsilon);
  }
}
