// Where NLLLoss and its gradient find the labelled class of a position.
#pragma once

#include "ascops/tiles.h"
#include "labels.h"

namespace ascops {

// Each sample has `inner` positions.
__simt_callee__ inline int64_t PositionStart(int64_t position, int64_t inner, int64_t batch_stride,
                                             int64_t inner_stride) {
  if (inner == 1) return position * batch_stride;
  return position / inner * batch_stride + position % inner * inner_stride;
}

}  // namespace ascops
