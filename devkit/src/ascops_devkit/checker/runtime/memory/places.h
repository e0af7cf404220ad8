// The memories of a run, and checked bytes in them.
#pragma once

#include <map>
#include <memory>

#include "chips/chip.h"
#include "memory/shadow.h"
#include "system/mapping.h"

namespace ascops::checker {

// Why a byte's value is undefined: an index into the run's list of reasons. 0 if it is defined.
using Origin = uint8_t;
constexpr Origin kGapOrigin = 1;

// The first undefined byte's origin, or 0.
inline Origin FirstOrigin(const Origin* origins, int64_t bytes) {
  if (!origins || bytes == 0) return 0;
  // The C library's widest loop tells that all are like the first.
  if (origins[0] || std::memcmp(origins, origins + 1, bytes - 1) == 0) return origins[0];
  return *std::find_if(origins, origins + bytes, [](Origin each) { return each; });
}

// A core's ticks number its work in program order. A clock gives, for each pipe, the tick up to
// which that pipe's work is known to be complete.
using Clock = std::array<uint32_t, kPipes>;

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
  Origin* origins;               // Null if every byte is, and stays, defined.
  int64_t padding = 0;           // The bytes past the array's end that its allocation has.
  uint64_t padding_written = 0;  // A bit for each.
  std::string padding_name;
  Origin unwritten = 0;
  bool written = false;
  bool stored_by_scalar = false;
  Shadow shadow;
  std::multimap<int64_t, CachedLine> cached;
};

// Each buffer's data lies in a slot of its own, so that a pointer that leaves one does not enter
// the next. The shadow and the origins go by the offsets that the chip would use.
struct Storage {
  static constexpr int64_t kMargin = 256 << 10;

  // They are kept between runs, since a new one costs system calls and page faults.
  struct Recycle {
    void operator()(Storage* storage) const;
  };
  using Owned = std::unique_ptr<Storage, Recycle>;
  static Owned Take(int64_t bytes);

  explicit Storage(int64_t bytes)
      : slot_bytes((bytes + 63) / 64 * 64 + 2 * kMargin),
        slots((kMostBuffers + 1) * slot_bytes, Mapping::kPage),
        origins(bytes) {}

  // The slots lie a power of two apart or nearly; the stagger spreads them over the CPU's cache.
  uint8_t* Slot(int64_t slot) const { return slots.data() + slot * (slot_bytes + 320) + kMargin; }
  // Where another core's writes wait, at their offsets, while no buffer has those bytes.
  uint8_t* Landing() const { return Slot(kMostBuffers); }

  int64_t slot_bytes;
  Mapping slots;
  std::vector<Origin> origins;
  Shadow shadow;
};

// One of a core's own memories.
struct Local {
  struct Tensor {
    int64_t begin, end;
    SiteId made_at;
    TPosition position;
  };

  const LocalMemory* rules = nullptr;  // Null until it is first used.
  Storage::Owned storage;
  int64_t capacity = 0, used = 0;
  SiteId grown_at = 0;    // The call that last added to `used`.
  SiteId scratch_at = 0;  // A call that works in the scratch at its top.
  uint32_t placed = 0;    // The buffer, all of the memory, that tensors with addresses lie in.
  std::vector<Tensor> tensors = {};  // Those tensors, the latest last.
  bool is_private = false;           // To one call at a time, so nothing races for it.
  // This kind of core lacks it. Both sides of a mixed kernel make every buffer, and here they are
  // zeros.
  bool is_absent = false;
  bool is_visited =
      false;  // Another core has written to it, and does so whatever this one's queues say.
};

struct Flag;

struct Buffer {
  enum class State { kScratch, kFree, kHeld, kQueued, kRetired };

  Origin* origins() const { return local->storage->origins.data() + offset; }

  Local* local;
  uint8_t* data;
  int64_t offset, bytes;  // In its memory.
  uint32_t queue;         // 0 for a TBuf.
  SiteId made_at;
  State state;
  SiteId changed_at;
  Clock flag = {};             // What EnQue or FreeTensor last set.
  Flag* event = nullptr;       // The id that it set that on.
  const char* name = nullptr;  // If it is not from a TPipe.
  TPosition position = TPosition::VECCALC;
};

// Checked bytes of a core's memory or of global memory.
struct Place {
  Place operator+(int64_t bytes) const {
    return {global, buffer, offset + bytes, data + bytes, origins ? origins + bytes : nullptr};
  }

  Shadow& shadow() const { return global ? global->shadow : buffer->local->storage->shadow; }

  Global* global;
  Buffer* buffer;
  int64_t offset;  // In the global buffer, or in the core's memory.
  uint8_t* data;
  Origin* origins;
};

enum class Use : uint8_t { kRead, kWrite, kUpdate };

}  // namespace ascops::checker
