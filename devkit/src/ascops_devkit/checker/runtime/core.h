// The state of one core.
#pragma once

#include <bitset>
#include <deque>
#include <optional>
#include <utility>

#include "engine/core.h"
#include "memory/places.h"
#include "system/fiber.h"

namespace ascops::checker {

struct Queue {
  TPosition position;
  pipe_t producer, consumer;  // Equal if it orders nothing.
  int32_t depth;
  uint32_t first, size;  // Handles of its buffers.
  uint32_t turn = 0;
  std::vector<LocalView> queued = {};
};

struct Flag {
  SiteId set_at = 0;  // 0 while it is down.
  Clock clock = {};
  bool taken = false;
};

struct Mutex {
  SiteId locked_at = 0;  // 0 while it is free.
  pipe_t pipe = PIPE_S;  // The last to lock it.
  Clock clock = {};
  bool taken = false;
};

// A bit for each lane of a repeat. In counter mode its low word is the count.
using Mask = std::bitset<kRepeat>;

struct Core {
  Local& ub() { return locals[int(Space::kUb)]; }

  void ResetMask() {
    mask.set();
    counter_mode = false;
  }

  int32_t index;
  const CoreKind* kind;
  bool auto_sync;
  Fiber::Owned fiber;
  engine::Core engine;

  uint32_t tick = 1;
  Clock clocks[kPipes] = {};  // What each pipe's next work comes after.
  // For each core, the tick at which it entered the last barrier that this one knows of.
  std::shared_ptr<const std::vector<uint32_t>> met;
  int32_t waits_for = 0;  // The number of cores, while it is at a barrier.
  SiteId waits_at = 0;
  Flag flags[kPipes * kPipes][kEventIds];
  Mutex mutexes[32];

  Local locals[kSpaces];
  SiteId pipe_opened_at = 0;
  std::deque<Buffer> buffers;  // A handle is an index plus 1.
  std::vector<Queue> queues;
  uint32_t retired = 0;  // Buffers that a TPipe has given up; the rest each have a slot.
  bool used_simt = false;
  std::map<const void*, uint32_t> shared_arrays;  // Their handles, by declaration.

  uint64_t control = kDefaultControl;
  Mask mask = ~Mask();
  bool counter_mode = false;
  bool compared = false;  // Whether the next two hold anything.
  uint8_t compare_mask[16] = {};
  Origin compare_origins[16] = {};
  std::optional<std::pair<uint64_t, Origin>> last_sum;
  std::optional<float> deq_scale;
  std::optional<uint64_t> pad_value;
  int64_t squeezed_bytes = 0;  // The AR register.

  Atomic atomic = Atomic::kNone;
  Type atomic_type = Type::kOther;
  std::vector<std::pair<Global*, int64_t>> cached_lines;
};

}  // namespace ascops::checker
