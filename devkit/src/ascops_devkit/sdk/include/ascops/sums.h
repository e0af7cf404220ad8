// A sum of many elements, and its way to the scalar unit. `ascops.tiling.row_sum_bytes` is its UB.
#pragma once

#include "ascops/kernel.h"

namespace ascops {

// The first element of a result of the vector pipe, which may then reuse the buffer.
__aicore__ inline float ReadScalar(const LocalTensor<float>& result) {
  Order<HardEvent::V_S>();
  const float value = result.GetValue(0);
  Order<HardEvent::S_V>();
  return value;
}

// A sum over many tiles. Lanes add up apart, which is more accurate than one running total.
class RowSum {
 public:
  __aicore__ inline RowSum(AscendC::TPipe& pipe, int32_t tile)
      : tile_(tile),
        lanes_(Scratch<float>(pipe, tile)),
        scratch_(Scratch<float>(pipe, tile / kRepeatFloats)),
        total_(Scratch<float>(pipe, 1)) {
    folded_.Init(pipe, kRepeatFloats / 2);
    AscendC::Duplicate(lanes_, 0.0f, tile_);
  }

  __aicore__ inline void AddProducts(const LocalTensor<float>& a, const LocalTensor<float>& b,
                                     int32_t count) {
    AscendC::PipeBarrier<PIPE_V>();
    if (count != kRepeatFloats) return AscendC::MulAddDst(lanes_, a, b, count);
    // A CPU must store every lane that it adds to, so one repeat is first folded to a quarter.
    constexpr int32_t kHalf = kRepeatFloats / 2, kQuarter = kHalf / 2;
    const auto products = folded_.Take();
    AscendC::Mul(products, a, b, kHalf);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::MulAddDst(products, a[kHalf], b[kHalf], kHalf);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(products, products, products[kQuarter], kQuarter);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(lanes_, lanes_, products, kQuarter);
    folded_.Drop(products);
  }

  __aicore__ inline void AddValues(const LocalTensor<float>& a, int32_t count) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(lanes_, lanes_, a, count);
  }

  // Puts the sum in dst[0] and starts a new one.
  __aicore__ inline void FinishInto(const LocalTensor<float>& dst) {
    if (tile_ == kRepeatFloats) {  // As in ForEachTile.
      Reduce(dst, kRepeatFloats);
    } else {
      Reduce(dst, tile_);
    }
  }

  __aicore__ inline LocalTensor<float> Finish() {
    FinishInto(total_);
    return total_;
  }

 private:
  __aicore__ inline void Reduce(const LocalTensor<float>& dst, int32_t count) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::ReduceSum(dst, lanes_, scratch_, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Duplicate(lanes_, 0.0f, count);
  }

  int32_t tile_;
  Temporary folded_;
  LocalTensor<float> lanes_, scratch_, total_;
};

}  // namespace ascops
