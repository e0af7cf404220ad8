// The sums of grad^2 + eps over each row, each column and each matrix, in one pass over grad.
//
// Build: apply_came_part1<FLOATS>
// Build for AVX-512 too.
#include "../_shared/grid.h"
#include "../_shared/scalars.h"
#include "../_shared/square_sums.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T>
struct Part1 {
  __aicore__ inline void Step(const Tile& tile) {
    const auto grads = grad.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    for (int32_t i = 0; i < tile.rows; ++i) sums.Add(tile.Row<T>(grads, i), tile, i);
    grad.Release();
  }

  __aicore__ inline void Repeat(const Tile& tile) {
    const auto grads = grad.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    for (int32_t i = 0; i < tile.rows; ++i) sums.AddShrunken(tile.Row<T>(grads, i), tile, i);
    grad.Release();
  }

  __aicore__ inline void EndRow(int32_t row) { sums.EndRow(row); }

  TileReader<T> grad;
  SquareSums sums;
};

}  // namespace

template <typename T>
__global__ __vector__ void apply_came_part1(GM_ADDR grad, GM_ADDR eps, GM_ADDR gain2,
                                            GM_ADDR row_sums, GM_ADDR col_sums, GM_ADDR total,
                                            GridTiling t) {
  TPipe pipe;
  const auto [epsilon, gain] = ReadScalars(pipe, {eps, gain2}).values;
  Part1<T> work{{pipe, grad, t.tile, t.buffers}, {pipe, t, row_sums, col_sums, total}};
  work.sums.Run(work, epsilon, gain);
}

}  // namespace ascops
