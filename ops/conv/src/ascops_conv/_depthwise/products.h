// A depthwise convolution's arithmetic, on images in UB. Every step and offset counts floats.
//
// A chip takes a row of pixels in each call. A CPU takes a few pixels of 16 lanes, whose sums stay
// in its registers while the taps go by.
#pragma once

#include "foresight.h"

namespace ascops::depthwise {

constexpr int32_t kStepLanes = 16;
// Their sums and one tap's weights fill 16 registers of 8 floats.
constexpr int32_t kStepPixels = 7;
constexpr int32_t kStepTaps = 5;

// Along the height or the width, evenly spaced outputs and the taps that they have in common.
struct Phase {
  // Takes off its first outputs that have the same taps at offsets from 0 to `end`, and gives them
  // with those taps alone.
  __aicore__ inline Phase TakeWithin(int32_t end) {
    Phase part = *this;
    while (part.taps > 0 && (part.x < 0 || part.x >= end)) {
      --part.taps, part.x += tap_step, part.weight += weight_step;
    }
    int32_t last = part.x + (part.taps - 1) * tap_step;
    for (; part.taps > 0 && (last < 0 || last >= end); last -= tap_step) --part.taps;
    if (part.taps < taps) {
      part.outputs = 1;
    } else if (taps > 0) {
      part.outputs = Lesser(outputs, (end - 1 - (last > x ? last : x)) / x_step + 1);
    }
    outputs -= part.outputs, y += part.outputs * y_step, x += part.outputs * x_step;
    return part;
  }

  int32_t outputs, y, y_step;
  int32_t x, x_step;  // For the first tap.
  int32_t taps, tap_step, weight, weight_step;
};

// y = start + the sum of x * weights, where `start` is a pixel for all, or y itself.
class Convolver {
 public:
  __aicore__ inline Convolver(AscendC::TPipe& pipe, bool joined)
      : room_(Scratch<float>(pipe, kStepPixels * kStepLanes)),
        pixel_(Scratch<float>(pipe, kStepLanes)),
        joined_(joined) {}

  // How often computing those outputs advances each Foresight, at least.
  __aicore__ inline static int32_t Calls(const Rectangle& outputs, int32_t count) {
    return outputs.rows * CeilDiv(outputs.columns, kStepPixels) * CeilDiv(count, kStepLanes);
  }

  // The images lie in UB or, for a CPU alone, in global memory.
  template <typename Tensor>
  struct Operands {
    Tensor y, x;
    LocalTensor<float> start, weights;
    int32_t count;   // The lanes in use.
    bool continues;  // From y in UB, and not from `start`.
  };
  using InUb = Operands<LocalTensor<float>>;
  using InPlace = Operands<GlobalTensor<float>>;

  // After all earlier vector work.
  __aicore__ inline void Run(const InUb& o, const Phase& down, const Phase& across) {
    if (!joined_) return WholeRows(o, down, across);
    InSteps<kStepPixels>(o, down, across, 0);
  }

  // A column at the border has taps of its own, so its steps go down.
  __aicore__ inline void Run(const InPlace& o, const Phase& down, const Phase& across) {
    const bool turned = across.outputs == 1;
    InSteps<kStepPixels>(o, turned ? across : down, turned ? down : across, 0);
  }

  Foresight input;

 private:
  __aicore__ inline static void WholeRows(const InUb& o, const Phase& down, const Phase& across) {
    const int32_t y_blocks = across.y_step / 8;
    const AscendC::BinaryRepeatParams params(1, 1, 1, y_blocks, across.x_step / 8, 0);
    for (int32_t row = 0; row < down.outputs; ++row) {
      const LocalTensor<float> sums = o.y[down.y + row * down.y_step + across.y];
      const int32_t x = down.x + row * down.x_step + across.x, weight = down.weight + across.weight;
      if (!o.continues) {
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Muls(sums, o.start, 1.0f, o.count, across.outputs,
                      AscendC::UnaryRepeatParams(1, 1, y_blocks, 0));
      }
      for (int32_t i = 0; i < down.taps; ++i) {
        for (int32_t j = 0; j < across.taps; ++j) {
          AscendC::PipeBarrier<PIPE_V>();
          AscendC::MulAddDst(sums, o.x[x + i * down.tap_step + j * across.tap_step],
                             o.weights[weight + i * down.weight_step + j * across.weight_step],
                             o.count, across.outputs, params);
        }
      }
    }
  }

  template <int32_t kPixels>
  __aicore__ inline static void CopyPixels(LocalTensor<float> dst, int32_t dst_step,
                                           LocalTensor<float> src, int32_t src_step) {
    AscendC::PipeBarrier<PIPE_V>();
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) {
      if (p > 0) dst = dst[dst_step], src = src[src_step];
      AscendC::Muls(dst, src, 1.0f, kStepLanes);
    }
  }

  template <int32_t kPixels>
  __aicore__ inline static void CopyPixels(GlobalTensor<float> dst, int32_t dst_step,
                                           LocalTensor<float> src, int32_t src_step) {
    Order<HardEvent::V_MTE3>();
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) {
      if (p > 0) dst = dst[dst_step], src = src[src_step];
      AscendC::DataCopy(dst, src, kStepLanes);
    }
    Order<HardEvent::MTE3_V>();
  }

  // The outputs of each row from `first` on, in steps of 7, 5, 2 and 1.
  template <int32_t kPixels, typename Tensor>
  __aicore__ inline void InSteps(const Operands<Tensor>& o, const Phase& down, const Phase& across,
                                 int32_t first) {
    const int32_t end = across.outputs - (across.outputs - first) % kPixels;
    if (end > first) Steps<kPixels>(o, down, across, first, end);
    if constexpr (kPixels > 1) InSteps<kPixels == 7 ? 5 : kPixels / 2>(o, down, across, end);
  }

  template <int32_t kPixels, typename Tensor>
  __attribute__((noinline, flatten)) __aicore__ void Steps(Operands<Tensor> o, Phase down,
                                                           Phase across, int32_t first,
                                                           int32_t end) {
    constexpr bool kInUb = AscendC::IsSameType<Tensor, LocalTensor<float>>::value;
    for (int32_t row = 0; row < down.outputs; ++row) {
      for (int32_t at = first; at < end; at += kPixels) {
        const int32_t y = down.y + row * down.y_step + across.y + at * across.y_step;
        const int32_t x = down.x + row * down.x_step + across.x + at * across.x_step;
        for (int32_t lane = 0; lane < o.count; lane += kStepLanes) {
          input.Advance();
          OwnRoom<kPixels * kStepLanes * sizeof(float)> room;
          const LocalTensor<float> sums = room.For(room_);
          if constexpr (kInUb) {
            if (o.continues) CopyPixels<kPixels>(sums, kStepLanes, o.y[y + lane], across.y_step);
          }
          if (!kInUb || !o.continues) CopyPixels<kPixels>(sums, kStepLanes, o.start[lane], 0);
          int32_t x_row = x + lane, weight_row = down.weight + across.weight + lane;
          for (int32_t i = down.taps; i > 0; --i) {
            int32_t tap = x_row, weight = weight_row;
            for (int32_t j = across.taps; j > 0; --j) {
              AddTap<kPixels>(sums, o.x[tap], across.x_step, o.weights[weight]);
              tap += across.tap_step, weight += across.weight_step;
            }
            x_row += down.tap_step, weight_row += down.weight_step;
          }
          CopyPixels<kPixels>(o.y[y + lane], across.y_step, sums, kStepLanes);
        }
      }
    }
  }

  template <int32_t kPixels, typename Tensor>
  __aicore__ inline void AddTap(const LocalTensor<float>& sums, Tensor x, int32_t x_step,
                                const LocalTensor<float>& weights) const {
    AscendC::PipeBarrier<PIPE_V>();
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) {
      if (p > 0) x = x[x_step];
      AscendC::MulAddDst(sums[p * kStepLanes], Fetch(x), weights, kStepLanes);
    }
  }

  __aicore__ inline LocalTensor<float> Fetch(const LocalTensor<float>& x) const { return x; }

  __aicore__ inline LocalTensor<float> Fetch(const GlobalTensor<float>& x) const {
    if constexpr (kJoinsSteps) return WhereTheyLie(x, kStepLanes);
    Order<HardEvent::V_MTE2>();
    AscendC::DataCopy(pixel_, x, kStepLanes);
    Order<HardEvent::MTE2_V>();
    return pixel_;
  }

  const LocalTensor<float> room_, pixel_;
  const bool joined_;
};

// sums[tap] += the sum over the outputs of x * y, for the filter's gradient.
class Correlator {
 public:
  __aicore__ inline Correlator(AscendC::TPipe& pipe, int32_t lanes, int32_t columns, bool joined)
      : room_(Scratch<float>(pipe, joined ? kStepTaps * kStepLanes : columns * lanes)),
        lanes_(lanes),
        joined_(joined) {}

  // How often adding those outputs advances each Foresight.
  __aicore__ inline static int32_t Calls(const Rectangle& outputs, int32_t count, int32_t taps) {
    return Convolver::Calls(outputs, count) * CeilDiv(taps, kStepTaps);
  }

  // After all earlier vector work.
  __attribute__((noinline)) __aicore__ void Run(LocalTensor<float> sums, LocalTensor<float> x,
                                                LocalTensor<float> y, int32_t count,
                                                const Phase& down, const Phase& across) {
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

  Foresight input, gradient;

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
    if (across.outputs > 1) {  // The columns meet first, so that `sums` gets one term for a tile.
      AscendC::Add(room_, room_[lanes_], room_, count, across.outputs - 1,
                   AscendC::BinaryRepeatParams(1, 1, 1, 0, pixel, 0));
      AscendC::PipeBarrier<PIPE_V>();
    }
    AscendC::Add(sums, sums, room_, count);
  }

  __attribute__((noinline, flatten)) __aicore__ void Step(LocalTensor<float> totals,
                                                          LocalTensor<float> x,
                                                          LocalTensor<float> y,
                                                          const int32_t (&offsets)[kStepTaps],
                                                          int32_t real, Phase down, Phase across) {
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
      for (int32_t left = across.outputs; left > 0; left -= kStepPixels) {
        input.Advance();
        gradient.Advance();
        for (int32_t i = Lesser(left, kStepPixels); i > 0; --i) {
          AscendC::PipeBarrier<PIPE_V>();
          ASCOPS_UNROLLED
          for (int32_t k = 0; k < kStepTaps; ++k) {
            AscendC::MulAddDst(sums[k * kStepLanes], taps[k][x_at], y[y_at], kStepLanes);
          }
          x_at += across.x_step, y_at += across.y_step;
        }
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
