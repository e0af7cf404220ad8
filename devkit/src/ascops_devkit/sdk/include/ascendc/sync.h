// Ordering between pipes. A CPU runs the pipes in program order, so these cost nothing.
#pragma once

#include "ascendc/language.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };

enum event_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7,
};

namespace AscendC {

using TEventID = int8_t;

// Each value is four times the pipe that sets, plus the pipe that waits.
enum class HardEvent : uint8_t {
  S_V = 4 * PIPE_S + PIPE_V,
  S_MTE2 = 4 * PIPE_S + PIPE_MTE2,
  S_MTE3 = 4 * PIPE_S + PIPE_MTE3,
  V_S = 4 * PIPE_V + PIPE_S,
  V_MTE2 = 4 * PIPE_V + PIPE_MTE2,
  V_MTE3 = 4 * PIPE_V + PIPE_MTE3,
  MTE2_S = 4 * PIPE_MTE2 + PIPE_S,
  MTE2_V = 4 * PIPE_MTE2 + PIPE_V,
  MTE2_MTE3 = 4 * PIPE_MTE2 + PIPE_MTE3,
  MTE3_S = 4 * PIPE_MTE3 + PIPE_S,
  MTE3_V = 4 * PIPE_MTE3 + PIPE_V,
  MTE3_MTE2 = 4 * PIPE_MTE3 + PIPE_MTE2,
};

template <HardEvent event>
inline void SetFlag(int32_t) {}

template <HardEvent event>
inline void WaitFlag(int32_t) {}

template <pipe_t pipe>
inline void PipeBarrier() {
  static_assert(pipe != PIPE_S, "PipeBarrier does not take PIPE_S: scalar work is always in order");
}

}  // namespace AscendC
