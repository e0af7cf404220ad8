// rstd = 1 / sqrt(mean(x^2) + epsilon), for any x that its type can hold.
//
// The square of a float can overflow or vanish. That shows in the rstd, and such a row is summed
// again after it is multiplied by a gain: a power of two, which changes no digit.
#pragma once

#include "ascops/sums.h"

namespace ascops {

using namespace AscendC;

namespace {

constexpr float kLargestRstd = 0x1p50f;  // That needs no gain; the smallest is its inverse.
constexpr float kGain = 0x1p96f;

// The square of every half is an ordinary float.
template <typename T>
constexpr bool kMayNeedGain = !IsSameType<T, half>::value;

template <typename T>
__aicore__ inline float GainFor(float rstd) {
  if (!kMayNeedGain<T>) return 1.0f;
  return rstd > kLargestRstd ? kGain : rstd < 1.0f / kLargestRstd ? 1.0f / kGain : 1.0f;
}

// The same, from mean(x^2) + epsilon.
template <typename T>
__aicore__ inline float GainForMean(float mean) {
  constexpr float kLargest = kLargestRstd * kLargestRstd;
  if (!kMayNeedGain<T>) return 1.0f;
  return mean > kLargest ? 1.0f / kGain : mean < 1.0f / kLargest ? kGain : 1.0f;
}

// rstd = 1 / sqrt(means), after all earlier vector work. It leaves the roots in `means`.
__aicore__ inline void InvertRoots(const LocalTensor<float>& rstd, const LocalTensor<float>& means,
                                   int32_t count) {
  PipeBarrier<PIPE_V>();
  Sqrt(means, means, count);
  Duplicate(rstd, 1.0f, count);
  PipeBarrier<PIPE_V>();
  Div(rstd, rstd, means, count);
}

struct RstdRule {
  // From sums of squares, whose place the roots take.
  __aicore__ inline void Apply(const LocalTensor<float>& rstd, const LocalTensor<float>& sums,
                               int32_t count, float gain = 1.0f) const {
    Muls(sums, sums, inverse_cols, count);
    PipeBarrier<PIPE_V>();
    Adds(sums, sums, epsilon * gain * gain, count);
    InvertRoots(rstd, sums, count);
  }

  float inverse_cols, epsilon;
};

// x * rstd = (x * gain) * factor.
struct Rstd {
  float gain, factor;
};

// One row's, whose product also goes to dst[0]. `row.SumSquares(gain)` gives the sum in UB.
template <typename T, typename Row>
__aicore__ inline Rstd FindRstd(const RstdRule& rule, const LocalTensor<float>& dst, Row& row) {
  rule.Apply(dst, row.SumSquares(1.0f), 1);
  const float plain = ReadScalar(dst), gain = GainFor<T>(plain);
  if (gain == 1.0f) return {gain, plain};
  rule.Apply(dst, row.SumSquares(gain), 1, gain);
  const float factor = ReadScalar(dst);
  Muls(dst, dst, gain, 1);
  return {gain, factor};
}

}  // namespace

}  // namespace ascops
