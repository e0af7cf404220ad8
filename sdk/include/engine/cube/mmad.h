// Mmad: a tile of C stays in registers while k goes by.
#pragma once

#include "engine/cube/fractal.h"
#include "engine/simd/accumulate.h"

namespace ascops::engine::cube {

// An operand's way along k, a fractal of floats at a time. The steps alternate, since a 16-bit
// operand goes to its twin and back.
struct Walk {
  // For strips of C0 steps of k that lie `pitch` floats apart.
  template <typename T>
  static Walk Of(Operand start, int64_t pitch) {
    return kC0<T> == kDepth ? Walk{start.data, pitch, 2 * pitch}
                            : Walk{start.data, start.twin, pitch};
  }

  // Of a 16-bit operand, from that strip on.
  Walk FirstHalves(int64_t strip) const {
    return {at + strip * two_steps, two_steps, 2 * two_steps};
  }

  void Advance() {
    at += step;
    step = two_steps - step;
  }

  const float* at;
  int64_t step, two_steps;
};

// Floats in strips of 16 columns. With pitches of 0, one row or one strip stands for all.
struct Strips {
  Strips From(int64_t row, int64_t column) const {
    return {data + row * row_pitch + column / kSide * strip_pitch + column % kSide, row_pitch,
            strip_pitch};
  }

  const float* data;
  int64_t row_pitch, strip_pitch;
};

alignas(64) inline constexpr float kZeros[kSide] = {};

// c = start + a x b. Rows and columns up to the next multiples of 16 may be written too.
struct Product {
  float* c;
  int64_t c_pitch;  // Between strips.
  Strips start;
  Walk a, b;
  int64_t m, n, k;
};

// The tiles of an instruction set whose vectors are V. The widest has 6 rows of `widest` vectors,
// which leaves a register for each vector of B and one for an element of A.
template <typename V, int widest>
class Tiles {
 public:
  __attribute__((noinline)) static void Multiply(Product product) {
    const int64_t k = product.k;
    const int64_t part = CeilDiv(CeilDiv(k, CeilDiv(k, kMostK)), 2 * kDepth) * 2 * kDepth;
    for (int64_t done = 0; done < k; done += part) {
      product.k = Least(part, k - done);
      for (int64_t column = 0; column < product.n; column += widest * kWidth) {
        Panel<widest>(product, column);
      }
      product.start = {product.c, kSide, product.c_pitch};
      product.a.at += part / (2 * kDepth) * product.a.two_steps;
      product.b.at += part / (2 * kDepth) * product.b.two_steps;
    }
  }

 private:
  static constexpr int kWidth = simd::kLanesOf<V>;
  static constexpr int64_t kMostK = 384;  // So that a panel of B can stay in the first cache.

  // All the rows of up to `vectors` vectors of columns.
  template <int vectors>
  static void Panel(const Product& product, int64_t column) {
    if constexpr (vectors == 1) {
      Run<8, 1>(product, 0, CeilDiv(product.m, 8), column);
    } else if (product.n - column <= (vectors - 1) * kWidth) {
      Panel<vectors - 1>(product, column);
    } else {
      // A tile of few rows waits for its own sums, so the rows are shared out evenly.
      const int64_t tiles = CeilDiv(product.m, 6);
      const int64_t spare = Least(6 * tiles - product.m, 2 * tiles);
      const int64_t fours = spare > tiles ? spare - tiles : 0, fives = spare - 2 * fours;
      const int64_t sixes = tiles - fives - fours;
      if (sixes) Run<6, vectors>(product, 0, sixes, column);
      if (fives) Run<5, vectors>(product, 6 * sixes, fives, column);
      if (fours) Run<4, vectors>(product, 6 * sixes + 5 * fives, fours, column);
    }
  }

  static constexpr int64_t Across(int vector, int64_t strip_pitch) {
    return vector * kWidth / kSide * strip_pitch + vector * kWidth % kSide;
  }

  template <int rows, int vectors>
  __attribute__((always_inline)) static void Step(V (&sums)[rows][vectors], const float* a,
                                                  const float* b) {
    V right[vectors];
#pragma GCC unroll 4
    for (int j = 0; j < vectors; ++j) right[j] = simd::Read<V>(b + Across(j, kFractal));
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) simd::Accumulate(sums[i], a[i * kDepth], right);
  }

  // `count` tiles, one below the other.
  template <int rows, int vectors>
  __attribute__((noinline)) static void Run(const Product& product, int64_t row, int64_t count,
                                            int64_t column) {
    for (; count > 0; --count, row += rows) {
      Walk a = product.a, b = product.b;
      a.at += row * kDepth;
      b.at += column / kSide * kFractal + column % kSide;
      V sums[rows][vectors] = {};
      for (int64_t left = product.k / kDepth; left > 0; --left) {
#pragma GCC unroll 8
        for (int i = 0; i < kDepth; ++i) Step(sums, a.at + i, b.at + i * kSide);
        a.Advance();
        b.Advance();
      }
#pragma GCC unroll 1
      for (int64_t i = 0; i < product.k % kDepth; ++i) Step(sums, a.at + i, b.at + i * kSide);

      // Added last, the start has time to arrive, and a long sum is rounded in parts.
      const Strips start = product.start.From(row, column);
      const int64_t c_pitch = product.c_pitch;
      float* const c = product.c + row * kSide + column / kSide * c_pitch + column % kSide;
#pragma GCC unroll 8
      for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
        for (int j = 0; j < vectors; ++j) {
          const float* const first = start.data + i * start.row_pitch;
          simd::Write(c + i * kSide + Across(j, c_pitch),
                      sums[i][j] + simd::Read<V>(first + Across(j, start.strip_pitch)));
        }
      }
    }
  }
};

using OwnTiles = Tiles<simd::Floats, simd::kRegisters / 8>;

}  // namespace ascops::engine::cube
