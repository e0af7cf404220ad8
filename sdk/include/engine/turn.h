// Copies that turn rows in global memory into columns in UB, and back. They touch no byte of global
// memory outside the rows. E is an unsigned integer of the elements' size, and all else counts
// them.
#pragma once

#include "engine/move.h"
#include "engine/simd/transpose.h"

namespace ascops::engine {

// Where a vector of `lanes` starts, in place of `at`, so as to end within `count` if it can.
inline int64_t SteppedBack(int64_t at, int64_t lanes, int64_t count) {
  return at + lanes <= count ? at : count > lanes ? count - lanes : 0;
}

// Turns `rows` rows, a multiple of a block's. A block's vectors run along them on the way in, and
// across them on the way out. If the rows are narrower than a block, it reads or writes on into the
// next row. Meanwhile it asks for the memory that follows them.
template <Route route, typename E>
__attribute__((noinline, flatten)) void TurnBlocks(E* ub, int64_t pitch, E* global, int64_t stride,
                                                   int64_t rows, int64_t cols) {
  using Block = simd::Columns<E>;
  constexpr bool kIn = route == Route::kIn;
  constexpr int kRows = kIn ? Block::kRows : Block::kCount,
                kCols = kIn ? Block::kCount : Block::kRows;
  int64_t places[kCols];
#pragma GCC unroll 16
  for (int i = 0; i < kCols; ++i) places[i] = i < cols ? i * pitch : 0;
  uintptr_t ahead = reinterpret_cast<uintptr_t>(global) + rows * stride * sizeof(E);
  for (int64_t at = 0; at < cols; at += kCols) {
    const int64_t col = SteppedBack(at, kCols, cols);
    const int64_t onward = kRows * (kCols < cols - at ? kCols : cols - at) * sizeof(E);
    E* lanes = ub + col * pitch;
    E* row = global + col;
    for (const E* const end = lanes + rows; lanes != end; lanes += kRows, row += kRows * stride) {
      // Or g++ would keep a pointer for each row and column, and run out of registers.
      asm("" : "+r"(lanes), "+r"(row));
      for (size_t line = 0; line < sizeof(Block); line += kLineBytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(ahead + line), !kIn);
      }
      ahead += onward;
      if constexpr (kIn) {
        E* later = row + kRows / 2 * stride;
        asm("" : "+r"(later));
        const Block block(
            [&](int i) { return (i < kRows / 2 ? row : later) + i % (kRows / 2) * stride; });
#pragma GCC unroll 8
        for (int i = kCols - 1; i >= 0; --i) simd::Write(lanes + places[i], block.at[i]);
      } else {
        const Block block([&](int i) { return lanes + places[i]; });
#pragma GCC unroll 8
        for (int i = 0; i < kRows; ++i) simd::Write(row + i * stride, block.at[i]);
      }
    }
  }
}

// Element (row, col) is ub[col * pitch + row], and global[row * stride + col].
template <Route route, typename E>
__attribute__((noinline)) void Turn(E* ub, int64_t pitch, E* global, int64_t stride, int32_t rows,
                                    int32_t cols) {
  using Block = simd::Columns<E>;
  constexpr bool kIn = route == Route::kIn;
  constexpr int kRows = kIn ? Block::kRows : Block::kCount,
                kCols = kIn ? Block::kCount : Block::kRows;
  // The rows from which a block reaches none but these.
  int32_t quick = cols >= kCols ? rows : stride == cols ? rows - (kCols - 1) / cols : 0;
  if (quick < kRows) quick = 0;
  if (quick > 0) TurnBlocks<route>(ub, pitch, global, stride, quick & -kRows, cols);
  if (const int64_t last = quick - kRows; quick % kRows != 0) {
    TurnBlocks<route>(ub + last, pitch, global + last * stride, stride, kRows, cols);
  }
  for (int64_t row = quick; row < rows; ++row) {
    for (int64_t col = 0; col < cols; ++col) {
      E *const lane = ub + col * pitch + row, *const element = global + row * stride + col;
      asm("");  // So few are not worth vectorising.
      simd::Write(kIn ? lane : element, simd::Read<E>(kIn ? element : lane));
    }
  }
}

}  // namespace ascops::engine
