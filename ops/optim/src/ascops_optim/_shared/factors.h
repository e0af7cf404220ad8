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
        own_col_(pipe, t.packed ? t.stack : 0, t.strip, t.strip, t.tile_rows / t.stack) {}

  __aicore__ inline void Load(const Block& block) {
    const int32_t height = block.matrices * block.rows;
    rows_ = rows_in_.Load(t_.rows_at + block.row, height);
    Order<HardEvent::MTE2_S>();
    cols_ = cols_in_.Load(t_.cols_at + block.col, block.matrices * block.cols);
    if (t_.packed) cols_ = own_col_.Pick(cols_, 0, Lesser(t_.tile_rows, height) * block.cols);
  }

  __aicore__ inline void Release() {
    Order<HardEvent::S_MTE2>();
    rows_in_.Release();
    cols_in_.Release();
  }

  // For x, row i of the tile: dst times the returned number is x times its factors.
  __aicore__ inline float Scale(const LocalTensor<float>& dst, const LocalTensor<float>& x,
                                const Tile& tile, int32_t i) const {
    AscendC::Mul(dst, x, cols_[tile.col], tile.cols);
    if (tile.packed) AscendC::Mul(dst, dst, own_row_.Pick(rows_, tile.row, tile.cols), tile.cols);
    AscendC::PipeBarrier<PIPE_V>();
    return tile.packed ? 1.0f : rows_.GetValue(tile.row + i);
  }

 private:
  const GridTiling& t_;
  TileReader<float> rows_in_, cols_in_;
  Pattern own_row_, own_col_;  // Of each element of a packed tile.
  LocalTensor<float> rows_, cols_;
};

}  // namespace ascops
