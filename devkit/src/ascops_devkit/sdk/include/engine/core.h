// The logical core that this thread is running.
#pragma once

#include <stdint.h>

namespace ascops::engine {

struct Core {
  int64_t index;
  int64_t count;
  uint8_t* ub;  // 64-byte aligned, with room past the end for whole-vector reads.
  void* pipe;   // The live TPipe.
};

inline thread_local Core core;

}  // namespace ascops::engine
