// y = bias + x * filter.
//
// Build: conv2d_v2<FLOATS>
// Build: conv2d_v2_transpose<{float|half}>
// Build for AVX-512 too.
#include "../_shared/correlation.h"
#include "../_shared/transposition.h"

namespace ascops {

namespace {

__aicore__ inline Side Forward(const CorrelationTiling& t, int32_t axis) {
  return {WalkAlong(t, axis), 0, t.y_pitch[axis], 0, t.weight_pitch[axis]};
}

// An image with few channels would leave most of each strip empty. So the taps of one axis serve
// as channels. In NHWC they are the width's, whose channels follow each other. In NCHW they are the
// height's, and the planes of the real channels take their place as taps.
//
// A copy cannot put padding between channels. Each output at the border goes by itself, with only
// the taps that lie in the image.
template <typename T>
__aicore__ inline void ComputeFolded(Correlation<T>& correlation, const CorrelationTiling& t) {
  const int32_t axis = t.folded_axis, tap_channels = t.channels / t.taps[axis];
  const Side whole = Forward(t, axis), other = Forward(t, 1 - axis);
  const Walk& walk = whole.walk;
  for (int32_t output = 0; output < walk.outputs;) {
    const Walk one = walk.Part(output, 1, 0, walk.taps);
    const Stretch taps(one, true);
    const int32_t inside = taps.end - taps.begin;
    const int32_t room = walk.size - 1 - one.first - (walk.taps - 1) * walk.dilation;
    Side side = whole;
    side.walk = walk.Part(output, inside == walk.taps ? room / walk.stride + 1 : 1, taps.begin, 1);
    side.walk.size *= t.planes;
    side.walk.taps = t.planes;
    side.walk.dilation = walk.size;
    side.y_start = output * whole.y_pitch;
    side.weight_start = taps.begin * tap_channels * t.weight_pitch[kChannelAxis];
    correlation.Compute(axis == 0 ? side : other, axis == 0 ? other : side, inside * tap_channels);
    output += side.walk.outputs;
  }
}

}  // namespace

// The bias is float.
template <typename T>
__global__ __cube__ void conv2d_v2(GM_ADDR x, GM_ADDR filter, GM_ADDR bias, GM_ADDR y,
                                   CorrelationTiling t) {
  AscendC::TPipe pipe;
  Correlation<T> correlation(pipe, t, x, filter, bias, y);
  if (t.folded_axis >= 0) return ComputeFolded(correlation, t);
  correlation.Compute(Forward(t, 0), Forward(t, 1), t.channels);
}

template <typename T>
__global__ __vector__ void conv2d_v2_transpose(GM_ADDR source, GM_ADDR target,
                                               TranspositionTiling t) {
  TransposeMatrices<T>(t, source, target);
}

}  // namespace ascops
