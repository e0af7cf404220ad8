// The window driver: a window slides over each channel of some images, and a formula takes in its
// taps one by one. docs/library.md is the manual, and `ascops.drivers.windows` the twin.
#pragma once

#include "ascops/formula/arrays.h"
#include "ascops/windows/slide.h"
#include "ascops/windows/tap_sums.h"

namespace ascops {

// A number for each tap of each channel.
template <typename T>
using TapIn = ColumnIn<T>;
using TapSum = ColumnSum<float>;

namespace windows {

template <typename Formula>
struct Unweighted : Formula {
  __aicore__ inline void operator()(Pixels& y, const Pixels& x, const Pixels&) const {
    Formula::operator()(y, x);
  }
};

}  // namespace windows

// Each output begins as its channel's `start`, or as Formula::Start() if that is absent, and
// formula(y, x, weight) takes in each tap of its window.
template <typename Formula, typename T>
__aicore__ inline void ForEachWindow(const WindowsTiling& t, const Formula& formula, In<T> x,
                                     TapIn<T> weights, ChannelIn<T> start, Out<T> y) {
  AscendC::TPipe pipe;
  windows::Slider<T, Formula> slider(pipe, t, formula, x.address, weights.address, start.address,
                                     y.address);
  if constexpr (kIsFloat<T>) {
    if (t.patch == 0) return slider.InPlace();
  }
  slider.ByPatches(pipe);
}

// The same for formula(y, x).
template <typename Formula, typename T>
__aicore__ inline void ForEachWindow(const WindowsTiling& t, const Formula& formula, In<T> x,
                                     Out<T> y) {
  const windows::Unweighted<Formula> unweighted{formula};
  ForEachWindow(t, unweighted, x, TapIn<T>(nullptr), ChannelIn<T>(nullptr), y);
}

// For each tap, formula(sum, x, y) adds what every output and its pixel under that tap give.
template <typename Formula, typename T>
__aicore__ inline void ForEachTap(const WindowsTiling& t, const Formula& formula, In<T> x, In<T> y,
                                  TapSum parts) {
  windows::SumTaps<T>(t, formula, x.address, y.address, Global<float>(parts.address));
}

}  // namespace ascops
