// What orders SIMT threads besides their barrier: fences, and the flags that follow them.
#include "order/ordering.h"

namespace ascops::checker {

void Ordering::TouchByThread(const Place& place, int64_t bytes, Use use, bool uncached) {
  if (place.global && place.global->array->role == Role::kInput) {
    Touch(place, bytes, use);
    return;
  }
  Witness& self = *context_.witness;
  // A plain load can wait for a flag only if something takes its line out of the cache.
  const bool polls =
      use == Use::kUpdate || (use == Use::kRead && (uncached || *library().entry->drops_lines));
  const bool signals = use != Use::kRead && (self.last.number > 0 || self.relays);
  const Signals::Where where{place.data, place.global ? -1 : core().index};
  const uint32_t flag = signals_.empty() ? Signals::kNoFlag : signals_.FlagAt(where);

  role_ = polls * Access::kPolls | signals * Access::kSignals;
  flag_ = flag;
  const Cell before = Touch(place, bytes, use);
  if (polls && flag != Signals::kNoFlag) self.known = signals_.Receive(flag, self.known);
  if (signals) {
    signals_.Send(flag == Signals::kNoFlag ? signals_.NewFlag(where) : flag, core(),
                  context_.thread, self, StampOf(use));
  } else if (use == Use::kWrite && flag != Signals::kNoFlag) {
    signals_.Overwrite(where);
  }
  if (use == Use::kRead && !uncached && place.global) ReadThroughCache(place, bytes, before);
  role_ = 0;
}

// Whether the two are the setting of a flag and a look at it, which are meant to meet unordered.
bool Ordering::IsHandshake(Stamp earlier) const {
  const Access& access = accesses_[earlier / 32];
  if (access.role & Access::kPolls && role_ & Access::kSignals) return true;
  if (!(access.role & Access::kSignals && role_ & Access::kPolls)) return false;
  // If this thread came by another flag, the store is data that its fence was too early for.
  return access.use == Use::kUpdate || !signals_.Misses(Known(), flag_, access, earlier);
}

void Ordering::Fence(bool wide) {
  Witness& self = *context_.witness;
  self.last = {self.last.number + 1, core().barriers};
  if (wide) self.last_wide = self.last;
}

void Ordering::PassBarrier(std::vector<Witness>& block) {
  uint32_t flag = Signals::kNoFlag;
  Knowledge known;
  for (Witness& each : block) {
    known = Merged(known, each.known);
    if (std::exchange(each.shared, each.last.number) == each.last.number) continue;
    if (flag == Signals::kNoFlag) flag = signals_.NewFlag();
    signals_.Send(flag, core(), &each - block.data(), each, 0);
  }
  if (flag != Signals::kNoFlag) known = signals_.Receive(flag, known);
  for (Witness& each : block) {
    each.known = known;
    each.relays |= flag != Signals::kNoFlag;
  }
  ++core().barriers;
}

void Ordering::EndBlock(const std::vector<Witness>& block) {
  if (signals_.empty()) return;
  Knowledge known;
  for (const Witness& each : block) known = Merged(known, each.known);
  if (known) core().learnt.emplace_back(core().tick, known);
}

// Work outside SIMT knows what the blocks that it comes after had learnt.
const Knowledge& Ordering::Known() const {
  static const Knowledge nothing;
  if (context_.witness) return context_.witness->known;
  const pipe_t pipe = call().pipe;
  const bool follows = pipe == PIPE_V || (pipe == PIPE_S && core().auto_sync);
  for (auto each = core().learnt.rbegin(); each != core().learnt.rend(); ++each) {
    if (follows || each->first <= core().clocks[pipe][PIPE_V]) return each->second;
  }
  return nothing;
}

bool Ordering::OrderedByFlags(Stamp earlier) const {
  return signals_.Covers(Known(), core().index, accesses_[earlier / 32], earlier);
}

}  // namespace ascops::checker
