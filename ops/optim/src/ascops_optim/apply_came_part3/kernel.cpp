// Build: apply_came_part3<FLOATS>
// Build for AVX-512 too.
#include "../_shared/clip.h"
#include "../_shared/grid.h"
#include "../_shared/square_sums.h"

namespace ascops {

struct Part3Tiling {
  GridTiling grid;
  float inverse_size;  // 1 / (N * M), or 0 if nothing is clipped.
};

struct Part3 {
  __aicore__ inline void operator()(const SquareSums& sums, Value u, Value m, Value new_m) const {
    const auto [keep, gain] = sums.repeats ? Decay{1.0f, 0.0f} : decay;  // By then m has moved.
    u *= scale;
    new_m = Faded(keep, m);
    new_m += gain * u;
    u -= new_m;
    sums.Add(u);
  }

  Decay decay;
  float scale;
};

// What u is clipped by: its mean square or, in a whole step, the root of that.
__aicore__ inline float SizeOfU(GM_ADDR sum_square_u, const Part3Tiling& t) {
  const float squares = ScalarAt(sum_square_u);
  if (!t.grid.published) return squares * t.inverse_size;
  if (!(squares >= kNearOverflow)) return RootOf(squares * t.inverse_size);
  return RootOf(ScalarAt(sum_square_u + sizeof(float)) * t.inverse_size) / kShrinkU;
}

template <typename T>
__global__ __vector__ void apply_came_part3(GM_ADDR u, GM_ADDR m, GM_ADDR eps, GM_ADDR beta1,
                                            GM_ADDR gain, GM_ADDR clip_threshold,
                                            GM_ADDR sum_square_u, GM_ADDR new_m, GM_ADDR row_sums,
                                            GM_ADDR col_sums, GM_ADDR total, Part3Tiling t) {
  const Part3 formula{DecayOf(ScalarAt(beta1), t.grid.published),
                      ClipScale(SizeOfU(sum_square_u, t), ScalarAt(clip_threshold))};
  AscendC::TPipe pipe;
  Grid grid(pipe, t.grid, formula, In<float>(u), In<T>(m), Optional(Out<T>(new_m)));
  SquareSums(pipe, t.grid, eps, gain).Run(grid, row_sums, col_sums, total);
}

}  // namespace ascops
