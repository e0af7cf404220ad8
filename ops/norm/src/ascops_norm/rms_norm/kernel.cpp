// RmsNorm's entries. The headers hold the work, which AddRmsNorm shares.
//
// Build: rms_norm_{short_rows|whole_rows|scale_segments}<MIXED_FLOATS>
// Build: rms_norm_sum_segments<FLOATS>
#include "forward.h"
#include "segments.h"

namespace ascops {

template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_short_rows(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                               RmsNormTiling t) {
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  ShortRows<T, Gamma>(pipe, x_in, gamma, y, rstd, t);
}

template <typename T, typename Gamma, bool kAhead = false>
__global__ __vector__ void rms_norm_whole_rows(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                               RmsNormTiling t) {
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  WholeRows<T, Gamma, kAhead>(pipe, x_in, gamma, y, rstd, t);
}

template <typename T>
__global__ __vector__ void rms_norm_sum_segments(GM_ADDR x, GM_ADDR workspace, RmsNormTiling t) {
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  SumSegments<T>(pipe, x_in, x_in, workspace, t);
}

template <typename T, typename Gamma>
__global__ __vector__ void rms_norm_scale_segments(GM_ADDR x, GM_ADDR gamma, GM_ADDR y,
                                                   GM_ADDR rstd, GM_ADDR workspace,
                                                   RmsNormTiling t) {
  TPipe pipe;
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  ScaleSegments<T, Gamma>(pipe, x_in, gamma, y, rstd, workspace, t);
}

}  // namespace ascops
