// y[c] = the sum of x over everything but the channel.
//
// Build: bias_add_grad<FLOATS>
#include "ascops/channels.h"

namespace ascops {

struct BiasAddGrad {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> x, Value& y) const {
    y = channels.Sum(x);
  }
};

template <typename T>
__global__ __vector__ void bias_add_grad(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                         ChannelsTiling t) {
  ForEachChannel(t, workspace, BiasAddGrad(), In<T>(x), ChannelOut<T>(y));
}

}  // namespace ascops
