// y = x. Both 16-bit types widen to float exactly, so every conversion rounds once.
//
// Build: cast<FLOATS, FLOATS>
#include "ascops/elementwise.h"

namespace ascops {

struct Conversion {
  __aicore__ inline void operator()(const Value& x, Value& y) const { y = x; }
};

template <typename From, typename To>
__global__ __vector__ void cast(GM_ADDR x, GM_ADDR y, MapTiling t) {
  Map(t, Conversion(), In<From>(x), Out<To>(y));
}

}  // namespace ascops
