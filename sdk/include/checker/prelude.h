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

// An attribute that the compiler ignores, by which _program.py tells that the entry is so marked.
#undef __vector__
#define __vector__ __attribute__((ascops_vector_only))

// The compiler would expand these in place, after it has added its hooks.
#define __builtin_memcpy __wrap_memmove
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
