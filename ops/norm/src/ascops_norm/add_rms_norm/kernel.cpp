// x = x1 + x2, and the RMS norm of that sum as it is before rounding.
//
// Build: add_rms_norm<MIXED_FLOATS>
#include "../_shared/rms.h"

namespace ascops {

struct AddRmsNorm : Normalising {
  template <typename Rows>
  __aicore__ inline void operator()(Rows& rows, Row<0> sum, Row<1>, Row<2> gamma, Row<3> y,
                                    Value& rstd, Row<5> x) const {
    Normalise(rows, sum, gamma, y, rstd, x = sum);
  }
};

template <typename T, typename Gamma>
__global__ __vector__ void add_rms_norm(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR y,
                                        GM_ADDR rstd, GM_ADDR x, GM_ADDR workspace, RmsTiling t) {
  ForEachRow(t.rows, workspace, AddRmsNorm{{t.epsilon, kIsHalf<T>}}, In<T>(x1), Added<T>(x2),
             ColumnIn<Gamma>(gamma), Out<T>(y), RowOut<float>(rstd), Out<T>(x));
}

}  // namespace ascops
