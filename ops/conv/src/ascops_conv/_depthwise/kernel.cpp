// Convolution with one input channel in each group, and its two gradients. The cube would use one
// row of each fractal, so the vector cores take them, with a channel in each lane.
//
// Build: depthwise_{convolve|correlate}<FLOATS>
#include "ascops/windows.h"

namespace ascops {

struct SumOfProducts : Summing {
  __aicore__ inline void operator()(Pixels& sum, const Pixels& a, const Pixels& b) const {
    sum += a * b;
  }
};

// The convolution or, going backward, its input gradient.
template <typename T>
__global__ __vector__ void depthwise_convolve(GM_ADDR x, GM_ADDR filter, GM_ADDR bias, GM_ADDR y,
                                              WindowsTiling t) {
  ForEachWindow(t, SumOfProducts(), In<T>(x), TapIn<T>(filter), Optional(ChannelIn<T>(bias)),
                Out<T>(y));
}

// Parts of the filter gradient.
template <typename T>
__global__ __vector__ void depthwise_correlate(GM_ADDR x, GM_ADDR out_backprop, GM_ADDR workspace,
                                               WindowsTiling t) {
  ForEachTap(t, SumOfProducts(), In<T>(x), In<T>(out_backprop), TapSum(workspace));
}

}  // namespace ascops
