// The sums of x^2 + eps over each row of a block, over each column and over all of it.
#pragma once

#include "grid.h"
#include "pattern.h"
#include "scalars.h"

namespace ascops {

// The sums go to [strip][batch][row], [band][batch][column] and [band][strip][batch]. Where the
// leading axes have one entry that is the finished output, and otherwise merge_sums adds them up.
//
// In a whole step each is `gain` times a mean instead: just what its moving average takes in.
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
        all_(Scratch<float>(pipe, 1)),
        row_starts_(pipe, t.packed ? t.tile_rows : 0, t.strip, 1),
        col_starts_(pipe, t.packed ? t.stack : 0, t.band * t.strip, t.strip) {
    AscendC::Duplicate(lanes_, 0.0f, t.tile_cols);
  }

  // Sums this core's blocks. work.Step(tile) gives each row of a tile to Add, and work.Repeat(tile)
  // gives the same values to AddShrunken, should the block's sums overflow.
  template <typename Work>
  __aicore__ inline void Run(Work& work, float eps, float gain) {
    for (Block block(t_); block.Next();) {
      width_ = block.cols;
      rows_ = rows_out_.Begin();
      cols_ = cols_out_.Begin();
      totals_ = total_out_.Begin();
      Sum(work, block);
      const bool shrunken = t_.published && Overflowed(block);
      if (shrunken) {
        Order<HardEvent::MTE3_MTE2>();  // Repeat may read what Step wrote.
        Repeated<Work> repeated{work};
        Sum(repeated, block);
      }
      Store(block, eps, gain, shrunken ? 1.0f / (kShrink * kShrink) : 1.0f);
    }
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

  __aicore__ inline void AddShrunken(const LocalTensor<float>& x, const Tile& tile, int32_t i) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Muls(x, x, kShrink, tile.cols);
    Add(x, tile, i);
  }

  __aicore__ inline void EndRow(int32_t row) {
    const int32_t count = Lesser(t_.tile_cols, width_);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::ReduceSum(rows_[row], lanes_, scratch_, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Duplicate(lanes_, 0.0f, count);
  }

 private:
  // It leaves room for a block's 2^21 terms under a gain of 2^-14, and bits for squares near eps.
  static constexpr float kShrink = 0x1p-18f;

  template <typename Work>
  struct Repeated {
    __aicore__ inline void Step(const Tile& tile) { work.Repeat(tile); }
    __aicore__ inline void EndRow(int32_t row) { work.EndRow(row); }

    Work& work;
  };

  template <typename Work>
  __aicore__ inline void Sum(Work& work, const Block& block) {
    if (!t_.packed) AscendC::Duplicate(cols_, 0.0f, block.cols);
    ForEachTile(work, t_, block);
    if (t_.packed) {
      const int32_t cols = block.matrices * block.cols;
      col_starts_.Sum(cols_, lanes_, cols, Lesser(t_.tile_rows, block.rows), width_);
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Duplicate(lanes_, 0.0f, t_.tile_cols);
    }
    if (t_.stack > 1) {
      row_starts_.Sum(totals_, cols_, block.matrices, width_);
    } else {
      AscendC::ReduceSum(totals_, rows_, scratch_, block.rows);
    }
    AscendC::PipeBarrier<PIPE_V>();
  }

  __aicore__ inline bool Overflowed(const Block& block) const {
    AscendC::ReduceSum(all_, totals_, scratch_, block.matrices);
    return !(ReadScalar(all_) < kNearOverflow);
  }

  // eps joins each sum once, times the number of its terms, which saves a pass over the matrix.
  __aicore__ inline void Store(const Block& block, float eps, float gain, float unit) {
    const int32_t rows = block.matrices * block.rows, cols = block.matrices * block.cols;
    const float height = block.rows, width = block.cols;
    const float of_row = t_.published ? gain / static_cast<float>(t_.cols) : 1.0f;
    const float of_col = t_.published ? gain / static_cast<float>(t_.rows) : 1.0f;
    const float of_total = t_.published ? of_row / static_cast<float>(t_.rows) : 1.0f;
    AscendC::Muls(rows_, rows_, unit * of_row, rows);
    AscendC::Muls(cols_, cols_, unit * of_col, cols);
    AscendC::Muls(totals_, totals_, unit * of_total, block.matrices);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Adds(rows_, rows_, eps * (width * of_row), rows);
    AscendC::Adds(cols_, cols_, eps * (height * of_col), cols);
    AscendC::Adds(totals_, totals_, eps * (height * width * of_total), block.matrices);
    const int64_t index = block.band * block.strips + block.strip;
    rows_out_.Store(t_.rows_at + block.strip * t_.batches * t_.rows + block.row, rows);
    cols_out_.Store(t_.cols_at + block.band * t_.batches * t_.cols + block.col, cols);
    total_out_.Store(t_.total_at + index * t_.batches + block.batch, block.matrices);
  }

  const GridTiling& t_;
  TileWriter<float> rows_out_, cols_out_, total_out_;
  LocalTensor<float> lanes_;  // They add up a row's tiles or, with packed rows, a block's.
  LocalTensor<float> scratch_, all_, rows_, cols_, totals_;
  Pattern row_starts_, col_starts_;
  int32_t width_ = 0;
};

}  // namespace ascops
