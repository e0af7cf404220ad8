// One sum over many tiles.
#pragma once

#include "ascops/sums.h"
#include "ascops/tiles.h"

namespace ascops {

// Lanes add up apart and are emptied now and then, so no chain of additions grows long.
class Total {
 public:
  __aicore__ inline Total(AscendC::TPipe& pipe, int32_t tile)
      : tile_(tile),
        lanes_(Scratch<float>(pipe, tile)),
        scratch_(Scratch<float>(pipe, CeilDiv(tile, kRepeatFloats))),
        part_(Scratch<float>(pipe, 1)),
        parts_(pipe, 1) {
    AscendC::Duplicate(lanes_, 0.0f, tile_);
    parts_.Start(1);
  }

  __aicore__ inline void AddValues(const LocalTensor<float>& x, int32_t count) {
    MakeRoom();
    AscendC::Add(lanes_, lanes_, x, count);
  }

  __aicore__ inline void AddSquares(const LocalTensor<float>& x, int32_t count) {
    MakeRoom();
    AscendC::MulAddDst(lanes_, x, x, count);
  }

  // Puts the sum in dst[0] and starts a new one.
  __aicore__ inline void Finish(const LocalTensor<float>& dst) {
    AddLanes();
    const auto sum = parts_.Finish();
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Adds(dst, sum, 0.0f, 1);
    AscendC::PipeBarrier<PIPE_V>();
    parts_.Start(1);
  }

 private:
  static constexpr int32_t kChain = 512;

  __aicore__ inline void AddLanes() {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::ReduceSum(part_, lanes_, scratch_, tile_);
    parts_.AddTerm(part_);
    AscendC::Duplicate(lanes_, 0.0f, tile_);
    added_ = 0;
  }

  __aicore__ inline void MakeRoom() {
    if (++added_ == kChain) AddLanes();
    AscendC::PipeBarrier<PIPE_V>();
  }

  int32_t tile_;
  int32_t added_ = 0;
  LocalTensor<float> lanes_, scratch_, part_;
  Totals parts_;
};

}  // namespace ascops
