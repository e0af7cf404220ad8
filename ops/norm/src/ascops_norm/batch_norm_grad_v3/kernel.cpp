// With h = (x - mean) * rstd, dx = (dy * scale - shift - h * slope) * rstd. Group norm shares the
// two passes over the elements.
//
// Build: channel_{sums|gradient}<FLOATS>
// Build: batch_terms
// Build: frozen_rstd
#include "../_shared/moments.h"
#include "ascops/channels.h"
#include "ascops/elementwise.h"

namespace ascops {

struct ChannelSums {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> dy, Channel<1> x,
                                    const Value& mean, Value& rstd, Value& dscale,
                                    Value& doffset) const {
    const Halving half(mean);
    rstd *= 2;
    channels.SumBoth(dscale, half(x) * rstd * dy, doffset, dy);
  }
};

template <typename T>
__global__ __vector__ void channel_sums(GM_ADDR dy, GM_ADDR x, GM_ADDR means, GM_ADDR rstds,
                                        GM_ADDR dscales, GM_ADDR doffsets, GM_ADDR workspace,
                                        ChannelsTiling t) {
  ForEachChannel(t, workspace, ChannelSums(), In<T>(dy), In<T>(x), ChannelIn<float>(means),
                 ChannelIn<float>(rstds), ChannelOut<float>(dscales), ChannelOut<float>(doffsets));
}

struct BatchTerms {
  __aicore__ inline void operator()(const Value& scale, const Value& dscale, const Value& doffset,
                                    Value& shift, Value& slope) const {
    shift = doffset * share * scale;
    slope = dscale * share * scale;
  }

  float share;
};

struct TermsTiling {
  MapTiling map;
  float share;
};

__global__ __vector__ void batch_terms(GM_ADDR scales, GM_ADDR dscales, GM_ADDR doffsets,
                                       GM_ADDR shifts, GM_ADDR slopes, TermsTiling t) {
  Map(t.map, BatchTerms{t.share}, In<float>(scales), In<float>(dscales), In<float>(doffsets),
      Out<float>(shifts), Out<float>(slopes));
}

struct ChannelGradient {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> dy, Channel<1> x,
                                    const Value& mean, const Value& rstd, const Value& scale,
                                    const Value& shift, Value& slope, Channel<7> dx) const {
    const Halving half(mean);
    slope *= rstd * -2;
    channels.Store(dx = (half(x) * slope + dy * scale - shift) * rstd);
  }
};

template <typename T>
__global__ __vector__ void channel_gradient(GM_ADDR dy, GM_ADDR x, GM_ADDR means, GM_ADDR rstds,
                                            GM_ADDR scales, GM_ADDR shifts, GM_ADDR slopes,
                                            GM_ADDR dx, ChannelsTiling t) {
  ForEachChannel(t, ChannelGradient(), In<T>(dy), In<T>(x), ChannelIn<float>(means),
                 ChannelIn<float>(rstds), ChannelIn<float>(scales), ChannelIn<float>(shifts),
                 ChannelIn<float>(slopes), Out<T>(dx));
}

struct FrozenRstd {
  __aicore__ inline void operator()(const Value& variance, Value& rstd) const {
    // The sum may overflow, or be subnormal, which a chip's Sqrt takes for 0.
    const Value gain = Where(Abs(variance) + epsilon < 1 / kOrdinary, 0x1p32f, 0.5f);
    rstd = gain / Sqrt(variance * gain * gain + epsilon * gain * gain);
  }

  float epsilon;
};

struct FrozenTiling {
  MapTiling map;
  float epsilon;
};

__global__ __vector__ void frozen_rstd(GM_ADDR variances, GM_ADDR rstds, FrozenTiling t) {
  Map(t.map, FrozenRstd{t.epsilon}, In<float>(variances), Out<float>(rstds));
}

}  // namespace ascops
