// u = grad / sqrt(r' * c' / d), and each core's part of the sum of u^2. came_factors comes first.
//
// Build: apply_came_part2<FLOATS>
#include "../_shared/factors.h"
#include "../_shared/grid.h"
#include "../_shared/scalars.h"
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

// The rare second pass, for a sum of u^2 that has overflowed.
template <typename T>
struct Shrunken {
  __aicore__ inline void Step(const Tile& tile) {
    const auto grads = pass.grad.Load(tile.offset, tile.cols, tile.rows, tile.gap);
    for (int32_t i = 0; i < tile.rows; ++i) {
      const auto row = tile.Row<T>(grads, i);
      const float rest = pass.factors.Scale(row, row, tile, i);
      Muls(row, row, rest * kShrinkU, tile.cols);
      pass.squares.AddSquares(row, tile.cols);
    }
    pass.grad.Release();
  }

  __aicore__ inline void EndRow(int32_t) {}

  Part2<T>& pass;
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
  TileWriter<float> total_out(pipe, total, 1, 2);
  work.factors.ForEachBlock(work);
  const auto sum = Scratch<float>(pipe, 1);
  work.squares.Finish(sum);
  const int64_t at = t.total_at + GetBlockIdx() * (1 + t.published);
  total_out.StoreFrom(sum, at, 1);
  if (!t.published) return;
  if (const float plain = ReadScalar(sum); plain >= kNearOverflow) {
    Shrunken<T> again{work};
    work.factors.ForEachBlock(again);
    work.squares.Finish(sum);
  } else {
    Duplicate(sum, plain * kShrinkU * kShrinkU, 1);
  }
  total_out.StoreFrom(sum, at + 1, 1);
}

}  // namespace ascops
