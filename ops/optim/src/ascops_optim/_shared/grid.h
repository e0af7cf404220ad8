// How the CAME kernels walk a batch of matrices. Each matrix is cut into bands of rows and strips
// of columns. Where a band meets a strip lies a block, which one core takes, tile by tile.
// Very short rows are packed: a tile holds them end to end, and a kernel takes them as one row. A
// block of such rows may be a stack of small matrices, all in one tile.
#pragma once

#include "averages.h"

namespace ascops {

struct GridTiling {
  int64_t batches;
  int64_t rows;
  int64_t cols;
  int32_t band;
  int32_t strip;
  int32_t tile;       // Elements of UB for a tile.
  int32_t tile_rows;  // More than 1 only if a tile spans its strip.
  int32_t tile_cols;  // With packed rows, the whole tile.
  int32_t stack;      // Matrices in a block.
  int32_t buffers;
  bool packed;
  // The pass is part of a whole step, whose results between passes may take any form. Those of
  // parts 1 to 3 are then ones that cannot overflow where the state does not, and part 3 clips by
  // the root mean square and is given 1 - beta1.
  bool published;
  bool stream;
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

// Where a formula's values lie in their block.
struct Place {
  int32_t row, col;
  int32_t packed;  // The rows that they stand for, if those are packed. Else 0.
  int32_t way;     // Which of the rows that take turns.
};

// In joined steps so many rows take turns. A core reads one stream of memory at two thirds of the
// speed at which it reads four.
constexpr int32_t kWays = 4;

// Calls formula(helper, values...) for the rows of each tile, as Map would. The helper knows what
// belongs to the block's rows and columns: it has a `place`, and is told where an unpacked row
// ends.
template <typename Formula, typename... A>
class Grid {
 public:
  __aicore__ inline Grid(AscendC::TPipe& pipe, const GridTiling& t, const Formula& formula,
                         const A&... array)
      : t_(t), formula_(formula), calls_(pipe, {{array.address...}}, t.tile, t.buffers, t.stream) {}

  // A rare walk has no joined steps, so those need not ask what it is.
  template <typename Helper>
  __aicore__ inline void Walk(const Block& block, Helper& helper, bool is_rare = false) {
    const int32_t height = block.matrices * block.rows, pitch = t_.tile / t_.tile_rows;
    constexpr int32_t kStep = decltype(calls_)::kStep;
    const bool joins = t_.tile_cols == kRepeatFloats && t_.tile_rows == 1 && !is_rare;
    const int32_t joined = joins ? block.cols & -kStep : 0;
    const int32_t apart = joins ? CeilDiv(height, kWays) : height;
    const int64_t corner = block.row * t_.cols + block.strip * t_.strip;
    for (int32_t top = 0; top < apart; top += t_.tile_rows) {
      for (int32_t col = 0; col < joined; col += kStep) {
        for (int32_t row = top, way = 0; row < height; row += apart, ++way) {
          EachRow<Helper> work{formula_, helper, {0, kStep}};
          helper.place = {row, col, 0, way};
          calls_.template Join<kStep>(work, corner + row * t_.cols + col);
        }
      }
      for (int32_t row = top, way = 0; row < height; row += apart, ++way) {
        const int64_t start = corner + row * t_.cols;
        const int32_t rows = Lesser(t_.tile_rows, height - row);
        for (int32_t col = joined; col < block.cols; col += t_.tile_cols) {
          const int32_t cols = Lesser(t_.tile_cols, block.cols - col);
          EachRow<Helper> work{formula_, helper, {start + col, t_.packed ? rows * cols : cols}};
          if (!t_.packed && rows > 1) {
            work.window = {start, cols, 0, 0, rows, pitch, 0, t_.cols - cols};
          }
          helper.place = {row, col, t_.packed ? rows : 0, way};
          calls_.Call(work, work.window);
        }
        if (!t_.packed) helper.EndRow(row + rows - 1, way);
      }
    }
  }

 private:
  template <typename Helper>
  struct EachRow {
    template <typename... Values>
    __aicore__ inline void operator()(const Values&... tiles) const {
      Frame* const frames[] = {tiles.frame...};
      const Slot room(*frames[0]), more_room(*frames[0]);  // They lie one after the other.
      for (int32_t i = 0; i < window.rows; ++i) {
        if (i > 0) helper.EndRow(helper.place.row++, 0);
        Frame frame(room.data, 2, window.count);
        formula(helper, Value(frame, tiles.data[i * window.pitch])...);
      }
    }

    const Formula& formula;
    Helper& helper;
    Window window;
  };

  const GridTiling& t_;
  const Formula formula_;
  TileCalls<Arrays<A...>, 2> calls_;
};

// dst[0] = the sum of `count` terms.
__aicore__ inline void SumInto(const LocalTensor<float>& dst, const LocalTensor<float>& terms,
                               const LocalTensor<float>& scratch, int32_t count) {
  AscendC::PipeBarrier<PIPE_V>();
  AscendC::ReduceSum(dst, terms, scratch, count);
}

}  // namespace ascops
