#include "units/scalars.h"
#include "chips/types.h"

namespace ascops::checker {

// For the steps that may be those of storing a value that is held.
template <typename Step>
void Scalars::BeginHolding(Step begin) {
  if (!context_.held || context_.held->stored) return begin();
  auto held = std::exchange(context_.held, std::nullopt);
  begin();
  context_.held = std::move(held);
}

void Scalars::Element(LocalView tensor, int64_t index, int32_t element_bytes) {
  BeginHolding([&] { Begin("a scalar access"); });
  const int64_t offset = index * element_bytes, size = int32_t(tensor.bytes);
  const Place place =
      memory_.LocateLocal(memory_.BufferOf(tensor), tensor.data + offset, element_bytes, 1);
  if (offset + element_bytes > size) {
    Fail({"out-of-tensor",
          Text("element ", index, " is outside a tensor of ",
               std::max<int64_t>(size, 0) / element_bytes),
          "mend the index",
          {Here()},
          memory_.BytesOf(place, element_bytes)});
  }
}

void Scalars::Load(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kRead);
}

void Scalars::LoadUncached(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kRead, true);
}

void Scalars::Store(const void* address, uint64_t bytes, bool aligned) {
  Raw(address, bytes, aligned, Use::kWrite);
}

void Scalars::Update(const void* address, uint64_t bytes) {
  Raw(address, bytes, true, Use::kUpdate);
}

// Most loads end here, so this is kept apart from the rest, which is slow to enter.
inline void Scalars::Raw(const void* address, int64_t bytes, bool aligned, Use use, bool uncached) {
  const uintptr_t at = uintptr_t(address);
  // Each call of a hook loads a unit's table of methods.
  if (machine_.Holds(at) || runtime_.Holds(at) || bytes == 0) return;
  if (core().fiber->Holds(address)) return;  // The arguments that the threads were given.
  const Library& library = *context_.library;
  if (!library.image.Holds(at)) return Access(address, bytes, aligned, use, uncached);
  const uintptr_t ids = uintptr_t(*library.entry->thread_ids);
  if (!ids || at - ids >= kIdsBytes) return statics_.Access(at, bytes, use);
  if (context_.thread < 0 && use == Use::kRead) {
    context_.Refuse(
        "threadIdx, blockDim, blockIdx or gridDim is read outside a SIMT thread",
        "run a pure SIMT kernel with threads=; in an __aicore__ function, use GetBlockIdx()");
  }
}

__attribute__((noinline)) void Scalars::Access(const void* address, int64_t bytes, bool aligned,
                                               Use use, bool uncached) {
  if (uncached) threads_.Poll(address);
  constexpr const char* kActions[] = {"a load", "a store", "an atomic"};
  BeginHolding([&] { BeginAccess(kActions[int(use)]); });
  Buffer* const buffer = memory_.BufferAt(address);
  std::optional<Held>& held = context_.held;
  if (held && !(buffer && use == Use::kWrite && bytes == held->bytes)) context_.Settle();

  Place place;
  if (buffer) {
    place = memory_.LocateLocal(*buffer, static_cast<const uint8_t*>(address), bytes,
                                aligned ? bytes : 1);
    if (context_.vector_depth > 0) {
      call().pipe = PIPE_V;
      registers_.ScalarAccess(place, bytes, use);
    }
    if (use == Use::kUpdate && bytes == 8) {
      Report(
          {"unsupported", "UB has no 64-bit atomics", "use 32 bits, or global memory", {Here()}});
    }
    if (use != Use::kRead) context_.idle_reads = 0;
  } else {
    place = memory_.LocateGlobal(address, bytes, aligned ? bytes : 1, use);
    if (use != Use::kRead) memory_.CheckGaps(place, bytes);
  }
  if (context_.witness) {
    order_.TouchByThread(place, bytes, use, uncached);
    context_.witness->writes += use != Use::kRead;
  } else if (place.global && use == Use::kRead && core().refreshed && Polls(place, bytes)) {
    order_.TouchDirectly(place, bytes, use);
  } else {
    order_.Touch(place, bytes, use);
  }
  if (held) {
    held->stored = place.data;
    std::memset(place.origins, held->origin, bytes);
    return;
  }
  Define(place, bytes, use, buffer && context_.thread < 0 && context_.vector_depth == 0);
}

void Scalars::AccessDirectly(const char* name, Direct kind, Type type, const void* address,
                             int64_t bytes) {
  Begin(name);
  CheckType(context_, name, type, false);
  if (memory_.BufferAt(address)) {
    Fail({"unsupported",
          Text(name, " takes global memory, not UB"),
          "use GetValue and SetValue",
          {Here()}});
  }
  const Use use = Use(kind);
  const Place place = memory_.LocateGlobal(address, bytes, bytes, use);
  if (use != Use::kRead) memory_.CheckGaps(place, bytes);
  // An AtomicMax or AtomicMin that changes nothing is at work, not waiting.
  if (use != Use::kWrite && !std::strstr(name, "AtomicM")) Look(place, bytes);
  Begin(name);  // Other cores may have had a turn.
  order_.TouchDirectly(place, bytes, use);
  Define(place, bytes, use);
}

// For a load that follows a cleaning of the cache. One that keeps finding the same value waits for
// a flag, and this is known before it first gives way.
bool Scalars::Polls(const Place& place, int64_t bytes) {
  constexpr int64_t kLooksOfAWait = 8;
  core().refreshed = false;
  if (bytes > int64_t{sizeof(uint64_t)}) return false;
  Look(place, bytes);
  BeginAccess("a load");  // Other cores may have had a turn.
  if (idle_looks_ >= kLooksOfAWait) polling_.insert(Here().site);
  return polling_.count(Here().site);
}

// Cores run in turn here, so one that keeps finding the same value gives way to the others.
void Scalars::Look(const Place& place, int64_t bytes) {
  constexpr int64_t kLooksInATurn = 16, kMostIdleLooks = 1 << 20;
  uint64_t value = 0;
  std::memcpy(&value, place.data, bytes);
  const auto [last, added] = core().looks.try_emplace(place.data, value);
  if (added || std::exchange(last->second, value) != value) idle_looks_ = 0;
  if (++idle_looks_ % kLooksInATurn != 0) return;
  if (idle_looks_ > kMostIdleLooks) {
    Fail({"hang",
          "a loop waits for a change of memory that no running core makes",
          "set the flag on every path, and launch no more blocks than run at once",
          {Here("reads")}});
  }
  core().polls = true;
  Fiber::Suspend();
  core().polls = false;
}

inline void Scalars::Define(const Place& place, int64_t bytes, Use use, bool may_hold) {
  if (use == Use::kWrite) {
    std::memset(place.origins, 0, bytes);
  } else if (const Origin origin = FirstOrigin(place.origins, bytes)) {
    Finding finding{"undefined-value",
                    Text(call().name, " reads an undefined value"),
                    "write it first, or mend the index",
                    {Here("reads")},
                    memory_.BytesOf(place, bytes)};
    memory_.AddReason(finding, origin);
    may_hold = may_hold && use == Use::kRead && bytes <= int64_t(sizeof Held::kMark) &&
               std::count(place.origins, place.origins + bytes, Origin{0}) == 0;
    // What the kernel would do next depends on the value, so it cannot go on.
    if (!may_hold) Fail(std::move(finding));
    std::memcpy(place.data, Held::kMark, bytes);
    context_.held = Held{std::move(finding), memory_.Read(origin), bytes};
  }
}

void Scalars::CleanCache(const void* line) {
  Begin("DataCacheCleanAndInvalid");
  order_.PublishLines(line);
  core().refreshed = true;
}

}  // namespace ascops::checker
