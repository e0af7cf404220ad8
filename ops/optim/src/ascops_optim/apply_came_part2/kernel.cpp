// u = grad / sqrt(r' * c' / d), and each core's part of the sum of u^2. came_factors comes first.
#include "../_shared/factors.h"
#include "../_shared/grid.h"
#include "../_shared/total.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T>
struct Part2 {
  __aicore__ inline void Step(const Tile& tile) {
    const auto grads = grad.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    const auto us = u.Begin();
    for (int32_t i = 0; i < tile.rows; ++i) {
      const auto row = tile.Row<float>(us, i);
      const float rest = factors.Scale(row, tile.Row<T>(grads, i), tile, i);
      Muls(row, row, rest, tile.cols);
    }
    grad.Release();
    for (int32_t i = 0; i < tile.rows; ++i) squares.AddSquares(tile.Row<float>(us, i), tile.cols);
    u.Store(tile.offset, tile.cols, tile.rows, tile.gap);
  }

  __aicore__ inline void EndRow(int32_t) {}

  TileReader<T> grad;
  TileWriter<float> u;
  Factors factors;
  Total squares;
};

}  // namespace

template <typename T>
__global__ __vector__ void apply_came_part2(GM_ADDR grad, GM_ADDR u, GM_ADDR total,
                                            GM_ADDR workspace, GridTiling t) {
  TPipe pipe;
  Part2<T> work{{pipe, grad, t.tile, t.buffers},
                {pipe, u, t.tile, t.buffers, t.stream},
                {pipe, t, workspace},
                {pipe, t.tile_cols}};
  TileWriter<float> total_out(pipe, total, 1, 1);
  for (Block block(t); block.Next();) {
    work.factors.Load(block);
    ForEachTile(work, t, block);
    work.factors.Release();
  }
  work.squares.Finish(total_out.Begin());
  total_out.Store(t.total_at + GetBlockIdx(), 1);
}

}  // namespace ascops
