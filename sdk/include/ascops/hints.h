// What AscendC has no call for, and a CPU's compiler gains from knowing. On a chip it is nothing.
#pragma once

#include "kernel_operator.h"

namespace ascops {

// Says that nothing will read the whole of a TBuf as it now is.
__aicore__ inline void Forget([[maybe_unused]] const AscendC::LocalTensor<float>& buffer) {
#ifdef ASCOPS_PER_CORE
  if constexpr (checker::kOn) {
    checker::buffers().Forget(buffer.View());
  } else {
    engine::Discard(buffer.Data());
  }
#endif
}

}  // namespace ascops
