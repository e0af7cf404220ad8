// How the CAME kernels walk a batch of matrices. Each matrix is cut into bands of rows and strips
// of columns. Where a band meets a strip lies a block, which one core takes, tile by tile.
// Very short rows are packed: a tile holds them end to end, and a kernel takes them as one row. A
// block of such rows may be a stack of small matrices, all in one tile.
#pragma once

#include "ascops/tiles.h"

namespace ascops {

struct GridTiling {
  int64_t batches;
  int64_t rows;
  int64_t cols;
  // Where the values of the rows, of the columns and of the whole start in their buffers.
  int64_t rows_at;
  int64_t cols_at;
  int64_t total_at;
  int32_t band;
  int32_t strip;
  int32_t tile;       // Elements of UB for a tile.
  int32_t tile_rows;  // More than 1 only if a tile spans its strip.
  int32_t tile_cols;  // With packed rows, the whole tile.
  int32_t stack;      // Matrices in a block.
  int32_t buffers;
  float inverse_size;  // Part 3: 1 / (N * M), or 0 if nothing is clipped.
  bool packed;
  bool keep_moment;  // Part 3: whether m is stored.
  // The pass is part of a whole step, whose results between passes may take any form. Those of
  // parts 1 to 3 are then ones that cannot overflow where the state does not, and part 3 clips by
  // the root mean square and is given 1 - beta1.
  bool published;
  bool stream;  // Part 2: whether u is written past the cache.
};

// This core's blocks: `for (Block block(t); block.Next();)`.
class Block {
 public:
  __aicore__ inline explicit Block(const GridTiling& t)
      : t_(t), bands(CeilDiv<int64_t>(t.rows, t.band)), strips(CeilDiv<int64_t>(t.cols, t.strip)) {
    const Range share = ShareOf(CeilDiv<int64_t>(t.batches, t.stack) * bands * strips);
    left_ = share.end - share.begin;
    batch = share.begin / strips / bands * t.stack;
    band = share.begin / strips % bands;
    strip = share.begin % strips - 1;
  }

  __aicore__ inline bool Next() {
    if (++strip == strips) {
      strip = 0;
      if (++band == bands) {
        band = 0;
        batch += t_.stack;
      }
    }
    row = batch * t_.rows + band * t_.band;
    col = batch * t_.cols + strip * t_.strip;
    matrices = Lesser<int64_t>(t_.stack, t_.batches - batch);
    rows = Lesser<int64_t>(t_.band, t_.rows - band * t_.band);
    cols = Lesser<int64_t>(t_.strip, t_.cols - strip * t_.strip);
    return left_-- > 0;
  }

 private:
  const GridTiling& t_;
  int64_t left_;

 public:
  const int64_t bands, strips;
  int64_t batch, band, strip;
  int64_t row = 0, col = 0;  // The first of each, counted through all matrices.
  int32_t matrices = 0;
  int32_t rows = 0, cols = 0;  // Of each matrix.
};

struct Tile {
  // Row i of this tile of an array of T.
  template <typename T>
  __aicore__ inline LocalTensor<float> Row(const LocalTensor<float>& tile, int32_t i) const {
    return tile[i * Pitch<T>(cols)];
  }

  int32_t row, col;  // Within the block.
  int32_t rows, cols;
  int64_t offset, gap;  // As CopyIn takes them.
  int32_t packed = 0;   // The rows that its one row stands for, if they are packed.
};

// Calls work.Step(tile) for each tile of the block, row by row, and work.EndRow(row) after each
// tile that ends an unpacked row. As in kernel.h, a tile of one repeat gets a loop of its own, in
// which its size is a constant.
template <typename Work>
__aicore__ inline void ForEachTile(Work& work, const GridTiling& t, const Block& block) {
  const int32_t height = block.matrices * block.rows;
  for (int32_t row = 0; row < height; row += t.tile_rows) {
    const int64_t start = (block.row + row) * t.cols + block.strip * t.strip;
    const int32_t rows = Lesser(t.tile_rows, height - row);
    int32_t col = 0;
    if (rows == 1 && t.tile_cols == kRepeatFloats) {
      for (; col + kRepeatFloats <= block.cols; col += kRepeatFloats) {
        work.Step({row, col, 1, kRepeatFloats, start + col, 0});
      }
    }
    for (; col < block.cols; col += t.tile_cols) {
      const int32_t cols = Lesser(t.tile_cols, block.cols - col);
      const int64_t gap = rows > 1 ? t.cols - cols : 0;
      work.Step(t.packed ? Tile{row, 0, 1, rows * cols, start, 0, rows}
                         : Tile{row, col, rows, cols, start + col, gap});
    }
    if (!t.packed) work.EndRow(row + rows - 1);
  }
}

}  // namespace ascops
