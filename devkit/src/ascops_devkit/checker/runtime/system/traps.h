// Keeps the process alive when a kernel crashes, and lets Ctrl-C stop one that never ends.
#pragma once

#include <signal.h>

#include <functional>

#include "sites.h"

namespace ascops::checker {

struct Trap {
  int signal = 0;  // Of a crash.
  Stack stack;
};

// Set by an interrupt. The work ends at the next instruction of the kernel.
inline volatile sig_atomic_t interrupted = 0;

// Calls `work`, which runs the code of two images, and keeps `running` at the index of the one that
// it is in. An interrupt also reaches its usual handler.
Trap RunTrapped(const std::array<Image, 2>& images, const volatile int& running, bool interruptible,
                const std::function<void()>& work);

}  // namespace ascops::checker
