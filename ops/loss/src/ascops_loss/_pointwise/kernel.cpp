// Brings the operands of a point-wise loss to one dtype and shape. steps.py is its tiling.
//
// Build: convert_floats<FLOATS, float>
// Build: convert_floats<float, {half|bfloat16_t}>
// Build: spread_floats
// Build: add_up_floats
#include "pointwise.h"

namespace ascops {

struct Scaled {
  __aicore__ inline void operator()(const Value& x, Value& y) const { y = x * scale; }

  float scale;
};

template <typename From, typename To>
__global__ __vector__ void convert_floats(GM_ADDR x, GM_ADDR y, PointwiseTiling t) {
  Map(t.map, Scaled{t.scale}, In<From>(x), Out<To>(y));
}

// The axes of y, innermost first, and the step in x along each. The first step is 0 or 1.
struct Axes {
  int64_t sizes[8];
  int64_t steps[8];
};

struct SpreadTiling {
  MapTiling map;
  Axes axes;
};

// The scalar unit does this, since a run may be of any length and vector calls start on blocks.
struct Spread : Positional {
  __aicore__ inline void operator()(Value& y) const {
    const Value filled(*y.frame);
    const int32_t count = TileCount(y);
    Order<HardEvent::V_S>();
    for (int32_t i = 0; i < count;) {
      const int64_t at = TileStart(y) + i, first = Source(at);
      const int32_t run = Lesser<int64_t>(count - i, axes.sizes[0] - at % axes.sizes[0]);
      for (int32_t j = 0; j < run; ++j) {
        filled.data.SetValue(i + j, x.GetValue(axes.steps[0] == 0 ? first : first + j));
      }
      i += run;
    }
    Order<HardEvent::S_V>();
    y = filled;
  }

  __aicore__ inline int64_t Source(int64_t at) const {
    int64_t offset = 0;
    for (int32_t axis = 0; at > 0; at /= axes.sizes[axis++]) {
      offset += at % axes.sizes[axis] * axes.steps[axis];
    }
    return offset;
  }

  GlobalTensor<float> x;
  Axes axes;
};

__global__ __vector__ void spread_floats(GM_ADDR x, GM_ADDR y, SpreadTiling t) {
  Map(t.map, Spread{{}, Global<float>(x), t.axes}, Out<float>(y));
}

__global__ __vector__ void add_up_floats(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                         PointwiseTiling t) {
  Map(t.map, workspace, Scaled{t.scale}, RepeatedIn<float>(x), Sum<float>(y));
}

}  // namespace ascops
