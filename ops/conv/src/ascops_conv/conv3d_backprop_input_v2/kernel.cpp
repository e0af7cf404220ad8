// A convolution's input gradient. Along an axis, the positions of y that are a stride apart form a
// phase, and the same taps reach them all. So each phase is a correlation of out_backprop with
// those taps in reverse, and no zeros are put between the strides.
//
// Build: conv3d_backprop_input_v2<FLOATS>
// Build for AVX-512 too.
#include "../_shared/correlation.h"

namespace ascops {

namespace {

// The positions from `start` on, `step` apart, as if no tap reached them.
__aicore__ inline Side Unreached(const CorrelationTiling& t, int32_t axis, int32_t start,
                                 int32_t step) {
  const int32_t outputs = CeilDiv(t.y_size[axis] - start, step);
  const Walk walk{t.x_size[axis], 0, outputs, 0, 1, 1, t.x_pitch[axis]};
  return {walk, start * t.y_pitch[axis], step * t.y_pitch[axis], 0, 0};
}

// Position p takes out_backprop at (p + before - tap * dilation) / stride, where that is whole.
__aicore__ inline Side Phase(const CorrelationTiling& t, int32_t axis, int32_t start) {
  const int32_t stride = t.stride[axis], dilation = t.dilation[axis];
  Side side = Unreached(t, axis, start, stride);
  int32_t period = 1;  // Of the taps that reach it.
  while (period * dilation % stride != 0) ++period;
  for (int32_t tap = t.taps[axis] - 1; tap >= 0 && tap >= t.taps[axis] - period; --tap) {
    const int32_t position = start + t.before[axis] - tap * dilation;
    if (position % stride != 0) continue;
    side.walk.first = position / stride;
    side.walk.taps = tap / period + 1;
    side.walk.dilation = period * dilation / stride;
    side.weight_start = tap * t.weight_pitch[axis];
    side.weight_pitch = -period * t.weight_pitch[axis];
  }
  return side;
}

}  // namespace

// The bias is float.
template <typename T>
__global__ __cube__ void conv3d_backprop_input_v2(GM_ADDR out_backprop, GM_ADDR filter,
                                                  GM_ADDR bias, GM_ADDR y, CorrelationTiling t) {
  AscendC::TPipe pipe;
  Correlation<T> correlation(pipe, t, out_backprop, filter, bias, y);
  for (int32_t row = 0; row < Lesser(t.stride[0], t.y_size[0]); ++row) {
    const Side down = Phase(t, 0, row);
    // Rows that no tap reaches are written whole, which is quicker.
    const int32_t phases = down.walk.taps ? Lesser(t.stride[1], t.y_size[1]) : 1;
    for (int32_t column = 0; column < phases; ++column) {
      const Side across = down.walk.taps ? Phase(t, 1, column) : Unreached(t, 1, 0, 1);
      correlation.Compute(down, across, across.walk.taps ? t.channels : 0);
    }
  }
}

}  // namespace ascops
