// Spreads a launch's logical cores over threads. Nothing here touches Python.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pool {

// What a package exports for each kernel, in a capsule named kInterface. It runs one core.
using Kernel = void (*)(void* const* buffers, const void* tiling, int64_t core, int64_t cores,
                        void* ub);
constexpr char kInterface[] = "ascops.kernel.1";

struct Launch {
  Kernel kernel;
  void* const* buffers;
  const void* tiling;
  int64_t cores;
  size_t ub_bytes;  // What the plan declares: for a cube core, of all its memories.
  bool cube;
};

struct Outcome {
  enum { kDone, kNoMemory, kOverBudget, kLacks } end;
  uint64_t ub_bytes = 0;          // Over budget: what a core had asked for when it was stopped.
  const char* lacking = nullptr;  // What a core asked for that only the checker has.
};

// Runs every core, on at most `threads` threads, the caller's among them. With no memory for the
// caller's UB it runs nothing.
Outcome Run(const Launch& launch, int threads);

// From now on, use no more threads than this loaded PyTorch library does. With `share`, use its own
// OpenMP threads, if it has any.
void FollowTorch(const char* library, bool share);

// That limit, for the calling thread.
int MostThreads();

}  // namespace pool
