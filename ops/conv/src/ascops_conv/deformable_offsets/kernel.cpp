// y = mask * (x, interpolated between the four pixels around each tap).
#include "../sampling.h"

using namespace AscendC;
using namespace ascops;
using namespace ascops::sampling;

namespace {

// One of the four pixels.
template <typename T>
struct Corner {
  const __gm__ T* channels;
  float weight;
  uint32_t kept_bits;
};

// At an edge, a corner outside the image reads the first pixel and clears it by bits, since a
// weight of 0 would not clear an infinity.
template <bool at_edge, typename T>
__simt_callee__ inline Corner<T> CornerOf(SharedTiling t, const __gm__ T* x, uint64_t top_left,
                                          Neighbours rows, int32_t a, Neighbours columns,
                                          int32_t b) {
  const bool inside = !at_edge || (Inside(rows, a) && Inside(columns, b));
  return {x + (inside ? top_left + StepTo(t, a, b) : 0), rows.weight[a] * columns.weight[b],
          inside ? ~0u : 0u};
}

template <typename T>
__simt_callee__ inline float Term(Corner<T> corner, int32_t channel) {
  const uint32_t bits = __float_as_uint(AsFloat(corner.channels[channel]));
  return corner.weight * __uint_as_float(bits & corner.kept_bits);
}

template <bool at_edge, typename T>
__simt_callee__ inline void Interpolate(SharedTiling t, __gm__ T* __restrict__ samples,
                                        const __gm__ T* __restrict__ x, uint64_t pixel,
                                        Neighbours rows, Neighbours columns, float mask) {
  const auto top_left = CornerOf<at_edge>(t, x, pixel, rows, 0, columns, 0);
  const auto top_right = CornerOf<at_edge>(t, x, pixel, rows, 0, columns, 1);
  const auto bottom_left = CornerOf<at_edge>(t, x, pixel, rows, 1, columns, 0);
  const auto bottom_right = CornerOf<at_edge>(t, x, pixel, rows, 1, columns, 1);
  const int32_t channels = t->group_channels;
  for (int32_t c = threadIdx.x; c < channels; c += int32_t(blockDim.x)) {
    const float top = Term(top_left, c) + Term(top_right, c);
    const float bottom = Term(bottom_left, c) + Term(bottom_right, c);
    samples[c] = Rounded<T>(mask * (top + bottom));
  }
}

// Threads lie along the channels in x, so a warp's reads and writes are contiguous, and along the
// positions in y.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void Sample(SharedTiling t,
                                                               const __gm__ T* __restrict__ x,
                                                               const __gm__ T* __restrict__ offsets,
                                                               __gm__ T* __restrict__ y,
                                                               int64_t begin, int64_t end) {
  for (int64_t position = begin + threadIdx.y; position < end; position += blockDim.y) {
    const Window window = WindowAt(t, position);
    for (Tap tap{}; tap.index < t->taps; tap = After(t, tap)) {
      const Neighbours rows = RowsOf(t, offsets, window, tap);
      const Neighbours columns = ColumnsOf(t, offsets, window, tap);
      const float mask = Read(t, offsets, window, tap, kPlaneMask);
      const uint64_t pixel = TopLeft(t, window, tap, rows, columns);
      __gm__ T* const samples = y + SampleAt(t, window, tap);
      if (BothInside(rows) && BothInside(columns)) {
        Interpolate<false>(t, samples, x, pixel, rows, columns, mask);
      } else {
        Interpolate<true>(t, samples, x, pixel, rows, columns, mask);
      }
    }
  }
}

}  // namespace

template <typename T>
__global__ __vector__ void deformable_offsets(GM_ADDR x, GM_ADDR offsets, GM_ADDR y,
                                              SamplingTiling t) {
  TPipe pipe;
  const Range share = ShareOf(t.images * PositionsPerImage(t));
  asc_vf_call<Sample<T>>(dim3(t.threads_x, t.threads_y), Share(pipe, t), (__gm__ T*)x,
                         (__gm__ T*)offsets, (__gm__ T*)y, share.begin, share.end);
}
