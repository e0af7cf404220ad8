// Build: rms_norm<MIXED_FLOATS>
#include "../_shared/rms.h"

namespace ascops {

template <typename T>
struct RmsNorm {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> x, Row<1> gamma, Row<2> y,
                                    Value& rstd) const {
    Normalise<T>(rows, x, gamma, y, rstd, epsilon);
  }

  float epsilon;
};

template <typename T, typename Gamma>
__global__ __vector__ void rms_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
                                    GM_ADDR workspace, RmsTiling t) {
  ForEachRow(t.rows, workspace, RmsNorm<T>{t.epsilon}, StridedIn<T>(x), ColumnIn<Gamma>(gamma),
             Out<T>(y), RowOut<float>(rstd));
}

}  // namespace ascops
