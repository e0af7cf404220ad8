// Build: rms_norm<MIXED_FLOATS>
#include "../_shared/rms.h"

namespace ascops {

struct RmsNorm : Normalising {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Row<1> gamma, Row<2> y,
                                    Value& rstd) const {
    Normalise(rows, x, gamma, y, rstd);
  }
};

template <typename T, typename Gamma>
__global__ __vector__ void rms_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                    GM_ADDR workspace, RmsTiling t) {
  ForEachRow(t.rows, workspace, RmsNorm{{t.epsilon, kIsHalf<T>}}, StridedIn<T>(x),
             ColumnIn<Gamma>(gamma), Out<T>(y), RowOut<float>(rstd));
}

}  // namespace ascops
