// How the rows of a tile lie, and the vector calls that treat each padded row apart.
#pragma once

#include "ascops/rows/call.h"

namespace ascops {

// The rows of a tile, as vector calls reach them.
struct RowTile {
  __aicore__ inline uint8_t Step() const { return pitch / 8; }  // In blocks.

  __aicore__ inline int32_t Place(int32_t row, int32_t col) const {
    return turned ? col * pitch + row : row * pitch + col;
  }

  int32_t rows, cols, pitch;
  LocalTensor<float> blocks;  // Room for a block of each row.
  bool turned = false;        // Only in turned.h. `pitch` then runs from one column to the next.
};

// A leaf that has one number for each row of a tile.
struct EachRow {
  LocalTensor<float> numbers;
  const RowTile* tile;
};

template <>
inline constexpr bool kIsSpread<EachRow> = true;

template <typename Op>
__aicore__ inline void ComputeWith(Op, const Tile& dst, const Tile& a, const EachRow& b) {
  const auto& [rows, cols, pitch, blocks, turned] = *b.tile;
  const uint8_t step = b.tile->Step();
  InOrder();
  AscendC::Brcb(blocks, b.numbers, CeilDiv(rows, 8), {1, 8});
  InOrder();
  const bool across = cols <= kShortRow;
  const AscendC::BinaryRepeatParams strides(1, 1, 0, across ? step : 8, across ? step : 8, across);
  for (int32_t row = 0; row < (across ? 1 : rows); ++row) {
    for (int32_t at = 0; at < pitch;) {
      const int32_t lanes = Lesser(pitch - at, kRepeatFloats), first = row * pitch + at;
      const int32_t along = across ? 1 : Lesser((pitch - at) / lanes, 255);
      Op::Run(dst.data[first], a.data[first], blocks[8 * row], lanes, across ? rows : along,
              strides);
      at += along * lanes;
    }
  }
}

__aicore__ inline void Compute(const Tile& dst, const EachRow& numbers, const Tile&) {
  Compute(dst, 1.0f, dst);
  ComputeWith(op::Times(), dst, dst, numbers);
}

// results[r] = the fold of row r of the term. `spare` is overwritten, and may be the term.
template <typename Fold, typename A>
__aicore__ inline void FoldRows(const Tile& results, const A& term, const Tile& spare,
                                const RowTile& tile) {
  const Tile terms = PlacedIn(spare, term);
  const uint8_t step = tile.Step();
  if (tile.cols > kShortRow) {
    const Slot scratch(*terms.frame);
    for (int32_t row = 0; row < tile.rows; ++row) {
      InOrder();
      Fold::Into(results.data[row], terms.data[row * tile.pitch], scratch.data, tile.cols);
    }
    return;
  }
  LocalTensor<float> folded = terms.data;
  // The first call writes every lane of `spare` only if the row has two whole repeats.
  const bool apart = kIsTile<A> && static_cast<const void*>(&term) != &spare;
  if (apart && tile.cols > kRepeatFloats && tile.cols < 2 * kRepeatFloats) {
    Compute(spare, terms, spare);
    folded = spare.data;
  }
  for (int32_t at = kRepeatFloats; at < tile.cols; at += kRepeatFloats) {
    InOrder();
    Fold::Op::Run(spare.data, folded, terms.data[at], Lesser(tile.cols - at, kRepeatFloats),
                  tile.rows, AscendC::BinaryRepeatParams(1, 1, 1, step, step, step));
    folded = spare.data;
  }
  InOrder();
  Fold::EachRepeat(results.data, folded, Lesser(tile.cols, kRepeatFloats), tile.rows, 1, 1, step);
}

}  // namespace ascops
