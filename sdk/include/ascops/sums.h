// Sums of many elements, and their way to the scalar unit.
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

// A sum over up to a few hundred tiles. Lanes add up apart, which is more accurate than one running
// total. `ascops.tiling.row_sum_bytes` is its UB.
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

// Element-wise sums whose error does not grow with the number of terms. The caller adds each term
// to Recent() and calls Count(). Now and then the recent sums move to a second buffer, and what
// that addition rounds away stays behind for the next. `ascops.tiling.totals_bytes` is its UB.
//
// Treat Start, Count and Finish as vector calls that write Recent(). The last two wait for earlier
// ones themselves.
class Totals {
 public:
  __aicore__ inline Totals(AscendC::TPipe& pipe, int32_t most)
      : recent_(Scratch<float>(pipe, most)),
        settled_(Scratch<float>(pipe, most)),
        moved_(Scratch<float>(pipe, most < kChunk ? most : kChunk)) {}

  // Begins `count` sums at 0.
  __aicore__ inline void Start(int32_t count) {
    count_ = count;
    terms_ = 0;
    AscendC::Duplicate(recent_, 0.0f, count);
  }

  __aicore__ inline const LocalTensor<float>& Recent() const { return recent_; }

  __aicore__ inline void Count() {
    if (++terms_ % kPeriod != 0) return;
    if (terms_ == kPeriod) AscendC::Duplicate(settled_, 0.0f, count_);
    for (int32_t at = 0; at < count_; at += kChunk) {
      Settle(settled_[at], recent_[at], Lesser(kChunk, count_ - at));
    }
  }

  // Adds a term that is in a buffer, after all earlier vector work.
  __aicore__ inline void AddTerm(const LocalTensor<float>& term) {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(recent_, recent_, term, count_);
    Count();
  }

  // Leaves the whole sums in Recent().
  __aicore__ inline const LocalTensor<float>& Finish() {
    if (terms_ >= kPeriod) {
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Add(recent_, recent_, settled_, count_);
    }
    return recent_;
  }

  // As large as Recent(), and free from Finish to Start.
  __aicore__ inline const LocalTensor<float>& Spare() const { return settled_; }

 private:
  static constexpr int32_t kPeriod = 64, kChunk = 512;

  __aicore__ inline void Settle(const LocalTensor<float>& settled, const LocalTensor<float>& recent,
                                int32_t count) {
    // Whatever lies beyond this stays in `recent`, so an infinity is never subtracted from itself.
    constexpr float kMostSettled = 0x1p126f;
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(moved_, settled, recent, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Mins(moved_, moved_, kMostSettled, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Maxs(moved_, moved_, -kMostSettled, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Sub(moved_, moved_, settled, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(settled, settled, moved_, count);
    AscendC::Sub(recent, recent, moved_, count);
  }

  LocalTensor<float> recent_, settled_, moved_;
  int32_t count_ = 0;
  int64_t terms_ = 0;
};

}  // namespace ascops
