// The gradients of y = mask * (x, interpolated between the four pixels around each tap).
//
// grad_offsets takes one launch. grad_x is summed in float32: one launch clears the sums, one adds
// every tap to them, and for a 16-bit grad_x a last one rounds them out of the workspace.
#include "../sampling.h"
#include "ascops/tiles.h"

using namespace AscendC;
using namespace ascops;
using namespace ascops::sampling;

struct FlatTiling {
  int64_t elements;
  int32_t tile;
  int32_t buffers;
};

namespace {

// Independent partial sums lose fewer bits than one, and need not wait for each other.
constexpr int32_t kPartials = 16;

template <typename T>
__simt_callee__ inline float Dot(const __gm__ T* a, const __gm__ T* b, int32_t count) {
  float partial[kPartials] = {};
  int32_t c = 0;
  for (; c <= count - kPartials; c += kPartials) {
    for (int32_t k = 0; k < kPartials; ++k) partial[k] += AsFloat(a[c + k]) * AsFloat(b[c + k]);
  }
  float rest = 0.0f;
  for (; c < count; ++c) rest += AsFloat(a[c]) * AsFloat(b[c]);
  if (count < kPartials) return rest;
  for (int32_t k = 0; k < 8; ++k) partial[k] += partial[k + 8];
  for (int32_t k = 0; k < 4; ++k) partial[k] += partial[k + 4];
  return (partial[0] + partial[2]) + (partial[1] + partial[3]) + rest;
}

// A thread takes a whole tap, so its sums over the channels need no other thread. Threads lie along
// the taps in x and the positions in y.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void Differentiate(
    SharedTiling t, const __gm__ T* __restrict__ grad, const __gm__ T* __restrict__ x,
    const __gm__ T* __restrict__ offsets, __gm__ T* __restrict__ grad_offsets, int64_t begin,
    int64_t end) {
  const int32_t taps = t->taps;
  for (int64_t position = begin + threadIdx.y; position < end; position += blockDim.y) {
    const Window window = WindowAt(t, position);
    __gm__ T* const planes = grad_offsets + position * 3 * taps;
    for (int32_t index = threadIdx.x; index < taps; index += int32_t(blockDim.x)) {
      const Tap tap = TapAt(t, index);
      const Neighbours rows = RowsOf(t, offsets, window, tap);
      const Neighbours columns = ColumnsOf(t, offsets, window, tap);
      const float mask = Read(t, offsets, window, tap, kPlaneMask);
      const __gm__ T* const samples = grad + SampleAt(t, window, tap);
      const uint64_t pixel = TopLeft(t, window, tap, rows, columns);
      float by_x = 0.0f, by_y = 0.0f, by_mask = 0.0f;
      for (int32_t a = 0; a < 2; ++a) {
        for (int32_t b = 0; b < 2; ++b) {
          if (!(Inside(rows, a) && Inside(columns, b))) continue;
          const float dot = Dot(samples, x + (pixel + StepTo(t, a, b)), t->group_channels);
          by_x += (b ? dot : -dot) * rows.weight[a] * mask;
          by_y += (a ? dot : -dot) * columns.weight[b] * mask;
          by_mask += dot * rows.weight[a] * columns.weight[b];
        }
      }
      planes[kPlaneX * taps + index] = Rounded<T>(by_x);
      planes[kPlaneY * taps + index] = Rounded<T>(by_y);
      planes[kPlaneMask * taps + index] = Rounded<T>(by_mask);
    }
  }
}

// Adds the taps of these positions to those rows of the sums. Threads lie along the channels in x
// and the positions in y. Without `atomic`, the core must own the rows and have one line of
// threads.
template <typename T, bool atomic>
__simt_vf__ __launch_bounds__(kMostThreads) inline void ScatterGradient(
    SharedTiling t, const __gm__ T* __restrict__ grad, const __gm__ T* __restrict__ offsets,
    __gm__ float* __restrict__ sums, int64_t begin, int64_t end, int32_t first_row,
    int32_t end_row) {
  const int32_t channels = t->group_channels;
  for (int64_t position = begin + threadIdx.y; position < end; position += blockDim.y) {
    const Window window = WindowAt(t, position);
    for (Tap tap{}; tap.index < t->taps; tap = After(t, tap)) {
      const Neighbours rows = RowsOf(t, offsets, window, tap);
      if (rows.low + 1 < first_row || rows.low >= end_row) continue;
      const Neighbours columns = ColumnsOf(t, offsets, window, tap);
      const float mask = Read(t, offsets, window, tap, kPlaneMask);
      const __gm__ T* const samples = grad + SampleAt(t, window, tap);
      const uint64_t pixel = TopLeft(t, window, tap, rows, columns);
      for (int32_t a = 0; a < 2; ++a) {
        if (!Inside(rows, a) || rows.low + a < first_row || rows.low + a >= end_row) continue;
        for (int32_t b = 0; b < 2; ++b) {
          if (!Inside(columns, b)) continue;
          __gm__ float* const corner = sums + (pixel + StepTo(t, a, b));
          const float factor = mask * rows.weight[a] * columns.weight[b];
          for (int32_t c = threadIdx.x; c < channels; c += int32_t(blockDim.x)) {
            if constexpr (atomic) {
              asc_atomic_add(corner + c, factor * AsFloat(samples[c]));
            } else {
              corner[c] += factor * AsFloat(samples[c]);
            }
          }
        }
      }
    }
  }
}

template <typename T>
__aicore__ inline GM_ADDR Sums(GM_ADDR grad_x, GM_ADDR workspace) {
  return kIsFloat<T> ? grad_x : workspace;
}

}  // namespace

template <typename T>
__global__ __vector__ void deformable_offsets_grad_offsets(GM_ADDR grad, GM_ADDR x, GM_ADDR offsets,
                                                           GM_ADDR grad_offsets, SamplingTiling t) {
  TPipe pipe;
  const Range share = ShareOf(t.images * PositionsPerImage(t));
  asc_vf_call<Differentiate<T>>(dim3(t.threads_x, t.threads_y), Share(pipe, t), (__gm__ T*)grad,
                                (__gm__ T*)x, (__gm__ T*)offsets, (__gm__ T*)grad_offsets,
                                share.begin, share.end);
}

template <typename T>
__global__ __vector__ void deformable_offsets_grad_clear(GM_ADDR grad_x, GM_ADDR workspace,
                                                         FlatTiling t) {
  TPipe pipe;
  const auto sums = Global<float>(Sums<T>(grad_x, workspace));
  const auto zeros = Scratch<float>(pipe, t.tile);
  Duplicate(zeros, 0.0f, t.tile);
  Order<HardEvent::V_MTE3>();
  const Range share = ShareOf(t.elements, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    CopyOut(sums[at], zeros, Lesser<int64_t>(t.tile, share.end - at));
  }
}

// Each core takes some positions, and may add to any pixel.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_atomic(GM_ADDR grad, GM_ADDR offsets,
                                                          GM_ADDR grad_x, GM_ADDR workspace,
                                                          SamplingTiling t) {
  TPipe pipe;
  const Range share = ShareOf(t.images * PositionsPerImage(t));
  asc_vf_call<ScatterGradient<T, true>>(
      dim3(t.threads_x, t.threads_y), Share(pipe, t), (__gm__ T*)grad, (__gm__ T*)offsets,
      (__gm__ float*)Sums<T>(grad_x, workspace), share.begin, share.end, 0, t.height);
}

// Each core owns whole images, or else one band of one image, and looks at all their taps. So every
// element is summed in the order of the taps, however the work is cut.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_owned_rows(GM_ADDR grad, GM_ADDR offsets,
                                                              GM_ADDR grad_x, GM_ADDR workspace,
                                                              SamplingTiling t) {
  TPipe pipe;
  const Range share = ShareOf(t.images * t.bands);
  const int64_t first_image = share.begin / t.bands, band = share.begin % t.bands;
  const int64_t end_image = CeilDiv<int64_t>(share.end, t.bands);
  const int32_t first_row = band * t.height / t.bands, end_row = (band + 1) * t.height / t.bands;
  asc_vf_call<ScatterGradient<T, false>>(
      dim3(t.threads_x), Share(pipe, t), (__gm__ T*)grad, (__gm__ T*)offsets,
      (__gm__ float*)Sums<T>(grad_x, workspace), first_image * PositionsPerImage(t),
      end_image * PositionsPerImage(t), first_row, end_row);
}

template <typename T>
__global__ __vector__ void deformable_offsets_grad_round(GM_ADDR workspace, GM_ADDR grad_x,
                                                         FlatTiling t) {
  TPipe pipe;
  TileReader<float> sums(pipe, workspace, t.tile, t.buffers);
  TileWriter<T> rounded(pipe, grad_x, t.tile, t.buffers);
  const Range share = ShareOf(t.elements, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    rounded.StoreFrom(sums.Load(at, count), at, count);
    sums.Release();
  }
}
