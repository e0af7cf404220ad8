// y = (x - mean) * factor + offset, with factor = scale / sqrt(variance + epsilon).
// The mean is not folded into the offset: that would cancel digits when it is large.
//
// Build: bn_infer<FLOATS>
#include "ascops/channels.h"

namespace ascops {

// What is not inlined is compiled once for all dtypes.
struct BNInfer {
  static constexpr float kTiny = 0x1p-100f, kGain = 0x1p96f;

  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> x, const Value& scale,
                                    const Value& offset, Value& mean, const Value& variance,
                                    Channel<5> y) const {
    Value factor = scale / Sqrt(variance + epsilon);
    if (!Ordinary(factor, mean)) {
      const Value gain = BringInRange(factor, mean, scale, variance, offset);
      if (TileSum(Abs(gain - 1)) > 0) {
        return channels.Store(Rarely(), y = (x * gain - mean) * factor + offset);
      }
    }
    channels.Store(y = (x - mean) * factor + offset);
  }

  // Whether every factor and mean is so far inside the range that its square is too.
  __attribute__((noinline)) __aicore__ inline static bool Ordinary(const Value& factor,
                                                                   const Value& mean) {
    const Value square = factor * factor;
    return TileMin(square) > 0 && TileSum(square + mean * mean) <= kLargest;
  }

  // The sum under the root may overflow, or be subnormal, which a chip's Sqrt takes for 0.
  __aicore__ inline Value Root(const Value& variance) const {
    const Value sum = variance + epsilon;
    Value root = Where(sum < kTiny, Sqrt(sum * 0x1p64f) * 0x1p-32f, Sqrt(sum));
    root = Where(sum > kLargest, Sqrt(variance * 0.25f + epsilon / 4) * 2, root);
    return root;
  }

  // Where the factor or x - mean could leave the range of float, takes a power of two out of the
  // factor and puts it into the mean. It returns that gain, by which x must be multiplied.
  __attribute__((noinline)) __aicore__ inline Value BringInRange(Value& factor, Value& mean,
                                                                 const Value& scale,
                                                                 const Value& variance,
                                                                 const Value& offset) const {
    const Value root = Root(variance);
    // It is 0 unless both are finite and not 0. Those channels need no help.
    Value sign = Where(Abs(scale) * 0.5f + root <= kLargest, Where(scale < 0, -1, 1), 0);
    sign = Where(Min(Abs(scale), root) > 0, sign, 0);
    // A chip's Div takes a subnormal scale for 0, which would give NaN over a root of 0.
    factor = Where(root == 0, scale * kGain, scale) / root;
    // A product that overflowed could cancel an infinite offset. Only its sign matters then.
    factor = Where(Abs(offset * sign) > kLargest, sign * 0.25f, factor);
    const Value size = Where(sign == 0, 1, Abs(factor));

    Value gain = Where(Abs(mean) > 1 / kTiny, 0.5f, 1);
    factor /= gain;
    gain = Where(size < kTiny, 1 / kGain, gain);
    factor = Where(size < kTiny, scale * kGain / root, factor);
    // Any x but so large a mean itself is far enough from it for y to overflow.
    gain = Where(size > kLargest / 2, Where(Abs(mean) <= 0x1p30f, kGain, 1), gain);
    factor = Where(size > kLargest / 2, sign * kLargest, factor);
    factor = Where(gain > 1, scale / (root * kGain), factor);
    mean *= gain;
    return gain;
  }

  float epsilon;
};

struct BNInferTiling {
  ChannelsTiling driver;
  float epsilon;
};

template <typename T>
__global__ __vector__ void bn_infer(GM_ADDR x, GM_ADDR scale, GM_ADDR offset, GM_ADDR mean,
                                    GM_ADDR variance, GM_ADDR y, BNInferTiling t) {
  ForEachChannel(t.driver, BNInfer{t.epsilon}, In<T>(x), ChannelIn<float>(scale),
                 ChannelIn<float>(offset), ChannelIn<float>(mean), ChannelIn<float>(variance),
                 Out<T>(y));
}

}  // namespace ascops
