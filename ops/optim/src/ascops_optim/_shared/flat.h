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

// This core's tiles: `for (FlatTile tile(t); tile.Next();)`.
class FlatTile {
 public:
  __aicore__ inline explicit FlatTile(const FlatTiling& t)
      : share_(ShareOf(t.elements, t.tile)), tile_(t.tile) {}

  __aicore__ inline bool Next() {
    at = share_.begin;
    count = Lesser<int64_t>(tile_, share_.end - at);
    share_.begin += count;
    return count > 0;
  }

  int64_t at = 0;
  int32_t count = 0;

 private:
  Range share_;
  int32_t tile_;
};

}  // namespace ascops
