// v = u clipped, m' = beta1 * m + (1 - beta1) * v, and the sums of (v - m')^2 + eps.
//
// Build: apply_came_part3<FLOATS>
// Build for AVX-512 too.
#include "../_shared/grid.h"
#include "../_shared/scalars.h"
#include "../_shared/square_sums.h"
#include "../_shared/state.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T>
struct Part3 {
  __aicore__ inline void Step(const Tile& tile) {
    const auto us = u.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    Muls(us, us, scale, Span<float>(tile.cols, tile.rows));
    const auto ms = m_in.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    Fade(ms, ms, decay.keep, Span<T>(tile.cols, tile.rows));
    PipeBarrier<PIPE_V>();
    for (int32_t i = 0; i < tile.rows; ++i) {
      const auto v = tile.Row<float>(us, i), updated = tile.Row<T>(ms, i);
      Axpy(updated, v, decay.gain, tile.cols);
      PipeBarrier<PIPE_V>();
      Sub(v, v, updated, tile.cols);
      sums.Add(v, tile, i);
    }
    u.Release();
    if (keep_moment) m_out.StoreFrom(ms, tile.offset, tile.cols, tile.rows, tile.gap);
    m_in.Release();
  }

  // m now holds m'.
  __aicore__ inline void Repeat(const Tile& tile) {
    const auto us = u.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    const auto ms = m_in.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    for (int32_t i = 0; i < tile.rows; ++i) {
      const auto difference = tile.Row<T>(ms, i);
      Axpy(difference, tile.Row<float>(us, i), -scale, tile.cols);
      sums.AddShrunken(difference, tile, i);
    }
    u.Release();
    m_in.Release();
  }

  __aicore__ inline void EndRow(int32_t row) { sums.EndRow(row); }

  TileReader<float> u;
  TileReader<T> m_in;
  TileWriter<T> m_out;
  SquareSums sums;
  Decay decay;
  float scale;
  bool keep_moment;
};

}  // namespace

template <typename T>
__global__ __vector__ void apply_came_part3(GM_ADDR u, GM_ADDR m, GM_ADDR eps, GM_ADDR beta1,
                                            GM_ADDR gain3, GM_ADDR clip_threshold,
                                            GM_ADDR sum_square_u, GM_ADDR row_sums,
                                            GM_ADDR col_sums, GM_ADDR total, GridTiling t) {
  TPipe pipe;
  GM_ADDR sum_shrunken = sum_square_u + t.published * sizeof(float);
  const auto [epsilon, beta, gain, threshold, squares, shrunken] =
      ReadScalars(pipe, {eps, beta1, gain3, clip_threshold, sum_square_u, sum_shrunken}).values;
  const float scale =
      t.published && squares >= kNearOverflow
          ? ClipScale(pipe, shrunken * t.inverse_size, threshold, true, 1.0f / kShrinkU)
          : ClipScale(pipe, squares * t.inverse_size, threshold, t.published);
  Part3<T> work{{pipe, u, t.tile, t.buffers},
                {pipe, m, t.tile, t.buffers},
                {pipe, m, t.tile, t.buffers},
                {pipe, t, row_sums, col_sums, total},
                {beta, t.published},
                scale,
                t.keep_moment};
  work.sums.Run(work, epsilon, gain);
}

}  // namespace ascops
