// Runs a formula over the taps of some outputs.
//
// A chip takes a row of pixels in each call. A CPU takes a step: a few pixels of 16 lanes, which
// stay in its registers while the taps go by.
#pragma once

#include "ascops/windows/foresight.h"
#include "ascops/windows/pixels.h"

namespace ascops::windows {

// The images lie in UB or, for a CPU alone, in global memory.
template <typename Tensor>
struct Operands {
  Tensor y, x;
  LocalTensor<float> start, weights;
  int32_t lanes;   // Those in use.
  bool continues;  // From y in UB, and not from `start`.
};
using InUb = Operands<LocalTensor<float>>;
using InGlobal = Operands<GlobalTensor<float>>;

template <typename Formula>
class Folder {
 public:
  __aicore__ inline Folder(AscendC::TPipe& pipe, const Formula& formula)
      : formula_(formula),
        room_(Scratch<float>(pipe, kWindowStepPixels * kWindowLanes)),
        pixel_(Scratch<float>(pipe, kWindowLanes)) {}

  // Both come after all earlier vector work.
  __aicore__ inline void ByRows(const InUb& o, const Phase& down, const Phase& across) const {
    for (int32_t row = 0; row < down.outputs; ++row) {
      const LocalTensor<float> first = o.y[down.y + row * down.y_step + across.y];
      if (!o.continues) {
        InOrder();
        AscendC::Muls(first, o.start, 1.0f, o.lanes, across.outputs,
                      AscendC::UnaryRepeatParams(1, 1, across.y_step / 8, 0));
      }
      Pixels y(first, o.lanes, across.outputs, across.y_step);
      for (int32_t i = 0; i < down.taps; ++i) {
        const int32_t x = down.x + row * down.x_step + i * down.tap_step + across.x;
        const int32_t weight = down.weight + i * down.weight_step + across.weight;
        for (int32_t j = 0; j < across.taps; ++j) {
          formula_(y, Pixels(o.x[x + j * across.tap_step], o.lanes, across.outputs, across.x_step),
                   Pixels(o.weights[weight + j * across.weight_step], o.lanes, across.outputs));
        }
      }
    }
  }

  // The outputs of each row from `first` on, in steps of 7, 5, 2 and 1.
  template <int32_t kPixels = kWindowStepPixels, typename Tensor>
  __aicore__ inline void BySteps(const Operands<Tensor>& o, const Phase& down, const Phase& across,
                                 int32_t first = 0) {
    const int32_t end = across.outputs - (across.outputs - first) % kPixels;
    if (end > first) TakeSteps<kPixels>(o, down, across, first, end);
    if constexpr (kPixels > 1) BySteps<kPixels == 7 ? 5 : kPixels / 2>(o, down, across, end);
  }

  Foresight foresight;

 private:
  template <int32_t kPixels, typename Tensor>
  __attribute__((noinline, flatten)) __aicore__ void TakeSteps(Operands<Tensor> o, Phase down,
                                                               Phase across, int32_t first,
                                                               int32_t end) {
    constexpr bool kInUb = AscendC::IsSameType<Tensor, LocalTensor<float>>::value;
    for (int32_t row = 0; row < down.outputs; ++row) {
      for (int32_t at = first; at < end; at += kPixels) {
        const int32_t y = down.y + row * down.y_step + across.y + at * across.y_step;
        const int32_t x = down.x + row * down.x_step + across.x + at * across.x_step;
        for (int32_t lane = 0; lane < o.lanes; lane += kWindowLanes) {
          if constexpr (kInUb) foresight.Advance(kPixels);
          OwnRoom<kPixels * kWindowLanes * sizeof(float)> room;
          const LocalTensor<float> held = room.For(room_);
          if constexpr (kInUb) {
            if (o.continues) Copy<kPixels>(held, kWindowLanes, o.y[y + lane], across.y_step);
          }
          if (!kInUb || !o.continues) Copy<kPixels>(held, kWindowLanes, o.start[lane], 0);
          int32_t x_row = x + lane, weight_row = down.weight + across.weight + lane;
          for (int32_t i = down.taps; i > 0; --i) {
            // With no copies between the steps, a whole step's lines at once would stall it.
            if constexpr (!kInUb) foresight.Advance(kPixels);
            int32_t tap = x_row, weight = weight_row;
            for (int32_t j = across.taps; j > 0; --j) {
              TakeTap<kPixels>(held, o.x[tap], across.x_step, o.weights[weight]);
              tap += across.tap_step, weight += across.weight_step;
            }
            x_row += down.tap_step, weight_row += down.weight_step;
          }
          Copy<kPixels>(o.y[y + lane], across.y_step, held, kWindowLanes);
        }
      }
    }
  }

  template <int32_t kPixels, typename Tensor>
  __aicore__ inline void TakeTap(const LocalTensor<float>& held, Tensor x, int32_t x_step,
                                 const LocalTensor<float>& weights) const {
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) {
      if (p > 0) x = x[x_step];
      Pixels y(held[p * kWindowLanes]);
      formula_(y, Pixels(Fetch(x)), Pixels(weights));
    }
  }

  __aicore__ inline LocalTensor<float> Fetch(const LocalTensor<float>& x) const { return x; }

  __aicore__ inline LocalTensor<float> Fetch(const GlobalTensor<float>& x) const {
    if constexpr (kJoinsSteps) return WhereTheyLie(x, kWindowLanes);
    Order<HardEvent::V_MTE2>();
    AscendC::DataCopy(pixel_, x, kWindowLanes);
    Order<HardEvent::MTE2_V>();
    return pixel_;
  }

  template <int32_t kPixels>
  __aicore__ inline static void Copy(LocalTensor<float> dst, int32_t dst_step,
                                     LocalTensor<float> src, int32_t src_step) {
    InOrder();
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) {
      if (p > 0) dst = dst[dst_step], src = src[src_step];
      AscendC::Muls(dst, src, 1.0f, kWindowLanes);
    }
  }

  template <int32_t kPixels>
  __aicore__ inline static void Copy(GlobalTensor<float> dst, int32_t dst_step,
                                     LocalTensor<float> src, int32_t src_step) {
    Order<HardEvent::V_MTE3>();
    ASCOPS_UNROLLED
    for (int32_t p = 0; p < kPixels; ++p) {
      if (p > 0) dst = dst[dst_step], src = src[src_step];
      AscendC::DataCopy(dst, src, kWindowLanes);
    }
    Order<HardEvent::MTE3_V>();
  }

  const Formula formula_;
  const LocalTensor<float> room_, pixel_;
};

}  // namespace ascops::windows
