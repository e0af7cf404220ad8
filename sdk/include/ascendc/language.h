// The keywords of the dialect, and what a core knows about its launch.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "engine/core.h"

#define __aicore__
#define __global__
#define __vector__
#define __mix__(cube, vector)
#define __gm__
#define __ubuf__
#define __local_mem__
#define GM_ADDR __gm__ uint8_t*

namespace AscendC {

inline int64_t GetBlockIdx() { return ascops::engine::core.index; }
inline int64_t GetBlockNum() { return ascops::engine::core.count; }

// These differ only in kernels that use cube cores too.
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRatio() { return 1; }
inline int64_t GetTaskRation() { return 1; }

}  // namespace AscendC
