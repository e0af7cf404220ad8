// u = grad / sqrt(r' * c' / d), and each core's part of the sum of u^2. came_factors comes first.
#include "../_shared/factors.h"
#include "../_shared/grid.h"
#include "../_shared/total.h"

using namespace AscendC;
using namespace ascops;

template <typename T>
__global__ __vector__ void apply_came_part2(GM_ADDR grad, GM_ADDR u, GM_ADDR total,
                                            GM_ADDR workspace, GridTiling t) {
  TPipe pipe;
  TileReader<T> grad_in(pipe, grad, t.tile, t.buffers);
  TileWriter<float> u_out(pipe, u, t.tile, t.buffers, t.stream);
  TileWriter<float> total_out(pipe, total, 1, 1);
  Factors factors(pipe, t, workspace);
  Total squares(pipe, t.tile_cols);

  for (Block block(t); block.Next();) {
    factors.Load(block);
    for (Tile tile(t, block); tile.Next();) {
      const auto grads = grad_in.Load(tile.offset, tile.cols, tile.rows, tile.gap);
      const auto us = u_out.Begin();
      for (int32_t i = 0; i < tile.rows; ++i) {
        const auto row = tile.Row<float>(us, i);
        Mul(row, tile.Row<T>(grads, i), factors.OfColumns(tile), tile.cols);
        PipeBarrier<PIPE_V>();
        Muls(row, row, factors.OfRow(tile, i), tile.cols);
        squares.AddSquares(row, tile.cols);
      }
      grad_in.Release();
      u_out.Store(tile.offset, tile.cols, tile.rows, tile.gap);
    }
    factors.Release();
  }
  squares.Finish(total_out.Begin());
  total_out.Store(t.total_at + GetBlockIdx(), 1);
}
