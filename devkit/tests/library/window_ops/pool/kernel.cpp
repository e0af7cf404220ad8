// Build: pool
#include "ascops/windows.h"

namespace ascops {

struct PoolTiling {
  WindowsTiling windows;
  bool adds;
};

struct Largest : Maximising {
  __aicore__ inline void operator()(Pixels& y, const Pixels& x) const { y = Max(y, x); }
};

struct Total : Summing {
  __aicore__ inline void operator()(Pixels& y, const Pixels& x) const { y += x; }
};

__global__ __vector__ void pool(GM_ADDR x, GM_ADDR y, PoolTiling t) {
  if (t.adds) return ForEachWindow(t.windows, Total(), In<float>(x), Out<float>(y));
  ForEachWindow(t.windows, Largest(), In<float>(x), Out<float>(y));
}

}  // namespace ascops
