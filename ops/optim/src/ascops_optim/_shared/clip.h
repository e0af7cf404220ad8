// How CAME clips its update, u.
#pragma once

#include "averages.h"

namespace ascops {

// In a whole step, sum_square_u has a second element for when the first overflows: the sum of the
// squares of u times this.
constexpr float kShrinkU = 0x1p-80f;

// Only the vector pipe has a root. Call it while no other TPipe lives.
__aicore__ inline float RootOf(float square) {
  AscendC::TPipe pipe;
  Frame frame(Scratch<float>(pipe, 2 * kRepeatFloats), 2, 1);
  Value value(frame);
  value = square;
  return ReadScalar(Value(Sqrt(value)).data);
}

// What u is multiplied by: 1 / max(1, size / threshold).
__aicore__ inline float ClipScale(float size, float threshold) {
  return threshold > 0.0f && size > threshold ? threshold / size : 1.0f;
}

}  // namespace ascops
