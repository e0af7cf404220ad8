#pragma once

#include "../../inc/scalars.h"

struct CompactTiling {
  uint32_t count;
  float limit;
};

using Floats = AscendC::GlobalTensor<float>;

__aicore__ inline uint32_t Compact(const CompactTiling& t, Floats x, Floats kept, Floats total) {
  uint32_t found = 0;
  for (uint32_t i = 0; i < t.count; ++i) {
    if (x.GetValue(i) <= t.limit) continue;
    kept.SetValue(found++, x.GetValue(i));
    total.SetValue(0, total.GetValue(0) + x.GetValue(i));
  }
  return found;
}
