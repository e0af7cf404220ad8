// The sums of x^2 + eps over each row of a block, over each column and over all of it.
#pragma once

#include "grid.h"
#include "pattern.h"

namespace ascops {

// The sums go to [strip][batch][row], [band][batch][column] and [band][strip][batch]. Where the
// leading axes have one entry that is the finished output, and otherwise merge_sums adds them up.
class SquareSums {
 public:
  __aicore__ inline SquareSums(AscendC::TPipe& pipe, const GridTiling& t, GM_ADDR rows,
                               GM_ADDR cols, GM_ADDR total)
      : t_(t),
        rows_out_(pipe, rows, t.stack * t.band, t.buffers),
        cols_out_(pipe, cols, t.stack * t.strip, t.buffers),
        total_out_(pipe, total, t.stack, t.buffers),
        lanes_(Scratch<float>(pipe, t.tile_cols)),
        scratch_(Scratch<float>(pipe, CeilDiv(t.tile_cols + t.band, kRepeatFloats))),
        row_starts_(pipe, t.packed ? t.tile_rows : 0, t.strip, 1),
        col_starts_(pipe, t.packed ? t.stack : 0, t.band * t.strip, t.strip) {
    AscendC::Duplicate(lanes_, 0.0f, t.tile_cols);
  }

  __aicore__ inline void Begin(const Block& block) {
    width_ = block.cols;
    rows_ = rows_out_.Begin();
    cols_ = cols_out_.Begin();
    if (!t_.packed) AscendC::Duplicate(cols_, 0.0f, block.cols);
  }

  // `x` is row i of the tile, and may be overwritten.
  __aicore__ inline void Add(const LocalTensor<float>& x, const Tile& tile, int32_t i) {
    if (i > 0) EndRow(tile.row + i - 1);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::MulAddDst(lanes_, x, x, tile.cols);
    if (tile.packed) {
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Mul(x, x, x, tile.cols);
      row_starts_.Sum(rows_[tile.row], x, tile.packed, width_);
    } else {
      AscendC::MulAddDst(cols_[tile.col], x, x, tile.cols);
    }
  }

  __aicore__ inline void EndRow(int32_t row) {
    const int32_t count = Lesser(t_.tile_cols, width_);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::ReduceSum(rows_[row], lanes_, scratch_, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Duplicate(lanes_, 0.0f, count);
  }

  // eps joins each sum once, times the number of its terms, which saves a pass over the matrix.
  __aicore__ inline void Store(const Block& block, float eps) {
    const int32_t rows = block.matrices * block.rows, cols = block.matrices * block.cols;
    if (t_.packed) {
      col_starts_.Sum(cols_, lanes_, cols, Lesser(t_.tile_rows, block.rows), width_);
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Duplicate(lanes_, 0.0f, t_.tile_cols);
    }
    AscendC::Adds(rows_, rows_, eps * static_cast<float>(block.cols), rows);
    AscendC::Adds(cols_, cols_, eps * static_cast<float>(block.rows), cols);
    const auto totals = total_out_.Begin();
    if (t_.stack > 1) {
      row_starts_.Sum(totals, cols_, block.matrices, width_);
    } else {
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::ReduceSum(totals, rows_, scratch_, rows);
    }
    const int64_t index = block.band * block.strips + block.strip;
    rows_out_.Store(t_.rows_at + block.strip * t_.batches * t_.rows + block.row, rows);
    cols_out_.Store(t_.cols_at + block.band * t_.batches * t_.cols + block.col, cols);
    total_out_.Store(t_.total_at + index * t_.batches + block.batch, block.matrices);
  }

 private:
  const GridTiling& t_;
  TileWriter<float> rows_out_, cols_out_, total_out_;
  LocalTensor<float> lanes_;  // They add up a row's tiles or, with packed rows, a block's.
  LocalTensor<float> scratch_, rows_, cols_;
  Pattern row_starts_, col_starts_;
  int32_t width_ = 0;
};

}  // namespace ascops
