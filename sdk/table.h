// A module's table of kernels. It stands apart so that module.cpp need not parse the SIMD layer.
#pragma once

#include <stdint.h>

namespace ascops {

// Runs one logical core. `buffers` holds the GM_ADDR arguments in order.
using KernelFunction = void (*)(void* const* buffers, const void* tiling, int64_t core,
                                int64_t cores, void* ub);

// A row of the module's table. Rows link themselves in when the module loads.
struct Exported {
  template <typename Entry>
  Exported(const char* kernel, Entry)
      : name(kernel),
        run(Entry::RunInBudget),
        buffers(Entry::kBuffers),
        tiling_bytes(Entry::kTilingBytes),
        next(first) {
    first = this;
  }

  static inline const Exported* first = nullptr;

  const char* name;
  KernelFunction run;
  int buffers;
  int tiling_bytes;
  const Exported* next;
};

}  // namespace ascops
