// Group norm shares it, with each image's channels as channels of their own. Batch norm's groups
// are single channels, and it alone has running statistics.
//
// Build: normalise<FLOATS>
#include "../_shared/moments.h"
#include "ascops/channels.h"

namespace ascops {

struct NormaliseTiling {
  ChannelsTiling driver;
  float root_epsilon;
  float momentum;
  float keep;
  float unbiased_momentum;
};

// What is not inlined is compiled once for all dtypes.
struct Normalise : Moments {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> x, const Value& scale,
                                    const Value& offset, Value& running_mean, Value& running_var,
                                    Channel<5> y, Value& mean, Value& rstd) const {
    Value& deviation = rstd;
    channels.SumBoth(mean, x * share, deviation, x * x);
    if (!FromSquares(mean, deviation)) Measure(channels, x, mean, deviation);
    if (channels.OnlySums()) return;
    Finish(mean, deviation, running_mean, running_var);
    // Nothing is folded into the offset or the scale: that could cancel digits, or overflow.
    const Halving half(mean);
    const Value twice = rstd * 2;
    channels.Store(y = half(x) * twice * scale + offset);
  }

  // Turns the sum of squares into the deviation, and says whether that is good. Within two
  // deviations of 0, the mean cancels few of their digits.
  __attribute__((noinline)) __aicore__ bool FromSquares(const Value& mean, Value& squares) const {
    const Value variance = squares * share - mean * mean;
    squares = Sqrt(Abs(variance));
    return TileSum(variance) < kHuge && TileMin(variance) + slack * slack > 1 / kHuge &&
           TileMin(4 * variance - mean * mean) >= 0;
  }

  // Turns the deviation into rstd.
  __attribute__((noinline)) __aicore__ void Finish(const Value& mean, Value& deviation,
                                                   Value& running_mean, Value& running_var) const {
    if (tracks) {
      running_mean = Faded(t.keep, running_mean) + t.momentum * mean;
      running_var = Faded(t.keep, running_var) + t.unbiased_momentum * deviation * deviation;
    }
    AddInSquares(deviation, t.root_epsilon);
    deviation = 1 / deviation;
  }

  const NormaliseTiling& t;
  bool tracks;
};

template <typename T>
__global__ __vector__ void normalise(GM_ADDR x, GM_ADDR scales, GM_ADDR offsets,
                                     GM_ADDR running_mean, GM_ADDR running_var, GM_ADDR y,
                                     GM_ADDR mean, GM_ADDR rstd, GM_ADDR workspace,
                                     NormaliseTiling t) {
  const Moments moments{t.driver.inverse_count, 0, t.root_epsilon > 0 ? t.root_epsilon : 0};
  ForEachChannel(t.driver, workspace, Normalise{moments, t, running_mean != nullptr}, In<T>(x),
                 RepeatedIn<float>(scales), RepeatedIn<float>(offsets),
                 Optional(ChannelInOut<float>(running_mean)),
                 Optional(ChannelInOut<float>(running_var)), Out<T>(y), GroupOut<float>(mean),
                 GroupOut<float>(rstd));
}

}  // namespace ascops
