// The parts of the modelled chip, and what a run is asked to do.
#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "checker/model.h"
#include "engine/core.h"
#include "fiber.h"
#include "findings.h"
#include "shadow.h"

namespace ascops::checker {

constexpr int64_t kBlock = 32, kRepeat = 256, kLine = 64;
constexpr int kPipes = 4, kEventIds = 8, kMostBuffers = 64;

constexpr int64_t WholeBlocks(int64_t bytes) { return (bytes + kBlock - 1) / kBlock * kBlock; }

struct Platform {
  std::string name;
  int32_t arch, cores;
  int64_t ub_bytes, simt_ub_bytes;
  int32_t max_threads;
};

enum class Role : int32_t { kInput, kOutput, kUpdated, kWorkspace };

// One of the caller's arrays. Kernels work on a copy.
struct Array {
  std::string name;
  Role role;
  uint8_t* data;  // Null for workspace.
  int64_t bytes;
  const uint8_t* gaps;  // For a strided array, 1 for each byte between its elements; else null.
};

struct Library {
  const Entry* entry;
  Image image;
};

struct Launch {
  struct Argument {
    int32_t array;  // -1 for a value.
    std::string value;
  };

  const Library* library;
  std::vector<Argument> arguments;
  int32_t cores;
  int64_t declared_ub_bytes;  // -1 if not declared.
  uint64_t tiling_key;
  bool auto_sync;
};

// Why a byte's value is undefined: an index into the run's list of reasons. 0 if it is defined.
using Origin = uint8_t;
constexpr Origin kGapOrigin = 1;

struct Reason {
  std::string text;
  SiteId site;
};

// A core's ticks number its work in program order. A clock gives, for each pipe, the tick up to
// which that pipe's work is known to be complete.
using Clock = std::array<uint32_t, kPipes>;

enum class Use : uint8_t { kRead, kWrite, kUpdate };

// The record behind a Stamp.
struct Access {
  SiteId site;
  uint32_t tick;
  uint32_t barriers;  // The asc_syncthreads that its block had passed.
  uint16_t core;
  uint8_t pipe;
  Use use;
  int32_t warp;  // -1 outside SIMT.
};

// A line of global memory in one core's scalar cache. The masks have a bit a byte.
struct CachedLine {
  int32_t core;
  uint64_t dirty = 0, stale = 0;
  Stamp dirtied_by = 0, staled_by = 0;
  Stamp cleaned_by = 0;  // Once it has left the cache, and is kept only for other cores to check.
};

struct Global {
  const Array* array;
  const Mapping* mapping;
  uint8_t* data;
  Origin* origins;  // Null if every byte is, and stays, defined.
  Origin unwritten = 0;
  bool written = false;
  bool stored_by_scalar = false;
  Shadow shadow;
  std::multimap<int64_t, CachedLine> cached;
};

struct Buffer {
  enum class State { kScratch, kFree, kHeld, kQueued, kRetired };

  uint8_t* data;
  int64_t offset, bytes;  // In UB.
  uint32_t queue;         // 0 for a TBuf.
  SiteId made_at;
  State state;
  SiteId changed_at;
  Clock flag = {};        // What EnQue or FreeTensor last set.
  bool is_array = false;  // Declared __ubuf__, not taken from a TPipe.
};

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

// Each buffer's data lies in a slot of its own, so that a pointer that leaves one does not enter
// the next. The shadow and the origins go by the offsets that the chip would use.
struct Ub {
  static constexpr int64_t kMargin = 256 << 10;

  explicit Ub(int64_t bytes)
      : slot_bytes((bytes + 63) / 64 * 64 + 2 * kMargin),
        slots(kMostBuffers * slot_bytes, Mapping::kPage),
        origins(bytes) {}

  int64_t slot_bytes;
  Mapping slots;
  std::vector<Origin> origins;
  Shadow shadow;
};

// A bit for each lane of a repeat. In counter mode its low word is the count.
using Mask = std::bitset<kRepeat>;

struct Mutex {
  SiteId locked_at = 0;  // 0 while it is free.
  pipe_t pipe = PIPE_S;  // The last to lock it.
  Clock clock = {};
  bool taken = false;
};

struct Core {
  int32_t index;
  Fiber::Owned fiber;
  std::unique_ptr<Ub> ub;
  engine::Core engine;

  uint32_t tick = 1;
  Clock clocks[kPipes] = {};  // What each pipe's next work comes after.
  // For each core, the tick at which it entered the last barrier that this one knows of.
  std::shared_ptr<const std::vector<uint32_t>> met;
  int32_t waits_for = 0;  // The number of cores, while it is at a barrier.
  SiteId waits_at = 0;
  Flag flags[kPipes * kPipes][kEventIds];

  Mutex mutexes[32];

  SiteId pipe_opened_at = 0;
  std::deque<Buffer> buffers;  // A handle is an index plus 1.
  std::vector<Queue> queues;
  uint32_t retired = 0;  // Buffers that a TPipe has given up; the rest each have a slot.
  int64_t ub_used = 0;
  uint32_t placed = 0;  // The buffer, all of UB, that tensors with addresses lie in.
  bool used_simt = false;
  std::map<const void*, uint32_t> shared_arrays;  // Their handles, by declaration.
  int64_t squeezed_bytes = 0;                     // The AR register.

  uint64_t control = kDefaultControl;
  Mask mask = ~Mask();
  bool counter_mode = false;
  bool compared = false;  // Whether the next two hold anything.
  uint8_t compare_mask[16] = {};
  Origin compare_origins[16] = {};
  std::optional<std::pair<uint64_t, Origin>> last_sum;
  std::optional<float> deq_scale;
  std::optional<uint64_t> pad_value;

  Atomic atomic = Atomic::kNone;
  Type atomic_type = Type::kOther;
  std::vector<std::pair<Global*, int64_t>> cached_lines;
};

// One of a SIMT block's threads.
struct Thread {
  Fiber::Owned fiber;  // Null once it has ended.
  // While it waits for its warp: the calls that it is in, outermost first. Else empty.
  std::vector<uintptr_t> position;
  uint64_t value = 0;
  uint64_t* values = nullptr;  // Null at the end of a lap.
  uint32_t active = 0;
};

// Checked bytes of UB or of global memory.
struct Place {
  Place operator+(int64_t bytes) const {
    return {global, buffer, offset + bytes, data + bytes, origins ? origins + bytes : nullptr};
  }

  Global* global;
  Buffer* buffer;
  int64_t offset;  // In the global buffer, or in UB.
  uint8_t* data;
  Origin* origins;
};

// The first undefined byte's origin, or 0.
inline Origin FirstOrigin(const Origin* origins, int64_t bytes) {
  if (!origins || bytes == 0) return 0;
  // The C library's widest loop tells that all are like the first.
  if (origins[0] || std::memcmp(origins, origins + 1, bytes - 1) == 0) return origins[0];
  return *std::find_if(origins, origins + bytes, [](Origin each) { return each; });
}

}  // namespace ascops::checker
