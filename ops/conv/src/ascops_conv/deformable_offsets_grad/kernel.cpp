// The gradients of y = mask * (x, interpolated between the four pixels around each tap).
//
// grad_offsets takes one launch, which reads x as float32. grad_x is summed in float32: one launch
// clears the sums, and one adds every tap to them.
#include "../sampling.h"

namespace ascops {

using namespace AscendC;
using namespace sampling;

struct ClearTiling {
  int64_t elements;
  int32_t tile;
};

namespace {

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

// A thread takes a whole tap, so its sums over the channels need no other thread. Threads lie along
// the taps in x and the columns in y.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void Differentiate(
    SharedTiling t, SharedTable table, const __gm__ T* __restrict__ grad,
    const __gm__ float* __restrict__ x, __gm__ T* __restrict__ grad_offsets) {
  const __ubuf__ Block& block = table->block;
  const int64_t plane = t->taps;
  x += ImageOf(t, table);
  grad_offsets += (block.line * t->out_width + block.first_column) * 3 * plane + block.first_tap;
  for (int32_t column = threadIdx.y; column < block.columns; column += int32_t(blockDim.y)) {
    for (int32_t k = threadIdx.x; k < block.taps; k += int32_t(blockDim.x)) {
      const int32_t entry = k * block.columns + column;
      float by_x = 0.0f, by_y = 0.0f, by_mask = 0.0f;
      if (Hits(table, entry)) {
        const __gm__ float* pixels[4];
        for (int32_t i = 0; i < 4; ++i) {
          pixels[i] = x + (table->channel[k] + Corner(t, table, entry, i / 2, i % 2));
        }
        float dots[4] = {};
        Dots(dots, grad + (table->sample[k] + column * t->column_step), pixels, t->group_channels);
        const float mask = table->planes[kPlaneMask][entry];
        for (int32_t i = 0; i < 4; ++i) {
          const int32_t a = i / 2, b = i % 2;
          by_x += dots[i] * table->columns.slope[b][entry] * (table->rows.weight[a][entry] * mask);
          by_y += dots[i] * table->rows.slope[a][entry] * (table->columns.weight[b][entry] * mask);
          by_mask += dots[i] * Weight(table, entry, a, b);
        }
      }
      __gm__ T* const results = grad_offsets + (column * 3 * plane + k);
      results[kPlaneX * plane] = Rounded<T>(by_x);
      results[kPlaneY * plane] = Rounded<T>(by_y);
      results[kPlaneMask * plane] = Rounded<T>(by_mask);
    }
  }
}

// Adds a tap's gradient to four different pixels, reading it once.
template <typename T>
__simt_callee__ inline void AddToFour(__gm__ float* __restrict__ a, __gm__ float* __restrict__ b,
                                      __gm__ float* __restrict__ c, __gm__ float* __restrict__ d,
                                      const float* factors, const __gm__ T* __restrict__ samples,
                                      int32_t count) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    const float sample = AsFloat(samples[i]);
    a[i] += factors[0] * sample;
    b[i] += factors[1] * sample;
    c[i] += factors[2] * sample;
    d[i] += factors[3] * sample;
  }
}

// Adds the block's taps to those rows of the sums. Threads lie along the channels in x and the
// columns in y. Without `atomic`, the core must own the rows and have one line of threads.
template <typename T, bool atomic>
__simt_vf__ __launch_bounds__(kMostThreads) inline void ScatterGradient(
    SharedTiling t, SharedTable table, const __gm__ T* __restrict__ grad,
    __gm__ float* __restrict__ sums, int32_t first_row, int32_t end_row) {
  const __ubuf__ Block& block = table->block;
  const int32_t channels = t->group_channels;
  sums += ImageOf(t, table);
  for (int32_t column = threadIdx.y; column < block.columns; column += int32_t(blockDim.y)) {
    for (int32_t k = 0, entry = column; k < block.taps; ++k, entry += block.columns) {
      const int32_t rows[2] = {table->rows.pixel[0][entry], table->rows.pixel[1][entry]};
      if (rows[1] < first_row || rows[0] >= end_row || !Hits(table, entry)) continue;
      const __gm__ T* const samples = grad + (table->sample[k] + column * t->column_step);
      __gm__ float* pixels[4];
      float factors[4];
      for (int32_t i = 0; i < 4; ++i) {
        pixels[i] = sums + (table->channel[k] + Corner(t, table, entry, i / 2, i % 2));
        factors[i] = table->planes[kPlaneMask][entry] * Weight(table, entry, i / 2, i % 2);
      }
      const bool apart = rows[0] != rows[1] && pixels[0] != pixels[1];
      if (!atomic && apart && rows[0] >= first_row && rows[1] < end_row) {
        AddToFour(pixels[0], pixels[1], pixels[2], pixels[3], factors, samples, channels);
        continue;
      }
      for (int32_t i = rows[0] < first_row ? 2 : 0, end = rows[1] < end_row ? 4 : 2; i < end; ++i) {
        for (int32_t c = threadIdx.x; c < channels; c += int32_t(blockDim.x)) {
          if constexpr (atomic) {
            asc_atomic_add(pixels[i] + c, factors[i] * AsFloat(samples[c]));
          } else {
            pixels[i][c] += factors[i] * AsFloat(samples[c]);
          }
        }
      }
    }
  }
}

}  // namespace

template <typename T>
__global__ __vector__ void deformable_offsets_grad_offsets(GM_ADDR grad, GM_ADDR x, GM_ADDR offsets,
                                                           GM_ADDR grad_offsets, SamplingTiling t) {
  TPipe pipe;
  const Blocks blocks(pipe, t);
  const Range share = ShareOf(t.images * blocks.PerImage());
  for (int64_t index = share.begin; index < share.end; ++index) {
    Locate<T>(blocks, index, offsets, offsets);
    blocks.Run<Differentiate<T>>((__gm__ T*)grad, (__gm__ float*)x, (__gm__ T*)grad_offsets);
  }
}

__global__ __vector__ void deformable_offsets_grad_clear(GM_ADDR sums, ClearTiling t) {
  TPipe pipe;
  const auto zeros = Scratch<float>(pipe, t.tile);
  Duplicate(zeros, 0.0f, t.tile);
  Order<HardEvent::V_MTE3>();
  const Range share = ShareOf(t.elements, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    CopyOut(Global<float>(sums)[at], zeros, Lesser<int64_t>(t.tile, share.end - at));
  }
}

// Each core takes some blocks, and may add to any pixel.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_atomic(GM_ADDR grad, GM_ADDR offsets,
                                                          GM_ADDR sums, SamplingTiling t) {
  TPipe pipe;
  const Blocks blocks(pipe, t);
  const Range share = ShareOf(t.images * blocks.PerImage());
  for (int64_t index = share.begin; index < share.end; ++index) {
    Locate<T>(blocks, index, offsets, offsets);
    blocks.Run<ScatterGradient<T, true>>((__gm__ T*)grad, (__gm__ float*)sums, 0, t.height);
  }
}

// Each core owns whole images, or else one band of one image, and looks at all their taps. So every
// element is summed in the order of the taps, however the work is cut.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_owned_rows(GM_ADDR grad, GM_ADDR offsets,
                                                              GM_ADDR sums, SamplingTiling t) {
  TPipe pipe;
  const Blocks blocks(pipe, t);
  const Range share = ShareOf(t.images * t.bands);
  const int64_t band = share.begin % t.bands, begin = share.begin / t.bands * blocks.PerImage();
  const int64_t end = CeilDiv<int64_t>(share.end, t.bands) * blocks.PerImage();
  const int32_t first_row = band * t.height / t.bands, end_row = (band + 1) * t.height / t.bands;
  for (int64_t index = begin; index < end; ++index) {
    Locate<T>(blocks, index, offsets, offsets);
    blocks.Run<ScatterGradient<T, false>>((__gm__ T*)grad, (__gm__ float*)sums, first_row, end_row);
  }
}

}  // namespace ascops
