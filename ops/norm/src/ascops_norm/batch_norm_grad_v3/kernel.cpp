// With h = (x - mean) * rstd and g = dy * scale, dx = (g - mean(g) - h * mean(g * h)) * rstd.
// Group norm shares it.
//
// Build: normalise_grad<FLOATS>
// Build: frozen_rstd
#include "../_shared/moments.h"
#include "ascops/channels.h"
#include "ascops/elementwise.h"

namespace ascops {

struct NormaliseGrad {
  template <typename Channels>
  __aicore__ inline void operator()(Channels& channels, Channel<0> dy, Channel<1> x,
                                    const Value& mean, const Value& rstd, const Value& scale,
                                    Channel<5> dx, Value& dscale, Value& doffset) const {
    const Halving half(mean);
    const Value twice = rstd * 2;
    channels.SumBoth(dscale, half(x) * twice * dy, doffset, dy);
    if (!stores) return;
    const Value shift = channels.Pool(doffset * -share * scale);
    Value slope = channels.Pool(dscale * share * scale);
    slope *= -twice;
    channels.Store(dx = (shift + dy * scale + half(x) * slope) * rstd);
  }

  float share;  // Of one element in its group.
  bool stores;
};

template <typename T>
__global__ __vector__ void normalise_grad(GM_ADDR dy, GM_ADDR x, GM_ADDR mean, GM_ADDR rstd,
                                          GM_ADDR scales, GM_ADDR dx, GM_ADDR dscales,
                                          GM_ADDR doffsets, GM_ADDR workspace, ChannelsTiling t) {
  ForEachChannel(t, workspace, NormaliseGrad{t.inverse_count, dx != nullptr}, In<T>(dy), In<T>(x),
                 GroupIn<float>(mean), GroupIn<float>(rstd), RepeatedIn<float>(scales), Out<T>(dx),
                 ChannelOut<float>(dscales), ChannelOut<float>(doffsets));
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
