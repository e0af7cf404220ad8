// Sums and products along rows. Each method follows all earlier vector work; _rows.py has their UB.
#pragma once

#include "ascops/tiles.h"

using namespace AscendC;
using namespace ascops;

namespace {

// The first element of a result of the vector pipe, which may then reuse the buffer.
__aicore__ inline float ReadScalar(const LocalTensor<float>& result) {
  Order<HardEvent::V_S>();
  const float value = result.GetValue(0);
  Order<HardEvent::S_V>();
  return value;
}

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

// A sum over many tiles. Lanes add up apart, which is more accurate than one running total.
class RowSum {
 public:
  __aicore__ inline RowSum(TPipe& pipe, int32_t tile)
      : tile_(tile),
        lanes_(Scratch<float>(pipe, tile)),
        scratch_(Scratch<float>(pipe, tile / kRepeatFloats)),
        total_(Scratch<float>(pipe, 1)) {
    Duplicate(lanes_, 0.0f, tile_);
  }

  __aicore__ inline void AddProducts(const LocalTensor<float>& a, const LocalTensor<float>& b,
                                     int32_t count) {
    PipeBarrier<PIPE_V>();
    MulAddDst(lanes_, a, b, count);
  }

  __aicore__ inline void AddValues(const LocalTensor<float>& a, int32_t count) {
    PipeBarrier<PIPE_V>();
    Add(lanes_, lanes_, a, count);
  }

  // Puts the sum in dst[0] and starts a new one.
  __aicore__ inline void FinishInto(const LocalTensor<float>& dst) {
    PipeBarrier<PIPE_V>();
    ReduceSum(dst, lanes_, scratch_, tile_);
    PipeBarrier<PIPE_V>();
    Duplicate(lanes_, 0.0f, tile_);
  }

  __aicore__ inline LocalTensor<float> Finish() {
    FinishInto(total_);
    return total_;
  }

 private:
  int32_t tile_;
  LocalTensor<float> lanes_, scratch_, total_;
};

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
