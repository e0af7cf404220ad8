// The sums of x^2 + eps over each row of a block, over each column and over all of it.
#pragma once

#include "grid.h"
#include "pattern.h"

namespace ascops {

// A Grid's helper, to which the formula gives each x. The sums go to [strip][batch][row],
// [band][batch][column] and [band][strip][batch]. Where the leading axes have one entry that is the
// finished output, and otherwise merge_sums adds them up.
//
// In a whole step each is `gain` times a mean instead: just what its moving average takes in.
class SquareSums {
 public:
  __aicore__ inline SquareSums(AscendC::TPipe& pipe, const GridTiling& t, GM_ADDR eps, GM_ADDR gain)
      : t_(t),
        eps_(ScalarAt(eps)),
        gain_(t.published ? ScalarAt(gain) : 1.0f),
        rows_(Scratch<float>(pipe, t.stack * t.band)),
        cols_(Scratch<float>(pipe, t.stack * t.strip)),
        totals_(Scratch<float>(pipe, t.stack)),
        all_lanes_(t.tile_cols == kRepeatFloats ? kWays * kRepeatFloats : t.tile_cols),
        lanes_(Scratch<float>(pipe, all_lanes_)),
        scratch_(Scratch<float>(pipe, CeilDiv(t.tile_cols + t.band, kRepeatFloats))),
        row_starts_(pipe, t.packed ? t.tile_rows : 0, t.strip, 1),
        col_starts_(pipe, t.packed ? t.stack : 0, t.band * t.strip, t.strip) {}

  template <typename Grid>
  __aicore__ inline void Run(Grid&& grid, GM_ADDR row_sums, GM_ADDR col_sums, GM_ADDR total) {
    const float rows = t_.published ? t_.rows : 1, cols = t_.published ? t_.cols : 1;
    for (Block block(t_); block.Next();) {
      for (repeats = false; !Summed(grid, block); repeats = true) {
        Order<HardEvent::MTE3_MTE2>();  // The formula may read what it wrote.
      }
      const float height = block.rows, width = block.cols;
      Send(row_sums, block.strip * t_.batches * t_.rows + block.row,
           {rows_, block.matrices * block.rows}, width, gain_ / cols);
      Send(col_sums, block.band * t_.batches * t_.cols + block.col,
           {cols_, block.matrices * block.cols}, height, gain_ / rows);
      Send(total, (block.band * block.strips + block.strip) * t_.batches + block.batch,
           {totals_, block.matrices}, height * width, gain_ / cols / rows);
    }
  }

  // It overwrites x.
  __aicore__ inline void Add(Value& x) const {
    const int32_t count = x.frame->Count();
    if (repeats) x *= kShrink;
    if (place.packed) {
      x *= x;
      View(lanes_, count) += x;
      row_starts_.Sum(rows_[place.row], x.data, place.packed, t_.strip);
    } else {
      // A step may be half a repeat.
      View(lanes_[place.way * kRepeatFloats + place.col % kRepeatFloats], count) += x * x;
      View(cols_[place.col], count) += x * x;
    }
  }

  __aicore__ inline void EndRow(int32_t row, int32_t way) const {
    // A constant count needs no calls on a CPU.
    if (t_.tile_cols == kRepeatFloats) return EndRow(row, way, kRepeatFloats);
    EndRow(row, way, t_.tile_cols);
  }

  Place place{};
  bool repeats = false;  // The block's sums overflowed, so the formula must give the same x again.

 private:
  // It leaves room for a block's 2^21 terms under a gain of 2^-14, and bits for squares near eps.
  static constexpr float kShrink = 0x1p-18f;

  __aicore__ inline void EndRow(int32_t row, int32_t way, int32_t count) const {
    SumInto(rows_[row], lanes_[way * kRepeatFloats], scratch_, count);
    View(lanes_[way * kRepeatFloats], count) = 0.0f;
  }

  template <typename Grid>
  __aicore__ inline bool Summed(Grid& grid, const Block& block) {
    const int32_t cols = block.matrices * block.cols;
    View(lanes_, all_lanes_) = 0.0f;
    if (!t_.packed) View(cols_, cols) = 0.0f;
    grid.Walk(block, *this, repeats);
    if (t_.packed) col_starts_.Sum(cols_, lanes_, cols, Lesser(t_.tile_rows, block.rows), t_.strip);
    if (t_.stack > 1) {
      row_starts_.Sum(totals_, cols_, block.matrices, t_.strip);
    } else {
      SumInto(totals_, rows_, scratch_, block.rows);
    }
    if (!t_.published || repeats) return true;
    SumInto(lanes_, totals_, scratch_, block.matrices);
    return ReadScalar(lanes_) < kNearOverflow;
  }

  // eps joins each sum once, times the number of its terms, which saves a pass over the matrix.
  __aicore__ inline void Send(GM_ADDR to, int64_t at, View&& sums, float terms, float share) const {
    if (t_.published) sums *= repeats ? share / (kShrink * kShrink) : share;
    sums += eps_ * (terms * share);
    SendSums(to, at, sums.data, sums.frame->Count());
  }

  const GridTiling& t_;
  const float eps_, gain_;
  const LocalTensor<float> rows_, cols_, totals_;
  const int32_t all_lanes_;
  const LocalTensor<float> lanes_;  // They add up a row's tiles or, with packed rows, a block's.
  const LocalTensor<float> scratch_;
  const Pattern row_starts_, col_starts_;
};

}  // namespace ascops
