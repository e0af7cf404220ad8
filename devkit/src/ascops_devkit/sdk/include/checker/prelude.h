// Begins the file that the checker compiles.
#pragma once

#include "ascendc/builtins.h"
#include "checker/entry.h"
#include "checker/rewritten.h"
#include "kernel_operator.h"

// Left in the code, for the rewrite to find the arrays that it declares.
#undef __ubuf__
#define __ubuf__ __ubuf__

// The compiler would expand these in place, after it has added its hooks.
#define __builtin_memcpy __wrap_memmove
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
