// param' = (1 - lr * weight_decay) * param - lr * m / sqrt(r' * c' / d). came_factors comes first.
#include "../_shared/factors.h"
#include "../_shared/grid.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"

using namespace AscendC;
using namespace ascops;

template <typename T, typename Moment>
__global__ __vector__ void apply_came_part4(GM_ADDR param, GM_ADDR m, GM_ADDR weight_decay,
                                            GM_ADDR lr, GM_ADDR workspace, GridTiling t) {
  TPipe pipe;
  const auto [decay, rate] = ReadScalars(pipe, {weight_decay, lr}).values;
  State<T> weights(pipe, param, t.tile, t.buffers);
  TileReader<Moment> m_in(pipe, m, t.tile, t.buffers);
  Factors factors(pipe, t, workspace);

  for (Block block(t); block.Next();) {
    factors.Load(block);
    for (Tile tile(t, block); tile.Next();) {
      const auto ms = m_in.Load(tile.offset, tile.cols, tile.rows, tile.gap);
      for (int32_t i = 0; i < tile.rows; ++i) {
        const auto row = tile.Row<Moment>(ms, i);
        Mul(row, row, factors.OfColumns(tile), tile.cols);
      }
      const auto updated =
          weights.Decayed(1.0f - rate * decay, tile.offset, tile.cols, tile.rows, tile.gap);
      for (int32_t i = 0; i < tile.rows; ++i) {
        Axpy(tile.Row<T>(updated, i), tile.Row<Moment>(ms, i), -rate * factors.OfRow(tile, i),
             tile.cols);
      }
      m_in.Release();
      weights.Store(tile.offset, tile.cols, tile.rows, tile.gap);
    }
    factors.Release();
  }
}
