// param' = (1 - lr * weight_decay) * param - lr * m / sqrt(r' * c' / d). came_factors comes first.
//
// Build: apply_came_part4<MIXED_FLOATS>
#include "../_shared/factors.h"
#include "../_shared/grid.h"
#include "../_shared/scalars.h"
#include "../_shared/state.h"

namespace ascops {

using namespace AscendC;

namespace {

template <typename T, typename Moment>
struct Part4 {
  __aicore__ inline void Step(const Tile& tile) {
    const auto ms = m.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    const auto updated = param.Decayed(keep, tile.offset, tile.cols, tile.rows, tile.gap);
    for (int32_t i = 0; i < tile.rows; ++i) {
      const auto row = tile.Row<Moment>(ms, i);
      const float rest = factors.Scale(row, row, tile, i, lr < 0.0f ? -lr : lr);
      Axpy(tile.Row<T>(updated, i), row, lr < 0.0f ? rest : -rest, tile.cols);
    }
    m.Release();
    param.Store(tile.offset, tile.cols, tile.rows, tile.gap);
  }

  __aicore__ inline void EndRow(int32_t) {}

  State<T> param;
  TileReader<Moment> m;
  Factors factors;
  float keep, lr;
};

}  // namespace

template <typename T, typename Moment>
__global__ __vector__ void apply_came_part4(GM_ADDR param, GM_ADDR m, GM_ADDR weight_decay,
                                            GM_ADDR lr, GM_ADDR workspace, GridTiling t) {
  TPipe pipe;
  const auto [decay, rate] = ReadScalars(pipe, {weight_decay, lr}).values;
  Part4<T, Moment> work{{pipe, param, t.tile, t.buffers},
                        {pipe, m, t.tile, t.buffers},
                        {pipe, t, workspace},
                        1.0f - rate * decay,
                        rate};
  work.factors.ForEachBlock(work);
}

}  // namespace ascops
