// The part of an image that some outputs of a convolution read, brought into L1 for img2col.
#pragma once

#include "ascops/cube.h"

namespace ascops {

// In a tiling's pitches, after the row's and the column's.
constexpr int32_t kChannelAxis = 2, kGroupAxis = 3, kImageAxis = 4, kFilterAxis = 4;

// Along the height or the width, output o reads position first + o * stride + tap * dilation.
struct Walk {
  int32_t size;  // Positions outside [0, size) are zeros.
  int32_t first;
  int32_t outputs;
  int32_t taps;
  int32_t stride;
  int32_t dilation;
  int64_t pitch;  // The elements from one position to the next.

  __aicore__ inline Walk Part(int32_t output, int32_t most_outputs, int32_t tap,
                              int32_t most_taps) const {
    Walk part = *this;
    part.first += output * stride + tap * dilation;
    part.outputs = Lesser(most_outputs, outputs - output);
    part.taps = Lesser(most_taps, taps - tap);
    return part;
  }
};

// That of a whole convolution.
template <typename Tiling>
__aicore__ inline Walk WalkAlong(const Tiling& t, int32_t axis) {
  return {t.x_size[axis], -t.before[axis],  t.y_size[axis], t.taps[axis],
          t.stride[axis], t.dilation[axis], t.x_pitch[axis]};
}

// The positions of a walk that L1 gets: `count` of them, `step` apart.
struct Stretch {
  __aicore__ inline Stretch(const Walk& walk, bool may_skip)
      : stride(walk.outputs > 1 ? walk.stride : 1), dilation(walk.taps > 1 ? walk.dilation : 1) {
    if (may_skip && (walk.outputs == 1 || walk.taps == 1)) {
      step = stride * dilation;
      stride = dilation = 1;
    }
    count = (walk.outputs - 1) * stride + (walk.taps - 1) * dilation + 1;
    begin = Before(-walk.first);
    end = Before(walk.size - walk.first);
  }

  // How many of them lie less than `distance` beyond the first.
  __aicore__ inline int32_t Before(int32_t distance) const {
    return distance <= 0 ? 0 : Lesser(count, (distance - 1) / step + 1);
  }

  int32_t stride, dilation;  // In steps.
  int32_t step = 1;
  int32_t count;
  int32_t begin, end;  // Those between lie in the image.
};

// Loads what the walks read of some channels, and gives the img2col of it: a row for each output,
// and columns in the order [strip of channels, row tap, column tap, channel].
//
// Padding is written out in L1, since img2col's own is too narrow for an input gradient.
template <typename T>
__aicore__ inline AscendC::LoadData3DParamsV2<T> LoadWindow(const LocalTensor<T>& l1,
                                                            const GlobalTensor<T>& image,
                                                            int32_t channels, int64_t channel_pitch,
                                                            const Walk& down, const Walk& across) {
  const Stretch rows(down, true), columns(across, channel_pitch == 1);
  const int32_t strips = CeilDiv(channels, kStrip<T>), pixels = rows.count * columns.count;
  const Matrix line{columns.end - columns.begin, channels, columns.step * across.pitch,
                    channel_pitch};
  const int32_t inside = (rows.end - rows.begin) * line.rows;
  if (inside < pixels) ClearStrips(l1, strips, pixels);
  if (inside > 0) {
    if (inside < pixels) AscendC::PipeBarrier<PIPE_MTE2>();
    const int64_t corner = (down.first + rows.begin * rows.step) * down.pitch +
                           (across.first + columns.begin * columns.step) * across.pitch;
    const Series lines{rows.end - rows.begin, rows.step * down.pitch, columns.count, 1};
    LoadMatrix(l1[(rows.begin * columns.count + columns.begin) * kStrip<T>], image[corner], line,
               pixels, lines);
  }

  AscendC::LoadData3DParamsV2<T> params;
  params.l1H = rows.count;
  params.l1W = columns.count;
  params.channelSize = strips * kStrip<T>;
  params.mExtension = down.outputs * across.outputs;
  params.kExtension = strips * down.taps * across.taps * kStrip<T>;
  params.strideH = rows.stride;
  params.strideW = columns.stride;
  params.filterH = down.taps;
  params.filterW = across.taps;
  params.dilationFilterH = rows.dilation;
  params.dilationFilterW = columns.dilation;
  return params;
}

}  // namespace ascops
