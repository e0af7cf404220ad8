// How an element-wise kernel walks its arrays: one range, cut across cores and then into tiles.
#pragma once

#include "ascops/tiles.h"

struct FlatTiling {
  int64_t elements;
  int32_t tile;
  int32_t buffers;
  uint32_t narrow;  // RMSProp: a bit for each scalar that has the state's 16-bit type.
  bool nesterov;    // Keras momentum.
};

namespace ascops {

// Calls work.Step(at, count) for each of this core's tiles.
template <typename Work>
__aicore__ inline void ForEachTile(Work& work, const FlatTiling& t) {
  const Range share = ShareOf(t.elements, t.tile);
  ForEachTile(work, share.begin, share.end, t.tile);
}

}  // namespace ascops
