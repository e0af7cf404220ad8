// Ordering between pipes. A CPU runs the pipes in program order, so these cost nothing.
#pragma once

#include "ascendc/language.h"
#include "model/hooks.h"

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

template <HardEvent event>
inline void SetFlag([[maybe_unused]] int32_t id) {
  if constexpr (checker::kOn) checker::sync().SetFlag(event, id);
}

template <HardEvent event>
inline void WaitFlag([[maybe_unused]] int32_t id) {
  if constexpr (checker::kOn) checker::sync().WaitFlag(event, id);
}

template <pipe_t pipe>
inline void PipeBarrier() {
  static_assert(pipe != PIPE_S, "PipeBarrier does not take PIPE_S: scalar work is always in order");
  if constexpr (checker::kOn) checker::sync().PipeBarrier(pipe);
}

template <pipe_t from, pipe_t to>
struct TQueSync {
  void SetFlag(TEventID id) { AscendC::SetFlag<detail::EventOf(from, to)>(id); }
  void WaitFlag(TEventID id) { AscendC::WaitFlag<detail::EventOf(from, to)>(id); }
};

using MutexID = uint8_t;

inline MutexID AllocMutexID() {
  if constexpr (checker::kOn) return checker::sync().AllocMutexId();
  return 0;
}

inline void ReleaseMutexID([[maybe_unused]] MutexID id) {
  if constexpr (checker::kOn) checker::sync().ReleaseMutexId(id);
}

struct Mutex {
  template <pipe_t pipe>
  static void Lock([[maybe_unused]] MutexID id) {
    static_assert(pipe != PIPE_ALL, "a mutex is held by one pipe");
    if constexpr (checker::kOn) checker::sync().Lock(pipe, id);
  }

  template <pipe_t pipe>
  static void Unlock([[maybe_unused]] MutexID id) {
    static_assert(pipe != PIPE_ALL, "a mutex is held by one pipe");
    if constexpr (checker::kOn) checker::sync().Unlock(pipe, id);
  }
};

}  // namespace AscendC
