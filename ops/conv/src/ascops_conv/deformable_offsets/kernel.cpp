// y = mask * (x, interpolated between the four pixels around each tap).
//
// Build: deformable_offsets<{half, half, half|bfloat16_t, bfloat16_t, bfloat16_t}>
// Build: deformable_offsets<float, {FLOATS, float|half, half}>
// Build: deformable_offsets_convert<{half|bfloat16_t}, float>
// Build: deformable_offsets_convert<float, {half|bfloat16_t}>
// Build for AVX-512 too.
#include "../_shared/sampling.h"
#include "ascops/elementwise.h"

namespace ascops {

namespace sampling {

template <typename X, typename Y>
__simt_callee__ inline void Interpolate(SharedTiling t, SharedTable table, int32_t entry,
                                        const __gm__ X* __restrict__ image,
                                        __gm__ Y* __restrict__ samples) {
  const __gm__ X* pixels[4];
  float weights[4];
  for (int32_t i = 0; i < 4; ++i) {
    pixels[i] = image + Corner(t, table, entry, i / 2, i % 2);
    weights[i] = Weight(table, entry, i / 2, i % 2);
  }
  const float mask = table->planes[kPlaneMask][entry];
  for (int32_t c = threadIdx.x; c < t->group_channels; c += int32_t(blockDim.x)) {
    const float top = weights[0] * AsFloat(pixels[0][c]) + weights[1] * AsFloat(pixels[1][c]);
    const float bottom = weights[2] * AsFloat(pixels[2][c]) + weights[3] * AsFloat(pixels[3][c]);
    samples[c] = Rounded<Y>(mask * (top + bottom));
  }
}

// Threads lie along the channels in x, so a warp's reads and writes are contiguous, and along the
// columns in y.
template <typename X, typename Y>
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Sample(
    SharedTiling t, SharedTable table, const __gm__ X* __restrict__ x, __gm__ Y* __restrict__ y) {
  const __ubuf__ RowBlock& block = table->block;
  x += ImageOf(t, table);
  for (int32_t column = threadIdx.y; column < block.columns; column += int32_t(blockDim.y)) {
    for (int32_t k = 0, entry = column; k < block.taps; ++k, entry += block.columns) {
      __gm__ Y* const samples = y + (table->sample[k] + column * t->column_step);
      if (Hits(table, entry)) {
        Interpolate(t, table, entry, x + table->channel[k], samples);
        continue;
      }
      // It is NaN if the mask is not finite.
      const Y zero = Rounded<Y>(table->planes[kPlaneMask][entry] * 0.0f);
      for (int32_t c = threadIdx.x; c < t->group_channels; c += int32_t(blockDim.x)) {
        samples[c] = zero;
      }
    }
  }
}

}  // namespace sampling

// The shifts and masks are of type T.
template <typename X, typename T, typename Y>
__global__ __vector__ void deformable_offsets(GM_ADDR x, GM_ADDR shifts, GM_ADDR masks, GM_ADDR y,
                                              SamplingTiling t) {
  using namespace sampling;
  ForEachBlock<T, Sample<X, Y>>(t, ShareOfBlocks(t), shifts, masks, (__gm__ X*)x, (__gm__ Y*)y);
}

struct Conversion {
  __aicore__ inline void operator()(const Value& source, Value& target) const { target = source; }
};

// Into float32, or out of it.
template <typename From, typename To>
__global__ __vector__ void deformable_offsets_convert(GM_ADDR source, GM_ADDR target, MapTiling t) {
  Map(t, Conversion(), In<From>(source), Out<To>(target));
}

}  // namespace ascops
