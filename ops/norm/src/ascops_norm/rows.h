// Sums and products along rows. Each method follows all earlier vector work; _rows.py has their UB.
#pragma once

#include "ascops/sums.h"
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

namespace {

// A number that a RowSum has finished for a row, and that the row is then multiplied by.
template <bool kAhead>
class RowFactor {
 public:
  __aicore__ inline explicit RowFactor(TPipe&) {}
  __aicore__ inline explicit RowFactor(float value) : value_(value) {}

  __aicore__ inline void Take(const LocalTensor<float>& result) { value_ = ReadScalar(result); }
  __aicore__ inline void Scale(float by) { value_ *= by; }

  // dst += src * factor
  __aicore__ inline void AddTimes(const LocalTensor<float>& dst, const LocalTensor<float>& src,
                                  int32_t count) const {
    Axpy(dst, src, value_, count);
  }

 private:
  float value_ = 0.0f;
};

// The same, kept in UB. The scalar unit issues every copy, so while it waits to read a result, the
// next row cannot start to come in. Here it never waits, and runs ahead.
template <>
class RowFactor<true> {
 public:
  __aicore__ inline explicit RowFactor(TPipe& pipe) : block_(Scratch<float>(pipe, kRepeatFloats)) {}

  __aicore__ inline void Take(const LocalTensor<float>& result) {
    Brcb(block_, result, 1, {1, 8});
    PipeBarrier<PIPE_V>();
  }

  __aicore__ inline void Scale(float by) {
    Muls(block_, block_, by, 8);
    PipeBarrier<PIPE_V>();
  }

  __aicore__ inline void AddTimes(const LocalTensor<float>& dst, const LocalTensor<float>& src,
                                  int32_t count) const {
    for (int32_t at = 0; at < count; at += Lanes(count - at) * Repeats(count - at)) {
      MulAddDst(dst[at], src[at], block_, Lanes(count - at), Repeats(count - at),
                {1, 1, 0, 8, 8, 0});
    }
  }

 private:
  // A call takes as many whole repeats as its 8-bit count allows, or else the tail.
  static __aicore__ inline int32_t Lanes(int32_t left) { return Lesser(left, kRepeatFloats); }
  static __aicore__ inline int32_t Repeats(int32_t left) { return Lesser(left / Lanes(left), 255); }

  LocalTensor<float> block_;
};

template <typename T>
struct WeightLoader {
  __aicore__ inline void Step(int64_t at, int32_t count) {
    reader.LoadInto(weights[at], first + at, count);
  }

  TileReader<T>& reader;
  LocalTensor<float> weights;
  int64_t first;
};

// Brings a run of weights into UB as float.
template <typename T>
__aicore__ inline void LoadWeights(const LocalTensor<float>& weights, TileReader<T>& reader,
                                   int64_t first, int32_t count, int32_t tile) {
  WeightLoader<T> loader{reader, weights, first};
  ForEachTile(loader, 0, count, tile);
}

// Many rows of T, widened as a TileReader leaves them. Each vector call takes 64 columns of every
// row: a repeat is a row.
template <typename T>
class ShortRowsTile {
 public:
  __aicore__ inline ShortRowsTile(TPipe& pipe, int32_t cols, int32_t most_rows)
      : cols_(cols),
        step_(Pitch<T>(cols) / 8),
        products_(Scratch<float>(pipe, most_rows * kRepeatFloats)),
        sums_(Scratch<float>(pipe, most_rows)),
        blocks_(Scratch<float>(pipe, 8 * Pitch<float>(most_rows))) {}

  // Each row's sum of a * b, ready for the next vector call.
  __aicore__ inline LocalTensor<float> SumProducts(const LocalTensor<float>& a,
                                                   const LocalTensor<float>& b, int32_t rows) {
    const BinaryRepeatParams strides(1, 1, 1, 8, step_, step_);
    PipeBarrier<PIPE_V>();
    Mul(products_, a, b, Lanes(0), rows, strides);
    for (int32_t at = kRepeatFloats; at < cols_; at += kRepeatFloats) {
      PipeBarrier<PIPE_V>();
      MulAddDst(products_, a[at], b[at], Lanes(at), rows, strides);
    }
    PipeBarrier<PIPE_V>();
    WholeReduceSum(sums_, products_, Lanes(0), rows, 1, 1, 8);
    PipeBarrier<PIPE_V>();
    return sums_;
  }

  // dst[r, c] = src[r, c] * factors[r]
  __aicore__ inline void ScaleRows(const LocalTensor<float>& dst, const LocalTensor<float>& src,
                                   const LocalTensor<float>& factors, int32_t rows) {
    PipeBarrier<PIPE_V>();
    Brcb(blocks_, factors, CeilDiv(rows, 8), {1, 8});
    PipeBarrier<PIPE_V>();
    for (int32_t at = 0; at < cols_; at += kRepeatFloats) {
      Mul(dst[at], src[at], blocks_, Lanes(at), rows, {1, 1, 0, step_, step_, 1});
    }
  }

  // dst[r, c] = src[r, c] * factors[c]
  __aicore__ inline void ScaleColumns(const LocalTensor<float>& dst, const LocalTensor<float>& src,
                                      const LocalTensor<float>& factors, int32_t rows) {
    PipeBarrier<PIPE_V>();
    for (int32_t at = 0; at < cols_; at += kRepeatFloats) {
      Mul(dst[at], src[at], factors[at], Lanes(at), rows, {1, 1, 1, step_, step_, 0});
    }
  }

 private:
  __aicore__ inline int32_t Lanes(int32_t at) const { return Lesser(cols_ - at, kRepeatFloats); }

  int32_t cols_;
  uint8_t step_;  // Blocks from one row to the next.
  LocalTensor<float> products_, sums_, blocks_;
};

}  // namespace

}  // namespace ascops
