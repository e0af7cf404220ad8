// Begins the file that the checker compiles.
#pragma once

#include "kernel_operator.h"

// The compiler would expand these in place, after it has added its hooks. entry.h defines them.
extern "C" void* __wrap_memmove(void*, const void*, size_t);
extern "C" void* __wrap_memset(void*, int, size_t);
#define __builtin_memcpy __wrap_memmove
#define __builtin_memmove __wrap_memmove
#define __builtin_memset __wrap_memset
