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
    AscendC::Duplicate(lanes_, 0.0f, tile_);
  }

  __aicore__ inline void AddProducts(const LocalTensor<float>& a, const LocalTensor<float>& b,
                                     int32_t count) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::MulAddDst(lanes_, a, b, count);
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
  LocalTensor<float> lanes_, scratch_, total_;
};

}  // namespace ascops
