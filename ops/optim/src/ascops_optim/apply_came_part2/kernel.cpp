// u = grad / sqrt(r' * c' / d), and each core's part of the sum of u^2.
//
// Build: apply_came_part2<FLOATS>
#include "../_shared/clip.h"
#include "../_shared/factors.h"
#include "../_shared/grid.h"

namespace ascops {

struct Part2 {
  __aicore__ inline void operator()(const Factors& factors, Value grad, Value u) const {
    const Value rest = factors.Scale(grad);
    u = grad * rest;
    View(lanes[factors.place.col], u.frame->Count()) += u * u;
  }

  LocalTensor<float> lanes;  // The sums of u^2 down the columns of blocks.
};

template <typename T>
__global__ __vector__ void apply_came_part2(GM_ADDR grad, GM_ADDR roots, GM_ADDR row_factors,
                                            GM_ADDR col_factors, GM_ADDR u, GM_ADDR total,
                                            GridTiling t) {
  AscendC::TPipe pipe;
  const int32_t width = t.packed ? t.tile_cols : t.strip;
  const auto lanes = Scratch<float>(pipe, width),
             scratch = Scratch<float>(pipe, CeilDiv(width, kRepeatFloats));
  Totals squares(pipe, 1);
  Factors factors(pipe, t, roots, row_factors, col_factors);
  Grid grid(pipe, t, Part2{lanes}, In<T>(grad), Out<float>(u));
  const int64_t own = AscendC::GetBlockIdx() * (1 + t.published);
  // Should a whole step's sum overflow, a second pass shrinks u, and a third puts it right again.
  for (int32_t pass = 0; pass < 3; ++pass) {
    squares.Start(1);
    Block block(t);
    for (bool more = block.Next(); more;) {
      View(lanes, width) = 0.0f;
      for (int32_t rows = 0; more && rows < 64; more = block.Next()) {  // Enough to pay for a sum.
        factors.Walk(grid, block, pass == 1 ? kShrinkU : 1.0f);
        rows += block.rows;
      }
      SumInto(lanes, lanes, scratch, width);
      squares.AddTerm(lanes);
    }
    const auto sum = squares.Finish();
    SendSums(total, own + pass % 2, sum, 1);
    if (!t.published) return;
    if (const float plain = ReadScalar(sum); pass == 0 && !(plain >= kNearOverflow)) {
      View(sum, 1) = plain * kShrinkU * kShrinkU;
      return SendSums(total, own + 1, sum, 1);
    }
  }
}

}  // namespace ascops
