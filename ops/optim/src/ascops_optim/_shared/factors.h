// A Grid's helper that holds a block's factors: 1 / sqrt(r[i] * c[j] / d) is the product of one for
// the row, which takes in its matrix's sqrt(d), and one for the column.
#pragma once

#include "grid.h"
#include "pattern.h"

namespace ascops {

class Factors {
 public:
  __aicore__ inline Factors(AscendC::TPipe& pipe, const GridTiling& t, GM_ADDR roots, GM_ADDR rows,
                            GM_ADDR cols)
      : t_(t),
        roots_in_(pipe, roots, t.stack, 1),
        rows_in_(pipe, rows, t.stack * t.band, 1),
        cols_in_(pipe, cols, t.stack * t.strip, 1),
        room_(Scratch<float>(pipe, 2 * WholeRepeats(t.stack * t.band))),
        own_matrix_(pipe, t.stack > 1 ? t.stack : 0, 1, 1, t.band),
        own_row_(pipe, t.packed ? t.tile_rows : 0, 1, 1, t.strip),
        own_col_(pipe, t.packed ? t.stack : 0, t.strip, t.strip, t.tile_rows / t.stack) {}

  // `rate` is one more factor.
  template <typename Grid>
  __aicore__ inline void Walk(Grid& grid, const Block& block, float rate) {
    const int32_t height = block.matrices * block.rows;
    Frame frame(room_, 2, height);
    Value rows(frame, rows_ = rows_in_.Load(block.row, height));
    const auto roots = roots_in_.Load(block.batch, block.matrices);
    if (t_.stack > 1) {
      rows *= own_matrix_.Pick(roots, 0, height);
    } else {
      rows *= ReadScalar(roots);
    }
    roots_in_.Release();
    rows *= rate;
    // Each of these waits for the vector pipe, so the scalar unit may then read the factors.
    is_tame_ = Throughout(Abs(rows) > 0x1p-60f) && Throughout(Abs(rows) < 0x1p52f);
    cols_ = cols_in_.Load(block.col, block.matrices * block.cols);
    if (t_.packed) cols_ = own_col_.Pick(cols_, 0, Lesser(t_.tile_rows, height) * t_.strip).data;
    grid.Walk(block, *this);
    Order<HardEvent::S_MTE2>();
    rows_in_.Release();
    cols_in_.Release();
  }

  // Returns what x must be multiplied by. In a block that is not tame, x takes in the column's
  // factor here, and the row's too if that is below 1, so that nothing overflows unless the result
  // does.
  __aicore__ inline Value Scale(Value& x) const {
    const Tile cols(*x.frame, cols_[place.col]);
    Value rest(*x.frame);
    if (!place.packed) {
      const float row = rows_.GetValue(place.row);
      if (is_tame_) {
        rest = cols * row;
      } else {
        x *= cols * Rate(row).before;
        rest = Rate(row).after;
      }
    } else if (const View rows = own_row_.Pick(rows_, place.row, x.frame->Count()); is_tame_) {
      rest = cols * rows;
    } else {
      x *= cols * Max(Min(rows, 1), -1);
      rest = Max(Abs(rows), 1);
    }
    return rest;
  }

  __aicore__ inline void EndRow(int32_t, int32_t) const {}

  Place place{};

 private:
  const GridTiling& t_;
  TileReader<float> roots_in_, rows_in_, cols_in_;
  const LocalTensor<float> room_;
  const Pattern own_matrix_;         // Of each row of a stack.
  const Pattern own_row_, own_col_;  // Of each element of a packed tile.
  LocalTensor<float> rows_, cols_;
  bool is_tame_ = false;  // Whether each row's factor, times any column's, is a normal float.
};

}  // namespace ascops
