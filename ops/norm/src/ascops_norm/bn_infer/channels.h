// BNInfer's parameters in UB, as y = (x * gain - mean) * factor + offset.
//
// The gain is nearly always 1, and then no kernel multiplies by it. Where scale / sqrt(variance +
// epsilon) or x - mean could leave the range of float, it is a power of two that is taken out of
// the factor and put into the mean.
#pragma once

#include "ascops/sums.h"
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

namespace {

constexpr float kLargestFloat = 0x1.fffffep127f;

__aicore__ inline float Magnitude(float value) { return value < 0.0f ? -value : value; }

// One channel's parameters, as scalars.
struct Channel {
  template <typename T>
  __aicore__ inline void Apply(const LocalTensor<float>& ys, TileReader<T>& x_in, int64_t at,
                               int32_t count, bool gained) const {
    const auto xs = x_in.Load(at, count);
    if (gained) {
      Muls(xs, xs, gain, count);
      PipeBarrier<PIPE_V>();
    }
    Adds(xs, xs, -mean, count);
    Duplicate(ys, offset, count);
    PipeBarrier<PIPE_V>();
    Axpy(ys, xs, factor, count);
    x_in.Release();
  }

  float gain = 1.0f, mean = 0.0f, factor = 0.0f, offset = 0.0f;
};

// The gain, mean and factor that keep every step in range.
__aicore__ inline Channel InRange(float scale, float root, float mean, float offset) {
  constexpr float kGain = 0x1p96f;
  const float factor = scale / root, size = Magnitude(factor);
  if (root > 0.0f && root <= kLargestFloat && scale != 0.0f && Magnitude(scale) <= kLargestFloat) {
    // A product that overflowed could cancel an infinite offset. Only its sign matters then.
    if (Magnitude(offset) > kLargestFloat) return {0.5f, mean / 2, scale < 0.0f ? -0.5f : 0.5f};
    if (size < 0x1p-100f) return {1.0f / kGain, mean / kGain, scale * kGain / root};
    if (size > kLargestFloat / 2) {
      if (Magnitude(mean) <= 0x1p30f) return {kGain, mean * kGain, scale / (root * kGain)};
      // Any x but so large a mean itself is far enough from it for y to overflow.
      return {1.0f, mean, scale < 0.0f ? -kLargestFloat : kLargestFloat};
    }
  }
  if (Magnitude(mean) > 0x1p100f) return {0.5f, mean / 2, factor * 2};
  return {1.0f, mean, factor};
}

// The parameters of a run of channels.
class Channels {
 public:
  // `span` is the most that are loaded at once.
  __aicore__ inline Channels(TPipe& pipe, GM_ADDR scales, GM_ADDR offsets, GM_ADDR means,
                             GM_ADDR variances, int32_t span, float epsilon)
      : gain(Scratch<float>(pipe, WholeRepeats(span))),
        factor(Scratch<float>(pipe, WholeRepeats(span))),
        offset(Scratch<float>(pipe, WholeRepeats(span))),
        mean(Scratch<float>(pipe, WholeRepeats(span))),
        spare(Scratch<float>(pipe, WholeRepeats(span))),
        scale_in_(Global<float>(scales)),
        offset_in_(Global<float>(offsets)),
        mean_in_(Global<float>(means)),
        variance_in_(Global<float>(variances)),
        probe_(Scratch<float>(pipe, 1)),
        span_(span),
        epsilon_(epsilon) {}

  // They are then ready for the vector and the scalar pipe.
  __aicore__ inline void Load(int64_t first, int32_t count) {
    Order<HardEvent::V_MTE2>();  // Either pipe may still be reading the last run.
    Order<HardEvent::S_MTE2>();
    CopyIn(factor, scale_in_[first], count);
    CopyIn(offset, offset_in_[first], count);
    CopyIn(mean, mean_in_[first], count);
    CopyIn(spare, variance_in_[first], count);
    Order<HardEvent::MTE2_V>();
    Adds(spare, spare, epsilon_, count);
    PipeBarrier<PIPE_V>();
    Sqrt(spare, spare, count);
    PipeBarrier<PIPE_V>();
    Div(factor, factor, spare, count);
    gained = !Ordinary(count) && FindGains(first, count);
  }

  // Moves the `window` of loaded channels, if it must, to hold `channel`.
  __aicore__ inline void Reach(Range& window, int64_t channel, int64_t channels) {
    if (channel >= window.begin && channel < window.end) return;
    window.begin = channel - channel % span_;
    window.end = Lesser(window.begin + span_, channels);
    Load(window.begin, window.end - window.begin);
  }

  // Loads `real` channels and pads them to `count`. `spare` becomes a bit mask of the real ones.
  __aicore__ inline void LoadPadded(int64_t first, int32_t real, int32_t count) {
    const auto mask = spare.ReinterpretCast<uint32_t>();
    PipeBarrier<PIPE_V>();
    Duplicate(gain, 0.0f, count);
    Duplicate(factor, 0.0f, count);
    Duplicate(offset, 0.0f, count);
    Duplicate(mean, 0.0f, count);
    if (real > 0) Load(first, real);
    Duplicate(mask, 0u, count);
    PipeBarrier<PIPE_V>();
    if (real > 0) Duplicate(mask, ~0u, real);
    PipeBarrier<PIPE_V>();
  }

  __aicore__ inline Channel At(int32_t index) const {
    return {gained ? gain.GetValue(index) : 1.0f, mean.GetValue(index), factor.GetValue(index),
            offset.GetValue(index)};
  }

  LocalTensor<float> gain, factor, offset, mean, spare;
  bool gained = false;  // Otherwise every gain is 1, and `gain` holds nothing.

 private:
  static __aicore__ inline int32_t WholeRepeats(int32_t count) {
    return CeilDiv(count, kRepeatFloats) * kRepeatFloats;
  }

  // Whether every factor and mean is so far inside the range that its square is too.
  __aicore__ inline bool Ordinary(int32_t count) const {
    PipeBarrier<PIPE_V>();
    Mul(gain, factor, factor, count);
    PipeBarrier<PIPE_V>();
    ReduceMin(probe_, gain, spare, count);
    const float least = ReadScalar(probe_);
    MulAddDst(gain, mean, mean, count);
    PipeBarrier<PIPE_V>();
    ReduceSum(probe_, gain, spare, count);
    return ReadScalar(probe_) <= kLargestFloat && least > 0.0f;
  }

  // The slow way to the factors. It says whether any gain is not 1.
  __aicore__ inline bool FindGains(int64_t first, int32_t count) const {
    // The sum under a root may overflow, or be subnormal, which a chip's Sqrt may take for 0.
    for (int32_t i = 0; i < count; ++i) {
      const float variance = variance_in_.GetValue(first + i), sum = variance + epsilon_;
      const float by = sum > kLargestFloat ? 0.5f : Magnitude(sum) < 0x1p-100f ? 0x1p32f : 1.0f;
      spare.SetValue(i, by > 1.0f ? sum * by * by : variance * by * by + epsilon_ * by * by);
      gain.SetValue(i, by);
    }
    Order<HardEvent::S_V>();
    Sqrt(spare, spare, count);
    Order<HardEvent::V_S>();
    bool any = false;
    for (int32_t i = 0; i < count; ++i) {
      const float root = spare.GetValue(i) / gain.GetValue(i);
      const Channel channel =
          InRange(scale_in_.GetValue(first + i), root, mean.GetValue(i), offset.GetValue(i));
      gain.SetValue(i, channel.gain);
      mean.SetValue(i, channel.mean);
      factor.SetValue(i, channel.factor);
      any = any || channel.gain != 1.0f;
    }
    Order<HardEvent::S_V>();
    return any;
  }

  GlobalTensor<float> scale_in_, offset_in_, mean_in_, variance_in_;
  LocalTensor<float> probe_;
  int32_t span_;
  float epsilon_;
};

}  // namespace

}  // namespace ascops
