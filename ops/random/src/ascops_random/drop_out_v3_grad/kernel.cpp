// Also the second half of DropOutV3.
//
// Build: drop_out_v3_grad<FLOATS>
#include "ascops/elementwise.h"

namespace ascops {

struct Masking {
  __aicore__ inline void operator()(const Value& x, const Marks& kept, Value& y) const {
    y = scale;
    kept.Select(y, y, 0.0f);
    y *= x;
  }

  float scale;
};

template <typename T>
__global__ __vector__ void drop_out_v3_grad(GM_ADDR grad_y, GM_ADDR mask, GM_ADDR scale,
                                            GM_ADDR grad_x, MapTiling t) {
  Map(t, Masking{ScalarAt(scale)}, In<T>(grad_y), BitsIn<uint8_t>(mask), Out<T>(grad_x));
}

}  // namespace ascops
