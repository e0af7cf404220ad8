// What is known of each byte of a program's device memory. ACL and the checker both keep it up.
#pragma once

#include <stdint.h>

namespace ascops::checker {

// A byte with neither of the first two was never written.
constexpr uint8_t kDefined = 1, kHoldsUndefined = 2;
// What the last launch did with it.
constexpr uint8_t kWasRead = 4, kWasWritten = 8, kWasUpdated = 16;

}  // namespace ascops::checker
