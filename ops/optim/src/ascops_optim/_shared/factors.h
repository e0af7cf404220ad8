// What came_factors left in the workspace, for one block: 1 / sqrt(r[i] * c[j] / d) is the product
// of a factor for the row and one for the column.
#pragma once

#include "grid.h"
#include "pattern.h"

namespace ascops {

class Factors {
 public:
  __aicore__ inline Factors(AscendC::TPipe& pipe, const GridTiling& t, GM_ADDR workspace)
      : t_(t),
        rows_in_(pipe, workspace, t.stack * t.band, 1),
        cols_in_(pipe, workspace, t.stack * t.strip, 1),
        own_row_(pipe, t.packed ? t.tile_rows : 0, 1, 1, t.strip),
        own_col_(pipe, t.packed ? t.stack : 0, t.strip, t.strip, t.tile_rows / t.stack) {
    small_.Init(pipe, t.tile_cols);
  }

  // ForEachTile for each of this core's blocks, with its factors loaded.
  template <typename Work>
  __aicore__ inline void ForEachBlock(Work& work) {
    for (Block block(t_); block.Next();) {
      const int32_t height = block.matrices * block.rows;
      rows_ = rows_in_.Load(t_.rows_at + block.row, height);
      Order<HardEvent::MTE2_S>();
      cols_ = cols_in_.Load(t_.cols_at + block.col, block.matrices * block.cols);
      if (t_.packed) cols_ = own_col_.Pick(cols_, 0, Lesser(t_.tile_rows, height) * block.cols);
      ForEachTile(work, t_, block);
      Order<HardEvent::S_MTE2>();
      rows_in_.Release();
      cols_in_.Release();
    }
  }

  // For x, row i of the tile: dst times the returned number is x times its factors and `rate`,
  // which is not negative. A row's factor goes in first if it is below 1 and otherwise last, so
  // that nothing overflows unless the result does.
  __aicore__ inline float Scale(const LocalTensor<float>& dst, const LocalTensor<float>& x,
                                const Tile& tile, int32_t i, float rate = 1.0f) {
    using namespace AscendC;
    const auto small = small_.Take();
    float rest = 1.0f;
    if (tile.packed && t_.published) {  // Its x is what the columns' factors were made from.
      Mul(dst, x, cols_, tile.cols);
      Mul(dst, dst, own_row_.Pick(rows_, tile.row, tile.cols), tile.cols);
      rest = rate;
    } else if (tile.packed) {
      const auto rows = own_row_.Pick(rows_, tile.row, tile.cols);
      Muls(rows, rows, rate, tile.cols);
      PipeBarrier<PIPE_V>();
      Mins(small, rows, 1.0f, tile.cols);
      PipeBarrier<PIPE_V>();
      Maxs(rows, rows, 1.0f, tile.cols);
      Mul(small, small, cols_, tile.cols);
      PipeBarrier<PIPE_V>();
      Mul(dst, x, small, tile.cols);
      PipeBarrier<PIPE_V>();
      Mul(dst, dst, rows, tile.cols);
    } else {
      const float row = rows_.GetValue(tile.row + i) * rate;
      rest = row > 1.0f ? row : 1.0f;
      Muls(small, cols_[tile.col], row > 1.0f ? 1.0f : row, tile.cols);
      PipeBarrier<PIPE_V>();
      Mul(dst, x, small, tile.cols);
    }
    small_.Drop(small);
    PipeBarrier<PIPE_V>();
    return rest;
  }

 private:
  const GridTiling& t_;
  TileReader<float> rows_in_, cols_in_;
  Temporary small_;
  Pattern own_row_, own_col_;  // Of each element of a packed tile.
  LocalTensor<float> rows_, cols_;
};

}  // namespace ascops
