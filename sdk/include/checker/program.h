// Begins both builds of a whole program: that of its kernels, and that of its host code.
#pragma once

#define ASCOPS_PROGRAM

#include "ascendc/simt/threads.h"
#include "checker/prelude.h"

// Left in the code, to tell which side each function belongs to.
#undef __global__
#undef __aicore__
#undef __host__
#undef __simd_callee__
#define __simd_callee__ __aicore__

#ifdef ASCOPS_HOST_SIDE
#include <assert.h>

#include "checker/host/launch.h"

#undef __ubuf__
#define __ubuf__
#undef __simd_vf__
#define __simd_vf__ __aicore__
#define __launch_bounds__(...)

// A kernel's may have a message, and its text passes through here before it is dropped.
#undef assert
#define assert(condition, ...) \
  ((condition) ? void() : __assert_fail(#condition, __FILE__, __LINE__, __func__))

#undef __builtin_memcpy
#undef __builtin_memmove
#undef __builtin_memset
#endif
