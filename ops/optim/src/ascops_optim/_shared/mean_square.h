// RMSProp's moving average of squared gradients, and the root that it divides by.
#pragma once

#include "averages.h"

namespace ascops {

enum class Risk { kNone, kOverflow, kOverflowOrUnderflow };  // Of the squares.

// Faded, or a plain product where `keep` is known not to be 0.
template <bool kMayForget>
__aicore__ inline auto Decayed(float keep, const Value& state) {
  if constexpr (kMayForget) {
    return Faded(keep, state);
  } else {
    return keep * state;
  }
}

template <Risk kRisk, bool kMayForget = true>
struct MeanSquare {
  // Updates `average`, and gives sqrt(average' + epsilon - mean^2).
  __aicore__ inline Value Root(Value& average, const Value& grad,
                               const Value* mean = nullptr) const {
    const Value kept = Decayed<kMayForget>(decay.keep, average);
    average = kept + decay.gain * grad * grad;  // The bare square may overflow.
    Value root = average + epsilon;
    if (InRange(root)) {
      // Rounding may leave a steady gradient's variance below 0.
      if (mean) root = Max(root - *mean * *mean, 0);
      root = Sqrt(root);
    } else {  // A square is beyond a float's range: work in a unit near each root.
      const Value unit = Max(Min(Sqrt(root), 0x1p80f), 0x1p-80f);
      root = (kept + epsilon) / unit / unit + decay.gain * grad / unit / unit * grad;
      if (mean) root = Max(root - (*mean / unit) * (*mean / unit), 0);
      root = Sqrt(root) * unit;
    }
    return root;
  }

  __aicore__ inline bool InRange(const Value& squares) const {
    if constexpr (kRisk == Risk::kNone) return true;
    const bool is_finite = Throughout(squares < kNearOverflow);
    return kRisk == Risk::kOverflow ? is_finite : is_finite & Throughout(squares > least);
  }

  Decay decay;
  float epsilon;
  float least = 0.0f;  // A square up to this is taken to have underflowed.
};

}  // namespace ascops
