// The state of one core.
#pragma once

#include <bitset>
#include <deque>
#include <optional>
#include <unordered_map>
#include <utility>

#include "engine/core.h"
#include "order/access.h"
#include "system/fiber.h"
#include "units/cube/state.h"

namespace ascops::checker {

struct Queue {
  TPosition position;
  pipe_t producer, consumer;  // Equal if it orders nothing.
  int32_t depth;
  uint32_t first, size;  // Handles of its buffers.
  uint32_t turn = 0;
  bool frees_events = false;  // By FreeAllEvent.
  std::vector<LocalView> queued = {};
};

// A TBufPool. Its buffers lie within the one that the outermost pool took from the TPipe.
struct Pool {
  uint32_t whole;  // That one's handle.
  int64_t begin, bytes;
  int64_t most_buffers;
  SiteId made_at;
  // Since its last Reset.
  int64_t used = 0, count = 0;
  std::vector<uint32_t> buffers = {};  // Of its latest layout.
};

// The two loops around each copy of one direction, the inner first.
struct Loops {
  SiteId set_at = 0;  // 0 while there are none.
  Dimension each[2] = {};
};

struct Flag {
  SiteId set_at = 0;  // 0 while it is down.
  Clock clock = {};
  bool taken = false;
  bool by_queue = false;  // A queue took it and set it, for one of its buffers.
  bool of_pipe = false;   // A cube core's TPipe keeps it.
};

struct Mutex {
  SiteId locked_at = 0;  // 0 while it is free.
  pipe_t pipe = PIPE_S;  // The last to lock it.
  Clock clock = {};
  bool taken = false;
  SiteId queue_at = 0;  // The InitBuffer of the queue that has it.
};

// What a kernel said of its task type.
struct Task {
  SiteId declared_at = 0;
  bool keyed = false;  // For its tiling key, which outranks the default.
  bool has_barrier = true;
  int32_t cubes = 0, vectors = 0;
};

// A bit for each lane of a repeat. In counter mode its low word is the count.
using Mask = std::bitset<kRepeat>;

// Stands for counter mode among the bits of a Core's `setters`.
constexpr uint64_t kCounterBit = uint64_t{1} << 56;

// What a core's Matmul objects keep in the checker.
struct ProductState {
  std::vector<News> replies;             // From its cube core, by ticket.
  std::map<uint32_t, uint32_t> on_cube;  // That core's handles for this one's buffers in L1.
  std::map<const void*, Local> sums;     // Each object's L0C.
};

struct Core {
  Local& ub() { return locals[int(Space::kUb)]; }

  bool Is(Kind wanted) const { return kind == wanted; }
  bool IsBlocked() const {
    return waits_for > 0 || awaited_counter >= 0 || serves || awaits_service;
  }

  // The kEventIds flags of an event. A kernel uses few events.
  Flag* FlagsOf(HardEvent event) {
    auto& own = flags[int(event)];
    if (!own) own = std::make_unique<Flag[]>(kEventIds);
    return own.get();
  }

  void ResetMask() {
    mask.set();
    mask_kind = MaskKind::kEither;
    counter_mode = false;
  }

  void ResetModes(const Chip& chip) {
    ResetMask();
    atomic = Atomic::kNone;
    if (!chip.resets_control) return;
    control = (control & kIeeeFloats) | (kDefaultControl & ~kIeeeFloats);
    deq_scale = 1;
  }

  void NoteSetter(SiteId site, uint64_t bits) {
    const std::pair setter{site, bits};
    setters.erase(std::remove(setters.begin(), setters.end(), setter), setters.end());
    setters.push_back(setter);
  }

  std::vector<SiteId> SettersOf(uint64_t bits) const {
    std::vector<SiteId> sites;
    for (const auto& [site, set] : setters) {
      if (set & bits) sites.push_back(site);
    }
    return sites;
  }

  int32_t index;  // See Launch.
  Kind kind;
  bool auto_sync;
  Fiber::Owned fiber;  // Null once it has ended.
  engine::Core engine;

  uint32_t tick = 1;
  Clock clocks[kPipes] = {};  // What each pipe's next work comes after.
  Clock issued = {};          // The tick of each pipe's last work.
  // For each core, the tick up to which this one knows its work to be complete.
  std::shared_ptr<const std::vector<uint32_t>> met;
  // For each pipe, all that it had heard from other cores after each of its waits, by tick.
  std::vector<std::pair<uint32_t, Progress>> heard[kPipes];
  int32_t waits_for = 0;         // The number of cores, while it is at a barrier.
  bool meets_cubes = false;      // Whether those are all cores, and not the first vector cores.
  int32_t awaited_counter = -1;  // While it waits for a cross-core flag.
  bool serves = false;           // It waits for the vector cores of its block to end.
  bool awaits_service = false;   // It waits for its cube core to do that.
  SiteId waits_at = 0;
  pipe_t waits_on = PIPE_S;  // The pipe that a cross-core wait holds back.
  bool polls = false;        // It waits for a flag, so it has given other cores a turn.
  uint32_t barriers = 0;     // The asc_syncthreads that its blocks have passed.
  std::vector<std::pair<uint32_t, Knowledge>> learnt;  // By its blocks, each with its tick.
  Task task;
  SiteId hard_barrier_at = 0;  // Its first call that needs the hardware to signal other cores.
  std::unique_ptr<Flag[]> flags[kPipes * kPipes];
  Mutex mutexes[32];

  Local locals[kSpaces];
  SiteId pipe_opened_at = 0;
  std::deque<Buffer> buffers;  // A handle is an index plus 1.
  std::vector<Queue> queues;
  std::vector<Pool> pools;
  uint32_t retired = 0;         // Buffers that a TPipe has given up.
  std::vector<uint32_t> slots;  // The handles of the rest, but for those that lie in a pool.
  bool used_simt = false;
  std::map<const void*, uint32_t> shared_arrays;  // Their handles, by declaration.

  // The calls that turned a mode on, the latest last, with the control bits of that mode.
  std::vector<std::pair<SiteId, uint64_t>> setters;
  uint64_t control = kDefaultControl;
  Mask mask = ~Mask();
  MaskKind mask_kind = MaskKind::kEither;
  SiteId mask_set_at = 0;
  bool counter_mode = false;
  bool compared = false;  // Whether the next two hold anything.
  uint8_t compare_mask[16] = {};
  Origin compare_origins[16] = {};
  std::optional<std::pair<uint64_t, Origin>> last_sum;
  std::optional<float> deq_scale;
  std::optional<uint64_t> pad_value;
  std::optional<uint64_t> kept;    // By the last GatherMask.
  std::optional<uint64_t> merged;  // What GetMrgSortResult gives.
  Loops loops[2];                  // Out, then in.
  int64_t squeezed_bytes = 0;      // The AR register.

  CubeState cube;
  ProductState products;

  Atomic atomic = Atomic::kNone;
  Type atomic_type = Type::kOther;
  // What the last fill left in free UB.
  struct {
    uint64_t bits = 0;
    int64_t element_bytes = 0, bytes = 0;
  } staged;
  std::vector<std::pair<Global*, int64_t>> cached_lines;
  std::unordered_map<uintptr_t, ThreadLine> thread_lines;
  // For each byte in the cache of copies of several dimensions, the write that it holds.
  std::unordered_map<const uint8_t*, Stamp> copy_cache;
  bool refreshed =
      false;  // Whether it has cleaned its cache since its last load from global memory.
  std::unordered_map<const void*, uint64_t> looks;  // What its direct accesses last found.
};

}  // namespace ascops::checker
