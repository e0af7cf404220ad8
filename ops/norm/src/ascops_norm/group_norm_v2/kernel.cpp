// With channels last, between batch norm's two passes. A row is a group, and its elements are its
// channels' moments. That is little work, so it is all marked as rare, which is quick to compile.
//
// Build: group_statistics
#include "../_shared/moments.h"
#include "ascops/rows.h"

namespace ascops {

struct GroupStatistics {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> means, Row<1> deviations, Row<2> gamma,
                                    Row<3> beta, Value& mean, Value& rstd, Row<6> centres,
                                    Row<7> rstds, Row<8> scales, Row<9> offsets) const {
    mean = rows.Sum(Rarely(), means * share);
    mean = Where(Abs(mean) <= kLargest, mean, 0);
    // This mends the last digits, so that equal elements are equal to their mean.
    mean += rows.Sum(Rarely(), Halving(mean)(means) * (2 * share));
    const Halving half(mean);
    const Value top = rows.Largest(Rarely(), Max(Abs(half(means)), deviations));
    const Value gain = GainFor(top);
    rstd = rows.Mean(Rarely(), Squared(half(means) * gain) * 4 + Squared(deviations * gain));
    rstd = Sqrt(rstd) / gain;
    AddInSquares(rstd, root_epsilon);
    rstd = 1 / rstd;
    rows.Store(Rarely(), centres = mean, rstds = rstd, scales = gamma, offsets = beta);
  }

  float share, root_epsilon;
};

struct GroupTiling {
  RowsTiling rows;
  float root_epsilon;
};

__global__ __vector__ void group_statistics(GM_ADDR means, GM_ADDR deviations, GM_ADDR gamma,
                                            GM_ADDR beta, GM_ADDR mean, GM_ADDR rstd,
                                            GM_ADDR centres, GM_ADDR rstds, GM_ADDR scales,
                                            GM_ADDR offsets, GM_ADDR workspace, GroupTiling t) {
  ForEachRow(t.rows, workspace, GroupStatistics{t.rows.inverse_count, t.root_epsilon},
             In<float>(means), In<float>(deviations), StridedIn<float>(gamma),
             StridedIn<float>(beta), RowOut<float>(mean), RowOut<float>(rstd), Out<float>(centres),
             Out<float>(rstds), Out<float>(scales), Out<float>(offsets));
}

}  // namespace ascops
