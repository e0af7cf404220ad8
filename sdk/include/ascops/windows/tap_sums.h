// ForEachTap: for each tap, a sum over all the outputs.
//
// A chip takes a row of pixels under one tap in each call. A CPU takes a step: a few taps of 16
// lanes, whose sums stay in its registers while a tile's pixels go by.
#pragma once

#include "ascops/sums.h"
#include "ascops/windows/foresight.h"
#include "ascops/windows/pixels.h"

namespace ascops::windows {

template <typename Formula>
class TapAdder {
 public:
  __aicore__ inline TapAdder(AscendC::TPipe& pipe, const WindowsTiling& t, const Formula& formula)
      : formula_(formula),
        room_(
            Scratch<float>(pipe, t.joined ? kWindowStepTaps * kWindowLanes : t.tile[1] * t.lanes)),
        t_(t) {}

  // Adds one term to each of sums[tap, lane], from the item's patch and tile. It comes after all
  // earlier vector work.
  __attribute__((noinline)) __aicore__ void Add(LocalTensor<float> sums, LocalTensor<float> x,
                                                LocalTensor<float> y, const Item& item) {
    const auto& [_, lanes, tile, patch] = item;
    const int32_t width = t_.lanes, each = t_.joined ? kWindowStepTaps : 1;
    const Steps row_steps{tile.columns * width, patch.columns * width, 0};
    const Phase down = Axis(t_, 0).At(0, tile.top, tile.rows, patch.top, row_steps);
    const Phase across = Axis(t_, 1).At(0, tile.left, tile.columns, patch.left, {width, width, 0});
    const int32_t taps = down.taps * across.taps;
    for (int32_t tap = 0, i = 0, j = 0; tap < taps; tap += each) {
      const int32_t real = Lesser(each, taps - tap);
      int32_t offsets[kWindowStepTaps] =
          {};  // A short last step takes the first tap for the others.
      for (int32_t k = 0; k < real; ++k) {
        offsets[k] = i * down.tap_step + j * across.tap_step;
        if (++j == across.taps) j = 0, ++i;
      }
      if (!t_.joined) ByRows(sums[tap * width], x[offsets[0]], y, lanes.count, down, across);
      for (int32_t lane = 0; t_.joined && lane < lanes.count; lane += kWindowLanes) {
        TakeStep(sums[tap * width + lane], x[lane], y[lane], offsets, real, down, across);
      }
    }
  }

  Foresight x_foresight, y_foresight;

 private:
  __aicore__ inline void ByRows(const LocalTensor<float>& sums, const LocalTensor<float>& x,
                                const LocalTensor<float>& y, int32_t lanes, const Phase& down,
                                const Phase& across) const {
    const int32_t width = t_.lanes, count = across.outputs;
    InOrder();
    AscendC::Duplicate(room_, 0.0f, count * width);
    Pixels columns(room_, lanes, count, width);
    for (int32_t row = 0; row < down.outputs; ++row) {
      formula_(columns, Pixels(x[row * down.x_step], lanes, count, across.x_step),
               Pixels(y[row * down.y_step], lanes, count, width));
    }
    if (count > 1) {  // The columns meet first, so that `sums` gets one term for a tile.
      InOrder();
      AscendC::Add(room_, room_[width], room_, lanes, count - 1,
                   AscendC::BinaryRepeatParams(1, 1, 1, 0, width / 8, 0));
    }
    Pixels(sums, lanes) += Pixels(room_, lanes);
  }

  __attribute__((noinline, flatten)) __aicore__ void TakeStep(
      LocalTensor<float> sums, LocalTensor<float> x, LocalTensor<float> y,
      const int32_t (&offsets)[kWindowStepTaps], int32_t real, Phase down, Phase across) {
    OwnRoom<kWindowStepTaps * kWindowLanes * sizeof(float)> room;
    const LocalTensor<float> held = room.For(room_);
    LocalTensor<float> taps[kWindowStepTaps];
    InOrder();
    ASCOPS_UNROLLED
    for (int32_t k = 0; k < kWindowStepTaps; ++k) {
      AscendC::Duplicate(held[k * kWindowLanes], 0.0f, kWindowLanes);
      taps[k] = x[offsets[k]];
    }
    for (int32_t row = 0; row < down.outputs; ++row) {
      int32_t x_at = row * down.x_step, y_at = row * down.y_step;
      for (int32_t left = across.outputs; left > 0; left -= kWindowStepPixels) {
        const int32_t pixels = Lesser(left, kWindowStepPixels);
        x_foresight.Advance(pixels);
        y_foresight.Advance(pixels);
        for (int32_t i = 0; i < pixels; ++i) {
          ASCOPS_UNROLLED
          for (int32_t k = 0; k < kWindowStepTaps; ++k) {
            Pixels sum(held[k * kWindowLanes]);
            formula_(sum, Pixels(taps[k][x_at]), Pixels(y[y_at]));
          }
          x_at += across.x_step, y_at += across.y_step;
        }
      }
    }
    ASCOPS_UNROLLED
    for (int32_t k = 0; k < kWindowStepTaps; ++k) {
      if (k >= real) break;
      Pixels(sums[k * t_.lanes]) += Pixels(held[k * kWindowLanes]);
    }
  }

  const Formula formula_;
  const LocalTensor<float> room_;
  const WindowsTiling& t_;
};

// `parts` is [part, block of lanes, tap, lane].
template <typename T, typename Formula>
__aicore__ inline void SumTaps(const WindowsTiling& t, const Formula& formula, GM_ADDR x_address,
                               GM_ADDR y_address, const GlobalTensor<float>& parts) {
  const Images<T> x(x_address, t.planes, t.x_channels, t.x_size);
  const Images<T> y(y_address, t.planes, t.y_channels, t.y_size);
  const int32_t lanes = t.lanes, taps = t.taps[0] * t.taps[1];
  AscendC::TPipe pipe;
  ImageReader<T> reader(pipe, t);
  Patch patch(pipe, t, 0.0f);
  const LocalTensor<float> outputs = Scratch<float>(pipe, t.tile[0] * t.tile[1] * lanes);
  TapAdder<Formula> adder(pipe, t, formula);
  Totals sums(pipe, taps * lanes);

  Tour tour(t, true);
  const Item &item = tour.item, &next = tour.next;
  const int64_t in_a_block = t.images * tour.in_an_image;
  const Range share = ShareOf(int64_t{t.parts} * tour.blocks);
  for (int64_t i = share.begin; i < share.end; ++i) {
    const Range part = PartOf(in_a_block, i / tour.blocks, t.parts);
    const int64_t first = i % tour.blocks * in_a_block;
    sums.Start(taps * lanes);
    for (tour.Start({first + part.begin, first + part.end}); tour.Advance(); sums.Count()) {
      if (tour.Foresees()) {
        const int64_t work = PixelsOf(item) * CeilDiv(taps, kWindowStepTaps);
        adder.x_foresight.Expect(x, next.image, next.patch.Within(t.x_size), next.Sources(t), work);
        adder.y_foresight.Expect(y, next.image, next.tile, next.lanes, work);
      }
      const LocalTensor<float> pixels = patch.Load(reader, x, item);
      reader.Load(outputs, item.tile.columns * lanes, y, item.image, item.tile, item.lanes);
      adder.Add(sums.Recent(), pixels, outputs, item);
    }
    const LocalTensor<float> total = sums.Finish();
    Order<HardEvent::V_MTE3>();
    Runs<float>{taps, item.lanes.count, lanes, lanes}.Out(parts[i * taps * lanes], total);
    Order<HardEvent::MTE3_V>();
  }
}

}  // namespace ascops::windows
