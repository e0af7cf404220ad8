// Where a deformable convolution's taps fall: what the operator and its gradient share.
//
// A position is an output pixel (image, row, column), and a tap is one (group, i, j) of its window.
// Coordinates within an image fit 32 bits, which the shape rules ensure; every offset has 64.
#pragma once

#include "ascops/simt.h"

struct SamplingTiling {
  int64_t images;
  int64_t offsets_strides[4];
  int64_t column_step;  // In y and its gradient: from one column's samples to the next one's,
  int64_t i_step;       // and from one row of a window to the next.
  int32_t height;
  int32_t width;
  int32_t channels;
  int32_t out_height;
  int32_t out_width;
  int32_t kernel_height;
  int32_t kernel_width;
  int32_t stride_y;
  int32_t stride_x;
  int32_t dilation_y;
  int32_t dilation_x;
  int32_t top;
  int32_t left;
  int32_t group_channels;
  int32_t taps;
  int32_t bands;  // The parts into which cores that own rows of grad_x cut an image.
  int32_t threads_x;
  int32_t threads_y;
};

namespace ascops::sampling {

using SharedTiling = const __ubuf__ SamplingTiling* __restrict__;

// Puts the tiling where threads can read it, since a thread function takes no struct.
__aicore__ inline const __ubuf__ SamplingTiling* Share(AscendC::TPipe& pipe,
                                                       const SamplingTiling& t) {
  constexpr int32_t kWords = sizeof(t) / sizeof(int32_t);
  const auto words = Scratch<int32_t>(pipe, kWords);
  for (int32_t i = 0; i < kWords; ++i) words.SetValue(i, reinterpret_cast<const int32_t*>(&t)[i]);
  Order<HardEvent::S_V>();
  return (const __ubuf__ SamplingTiling*)words.GetPhyAddr();
}

__aicore__ inline int64_t PositionsPerImage(const SamplingTiling& t) {
  return int64_t{t.out_height} * t.out_width;
}

// A position's first element in each tensor, and the top left of its window.
struct Window {
  int64_t image;
  int64_t offsets;
  int64_t samples;
  int32_t y;
  int32_t x;
};

__simt_callee__ inline Window WindowAt(SharedTiling t, int64_t position) {
  const int64_t line = position / t->out_width, image = line / t->out_height;
  const int32_t column = position - line * t->out_width, row = line - image * t->out_height;
  return {
      image * t->height * t->width * t->channels,
      image * t->offsets_strides[0] + row * t->offsets_strides[1] + column * t->offsets_strides[2],
      line * t->out_width * t->taps * t->group_channels + column * t->column_step,
      row * t->stride_y - t->top, column * t->stride_x - t->left};
}

// Counts through a window's taps without dividing.
struct Tap {
  int32_t index;
  int32_t group;
  int32_t i;
  int32_t j;
};

__simt_callee__ inline Tap TapAt(SharedTiling t, int32_t index) {
  const int32_t row = index / t->kernel_width, group = row / t->kernel_height;
  return {index, group, row - group * t->kernel_height, index - row * t->kernel_width};
}

__simt_callee__ inline Tap After(SharedTiling t, Tap tap) {
  if (tap.j + 1 < t->kernel_width) return {tap.index + 1, tap.group, tap.i, tap.j + 1};
  if (tap.i + 1 < t->kernel_height) return {tap.index + 1, tap.group, tap.i + 1, 0};
  return {tap.index + 1, tap.group + 1, 0, 0};
}

enum Plane { kPlaneX, kPlaneY, kPlaneMask };

template <typename T>
__simt_callee__ inline float Read(SharedTiling t, const __gm__ T* offsets, Window window, Tap tap,
                                  Plane plane) {
  return AsFloat(offsets[window.offsets + (plane * t->taps + tap.index) * t->offsets_strides[3]]);
}

// The two pixels on either side of a coordinate, along an axis of `size`: side 0 is `low`, and
// side 1 is the next.
struct Neighbours {
  int32_t low;
  int32_t size;
  float weight[2];
};

// The shift is split before `origin` is added, so the fraction keeps its bits in a large image.
__simt_callee__ inline Neighbours Around(int32_t origin, float shift, int32_t size) {
  constexpr float kFar = 1 << 30;  // Outside any image. NaN goes there too.
  const float bounded = fabsf(shift) < kFar ? shift : kFar;
  const float whole = floorf(bounded), fraction = bounded - whole;
  // Just below 0 the fraction is rounded, and what it lost is most of the other weight.
  const float lost = bounded - (whole + fraction);
  return {origin + int32_t(whole), size, {(1.0f - fraction) - lost, fraction}};
}

__simt_callee__ inline bool BothInside(Neighbours n) {
  return uint32_t(n.low) < uint32_t(n.size - 1);
}

// A coordinate of exactly -1 is outside the image, and so has no neighbour in it.
__simt_callee__ inline bool Inside(Neighbours n, int32_t side) {
  return uint32_t(n.low + side) < uint32_t(n.size) && (n.low >= 0 || n.weight[1] > 0.0f);
}

template <typename T>
__simt_callee__ inline Neighbours RowsOf(SharedTiling t, const __gm__ T* offsets, Window window,
                                         Tap tap) {
  return Around(window.y + tap.i * t->dilation_y, Read(t, offsets, window, tap, kPlaneY),
                t->height);
}

template <typename T>
__simt_callee__ inline Neighbours ColumnsOf(SharedTiling t, const __gm__ T* offsets, Window window,
                                            Tap tap) {
  return Around(window.x + tap.j * t->dilation_x, Read(t, offsets, window, tap, kPlaneX), t->width);
}

// Where the tap's channels start in x or its gradient, at the first of its four pixels. It counts
// only for a corner that is inside, and wraps around for a tap that is far from the image.
__simt_callee__ inline uint64_t TopLeft(SharedTiling t, Window window, Tap tap, Neighbours rows,
                                        Neighbours columns) {
  const uint64_t pixel = int64_t{rows.low} * t->width + columns.low;
  return window.image + pixel * t->channels + tap.group * t->group_channels;
}

// From there to the pixel `a` rows down and `b` columns to the right.
__simt_callee__ inline int64_t StepTo(SharedTiling t, int32_t a, int32_t b) {
  return int64_t{a * t->width + b} * t->channels;
}

// Where the tap's channels start in y or its gradient.
__simt_callee__ inline int64_t SampleAt(SharedTiling t, Window window, Tap tap) {
  return window.samples + tap.i * t->i_step + int64_t{tap.j} * t->channels +
         tap.group * t->group_channels;
}

}  // namespace ascops::sampling
