// What the checker's rewrite of a kernel calls.
#pragma once

#include "model/hooks.h"

namespace ascops::checker {

inline uint64_t dynamic_ub_bytes = 0;

template <typename Array>
inline Array& StaticUb(const char* key) {
  return *static_cast<Array*>(threads().SharedArray(key, sizeof(Array)));
}

// Every extern array starts at the same place.
template <typename Array>
inline Array& DynamicUb() {
  if (dynamic_ub_bytes == 0) {
    model().Refuse(
        "an extern __ubuf__ array has the size that its launch gives, and this gives none",
        "run the kernel with dynamic_ub_bytes=");
  }
  return *static_cast<Array*>(threads().SharedArray(&dynamic_ub_bytes, dynamic_ub_bytes));
}

// It may stand in a constexpr function.
constexpr void EndLap() {
  if (!__builtin_is_constant_evaluated()) threads().EndLap();
}

[[noreturn]] inline void HostCode() {
  model().Refuse("the checker does not run host code",
                 "give Kernel the __global__ function's name");
  __builtin_trap();
}

}  // namespace ascops::checker
