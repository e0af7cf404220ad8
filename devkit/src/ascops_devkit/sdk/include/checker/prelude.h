// Begins the file that the checker compiles.
#pragma once

#include "checker/entry.h"
#include "kernel_operator.h"

// The compiler would expand these in place, after it has added its hooks.
#define __builtin_memcpy __wrap_memmove
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
