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
  size_t ub_bytes;
};

// Runs every core, on at most `threads` threads, the caller's among them. Returns false, having
// run nothing, if there is no memory for the caller's UB.
bool Run(const Launch& launch, int threads);

// From now on, run on the OpenMP threads of this loaded library, if it has any.
bool ShareThreadsOf(const char* library);

}  // namespace pool
