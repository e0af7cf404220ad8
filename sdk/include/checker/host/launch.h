// What `kernel<<<blocks, ub, stream>>>(x)` becomes in host code: `kernel(x), Launch(blocks, ub,
// stream)`, where the kernel's body is a Call. So templates and overloads resolve as in any call.
#pragma once

#include <stddef.h>

#include "ascendc/simt/threads.h"

extern "C" {
void ascops_call(const char* kernel);
void ascops_pass(const volatile void* argument, size_t bytes);
void ascops_launch(const uint32_t* grid, const uint32_t* block, uint64_t ub_bytes, void* stream);
}

namespace ascops::host {

// `kernel` is a static variable in its body, whose symbol has the kernel's full name.
template <typename... Argument>
void Call(const char* kernel, const Argument&... arguments) {
  ascops_call(kernel);
  (ascops_pass(&arguments, sizeof(arguments)), ...);
}

// Older programs pass nullptr here.
struct UbBytes {
  template <typename Number>
  UbBytes(Number bytes) : bytes(bytes) {}
  UbBytes(decltype(nullptr)) : bytes(0) {}

  uint64_t bytes;
};

inline void Launch(uint32_t blocks, UbBytes ub = 0, void* stream = nullptr) {
  const dim3 grid(blocks);
  ascops_launch(&grid.x, nullptr, ub.bytes, stream);
}

inline void Launch(dim3 grid, dim3 block, UbBytes ub, void* stream) {
  ascops_launch(&grid.x, &block.x, ub.bytes, stream);
}

}  // namespace ascops::host
