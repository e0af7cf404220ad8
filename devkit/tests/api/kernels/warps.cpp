// Warp calls, with all lanes active and after the lanes have split.
#include "kernel_operator.h"
#include "simt_api/asc_fp16.h"
#include "simt_api/asc_simt.h"

using namespace AscendC;

__simt_callee__ inline int Sum(int x) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) x += asc_shfl_xor(x, offset);
  return x;
}

__simt_callee__ inline int Active() { return asc_activemask(); }

__simt_callee__ inline int Compute(int which, int x, int n, int width) {
  const int lane = laneid();
  int result = 0;
  switch (which) {
    case 0:
      return asc_shfl(x, n, width);
    case 1:
      return asc_shfl_up(x, n, width);
    case 2:
      return asc_shfl_down(x, n, width);
    case 3:
      return asc_shfl_xor(x, n, width);
    case 4:
      return Simt::WarpShflSync(float(x), n, width);
    case 5:
      return Simt::WarpShflUpSync(int64_t{x} << 32, n, width) >> 32;
    case 6:
      return Simt::WarpShflDownSync(make_half2(0, x), n, width).y;
    case 7:
      return Simt::WarpShflXorSync(half(x), n, width);

    case 8:
      return asc_reduce_add(x);
    case 9:
      return asc_reduce_max(float(x));
    case 10:
      return asc_reduce_min(half(x));
    case 11:
      return asc_ballot(x > n);
    case 12:
      return asc_all(x > n);
    case 13:
      return asc_any(x > n);
    case 14:
      return asc_activemask();
    case 15:
      return Simt::WarpReduceAddSync(float(x));
    case 16:
      return Simt::WarpReduceMaxSync(x);
    case 17:
      return Simt::WarpReduceMinSync(x);
    case 18:
      return Simt::WarpBallotSync(x > n);
    case 19:
      return Simt::WarpAllSync(x > n);
    case 20:
      return Simt::WarpAnySync(x > n);
    case 21:
      return Simt::WarpActiveMask();

    case 22:
      return lane;
    case 23:
      return lanemask_eq();
    case 24:
      return lanemask_lt();
    case 25:
      return lanemask_le();
    case 26:
      return lanemask_gt();
    case 27:
      return lanemask_ge();

    case 28:  // One helper, called from both arms of a branch.
      if (x > n) return Active();
      return ~Active();
    case 29:  // The lanes come together after a branch.
      if (x > n) result = asc_reduce_add(1);
      return Sum(result);
    case 30:  // Lanes that skip the end of a lap do not start the next alone.
      for (int i = 0; i < 3; ++i) {
        result += asc_reduce_add(1);
        if (x <= n) continue;
        result += 100 * asc_reduce_add(1);
      }
      return result;
    case 31:
      while (true) {
        if (result >= 96) return result;
        result += asc_reduce_add(1);
        if (x > n) asc_any(1);
      }
    case 32:  // Lanes leave a loop one by one, and wait where it ends.
      for (int i = 0; i < lane; ++i) result += asc_reduce_add(1);
      return result + 1000 * asc_reduce_add(1);
    default:
      do result += asc_reduce_add(1);
      while (--x > n);
      return result + 10000 * asc_reduce_add(1);
  }
}

__simt_vf__ inline void Run(__gm__ int* x, int which, int n, int width, uint32_t present) {
  if (!(present >> laneid() & 1)) return;
  x += threadIdx.y * blockDim.x + threadIdx.x;
  *x = Compute(which, *x, n, width);
}

extern "C" __global__ __aicore__ void warps(GM_ADDR x, int which, int n, int width,
                                            uint32_t present) {
  asc_vf_call<Run>(dim3(16, 4), (__gm__ int*)x, which, n, width, present);
}
