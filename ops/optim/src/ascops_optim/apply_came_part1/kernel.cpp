// The sums of grad^2 + eps over each row, each column and each matrix, in one pass over grad.
#include "../_shared/grid.h"
#include "../_shared/scalars.h"
#include "../_shared/square_sums.h"

using namespace AscendC;
using namespace ascops;

template <typename T>
__global__ __vector__ void apply_came_part1(GM_ADDR grad, GM_ADDR eps, GM_ADDR row_sums,
                                            GM_ADDR col_sums, GM_ADDR total, GridTiling t) {
  TPipe pipe;
  const float epsilon = ReadScalars(pipe, {eps}).values[0];
  TileReader<T> grad_in(pipe, grad, t.tile, t.buffers);
  SquareSums sums(pipe, t, row_sums, col_sums, total);

  for (Block block(t); block.Next();) {
    sums.Begin(block);
    for (Tile tile(t, block); tile.Next();) {
      const auto grads = grad_in.Load(tile.offset, tile.cols, tile.rows, tile.gap);
      for (int32_t i = 0; i < tile.rows; ++i) sums.Add(tile.Row<T>(grads, i), block, tile, i);
      grad_in.Release();
    }
    sums.Store(block, epsilon);
  }
}
