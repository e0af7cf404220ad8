// Build: batch_norm<{float|half}>
#include "ascops/channels.h"

namespace ascops {

struct BatchNorm {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> x, const Value& weight,
                                    Value& running_mean, Channel<3> y, Value& mean,
                                    Value& variance) const {
    mean = channels.Mean(x);
    variance = channels.Mean((x - mean) * (x - mean));
    mean *= 0.25f;  // In place, so the sum must have finished reading it.
    running_mean = 0.75f * running_mean + mean;
    mean *= 4;
    const Value factor = weight / Sqrt(variance + epsilon);
    channels.Store(y = (x - mean) * factor + running_mean);
  }

  float epsilon;
};

struct BatchNormTiling {
  ChannelsTiling driver;
  float epsilon;
};

template <typename T>
__global__ __vector__ void batch_norm(GM_ADDR x, GM_ADDR weight, GM_ADDR running_mean, GM_ADDR y,
                                      GM_ADDR mean, GM_ADDR variance, GM_ADDR workspace,
                                      BatchNormTiling t) {
  ForEachChannel(t.driver, workspace, BatchNorm{t.epsilon}, In<T>(x), ChannelIn<T>(weight),
                 ChannelInOut<float>(running_mean), Out<T>(y), ChannelOut<float>(mean),
                 ChannelOut<T>(variance));
}

}  // namespace ascops
