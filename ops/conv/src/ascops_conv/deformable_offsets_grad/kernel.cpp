// The gradients of y = mask * (x, interpolated between the four pixels around each tap).
//
// grad_offsets takes one launch, which reads x as float32. grad_x is summed in float32: one launch
// clears the sums, and one adds every tap to them.
//
// Build: deformable_offsets_grad_{offsets|owned_rows}<FLOATS>
// Build: deformable_offsets_grad_clear
// The atomic variant is planned for chips alone, so it is not built for CPUs.
#include "../sampling.h"
#include "differentiate.h"
#include "scatter.h"

namespace ascops {

using namespace AscendC;
using namespace sampling;

struct ClearTiling {
  int64_t first;
  int64_t elements;
  int32_t tile;
};

namespace {

__aicore__ inline int64_t ElementsOfX(const SamplingTiling& t) {
  return t.images * t.height * t.width * t.channels;
}

// The workspace holds the sums if T has 16 bits, then `lost`, then any counts (scatter.h).
template <typename T>
__aicore__ inline __gm__ float* LostIn(GM_ADDR workspace, const SamplingTiling& t) {
  return (__gm__ float*)workspace + (kIsFloat<T> ? 0 : ElementsOfX(t));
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
    CopyOut(Global<float>(sums)[t.first + at], zeros, Lesser<int64_t>(t.tile, share.end - at));
  }
}

// Each core takes some blocks, and may add to any pixel.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_atomic(GM_ADDR grad, GM_ADDR offsets,
                                                          GM_ADDR sums, GM_ADDR workspace,
                                                          SamplingTiling t) {
  TPipe pipe;
  const Blocks blocks(pipe, t);
  const Range share = ShareOf(t.images * blocks.PerImage());
  for (int64_t index = share.begin; index < share.end; ++index) {
    Locate<T>(blocks, index, offsets, offsets);
    blocks.Run<ScatterAtomically<T>>((__gm__ T*)grad, (__gm__ float*)sums, LostIn<T>(workspace, t));
  }
}

// Each core owns whole images, or else one band of one image, and looks at all their taps. So every
// element is summed in the order of the taps, however the work is cut.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_owned_rows(GM_ADDR grad, GM_ADDR offsets,
                                                              GM_ADDR sums, GM_ADDR workspace,
                                                              SamplingTiling t) {
  TPipe pipe;
  const Blocks blocks(pipe, t);
  const Range share = ShareOf(t.images * t.bands);
  const int64_t band = share.begin % t.bands, begin = share.begin / t.bands * blocks.PerImage();
  const int64_t end = CeilDiv<int64_t>(share.end, t.bands) * blocks.PerImage();
  const int32_t first_row = band * t.height / t.bands, end_row = (band + 1) * t.height / t.bands;
  __gm__ float* const lost = LostIn<T>(workspace, t);
  for (int64_t index = begin; index < end; ++index) {
    Locate<T>(blocks, index, offsets, offsets);
    blocks.Run<ScatterToRows<T>>((__gm__ T*)grad, (__gm__ float*)sums, lost,
                                 (__gm__ uint16_t*)(lost + ElementsOfX(t)), first_row, end_row);
  }
}

}  // namespace ascops
