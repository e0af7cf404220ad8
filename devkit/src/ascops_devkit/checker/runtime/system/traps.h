// Keeps the process alive when a kernel crashes, and lets Ctrl-C stop one that never ends.
#pragma once

#include <signal.h>

#include <functional>

#include "sites.h"

namespace ascops::checker {

struct Trap {
  int signal = 0;  // 0 if the work ran to its end.
  bool crashed = false;
  Stack stack;
};

// Set when an interrupt came outside the kernel's own code, where jumping away is not safe. The
// work must then end itself.
inline volatile sig_atomic_t interrupted = 0;

// Calls `work`, which runs the code of `image`. An interrupt also reaches its usual handler.
Trap RunTrapped(const Image& image, bool interruptible, const std::function<void()>& work);

}  // namespace ascops::checker
