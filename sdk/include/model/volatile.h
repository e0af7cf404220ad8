// The hooks of volatile accesses, which the compiler tells apart only in a kernel with SIMT
// threads.
#pragma once

#include "model/entry.h"

#define ASCOPS_VOLATILE_HOOKS(prefix, bytes, aligned)       \
  ASCOPS_HOOK void prefix##volatile_read##bytes(void* at) { \
    ASCOPS_REPORT(LoadUncached, at, bytes, aligned);        \
  }                                                         \
  ASCOPS_HOOK void prefix##volatile_write##bytes(void*)     \
      __attribute__((alias(#prefix "write" #bytes)));

ASCOPS_VOLATILE_HOOKS(__tsan_, 1, true)
ASCOPS_VOLATILE_HOOKS(__tsan_, 2, true)
ASCOPS_VOLATILE_HOOKS(__tsan_, 4, true)
ASCOPS_VOLATILE_HOOKS(__tsan_, 8, true)
ASCOPS_VOLATILE_HOOKS(__tsan_, 16, false)
#ifdef __clang__
ASCOPS_VOLATILE_HOOKS(__tsan_unaligned_, 2, false)
ASCOPS_VOLATILE_HOOKS(__tsan_unaligned_, 4, false)
ASCOPS_VOLATILE_HOOKS(__tsan_unaligned_, 8, false)
ASCOPS_VOLATILE_HOOKS(__tsan_unaligned_, 16, false)
#endif
#undef ASCOPS_VOLATILE_HOOKS
