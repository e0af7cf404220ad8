// SIMT threads read global memory through their core's cache of 128-byte lines. Their own writes go
// straight out, but nobody else's reach the cache. A line is taken to stay until it is dropped.
#include "order/ordering.h"

namespace ascops::checker {

constexpr uintptr_t kThreadLine = 128;

// `before` holds the accesses that the bytes had seen.
void Ordering::ReadThroughCache(const Place& place, int64_t bytes, const Cell& before) {
  const auto is_foreign = [&](Stamp stamp) {
    const Access& write = accesses_[stamp / 32];
    return stamp >= first_stamp_ && (write.core != core().index || write.pipe != PIPE_V);
  };
  const uintptr_t first = uintptr_t(place.data) / kThreadLine;
  for (uintptr_t number = first; number * kThreadLine < uintptr_t(place.data) + bytes; ++number) {
    auto [held, load] = core().thread_lines.try_emplace(number);
    for (const Stamp write : {before.update, before.rival_update, before.write}) {
      // An unordered pair is a race, and is reported as one.
      if (load || !is_foreign(write) || !Ordered(write) || Precedes(write, held->second)) continue;
      load = true;
      // A loop that waits for this flag goes round once more, and drops the line.
      if (role_ & Access::kPolls && accesses_[write / 32].role & Access::kSignals) {
        break;
      }
      Report({"stale-cache",
              "the SIMT cache may still hold this line as it was before a write",
              "read through volatile or asc_ldcg, or call asc_dcci_single first",
              {held->second.loaded_by, PartyOf(write), Here("reads")},
              memory_.BytesOf(place, bytes)});
    }
    if (load) {
      held->second = {Here("reads"), core().tick, core().clocks[PIPE_V],
                      core().met,    Known(),     has_news_ ? HeardBy(core(), PIPE_V) : nullptr};
    }
  }
}

// Whether the write was complete when the line was loaded.
bool Ordering::Precedes(Stamp stamp, const ThreadLine& line) const {
  const Access& write = accesses_[stamp / 32];
  if (write.core == core().index) {
    return write.pipe == PIPE_S ? write.tick < line.tick : write.tick <= line.clock[write.pipe];
  }
  return (line.met && write.tick <= (*line.met)[write.core]) ||
         Reaches(line.heard, write.core, write.tick) ||
         signals_.Covers(line.known, core().index, write, stamp);
}

void Ordering::DropThreadLines(const void* address) {
  if (address) {
    core().thread_lines.erase(uintptr_t(address) / kThreadLine);
  } else {
    core().thread_lines.clear();
  }
}

}  // namespace ascops::checker
