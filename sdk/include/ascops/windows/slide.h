// The two walks of ForEachWindow.
#pragma once

#include "ascops/windows/fold.h"

namespace ascops::windows {

// Computes those outputs from their patch, with `line` pixels in a row. All dtypes share it.
template <typename Formula>
__attribute__((noinline)) __aicore__ void FoldChunk(Folder<Formula>& folder, const WindowsTiling& t,
                                                    const InUb& operands, const Rectangle& outputs,
                                                    int32_t line, const Rectangle& patch) {
  const Axis rows(t, 0), columns(t, 1);
  const int32_t lanes = t.lanes;
  const Steps row_steps{line * lanes, patch.columns * lanes, t.taps[1] * lanes};
  for (int32_t i = 0; i < rows.Phases(outputs.rows); ++i) {
    const Phase down = rows.At(i, outputs.top, outputs.rows, patch.top, row_steps);
    for (int32_t j = 0; j < columns.Phases(outputs.columns); ++j) {
      const Phase across =
          columns.At(j, outputs.left, outputs.columns, patch.left, {lanes, lanes, lanes});
      if (t.joined) {
        folder.BySteps(operands, down, across);
      } else {
        folder.ByRows(operands, down, across);
      }
    }
  }
}

template <typename T, typename Formula>
class Slider {
 public:
  // `weights` and `start` may be null.
  __aicore__ inline Slider(AscendC::TPipe& pipe, const WindowsTiling& t, const Formula& formula,
                           GM_ADDR x, GM_ADDR weights, GM_ADDR start, GM_ADDR y)
      : t_(t),
        x_(x, t.planes, t.x_channels, t.x_size),
        y_(y, t.planes, t.y_channels, t.y_size),
        all_weights_(weights),
        all_starts_(start),
        weights_(Scratch<float>(pipe, t.taps[0] * t.taps[1] * t.lanes)),
        start_(Scratch<float>(pipe, t.lanes)),
        reader_(pipe, t),
        folder_(pipe, formula),
        tour_(t, t.planes) {  // Planes keep their weights for longer so, and pixels their lines.
    if (t.stream) y_.data.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    if (!start) AscendC::Duplicate(start_, Formula::Start(), t.lanes);
    tour_.Start();
  }

  // Each patch comes into UB, and its tile leaves a chunk of rows at a time.
  __aicore__ inline void ByPatches(AscendC::TPipe& pipe) {
    ImageWriter<T> writer(pipe, t_, y_);
    Patch patch(pipe, t_, Formula::Start());
    const LocalTensor<float> y = Scratch<float>(pipe, t_.staged);
    const int32_t passes = Passes(t_);
    while (tour_.Advance()) {
      const Item &item = tour_.item, &next = tour_.next;
      const Rectangle& tile = item.tile;
      if (tour_.Foresees()) {
        folder_.foresight.Expect(x_, next.image, next.patch.Within(t_.x_size), next.Sources(t_),
                                 PixelsOf(item));
      }
      for (int32_t pass = 0; pass < passes; ++pass) {
        LoadWeights(pass);
        const LocalTensor<float> x = patch.Load(reader_, x_, item, pass);
        const InUb operands{y, x, start_, weights_, item.lanes.count, pass > 0};
        for (int32_t row = 0; row < tile.rows; row += t_.chunk_rows) {
          const int32_t rows = Lesser(t_.chunk_rows, tile.rows - row);
          const Rectangle chunk{tile.top + row, tile.left, rows, tile.columns};
          FoldChunk(folder_, t_, operands, chunk, writer.Line(tile.columns), item.patch);
          if (pass == passes - 1) writer.Store(item.image, chunk, item.lanes, y);
        }
      }
    }
  }

  // For a CPU and float pixels, of which all channels are lanes: each step copies what it needs,
  // and its copies join its arithmetic. With no patch to hold padding, the borders leave out taps.
  __aicore__ inline void InPlace() {
    const Axis rows(t_, 0), columns(t_, 1);
    const int32_t lanes = t_.lanes, x_row = x_.row;
    const Steps row_steps{int32_t(y_.row), x_row, t_.taps[1] * lanes};
    while (tour_.Advance()) {
      if (tour_.Foresees()) ForeseeInPlace();
      const auto& [image, _, tile, patch] = tour_.item;
      LoadWeights(0);
      const InGlobal operands{y_.data[y_.Corner(image, tile)],
                              x_.data[image * x_.image],
                              start_,
                              weights_,
                              lanes,
                              false};
      for (int32_t i = 0; i < rows.Phases(tile.rows); ++i) {
        Phase below = rows.At(i, tile.top, tile.rows, 0, row_steps);
        while (below.outputs > 0) {
          const Phase down = below.TakeWithin(t_.x_size[0] * x_row);
          for (int32_t j = 0; j < columns.Phases(tile.columns); ++j) {
            Phase beyond = columns.At(j, tile.left, tile.columns, 0, {lanes, lanes, lanes});
            while (beyond.outputs > 0) {
              const Phase across = beyond.TakeWithin(x_row);
              const bool turned = across.outputs == 1;  // A border's column steps downwards.
              folder_.BySteps(operands, turned ? across : down, turned ? down : across);
            }
          }
        }
      }
    }
  }

 private:
  // Asks for the rows of the next patch that this one lacks.
  __aicore__ inline void ForeseeInPlace() {
    const Item &item = tour_.item, &next = tour_.next;
    Rectangle fresh = next.patch.Within(t_.x_size);
    const int32_t shared = item.patch.top + item.patch.rows - fresh.top;
    if (next.tile.top > item.tile.top && next.tile.left == item.tile.left && shared > 0) {
      fresh.top += shared, fresh.rows -= shared;
    }
    const int32_t tap_rows = t_.backward ? CeilDiv(t_.taps[0], t_.stride[0]) : t_.taps[0];
    folder_.foresight.Expect(x_, next.image, fresh, next.lanes, PixelsOf(item) * tap_rows);
  }

  // And the starts, unless the last item had the same.
  __attribute__((noinline)) __aicore__ void LoadWeights(int32_t pass) {
    const Lanes& lanes = tour_.item.lanes;
    const int32_t passes = Passes(t_), first = lanes.first * passes + pass;
    if (held_ == first) return;
    held_ = first;
    if (all_weights_) {
      const int32_t size[2] = {1, t_.taps[0] * t_.taps[1]};
      const Images<T> weights(all_weights_, t_.tap_planes, t_.y_channels * passes, size);
      reader_.Load(weights_, 0, weights, 0, {0, 0, 1, size[1]}, {first, lanes.count, passes});
    }
    if (all_starts_) {
      const int32_t size[2] = {1, 1};
      const Images<T> starts(all_starts_, false, t_.y_channels, size);
      reader_.Load(start_, 0, starts, 0, {0, 0, 1, 1}, lanes);
    }
  }

  const WindowsTiling& t_;
  Images<T> x_, y_;
  GM_ADDR all_weights_;
  GM_ADDR all_starts_;
  const LocalTensor<float> weights_, start_;
  int32_t held_ = -1;  // The channel whose weights are in the first lane.
  ImageReader<T> reader_;
  Folder<Formula> folder_;
  Tour tour_;
};

}  // namespace ascops::windows
