#include "../inc/scalars.h"
#include "kernel_operator_list_tensor_intf.h"
#include "sum_list_tiling.h"

namespace AscendC {

template <typename T, uint32_t factor>
__global__ __aicore__ void sum_list(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  // The key overrides both. In a task of this type, SyncAll would hang.
  REGISTER_TILING_DEFAULT(NoTiling);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  SyncAll();
  GET_TILING_DATA(t, tiling);
  ListTensorDesc list(x);
  for (uint32_t i = 0; i < t.count; ++i) {
    DTYPE_X sum = 0;
    for (uint32_t j = 0; j < list.GetSize(); ++j) {
      sum += At<DTYPE_X>(list.GetDataPtr<DTYPE_X>(j)).GetValue(i);
    }
    At<T>(y).SetValue(i, T(sum * int32_t(factor)));
  }
  Flush(At<T>(y));
}

}  // namespace AscendC
