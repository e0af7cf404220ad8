// How thread functions read labels.
#pragma once

#include "ascops/simt.h"

namespace ascops {

// Labels are uint8_t, int32_t or int64_t. Every thread takes the same branch, which costs less
// than three times the instantiations.
__simt_callee__ inline int64_t LabelAt(GM_ADDR labels, int32_t label_bytes, int64_t index) {
  if (label_bytes == 8) return ((__gm__ int64_t*)labels)[index];
  if (label_bytes == 4) return ((__gm__ int32_t*)labels)[index];
  return labels[index];
}

}  // namespace ascops
