// Build: apply_came_part4<MIXED_FLOATS>
#include "../_shared/factors.h"
#include "../_shared/grid.h"

namespace ascops {

struct Part4 {
  __aicore__ inline void operator()(const Factors& factors, Value param, Value m) const {
    const Value rest = factors.Scale(m);
    param = Faded(keep, param);
    param += m * rest;
  }

  float keep;
};

template <typename T, typename Moment>
__global__ __vector__ void apply_came_part4(GM_ADDR param, GM_ADDR m, GM_ADDR weight_decay,
                                            GM_ADDR lr, GM_ADDR roots, GM_ADDR row_factors,
                                            GM_ADDR col_factors, GridTiling t) {
  AscendC::TPipe pipe;
  const float rate = ScalarAt(lr);
  Grid grid(pipe, t, Part4{1.0f - rate * ScalarAt(weight_decay)}, InOut<T>(param), In<Moment>(m));
  Factors factors(pipe, t, roots, row_factors, col_factors);
  for (Block block(t); block.Next();) factors.Walk(grid, block, -rate);
}

}  // namespace ascops
