// One sum over many tiles.
#pragma once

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
        total_(Scratch<float>(pipe, 1)) {
    AscendC::Duplicate(lanes_, 0.0f, tile_);
    AscendC::Duplicate(total_, 0.0f, 1);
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
    AddLanes(dst);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Duplicate(total_, 0.0f, 1);
  }

 private:
  static constexpr int32_t kChain = 512;

  __aicore__ inline void AddLanes(const LocalTensor<float>& dst) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::ReduceSum(part_, lanes_, scratch_, tile_);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(dst, total_, part_, 1);
    AscendC::Duplicate(lanes_, 0.0f, tile_);
    added_ = 0;
  }

  __aicore__ inline void MakeRoom() {
    if (++added_ == kChain) AddLanes(total_);
    AscendC::PipeBarrier<PIPE_V>();
  }

  int32_t tile_;
  int32_t added_ = 0;
  LocalTensor<float> lanes_, scratch_, part_, total_;
};

}  // namespace ascops
