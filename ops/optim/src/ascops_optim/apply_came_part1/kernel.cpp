// Build: apply_came_part1<FLOATS>
// Build for AVX-512 too.
#include "../_shared/grid.h"
#include "../_shared/square_sums.h"

namespace ascops {

struct Part1 {
  __aicore__ inline void operator()(const SquareSums& sums, Value grad) const { sums.Add(grad); }
};

template <typename T>
__global__ __vector__ void apply_came_part1(GM_ADDR grad, GM_ADDR eps, GM_ADDR gain,
                                            GM_ADDR row_sums, GM_ADDR col_sums, GM_ADDR total,
                                            GridTiling t) {
  AscendC::TPipe pipe;
  SquareSums(pipe, t, eps, gain)
      .Run(Grid(pipe, t, Part1(), In<T>(grad)), row_sums, col_sums, total);
}

}  // namespace ascops
