// Which pixels of x the outputs read. A tile is a rectangle of outputs, and its patch is what their
// windows cover. Pairs are for the height and the width.
#pragma once

#include "ascops/kernel.h"
#include "ascops/tilings.h"

namespace ascops::windows {

struct Rectangle {
  // Its part in an image of that size. The rows or the columns may be 0 or fewer.
  __aicore__ inline Rectangle Within(const int32_t (&size)[2]) const {
    const int32_t row = top < 0 ? 0 : top, column = left < 0 ? 0 : left;
    return {row, column, Lesser(top + rows, size[0]) - row,
            Lesser(left + columns, size[1]) - column};
  }

  int32_t top, left, rows, columns;
};

// Which channels are in UB. The lanes from `count` on hold nothing of use.
struct Lanes {
  __aicore__ inline int64_t Channel(int32_t lane) const { return (first + lane * step) / repeat; }
  __aicore__ inline int32_t Span() const { return Channel(count - 1) - Channel(0) + 1; }
  __aicore__ inline bool InARow() const { return step == 1 && repeat == 1; }

  int32_t first, count, step = 1, repeat = 1;
};

// Along one axis, the floats from a position to the next.
struct Steps {
  int32_t y, x, weight;
};

// Along one axis, evenly spaced outputs and the taps that they have in common. It counts floats.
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

// The height or the width.
class Axis {
 public:
  __aicore__ inline Axis(const WindowsTiling& t, int32_t axis)
      : taps_(t.taps[axis]),
        stride_(t.stride[axis]),
        dilation_(t.dilation[axis]),
        before_(t.before[axis]),
        period_(t.period[axis]),
        backward_(t.backward) {}

  // The first position of x that output `at` or a later one reads.
  __aicore__ inline int32_t Begin(int32_t at) const {
    if (!backward_) return at * stride_ - before_;
    const int32_t reach = at + before_ - (taps_ - 1) * dilation_;
    return reach > 0 ? CeilDiv(reach, stride_) : reach / stride_;
  }

  // The one after the last that those before output `at` read.
  __aicore__ inline int32_t End(int32_t at) const {
    if (backward_) return (at - 1 + before_) / stride_ + 1;
    return (at - 1) * stride_ - before_ + (taps_ - 1) * dilation_ + 1;
  }

  // Going backward, only outputs that lie a stride apart have the same taps. So nothing is put
  // between the pixels of x, where it would meet the weights.
  __aicore__ inline int32_t Phases(int32_t outputs) const {
    return backward_ ? Lesser(stride_, outputs) : 1;
  }

  // Of the outputs from `first` on, in a patch from `begin` on.
  __aicore__ inline Phase At(int32_t phase, int32_t first, int32_t outputs, int32_t begin,
                             const Steps& steps) const {
    const auto [y, x, weight] = steps;
    if (!backward_) {
      const int32_t start = Begin(first) - begin;
      return {outputs, 0, y, start * x, stride_ * x, taps_, dilation_ * x, 0, weight};
    }
    int32_t tap = 0, reach = first + phase + before_;
    for (; tap < taps_ && reach % stride_ != 0; ++tap) reach -= dilation_;
    return {CeilDiv(outputs - phase, stride_),
            phase * y,
            stride_ * y,
            (reach / stride_ - begin) * x,
            x,
            CeilDiv(taps_ - tap, period_),
            -(period_ * dilation_ / stride_) * x,
            tap * weight,
            period_ * weight};
  }

 private:
  const int32_t taps_, stride_, dilation_, before_, period_;
  const bool backward_;
};

// A lane is a channel of y. If y has more channels than x, several lanes read each of those. If it
// has fewer, a lane takes in several, one in each pass.
__aicore__ inline int32_t Passes(const WindowsTiling& t) {
  return CeilDiv(t.x_channels, t.y_channels);
}

// A tile of some channels of one image.
struct Item {
  // The channels of x that a pass reads.
  __aicore__ inline Lanes Sources(const WindowsTiling& t, int32_t pass = 0) const {
    const int32_t passes = Passes(t);
    return {lanes.first * passes + pass, lanes.count, passes, CeilDiv(t.y_channels, t.x_channels)};
  }

  int64_t image;
  Lanes lanes;
  Rectangle tile, patch;
};

// The items in order. It knows the next while one is in hand.
class Tour {
 public:
  // With `by_lanes`, all images come before the next block of lanes.
  __aicore__ inline Tour(const WindowsTiling& t, bool by_lanes)
      : blocks(CeilDiv(t.y_channels, t.lanes)),
        in_a_row(CeilDiv(t.y_size[1], t.tile[1])),
        in_an_image(int64_t{CeilDiv(t.y_size[0], t.tile[0])} * in_a_row),
        t_(t),
        by_lanes_(by_lanes) {}

  __aicore__ inline void Start(const Range& items) {
    rest_ = items;
    next = ItemAt(items.begin);
  }

  // Starts on this core's share of them all.
  __aicore__ inline void Start() { Start(ShareOf(t_.images * blocks * in_an_image)); }

  __aicore__ inline bool Advance() {
    if (rest_.begin == rest_.end) return false;
    item = next;
    next = ItemAt(++rest_.begin);
    return true;
  }

  // Whether a CPU should ask for what the next item reads.
  __aicore__ inline bool Foresees() const { return t_.foresees && rest_.begin < rest_.end; }

  const int32_t blocks, in_a_row;
  const int64_t in_an_image;
  Item item, next;

 private:
  __attribute__((noinline)) __aicore__ Item ItemAt(int64_t index) const {
    const int64_t tile = index % in_an_image, i = index / in_an_image;
    const int32_t first = (by_lanes_ ? i / t_.images : i % blocks) * t_.lanes;
    const int32_t top = tile / in_a_row * t_.tile[0], left = tile % in_a_row * t_.tile[1];
    const int32_t bottom = Lesser(top + t_.tile[0], t_.y_size[0]);
    const int32_t right = Lesser(left + t_.tile[1], t_.y_size[1]);
    const Axis down(t_, 0), across(t_, 1);
    const int32_t row = down.Begin(top), column = across.Begin(left);
    return {by_lanes_ ? i % t_.images : i / blocks,
            {first, Lesser(t_.lanes, t_.y_channels - first)},
            {top, left, bottom - top, right - left},
            {row, column, down.End(bottom) - row, across.End(right) - column}};
  }

  const WindowsTiling& t_;
  const bool by_lanes_;
  Range rest_{};
};

}  // namespace ascops::windows
