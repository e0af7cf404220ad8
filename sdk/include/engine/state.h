// The registers that one vector call leaves for the next.
//
// Nearly every call would have to read or write them, so only a build that defines
// ASCOPS_VECTOR_STATE keeps them. In any other, a call that needs them does not compile.
#pragma once

#include "engine/core.h"

namespace ascops::engine {

#if defined(ASCOPS_VECTOR_STATE) && !defined(ASCOPS_CHECKED)
constexpr bool kKeepsState = true;
#else
constexpr bool kKeepsState = false;
#endif

// The bits of the control register that cpu has.
constexpr uint64_t kIeeeFloats = uint64_t{1} << 48, kWrappingCasts = uint64_t{1} << 59;

struct State {
  uint64_t control;
  uint64_t mask[2];  // A bit for each lane; or, with `counter`, a count in the first word.
  bool counter;
  uint8_t compared[16];
  uint64_t last_sum;  // Its bits.
  float scale;        // Of casts from int32_t to half.
};

ASCOPS_PER_CORE State state;

inline void SetMask(uint64_t high, uint64_t low) {
  if constexpr (kKeepsState) state.mask[0] = low, state.mask[1] = high;
}

inline void SetCounter(bool counter) {
  if constexpr (kKeepsState) state.counter = counter;
}

inline void ResetMask() {
  SetMask(UINT64_MAX, UINT64_MAX);
  SetCounter(false);
}

// What a new TPipe does.
inline void ResetState() {
  ResetMask();
  if constexpr (kKeepsState) state.scale = 1, state.control &= kIeeeFloats;
}

// Cores share threads, so one must not find what another has left.
inline void StartCore() {
  if constexpr (kKeepsState) state.control = kIeeeFloats;
  ResetState();
}

}  // namespace ascops::engine
