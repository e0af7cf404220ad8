// What came_factors left in the workspace, for one block: 1 / sqrt(r[i] * c[j] / d) is the product
// of a factor for the row and one for the column.
#pragma once

#include "grid.h"

namespace ascops {

class Factors {
 public:
  __aicore__ inline Factors(AscendC::TPipe& pipe, const GridTiling& t, GM_ADDR workspace)
      : t_(t),
        workspace_(Global<float>(workspace)),
        cols_in_(pipe, workspace, t.strip, 1),
        rows_(Scratch<float>(pipe, t.band)) {}

  __aicore__ inline void Load(const Block& block) {
    CopyIn(rows_, workspace_[t_.rows_at + block.row], block.rows);
    Order<HardEvent::MTE2_S>();
    cols_ = cols_in_.Load(t_.cols_at + block.col, block.cols);
  }

  __aicore__ inline void Release() {
    Order<HardEvent::S_MTE2>();
    cols_in_.Release();
  }

  __aicore__ inline float OfRow(const Tile& tile, int32_t i) const {
    return rows_.GetValue(tile.row + i);
  }

  __aicore__ inline LocalTensor<float> OfColumns(const Tile& tile) const { return cols_[tile.col]; }

 private:
  const GridTiling& t_;
  GlobalTensor<float> workspace_;
  TileReader<float> cols_in_;
  LocalTensor<float> rows_, cols_;
};

}  // namespace ascops
