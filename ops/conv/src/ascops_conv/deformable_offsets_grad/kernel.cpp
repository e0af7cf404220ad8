// The gradients of y = mask * (x, interpolated between the four pixels around each tap).
//
// grad_offsets takes one launch, which reads x as float32. grad_x is summed in float32: one launch
// clears the sums, and one adds every tap to them.
//
// Build: deformable_offsets_grad_{offsets|owned_rows}<FLOATS>
// Build: deformable_offsets_grad_clear
// The atomic variant is planned for chips alone, so it is not built for CPUs.
#include "../_shared/sampling.h"
#include "ascops/elementwise.h"
#include "differentiate.h"
#include "scatter.h"

namespace ascops {

struct Clearing {
  __aicore__ inline void operator()(Value& sums) const { sums = 0.0f; }
};

template <typename T>
__global__ __vector__ void deformable_offsets_grad_offsets(GM_ADDR grad, GM_ADDR x, GM_ADDR offsets,
                                                           GM_ADDR grad_offsets, SamplingTiling t) {
  using namespace sampling;
  ForEachBlock<T, Differentiate<T>>(t, ShareOfBlocks(t), offsets, offsets, (__gm__ T*)grad,
                                    (__gm__ float*)x, (__gm__ T*)grad_offsets);
}

__global__ __vector__ void deformable_offsets_grad_clear(GM_ADDR sums, MapTiling t) {
  Map(t, Clearing(), Out<float>(sums));
}

// Each core takes some blocks, and may add to any pixel.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_atomic(GM_ADDR grad, GM_ADDR offsets,
                                                          GM_ADDR sums, GM_ADDR lost,
                                                          SamplingTiling t) {
  using namespace sampling;
  ForEachBlock<T, ScatterAtomically<T>>(t, ShareOfBlocks(t), offsets, offsets, (__gm__ T*)grad,
                                        (__gm__ float*)sums, (__gm__ float*)lost);
}

// Each core owns whole images, or else one band of one image, and looks at all their taps. So every
// element is summed in the order of the taps, however the work is cut.
template <typename T>
__global__ __vector__ void deformable_offsets_grad_owned_rows(GM_ADDR grad, GM_ADDR offsets,
                                                              GM_ADDR sums, GM_ADDR lost,
                                                              GM_ADDR counts, SamplingTiling t) {
  using namespace sampling;
  const Range share = ShareOf(t.images * t.bands);
  const int64_t band = share.begin % t.bands, each = t.out_height * t.row_blocks;
  const Range blocks{share.begin / t.bands * each, CeilDiv<int64_t>(share.end, t.bands) * each};
  const int32_t first_row = band * t.height / t.bands, end_row = (band + 1) * t.height / t.bands;
  ForEachBlock<T, ScatterToRows<T>>(t, blocks, offsets, offsets, (__gm__ T*)grad,
                                    (__gm__ float*)sums, (__gm__ float*)lost,
                                    (__gm__ int32_t*)counts, first_row, end_row);
}

}  // namespace ascops
