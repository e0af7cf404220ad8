// The sums of x^2 + eps over each row of a block, over each column and over all of it.
#pragma once

#include "grid.h"

namespace ascops {

// The sums go to [strip][batch][row], [band][batch][column] and [band][strip][batch]. Where the
// leading axes have one entry that is the finished output, and otherwise merge_sums adds them up.
class SquareSums {
 public:
  __aicore__ inline SquareSums(AscendC::TPipe& pipe, const GridTiling& t, GM_ADDR rows,
                               GM_ADDR cols, GM_ADDR total)
      : t_(t),
        rows_out_(pipe, rows, t.band, t.buffers),
        cols_out_(pipe, cols, t.strip, t.buffers),
        total_out_(pipe, total, 1, t.buffers),
        lanes_(Scratch<float>(pipe, t.tile_cols)),
        scratch_(Scratch<float>(pipe, CeilDiv(t.tile_cols + t.band, kRepeatFloats))) {}

  __aicore__ inline void Begin(const Block& block) {
    width_ = block.cols;
    rows_ = rows_out_.Begin();
    cols_ = cols_out_.Begin();
    AscendC::Duplicate(cols_, 0.0f, block.cols);
  }

  // `x` is row i of the tile.
  __aicore__ inline void Add(const LocalTensor<float>& x, const Tile& tile, int32_t i) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::MulAddDst(cols_[tile.col], x, x, tile.cols);
    if (tile.col == 0) {
      AscendC::Mul(lanes_, x, x, tile.cols);
    } else {
      AscendC::MulAddDst(lanes_, x, x, tile.cols);
    }
    if (tile.col + tile.cols == width_) {
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::ReduceSum(rows_[tile.row + i], lanes_, scratch_, Lesser(t_.tile_cols, width_));
    }
  }

  // eps joins each sum once, times the number of its terms, which saves a pass over the matrix.
  __aicore__ inline void Store(const Block& block, float eps) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Adds(rows_, rows_, eps * static_cast<float>(block.cols), block.rows);
    AscendC::Adds(cols_, cols_, eps * static_cast<float>(block.rows), block.cols);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::ReduceSum(total_out_.Begin(), rows_, scratch_, block.rows);
    const int64_t index = block.band * block.strips + block.strip;
    rows_out_.Store(t_.rows_at + block.strip * t_.batches * t_.rows + block.row, block.rows);
    cols_out_.Store(t_.cols_at + block.band * t_.batches * t_.cols + block.col, block.cols);
    total_out_.Store(t_.total_at + index * t_.batches + block.batch, 1);
  }

 private:
  const GridTiling& t_;
  TileWriter<float> rows_out_, cols_out_, total_out_;
  LocalTensor<float> lanes_, scratch_, rows_, cols_;
  int32_t width_ = 0;
};

}  // namespace ascops
