// The keywords of the dialect, and what a core knows about its launch.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "engine/core.h"

#define __aicore__
#define __global__
#define __vector__
#define __cube__
#define __mix__(cube, vector)
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define GM_ADDR __gm__ uint8_t*

namespace AscendC {

inline int64_t GetBlockIdx() { return ascops::engine::core.index; }
inline int64_t GetBlockNum() { return ascops::engine::core.count; }

#ifdef ASCOPS_CHECKED
inline int64_t GetSubBlockIdx() { return ascops::engine::core.sub_index; }
inline int64_t GetSubBlockNum() { return ascops::engine::core.sub_count; }
#else
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
#endif
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }

constexpr int32_t AIC = 1, AIV = 2;

}  // namespace AscendC

// The checker compiles a kernel once for each kind of core that runs it, as the vendor's build
// does.
#ifdef ASCOPS_CUBE_SIDE
constexpr int32_t g_coreType = AscendC::AIC;
#else
constexpr int32_t g_coreType = AscendC::AIV;
#endif

#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
