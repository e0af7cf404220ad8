// The mean and the deviation of a row or a channel, for any elements that a float can hold.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

template <typename A>
__aicore__ inline auto Squared(const Term<A>& a) {
  return a * a;
}

// For (x - mean) / 2, which cannot overflow, and is one multiply-add.
class Halving {
 public:
  __aicore__ inline explicit Halving(const Value& mean) : shift_(mean * -0.5f) {}

  template <typename X>
  __aicore__ inline auto operator()(const Term<X>& x) const {
    return x * 0.5f + shift_;
  }

 private:
  const Value shift_;
};

// Sizes between this and its inverse have squares that a float can add up.
constexpr float kOrdinary = 0x1p50f;

// The power of two that makes a size ordinary.
template <typename A>
__aicore__ inline Value GainFor(const Term<A>& size) {
  constexpr float kGain = 0x1p96f;
  return Where(size > kOrdinary, 1 / kGain, Where(size < 1 / kOrdinary, kGain, 1));
}

// An epsilon comes as its root, with its sign.
__aicore__ inline float SizeOfRoot(float root) { return root < 0 ? -root : root; }

// a = sqrt(a^2 + b * |b|), for a size a.
__aicore__ inline void AddInSquares(Value& a, float b) {
  const Value gain = GainFor(a + SizeOfRoot(b));
  a *= gain;
  a = Sqrt(a * a + (gain * b) * (gain * SizeOfRoot(b))) / gain;
}

struct Moments {
  static constexpr float kHuge = kOrdinary * kOrdinary;

  // It is positive if the variance is not tiny, and the mean is within 64 deviations of 0.
  __aicore__ inline static auto Margin(const Value& mean, const Value& variance) {
    return variance - (Squared(mean * (1.0f / 64)) + 1 / kHuge);
  }

  // root = sqrt(variance + added * |added|). It starts from `mean`, the sum of x * share, and takes
  // three reductions, of which two are rare.
  template <typename Driver, typename X>
  __aicore__ inline void Measure(Driver& driver, X x, Value& mean, Value& root) const {
    Value variance = driver.Mean(Squared(x - mean));
    variance += added * SizeOfRoot(added);
    root = Sqrt(variance);
    variance += slack * slack;
    if (TileSum(variance) < kHuge && TileMin(Margin(mean, variance)) > 0) return;
    // Squares overflowed or vanished, or the mean's last digits matter. The elements are multiplied
    // by a power of two, and measured again from the first mean.
    const Value margin = Where(variance < kHuge, Margin(mean, variance), 0);
    Value gain = GainFor(root + slack);
    gain = Where(Abs(mean) > 0x1p20f, Min(gain, 1), gain);  // Such elements are equal or far apart.
    Value centre = Where(Abs(mean) <= kLargest, mean * gain, 0);
    Value& deviation = variance;
    Recentre(driver, x * gain, centre, deviation);
    deviation = Sqrt(deviation) / gain;
    AddInSquares(deviation, added);
    // The others in the tile keep their bits.
    mean = Where(margin > 0, mean, centre / gain);
    root = Where(margin > 0, root, deviation);
  }

  // Moves a centre that is near the mean onto it, and gives the variance.
  template <typename Driver, typename X>
  __aicore__ inline static void Recentre(Driver& driver, const X& x, Value& centre,
                                         Value& variance) {
    variance = driver.Mean(Rarely(), x - centre);
    // What a float cannot hold of the mean would count as variance.
    const Value lost = centre + variance - centre - variance;
    centre += variance;
    variance = driver.Mean(Rarely(), Squared(x - centre));
    variance -= Min(lost * lost, variance);
  }

  float share;  // Of one element in the mean. A plain sum could overflow.
  float added;
  float slack;  // What a later step will add, and so makes a smaller root harmless.
};

}  // namespace ascops
