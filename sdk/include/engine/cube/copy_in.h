// From global memory to L1, in strips 32 bytes wide. These read nothing outside their matrices.
#pragma once

#include "engine/cube/fractal.h"
#include "engine/move.h"
#include "engine/simd/transpose.h"

namespace ascops::engine::cube {

// In elements. Element (r, c) of matrix i goes to
// i * to_matrix + c / C0 * to_strip + r * to_row + c % C0, and a last strip is filled with zeros.
struct Matrices {
  int64_t count, rows, columns;
  int64_t from_matrix, from_pitch;
  int64_t to_matrix, to_strip, to_row;
};

// Matrices may lie row between row in L1, as filters do. Taking several at a time fills each cache
// line while it is at hand.
constexpr int64_t kTogether = 8;

template <typename E>
constexpr int64_t kLine = kLineBytes / sizeof(E);

// The first `count` lanes are all ones.
template <typename V>
inline V Leading(int64_t count) {
  return Splice(~V{}, V{}, count);
}

// `count` rows, of which each whole strip is copied.
template <int count, typename E>
inline void CopyStrips(E* to, int64_t to_row, int64_t to_strip, const E* from, int64_t from_row,
                       int64_t strips, int64_t ahead) {
  using Row = Vec<float, kRowLanes>;
  constexpr int kStep = sizeof(Row) / sizeof(E);
  for (int64_t strip = 0; strip < strips; ++strip, to += to_strip, from += kC0<E>) {
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) {
      if (strip % 2 == 0) Fetch(from, i * from_row + ahead);
#pragma GCC unroll 2
      for (int j = 0; j < kC0<E>; j += kStep) {
        simd::Write(to + i * to_row + j, simd::Read<Row>(from + i * from_row + j));
      }
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) Fetch(from, i * from_row + ahead - 1);
}

// The source's rows are contiguous. E is an unsigned integer of the elements' size.
template <typename E>
__attribute__((noinline)) void RowsToStrips(E* to, const E* from, Matrices shape) {
  if (shape.rows == 1) {
    shape = {1, shape.count,    shape.columns,  0, shape.from_matrix,
             0, shape.to_strip, shape.to_matrix};
  }
  const int64_t strips = shape.columns / kC0<E>, rest = shape.columns % kC0<E>;
  const int64_t ahead =
      4 * CeilDiv(kPrefetchBytes / 4, shape.columns * sizeof(E)) * shape.from_pitch;
  for (int64_t i = 0; i < shape.count; ++i, to += shape.to_matrix, from += shape.from_matrix) {
    int64_t row = strips ? 0 : shape.rows;
    for (; row + 4 <= shape.rows; row += 4) {
      CopyStrips<4>(to + row * shape.to_row, shape.to_row, shape.to_strip,
                    from + row * shape.from_pitch, shape.from_pitch, strips, ahead);
    }
    for (; row < shape.rows; ++row) {
      CopyStrips<1>(to + row * shape.to_row, 0, shape.to_strip, from + row * shape.from_pitch, 0,
                    strips, ahead);
    }
    if (rest == 0) continue;

    // A whole strip is read and then cut short, except where it would pass the matrix's end.
    using Row = Vec<E, kC0<E>>;
    const Row kept = Leading<Row>(rest);
    E* last = to + strips * shape.to_strip;
    const E* source = from + strips * kC0<E>;
    for (int64_t below = shape.rows - 1; below >= 0; --below) {
      if (below * shape.from_pitch + rest >= kC0<E>) {
        simd::Write(last, simd::Read<Row>(source) & kept);
      } else {
        simd::Write(last, Row{});
        CopyFew<16>(last, source, rest);
      }
      last += shape.to_row, source += shape.from_pitch;
    }
  }
}

// One strip of `rows` rows, from `columns` runs of the source. `rows` is at least a block's width.
template <bool whole, typename E>
inline void TurnStrip(E* to, int64_t to_row, const E* from, int64_t pitch, int64_t rows,
                      int64_t columns, int64_t ahead) {
  using Block = simd::Columns<E>;
#pragma GCC unroll 1
  for (int64_t first = 0; first < kC0<E>; first += Block::kRows) {
    const auto kept = Leading<typename Block::Column>(columns - Least(first, columns));
    const auto run = [&](int64_t i) {
      return (whole ? first + i : Least(first + i, columns - 1)) * pitch;
    };
    for (int64_t next = 0; next < rows; next += Block::kCount) {
      const int64_t row = Least(next, rows - Block::kCount);  // The last block steps back.
      if (pitch >= kLine<E> && (next % kLine<E> == 0 || next + Block::kCount >= rows)) {
#pragma GCC unroll 16
        for (int i = 0; i < Block::kRows; ++i) {
          Fetch(from, ahead + run(i) + (next == 0 ? 0 : row + Block::kCount - 1));
        }
      }
      const Block block([&](int i) { return from + run(i) + row; });
#pragma GCC unroll 8
      for (int i = 0; i < Block::kCount; ++i) {
        simd::Write(to + (row + i) * to_row + first, whole ? block.at[i] : block.at[i] & kept);
      }
    }
  }
}

// The source's columns are contiguous.
template <typename E>
__attribute__((noinline)) void ColumnsToStrips(E* to, const E* from, Matrices shape) {
  if (shape.rows == 1 && shape.from_pitch == 1) return RowsToStrips(to, from, shape);
  const int64_t pitch = shape.from_pitch;
  const int64_t ahead = shape.count > kTogether && shape.from_matrix > pitch
                            ? kTogether * shape.from_matrix
                            : CeilDiv(kPrefetchBytes / 32, shape.rows) * kC0<E> * pitch;
  for (int64_t first = 0; first < shape.count; first += kTogether) {
    for (int64_t column = 0; column < shape.columns; column += kC0<E>) {
      const int64_t columns = Least(shape.columns - column, kC0<E>);
      for (int64_t i = first; i < Least(first + kTogether, shape.count); ++i) {
        E* const strip = to + i * shape.to_matrix + column / kC0<E> * shape.to_strip;
        const E* const source = from + i * shape.from_matrix + column * pitch;
        // Runs shorter than a line lie end to end, as a filter's taps do.
        for (int64_t j = 0; pitch < kLine<E> && j < columns * pitch; j += kLine<E>) {
          Fetch(source, ahead + j);
        }
        if (shape.rows < simd::Columns<E>::kCount) {
          for (int64_t row = 0; row < shape.rows; ++row) {
            simd::Write(strip + row * shape.to_row, Vec<E, kC0<E>>{});
#pragma GCC unroll 1
            for (int64_t j = 0; j < columns; ++j) {
              strip[row * shape.to_row + j] = source[j * pitch + row];
            }
          }
        } else if (columns == kC0<E>) {
          TurnStrip<true>(strip, shape.to_row, source, pitch, shape.rows, columns, ahead);
        } else {
          TurnStrip<false>(strip, shape.to_row, source, pitch, shape.rows, columns, 0);
        }
      }
    }
  }
}

// `count` runs of blocks of 32 bytes, with `gap` blocks between them.
template <typename E>
__attribute__((noinline)) void FillBlocks(E* to, int64_t count, int64_t blocks, int64_t gap,
                                          E value) {
  for (int64_t run = 0; run < count; ++run, to += (blocks + gap) * kC0<E>) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < blocks; ++i) {
      simd::Write(to + i * kC0<E>, simd::Splat<Vec<E, kC0<E>>>(value));
    }
  }
}

}  // namespace ascops::engine::cube
