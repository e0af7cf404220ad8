// grad_offsets: for each tap, sums over the channels of its gradient times its four pixels.
#pragma once

#include "../_shared/sampling.h"

namespace ascops::sampling {

// Independent partial sums lose fewer bits than one, and need not wait for each other.
constexpr int32_t kPartials = 16;

// The dot product of `samples` with each of four pixels.
template <typename T>
__simt_callee__ inline void Dots(float* dots, const __gm__ T* samples,
                                 const __gm__ float* const* pixels, int32_t count) {
  int32_t c = 0;
  if (count >= kPartials) {
    float partial[4][kPartials] = {};
    for (; c <= count - kPartials; c += kPartials) {
      for (int32_t k = 0; k < kPartials; ++k) {
        const float sample = AsFloat(samples[c + k]);
        for (int32_t i = 0; i < 4; ++i) partial[i][k] += sample * pixels[i][c + k];
      }
    }
    for (int32_t i = 0; i < 4; ++i) {
      float quarter[4];
      for (int32_t k = 0; k < 4; ++k)
        quarter[k] = (partial[i][k] + partial[i][k + 8]) + (partial[i][k + 4] + partial[i][k + 12]);
      dots[i] = (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
    }
  }
  for (; c < count; ++c) {
    const float sample = AsFloat(samples[c]);
    for (int32_t i = 0; i < 4; ++i) dots[i] += sample * pixels[i][c];
  }
}

// Beyond this many channels, the partial sums' roundings add up to too much.
constexpr int32_t kMostPlainChannels = 256 * kPartials;

// One dot product, compensated, with both sides multiplied by `unit`.
template <typename T>
__simt_callee__ inline float CarefulDot(const __gm__ T* samples, const __gm__ float* pixel,
                                        int32_t count, float unit) {
  float sum = 0.0f, lost = 0.0f;
  for (int32_t c = 0; c < count; ++c) {
    const float term = (AsFloat(samples[c]) * unit) * (pixel[c] * unit) + lost;
    lost = Lost(sum, term);
    sum += term;
  }
  return sum;
}

// Adds what a corner's dot product gives to the derivatives by each Plane.
__simt_callee__ inline void AddCorner(float* by, SharedTable table, int32_t entry, int32_t corner,
                                      float dot, float mask) {
  const int32_t a = corner / 2, b = corner % 2;
  by[kPlaneX] += dot * table->columns.slope[b][entry] * (table->rows.weight[a][entry] * mask);
  by[kPlaneY] += dot * table->rows.slope[a][entry] * (table->columns.weight[b][entry] * mask);
  by[kPlaneMask] += dot * Weight(table, entry, a, b);
}

// The rare path, for very many channels or a dot product that overflows. Such a one is summed
// apart in a larger unit, and the mask comes last, since either may be what brings it into range.
template <typename T>
__attribute__((noinline)) __simt_callee__ inline void Redo(SharedTiling t, SharedTable table,
                                                           int32_t entry, const __gm__ T* samples,
                                                           const __gm__ float* x,
                                                           __gm__ T* results) {
  constexpr float kShrink = 0x1p-70f, kGrow = 0x1p70f;
  const float mask = table->planes[kPlaneMask][entry];
  const bool is_finite = fabsf(mask) < Infinity();
  float plain[3] = {}, shrunken[3] = {};
  for (int32_t i = 0; i < 4; ++i) {
    const __gm__ float* const pixel = x + Corner(t, table, entry, i / 2, i % 2);
    const float dot = CarefulDot(samples, pixel, t->group_channels, 1.0f);
    const bool fits = fabsf(dot) < 0x1p120f;
    AddCorner(fits ? plain : shrunken, table, entry, i,
              fits ? dot : CarefulDot(samples, pixel, t->group_channels, kShrink),
              is_finite ? 1.0f : mask);
  }
  for (int32_t plane = kPlaneX; plane <= kPlaneMask; ++plane) {
    const float last = is_finite && plane != kPlaneMask ? mask : 1.0f;
    const float grown =
        fabsf(last) < 1.0f ? shrunken[plane] * (last * kGrow) : shrunken[plane] * kGrow * last;
    results[int64_t{plane} * t->taps] = Rounded<T>(plain[plane] * last + grown * kGrow);
  }
}

// A thread takes a whole tap, so its sums over the channels need no other thread. Threads lie along
// the taps in x and the columns in y.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void Differentiate(
    SharedTiling t, SharedTable table, const __gm__ T* __restrict__ grad,
    const __gm__ float* __restrict__ x, __gm__ T* __restrict__ grad_offsets) {
  const __ubuf__ RowBlock& block = table->block;
  const int64_t plane = t->taps;
  const int32_t columns = block.columns, taps = block.taps, channels = t->group_channels;
  x += ImageOf(t, table);
  grad_offsets += (block.line * t->out_width + block.first_column) * 3 * plane + block.first_tap;
  for (int32_t column = threadIdx.y; column < columns; column += int32_t(blockDim.y)) {
    for (int32_t k = threadIdx.x; k < taps; k += int32_t(blockDim.x)) {
      const int32_t entry = k * columns + column;
      __gm__ T* const results = grad_offsets + (column * 3 * plane + k);
      float by[3] = {};
      if (Hits(table, entry)) {
        const __gm__ float* pixels[4];
        for (int32_t i = 0; i < 4; ++i) {
          pixels[i] = x + (table->channel[k] + Corner(t, table, entry, i / 2, i % 2));
        }
        const __gm__ T* const samples = grad + (table->sample[k] + column * t->column_step);
        float dots[4] = {};
        Dots(dots, samples, pixels, channels);
        for (int32_t i = 0; i < 4; ++i) {
          AddCorner(by, table, entry, i, dots[i], table->planes[kPlaneMask][entry]);
        }
        if (channels > kMostPlainChannels ||
            !(fabsf(by[kPlaneX] + by[kPlaneY] + by[kPlaneMask]) < Infinity())) {
          Redo(t, table, entry, samples, x + table->channel[k], results);
          continue;
        }
      }
      for (int32_t i = kPlaneX; i <= kPlaneMask; ++i) results[i * plane] = Rounded<T>(by[i]);
    }
  }
}

}  // namespace ascops::sampling
