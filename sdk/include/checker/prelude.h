// Begins the file that the checker compiles.
#pragma once

#include "ascendc/builtins.h"
#include "checker/rewritten.h"
#include "checker/undefined.h"
#include "kernel_operator.h"
#include "model/entry.h"

// Left in the code, for the rewrite to find the arrays that it declares.
#undef __ubuf__
#define __ubuf__ __ubuf__

// Attributes that the compiler ignores, by which _tasks.py tells how an entry is marked.
#undef __vector__
#undef __cube__
#undef __mix__
#define __vector__ __attribute__((ascops_task_0_1_only))
#define __cube__ __attribute__((ascops_task_1_0_only))
#define __mix__(cubes, vectors) ASCOPS_MIX(cubes, vectors)
#define ASCOPS_MIX(cubes, vectors) __attribute__((ascops_task_##cubes##_##vectors))

// The compiler would expand these in place, after it has added its hooks.
#define __builtin_memcpy __wrap_memmove
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
