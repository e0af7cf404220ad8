// Fixpipe: from L0C to global memory, of which these touch nothing outside their matrix.
#pragma once

#include "engine/cube/fractal.h"
#include "engine/move.h"
#include "engine/simd/transpose.h"

namespace ascops::engine::cube {

// A matrix in L0C, whose strips of 16 columns lie `pitch` floats apart.
struct Sums {
  const float* At(int64_t column) const { return data + column / kSide * pitch + column % kSide; }

  // Up to `most` of them, within one strip.
  Sums Columns(int64_t first, int64_t most) const {
    return {At(first), pitch, rows, Least(most, columns - first)};
  }

  const float* data;
  int64_t pitch, rows, columns;
};

// What happens to sums on their way to elements of type T.
template <typename T>
class Finish {
 public:
  using Floats = Vec<float, kRowLanes>;

  Finish(bool relu, float scale) : floor_(relu ? 0 : -__builtin_inff()), scale_(scale) {}

  template <typename V>
  V operator()(V sums) const {
    return (sums < floor_ ? floor_ : sums) * scale_;
  }

  void Put(T* to, Floats sums) const { Store(to, (*this)(sums)); }

  // bfloat16 is rounded faster two vectors at a time.
  void Put(T* to, Floats sums, T* other_to, Floats other_sums) const {
    if constexpr (is_same_v<T, bfloat16_t>) {
      T both[2 * kRowLanes];
      simd::Write(both, simd::NarrowBfloat16((*this)(sums), (*this)(other_sums)));
      simd::Write(to, simd::Read<Vec<uint16_t, kRowLanes>>(both));
      simd::Write(other_to, simd::Read<Vec<uint16_t, kRowLanes>>(both + kRowLanes));
    } else {
      Put(to, sums);
      Put(other_to, other_sums);
    }
  }

  // From one to a whole vector's.
  void PutFirst(T* to, Floats sums, int64_t count) const {
    T held[kRowLanes];
    Put(held, sums);
    CopyFew<sizeof(held) / 2>(to, held, count);
  }

 private:
  float floor_, scale_;
};

// Element (i, j) goes to i * to_row + j.
template <typename T>
__attribute__((noinline)) void WriteRows(T* to, int64_t to_row, Sums from, Finish<T> finish) {
  const int64_t ahead = CeilDiv(kPrefetchBytes, from.columns * sizeof(T)) * to_row;
  const int64_t strips = from.columns / kSide, rest = from.columns % kSide;
  for (int64_t row = 0; row < from.rows; ++row) {
    T* target = to + row * to_row;
    const float* source = from.data + row * kSide;
    for (int64_t strip = 0; strip < strips; ++strip, target += kSide, source += from.pitch) {
      Fetch(target, ahead);
#pragma GCC unroll 2
      for (int j = 0, next = kRowLanes; j < kSide; j += 2 * kRowLanes, next += 2 * kRowLanes) {
        finish.Put(target + j, Load<kRowLanes>(source + j), target + next,
                   Load<kRowLanes>(source + next));
      }
    }
    Fetch(target, ahead + rest - 1);
    int64_t j = 0;
#pragma GCC unroll 1
    for (; j + kRowLanes <= rest; j += kRowLanes)
      finish.Put(target + j, Load<kRowLanes>(source + j));
    if (j < rest) finish.PutFirst(target + j, Load<kRowLanes>(source + j), rest - j);
  }
}

// Element (i, j) goes to j * to_column + i. The rows of L0C that are read lie `from_row` apart.
template <typename T>
__attribute__((noinline)) void WriteColumns(T* to, int64_t to_column, Sums from, int64_t from_row,
                                            Finish<T> finish) {
  using Block = simd::Columns<float>;
  const int64_t ahead = 4 * CeilDiv(kPrefetchBytes / 4, from.rows * sizeof(T)) * to_column;
  for (int64_t column = 0; column < from.columns; column += Block::kCount) {
    const int64_t count = Least(Block::kCount, from.columns - column);
    T* const target = to + column * to_column;
    const float* const source = from.At(column);
    if (from.rows < Block::kRows || count < Block::kCount) {
      for (int64_t row = 0; row < from.rows; row += Block::kRows) {
        const Block block([&](int i) { return source + Least(row + i, from.rows - 1) * from_row; });
        for (int64_t j = 0; j < count; ++j) {
          finish.PutFirst(target + j * to_column + row, block.at[j],
                          Least(Block::kRows, from.rows - row));
        }
      }
      continue;
    }
    for (int64_t next = 0; next < from.rows; next += Block::kRows) {
      const int64_t row = Least(next, from.rows - Block::kRows);  // The last block steps back.
      const Block block([&](int i) { return source + (row + i) * from_row; });
#pragma GCC unroll 2
      for (int j = 0; j < Block::kCount; j += 2) {
        T* const run = target + j * to_column + row;
        Fetch(run, ahead);
        Fetch(run, to_column + ahead);
        finish.Put(run, block.at[j], run + to_column, block.at[j + 1]);
      }
    }
  }
}

// Element (i, j) goes to j * to_column + i * to_row, as a strided convolution's input gradient
// does.
template <typename T>
__attribute__((noinline)) void ScatterColumns(T* to, int64_t to_row, int64_t to_column, Sums from,
                                              int64_t from_row, Finish<T> finish) {
  constexpr int64_t kRows = 64;
  T staged[kSide][kRows];
  for (int64_t column = 0; column < from.columns; column += kSide) {
    for (int64_t row = 0; row < from.rows; row += kRows) {
      Sums part = from.Columns(column, kSide);
      part.data += row * from_row, part.rows = Least(kRows, from.rows - row);
      WriteColumns(staged[0], kRows, part, from_row, finish);
      for (int64_t j = 0; j < part.columns; ++j) {
        T* const target = to + (column + j) * to_column + row * to_row;
#pragma GCC unroll 2
        for (int64_t i = 0; i < part.rows; ++i) {
          if (i % 2 == 0) Fetch(target, i * to_row + kSide * to_column);
          target[i * to_row] = staged[j][i];
        }
      }
    }
  }
}

// Adds element (i, j) at `place(i, j)`, where other cores may be adding too.
template <typename Place>
inline void AddSums(Sums from, int64_t from_row, Finish<float> finish, Place place) {
  for (int64_t i = 0; i < from.rows; ++i) {
    for (int64_t j = 0; j < from.columns; ++j) {
      float* const to = place(i, j);
      const float term = finish(from.At(j)[i * from_row]);
      float seen, sum;
      __atomic_load(to, &seen, __ATOMIC_RELAXED);
      do {
        sum = seen + term;
      } while (
          !__atomic_compare_exchange(to, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    }
  }
}

}  // namespace ascops::engine::cube
