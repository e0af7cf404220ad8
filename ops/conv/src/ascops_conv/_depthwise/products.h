// A depthwise convolution's arithmetic, on images in UB. Every step and offset counts floats.
//
// A chip takes a row of pixels in each call. A CPU takes a few pixels of 16 lanes, whose sums stay
// in its registers while the taps go by.
#pragma once

#include "ascops/kernel.h"

namespace ascops::depthwise {

constexpr int32_t kStepLanes = 16;
// Their sums and one tap's weights fill 16 registers of 8 floats.
constexpr int32_t kStepPixels = 7;
constexpr int32_t kStepTaps = 5;

// Along the height or the width, evenly spaced outputs and the taps that they have in common.
struct Phase {
  int32_t outputs, y, y_step;
  int32_t x, x_step;  // For the first tap.
  int32_t taps, tap_step, weight, weight_step;
};

// y = start + the sum of x * weights, where `start` is a pixel for all, or y itself.
class Convolver {
 public:
  __aicore__ inline Convolver(AscendC::TPipe& pipe, bool joined)
      : room_(Scratch<float>(pipe, kStepPixels * kStepLanes)), joined_(joined) {}

  // After all earlier vector work.
  __attribute__((noinline)) __aicore__ void Run(LocalTensor<float> y, LocalTensor<float> start,
                                                bool continues, LocalTensor<float> x,
                                                LocalTensor<float> weights, int32_t count,
                                                const Phase& down, const Phase& across) const {
    for (int32_t row = 0; row < down.outputs; ++row) {
      const auto sums = y[down.y + row * down.y_step + across.y];
      const Row r{sums,
                  continues ? sums : start,
                  weights,
                  x,
                  continues ? across.y_step : 0,
                  down.x + row * down.x_step + across.x,
                  down,
                  across};
      if (!joined_) {
        WholeRow(r, count);
        continue;
      }
      int32_t at = Steps<kStepPixels>(r, 0, count);
      if (at < across.outputs) at = Steps<3>(r, at, count);
      if (at < across.outputs) Steps<1>(r, at, count);
    }
  }

 private:
  struct Row {
    LocalTensor<float> y, start, weights, x;
    int32_t start_step, x_start;
    const Phase &down, &across;
  };

  __aicore__ inline void WholeRow(const Row& r, int32_t count) const {
    const Phase &down = r.down, &across = r.across;
    const int32_t y_blocks = across.y_step / 8;
    if (r.start_step == 0) {
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Adds(r.y, r.start, 0.0f, count, across.outputs,
                    AscendC::UnaryRepeatParams(1, 1, y_blocks, 0));
    }
    const AscendC::BinaryRepeatParams params(1, 1, 1, y_blocks, across.x_step / 8, 0);
    for (int32_t i = 0; i < down.taps; ++i) {
      for (int32_t j = 0; j < across.taps; ++j) {
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::MulAddDst(
            r.y, r.x[r.x_start + i * down.tap_step + j * across.tap_step],
            r.weights[down.weight + i * down.weight_step + across.weight + j * across.weight_step],
            count, across.outputs, params);
      }
    }
  }

  template <int32_t kPixels>
  __aicore__ inline static void CopyPixels(LocalTensor<float> dst, int32_t dst_step,
                                           LocalTensor<float> src, int32_t src_step) {
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) {
      if (p > 0) dst = dst[dst_step], src = src[src_step];
      AscendC::Muls(dst, src, 1.0f, kStepLanes);
    }
  }

  // As many whole steps as there are from output `at` on. It gives the output after them.
  template <int32_t kPixels>
  __attribute__((noinline, flatten)) __aicore__ int32_t Steps(const Row& row, int32_t at,
                                                              int32_t count) const {
    const Row r = row;
    const Phase down = r.down, across = r.across;
    LocalTensor<float> pixels[kPixels];
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) pixels[p] = r.x[p * across.x_step];
    for (; at + kPixels <= across.outputs; at += kPixels) {
      for (int32_t lane = 0; lane < count; lane += kStepLanes) {
        OwnRoom<kPixels * kStepLanes * sizeof(float)> room;
        const LocalTensor<float> sums = room.For(room_);
        AscendC::PipeBarrier<PIPE_V>();
        CopyPixels<kPixels>(sums, kStepLanes, r.start[at * r.start_step + lane], r.start_step);
        int32_t x_row = r.x_start + at * across.x_step + lane;
        int32_t weight_row = down.weight + across.weight + lane;
        for (int32_t i = down.taps; i > 0; --i) {
          int32_t x = x_row, weight = weight_row;
          for (int32_t j = across.taps; j > 0; --j) {
            AscendC::PipeBarrier<PIPE_V>();
            ASCOPS_UNROLLED
            for (int32_t p = 0; p < kPixels; ++p) {
              AscendC::MulAddDst(sums[p * kStepLanes], pixels[p][x], r.weights[weight], kStepLanes);
            }
            x += across.tap_step, weight += across.weight_step;
          }
          x_row += down.tap_step, weight_row += down.weight_step;
        }
        AscendC::PipeBarrier<PIPE_V>();
        CopyPixels<kPixels>(r.y[at * across.y_step + lane], across.y_step, sums, kStepLanes);
      }
    }
    return at;
  }

  const LocalTensor<float> room_;
  const bool joined_;
};

// sums[tap] += the sum over the outputs of x * y, for the filter's gradient.
class Correlator {
 public:
  __aicore__ inline Correlator(AscendC::TPipe& pipe, int32_t lanes, int32_t columns, bool joined)
      : room_(Scratch<float>(pipe, joined ? kStepTaps * kStepLanes : columns * lanes)),
        lanes_(lanes),
        joined_(joined) {}

  // After all earlier vector work.
  __attribute__((noinline)) __aicore__ void Run(LocalTensor<float> sums, LocalTensor<float> x,
                                                LocalTensor<float> y, int32_t count,
                                                const Phase& down, const Phase& across) const {
    const int32_t taps = down.taps * across.taps;
    for (int32_t tap = 0, i = 0, j = 0; tap < taps; tap += joined_ ? kStepTaps : 1) {
      const int32_t real = Lesser(joined_ ? kStepTaps : 1, taps - tap);
      int32_t offsets[kStepTaps] = {};  // A short last step takes the first tap for the others.
      for (int32_t k = 0; k < real; ++k) {
        offsets[k] = i * down.tap_step + j * across.tap_step;
        if (++j == across.taps) j = 0, ++i;
      }
      if (!joined_) WholeRows(sums[tap * lanes_], x[offsets[0]], y, count, down, across);
      for (int32_t lane = 0; joined_ && lane < count; lane += kStepLanes) {
        Step(sums[tap * lanes_ + lane], x[lane], y[lane], offsets, real, down, across);
      }
    }
  }

 private:
  __aicore__ inline void WholeRows(const LocalTensor<float>& sums, const LocalTensor<float>& x,
                                   const LocalTensor<float>& y, int32_t count, const Phase& down,
                                   const Phase& across) const {
    const int32_t pixel = lanes_ / 8;
    const AscendC::BinaryRepeatParams along(1, 1, 1, pixel, across.x_step / 8, pixel);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Mul(room_, x, y, count, across.outputs, along);
    for (int32_t row = 1; row < down.outputs; ++row) {
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::MulAddDst(room_, x[row * down.x_step], y[row * down.y_step], count, across.outputs,
                         along);
    }
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(sums, room_, sums, count, across.outputs,
                 AscendC::BinaryRepeatParams(1, 1, 1, 0, pixel, 0));
  }

  __attribute__((noinline, flatten)) __aicore__ void Step(
      LocalTensor<float> totals, LocalTensor<float> x, LocalTensor<float> y,
      const int32_t (&offsets)[kStepTaps], int32_t real, Phase down, Phase across) const {
    OwnRoom<kStepTaps * kStepLanes * sizeof(float)> room;
    const LocalTensor<float> sums = room.For(room_);
    AscendC::PipeBarrier<PIPE_V>();
    ASCOPS_UNROLLED
    for (int32_t k = 0; k < kStepTaps; ++k)
      AscendC::Duplicate(sums[k * kStepLanes], 0.0f, kStepLanes);
    LocalTensor<float> taps[kStepTaps];
    ASCOPS_UNROLLED
    for (int32_t k = 0; k < kStepTaps; ++k) taps[k] = x[offsets[k]];
    for (int32_t row = 0; row < down.outputs; ++row) {
      int32_t x_at = row * down.x_step, y_at = row * down.y_step;
      for (int32_t column = 0; column < across.outputs; ++column) {
        AscendC::PipeBarrier<PIPE_V>();
        ASCOPS_UNROLLED
        for (int32_t k = 0; k < kStepTaps; ++k) {
          AscendC::MulAddDst(sums[k * kStepLanes], taps[k][x_at], y[y_at], kStepLanes);
        }
        x_at += across.x_step, y_at += across.y_step;
      }
    }
    AscendC::PipeBarrier<PIPE_V>();
    ASCOPS_UNROLLED
    for (int32_t k = 0; k < kStepTaps; ++k) {
      if (k >= real) break;
      AscendC::Add(totals[k * lanes_], totals[k * lanes_], sums[k * kStepLanes], kStepLanes);
    }
  }

  const LocalTensor<float> room_;
  const int32_t lanes_;
  const bool joined_;
};

}  // namespace ascops::depthwise
