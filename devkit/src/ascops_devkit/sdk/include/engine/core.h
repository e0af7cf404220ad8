// The logical core that this thread is running.
#pragma once

#include <stdint.h>

// The checker runs cores as fibers of one thread, and swaps what belongs to each itself.
#ifdef ASCOPS_CHECKED
#define ASCOPS_PER_CORE inline
#else
#define ASCOPS_PER_CORE inline thread_local
#endif

namespace ascops::engine {

struct Core {
  int64_t index;
  int64_t count;
  uint8_t* ub;  // 64-byte aligned, with room past the end for whole-vector reads.
  void* pipe;   // The live TPipe.
};

ASCOPS_PER_CORE Core core;

}  // namespace ascops::engine
