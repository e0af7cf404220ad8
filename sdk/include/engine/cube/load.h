// From L1 to L0A and L0B: the packing of Mmad's operands.
#pragma once

#include "engine/cube/fractal.h"
#include "engine/simd/transpose.h"

namespace ascops::engine::cube {

// Part of a matrix in L1: `count` strips of `rows` rows, `pitch` elements apart.
template <typename T>
struct Block {
  const T* data;
  int64_t pitch, rows, count;
};

// Writes 32 bytes of T as floats: the first 8 at `to`, and any others `second` further on.
template <typename T>
inline void Widen(float* to, int64_t second, const T* from) {
#pragma GCC unroll 4
  for (int i = 0; i < kC0<T>; i += kRowLanes) {
    simd::Write(to + i / kDepth * second + i % kDepth, Load<kRowLanes>(from + i));
  }
}

// Calls `put(column, row, floats)` for the whole of `rows` rows of a strip, a few rows at a time.
template <int rows, typename T, typename Put>
__attribute__((always_inline)) inline void ByColumns(const T* from, Put put) {
  using Columns = simd::Columns<Stored<T>>;
#pragma GCC unroll 4
  for (int row = 0; row < rows; row += Columns::kRows) {
#pragma GCC unroll 2
    for (int column = 0; column < kC0<T>; column += Columns::kCount) {
      const Columns block([&](int i) { return from + (row + i) * kC0<T> + column; });
#pragma GCC unroll 8
      for (int j = 0; j < Columns::kCount; ++j) {
#pragma GCC unroll 2
        for (int i = 0; i < Columns::kRows; i += kRowLanes) {
          put(column + j, row + i, Load<kRowLanes>(reinterpret_cast<const T*>(&block.at[j]) + i));
        }
      }
    }
  }
}

// In each of the four, `pitch` floats lie between one C0 steps of k and the next.

// The block's columns are k, and its rows m.
template <typename T>
__attribute__((noinline)) void LoadA(Operand to, int64_t pitch, Block<T> from) {
  for (int64_t strip = 0; strip < from.count; ++strip) {
    float* const rows = to.data + strip * pitch;
    const T* const source = from.data + strip * from.pitch;
#pragma GCC unroll 4
    for (int64_t i = 0; i < from.rows; ++i) Widen(rows + i * kDepth, to.twin, source + i * kC0<T>);
  }
}

// Its columns are k, and its rows n, in whole fractals.
template <typename T>
__attribute__((noinline)) void LoadB(Operand to, int64_t pitch, Block<T> from) {
  for (int64_t strip = 0; strip < from.count; ++strip) {
    for (int64_t row = 0; row < from.rows; row += kSide) {
      float* const fractal = to.data + strip * pitch + row * kDepth;
      ByColumns<kSide>(
          from.data + strip * from.pitch + row * kC0<T>, [&](int k, int n, auto floats) {
            simd::Write(fractal + k / kDepth * to.twin + k % kDepth * kSide + n, floats);
          });
    }
  }
}

// Its rows are k, C0 at a time, and its columns m.
template <typename T>
__attribute__((noinline)) void LoadTurnedA(Operand to, int64_t pitch, Block<T> from) {
  for (int64_t row = 0; row < from.rows; row += kC0<T>, to.data += pitch) {
    for (int64_t strip = 0; strip < from.count; ++strip) {
      float* const rows = to.data + strip * kC0<T> * kDepth;
      ByColumns<kC0<T>>(
          from.data + strip * from.pitch + row * kC0<T>, [&](int m, int k, auto floats) {
            simd::Write(rows + m * kDepth + k / kDepth * to.twin + k % kDepth, floats);
          });
    }
  }
}

// Its rows are k, C0 at a time, and its columns n.
template <typename T>
__attribute__((noinline)) void LoadTurnedB(Operand to, int64_t pitch, Block<T> from) {
  for (int64_t row = 0; row < from.rows; row += kC0<T>, to.data += pitch) {
    for (int64_t strip = 0; strip < from.count; ++strip) {
      float* const columns = to.data + strip * kC0<T> / kSide * kFractal + strip * kC0<T> % kSide;
      const T* const source = from.data + strip * from.pitch + row * kC0<T>;
#pragma GCC unroll 16
      for (int k = 0; k < kC0<T>; ++k) {
        Widen(columns + k / kDepth * to.twin + k % kDepth * kSide, kDepth, source + k * kC0<T>);
      }
    }
  }
}

}  // namespace ascops::engine::cube
