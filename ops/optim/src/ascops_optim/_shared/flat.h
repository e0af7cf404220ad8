// How an element-wise kernel walks its arrays: one range, cut across cores and then into tiles.
#pragma once

#include "ascops/tiles.h"

namespace ascops {

struct FlatTiling {
  int64_t elements;
  int32_t tile;
  int32_t buffers;
  uint32_t narrow;    // RMSProp: a bit for each scalar that has the state's 16-bit type.
  bool nesterov;      // Keras momentum.
  bool has_momentum;  // PyTorch's RMSProp: whether it keeps momentum_buffer,
  bool centered;      // and grad_avg.
};

// Calls work.Step(at, count) for each of this core's tiles. As in kernel.h, tiles of one repeat get
// a loop in which the count is a constant: kStep, for a kernel that does better with less.
template <int32_t kStep = kRepeatFloats, typename Work>
__aicore__ inline void ForEachTile(Work& work, const FlatTiling& t) {
  const Range share = ShareOf(t.elements, t.tile);
  int64_t at = share.begin;
  if (t.tile == kRepeatFloats) {
    for (; at + kStep <= share.end; at += kStep) work.Step(at, kStep);
  }
  for (; at < share.end; at += t.tile) work.Step(at, Lesser<int64_t>(t.tile, share.end - at));
}

}  // namespace ascops
