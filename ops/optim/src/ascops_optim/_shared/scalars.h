// An optimizer's scalars. They are tensors, so a schedule can change them without a new plan.
#pragma once

#include "ascops/sums.h"
#include "ascops/tiles.h"

namespace ascops {

// A sum of squares that is not below this is taken to have overflowed.
constexpr float kNearOverflow = 0x1p127f;

template <int32_t kCount>
struct Scalars {
  float values[kCount];
};

// Scalar i is a T if bit i of `narrow` is set, and otherwise a float. It takes 64 bytes of UB.
template <typename T = float, int32_t kCount>
__aicore__ inline Scalars<kCount> ReadScalars(AscendC::TPipe& pipe,
                                              GM_ADDR const (&addresses)[kCount],
                                              uint32_t narrow = 0) {
  const auto wide = Scratch<float>(pipe, Pitch<float>(1) * kCount);
  const auto stored = Scratch<T>(pipe, Pitch<T>(1) * kCount);
  for (int32_t i = 0; i < kCount; ++i) {
    if (narrow >> i & 1) {
      CopyIn(stored[i * Pitch<T>(1)], Global<T>(addresses[i]), 1);
    } else {
      CopyIn(wide[i * Pitch<float>(1)], Global<float>(addresses[i]), 1);
    }
  }
  if (narrow != 0) {
    Order<HardEvent::MTE2_V>();
    for (int32_t i = 0; i < kCount; ++i) {
      if (narrow >> i & 1) Widen(wide[i * Pitch<float>(1)], stored[i * Pitch<T>(1)], 1);
    }
    Order<HardEvent::V_S>();  // It follows the first event, so it covers the float copies too.
  } else {
    Order<HardEvent::MTE2_S>();
  }
  Scalars<kCount> scalars;
  for (int32_t i = 0; i < kCount; ++i) scalars.values[i] = wide.GetValue(i * Pitch<float>(1));
  return scalars;
}

// The weights of a moving average: average' = keep * average + gain * value.
struct Decay {
  // With `is_gain` the scalar is 1 - beta, which a float holds far better than it does 0.9999.
  __aicore__ inline Decay(float scalar, bool is_gain)
      : keep(is_gain ? 1.0f - scalar : scalar), gain(is_gain ? scalar : 1.0f - scalar) {}

  float keep;
  float gain;
};

// A rate as two factors, for before a division and after it, so that only a result can overflow.
struct Rate {
  __aicore__ inline Rate(float rate)
      : before(rate > -1.0f && rate < 1.0f ? rate : 1.0f), after(before == rate ? 1.0f : rate) {}

  float before;
  float after;
};

// In a whole step, sum_square_u has a second element for when the first overflows: the sum of the
// squares of u times this.
constexpr float kShrinkU = 0x1p-80f;

// What CAME multiplies u by: 1 / max(1, size / threshold), where the size of u is its mean square
// or, with `root`, its root mean square in that `unit`. It takes 32 bytes of UB.
__aicore__ inline float ClipScale(AscendC::TPipe& pipe, float mean_square, float threshold,
                                  bool root, float unit = 1.0f) {
  const auto slot = Scratch<float>(pipe, 1);
  float size = mean_square;
  if (root) {
    AscendC::Duplicate(slot, mean_square, 1);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Sqrt(slot, slot, 1);  // Only the vector pipe has it.
    size = ReadScalar(slot) * unit;
  }
  return threshold > 0.0f && size > threshold ? threshold / size : 1.0f;
}

}  // namespace ascops
