// How the CAME kernels walk a batch of matrices. Each matrix is cut into bands of rows and strips
// of columns. Where a band meets a strip lies a block, which one core takes, tile by tile.
#pragma once

#include "ascops/tiles.h"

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
  int32_t tile_cols;
  int32_t buffers;
  float inverse_size;  // Part 3: 1 / (N * M), or 0 if nothing is clipped.
  bool keep_moment;    // Part 3: whether m is stored.
  bool published;      // Part 3: it clips by the root mean square, and is given 1 - beta1.
  bool stream;         // Part 2: whether u is written past the cache.
};

namespace ascops {

// This core's blocks: `for (Block block(t); block.Next();)`.
class Block {
 public:
  __aicore__ inline explicit Block(const GridTiling& t)
      : t_(t), bands(CeilDiv<int64_t>(t.rows, t.band)), strips(CeilDiv<int64_t>(t.cols, t.strip)) {
    const Range share = ShareOf(t.batches * bands * strips);
    left_ = share.end - share.begin;
    batch = share.begin / strips / bands;
    band = share.begin / strips % bands;
    strip = share.begin % strips - 1;
  }

  __aicore__ inline bool Next() {
    if (++strip == strips) {
      strip = 0;
      if (++band == bands) {
        band = 0;
        ++batch;
      }
    }
    row = batch * t_.rows + band * t_.band;
    col = batch * t_.cols + strip * t_.strip;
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
  int32_t rows = 0, cols = 0;
};

// A block's tiles, row by row: `for (Tile tile(t, block); tile.Next();)`.
class Tile {
 public:
  __aicore__ inline Tile(const GridTiling& t, const Block& block)
      : t_(t), block_(block), start_(block.row * t.cols + block.strip * t.strip) {}

  __aicore__ inline bool Next() {
    col += cols;
    if (col == block_.cols) {
      col = 0;
      row += rows;
    }
    rows = Lesser(t_.tile_rows, block_.rows - row);
    cols = Lesser(t_.tile_cols, block_.cols - col);
    offset = start_ + row * t_.cols + col;
    gap = rows > 1 ? t_.cols - cols : 0;
    return rows > 0;
  }

  // Row i of this tile of an array of T.
  template <typename T>
  __aicore__ inline LocalTensor<float> Row(const LocalTensor<float>& tile, int32_t i) const {
    return tile[i * Pitch<T>(cols)];
  }

  int32_t row = 0, col = 0;  // Within the block.
  int32_t rows = 0, cols = 0;
  int64_t offset = 0, gap = 0;  // As CopyIn takes them.

 private:
  const GridTiling& t_;
  const Block& block_;
  const int64_t start_;
};

}  // namespace ascops
