// The UB that a kernel has when it runs.
//
// Names: GetRuntimeUBSize
#pragma once

#include "ascendc/simt/threads.h"

namespace AscendC {

inline uint32_t GetRuntimeUBSize() {
  const bool simt = [] {
    const checker::Allowed allowed;
    return checker::has_simt;
  }();
  return checker::model().RuntimeUbBytes(simt);
}

}  // namespace AscendC
