// Group norm shares the two passes over the elements. Its channels are those of each image.
//
// Build: channel_{moments|normalise}<FLOATS>
// Build: batch_statistics
#include "../_shared/moments.h"
#include "ascops/channels.h"
#include "ascops/elementwise.h"

namespace ascops {

struct ChannelMoments : Moments {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> x, Value& mean,
                                    Value& deviation) const {
    Value& variance = deviation;
    channels.SumBoth(mean, x * share, variance, x * x);
    variance = variance * share - mean * mean;
    // Within two deviations of 0, the mean cancels few digits of the squares. So one pass will do.
    if (TileSum(variance) < kHuge && TileMin(variance) + slack * slack > 1 / kHuge &&
        TileMin(4 * variance - mean * mean) >= 0) {
      deviation = Sqrt(variance);
    } else {
      Measure(channels, x, mean, deviation);
    }
  }
};

struct MomentsTiling {
  ChannelsTiling driver;
  float root_epsilon;
};

template <typename T>
__global__ __vector__ void channel_moments(GM_ADDR x, GM_ADDR means, GM_ADDR deviations,
                                           GM_ADDR workspace, MomentsTiling t) {
  ForEachChannel(t.driver, workspace, ChannelMoments{{t.driver.inverse_count, 0, t.root_epsilon}},
                 In<T>(x), ChannelOut<float>(means), ChannelOut<float>(deviations));
}

struct StatisticsTiling {
  MapTiling map;
  float root_epsilon;
  float momentum;
  float keep;
  float unbiased_momentum;
};

struct BatchStatistics {
  __aicore__ inline void operator()(const Value& mean, Value& deviation, Value& rstd,
                                    Value& running_mean, Value& running_var) const {
    if (tracks) {
      running_mean = Faded(t.keep, running_mean) + t.momentum * mean;
      running_var = Faded(t.keep, running_var) + t.unbiased_momentum * deviation * deviation;
    }
    AddInSquares(deviation, t.root_epsilon);
    rstd = 1 / deviation;
  }

  StatisticsTiling t;
  bool tracks;
};

__global__ __vector__ void batch_statistics(GM_ADDR means, GM_ADDR deviations, GM_ADDR rstds,
                                            GM_ADDR running_mean, GM_ADDR running_var,
                                            StatisticsTiling t) {
  Map(t.map, BatchStatistics{t, running_mean != nullptr}, In<float>(means), In<float>(deviations),
      Out<float>(rstds), Optional(InOut<float>(running_mean)), Optional(InOut<float>(running_var)));
}

// Nothing is folded into the offset or the scale: that could cancel digits, or overflow.
struct Normalise {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> x, const Value& mean,
                                    Value& rstd, const Value& scale, const Value& offset,
                                    Channel<5> y) const {
    const Halving half(mean);
    rstd *= 2;
    channels.Store(y = half(x) * rstd * scale + offset);
  }
};

template <typename T>
__global__ __vector__ void channel_normalise(GM_ADDR x, GM_ADDR means, GM_ADDR rstds,
                                             GM_ADDR scales, GM_ADDR offsets, GM_ADDR y,
                                             ChannelsTiling t) {
  ForEachChannel(t, Normalise(), In<T>(x), ChannelIn<float>(means), ChannelIn<float>(rstds),
                 ChannelIn<float>(scales), ChannelIn<float>(offsets), Out<T>(y));
}

}  // namespace ascops
