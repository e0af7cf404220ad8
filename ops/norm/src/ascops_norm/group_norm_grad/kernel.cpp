// Around the two passes of batch norm's gradient: a row is a group, and its elements are numbers of
// its channels. That is little work, so all of it is marked as rare, which is quick to compile.
//
// Build: group_{spread|terms|total}
#include "ascops/rows.h"

namespace ascops {

struct GroupSpread {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, const Value& mean, const Value& rstd, Row<2> gamma,
                                    Row<3> means, Row<4> rstds, Row<5> scales) const {
    rows.Store(Rarely(), means = mean, rstds = rstd, scales = gamma);
  }
};

__global__ __vector__ void group_spread(GM_ADDR mean, GM_ADDR rstd, GM_ADDR gamma, GM_ADDR means,
                                        GM_ADDR rstds, GM_ADDR scales, GM_ADDR workspace,
                                        RowsTiling t) {
  ForEachRow(t, workspace, GroupSpread(), RowIn<float>(mean), RowIn<float>(rstd),
             StridedIn<float>(gamma), Out<float>(means), Out<float>(rstds), Out<float>(scales));
}

struct GroupTerms {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> scales, Row<1> dscales, Row<2> doffsets,
                                    Row<3> shifts, Row<4> slopes) const {
    const Value shift = rows.Sum(Rarely(), doffsets * share * scales);
    const Value slope = rows.Sum(Rarely(), dscales * share * scales);
    rows.Store(Rarely(), shifts = shift, slopes = slope);
  }

  float share;  // Of one element in its group.
};

struct GroupTermsTiling {
  RowsTiling rows;
  float share;
};

__global__ __vector__ void group_terms(GM_ADDR scales, GM_ADDR dscales, GM_ADDR doffsets,
                                       GM_ADDR shifts, GM_ADDR slopes, GM_ADDR workspace,
                                       GroupTermsTiling t) {
  ForEachRow(t.rows, workspace, GroupTerms{t.share}, In<float>(scales), In<float>(dscales),
             In<float>(doffsets), Out<float>(shifts), Out<float>(slopes));
}

// Over the images.
__global__ __vector__ void group_total(GM_ADDR parts, GM_ADDR total, MergeTiling t) {
  Merge<float>(t, parts, total);
}

}  // namespace ascops
