// Moving averages, and the scalars that go with them.
#pragma once

#include "ascops/elementwise.h"

namespace ascops {

// A sum of squares that is not below this is taken to have overflowed.
constexpr float kNearOverflow = 0x1p127f;

// A rate as two factors, for before a product or quotient and after it, so that only
// a result can overflow.
struct Rate {
  __aicore__ inline Rate(float rate)
      : before(rate > -1.0f && rate < 1.0f ? rate : 1.0f),
        after(rate > -1.0f && rate < 1.0f ? 1.0f : rate) {}

  float before, after;
};

// The weights of a moving average: average' = keep * average + gain * value.
struct Decay {
  float keep, gain;
};

// With `is_gain` the scalar is 1 - beta, which a float holds far better than it does 0.9999.
__aicore__ inline Decay DecayOf(float scalar, bool is_gain) {
  return is_gain ? Decay{1.0f - scalar, scalar} : Decay{scalar, 1.0f - scalar};
}

// Overrides the three attributes that schedulers change.
__aicore__ inline void ReadSchedule(GM_ADDR schedule, float& lr, float& momentum, float& decay) {
  const auto values = Global<float>(schedule);
  lr = values.GetValue(0);
  momentum = values.GetValue(1);
  decay = values.GetValue(2);
}

}  // namespace ascops
