#include "order/signals.h"

namespace ascops::checker {
namespace {

bool Knows(const Knowledge& known, Signal signal) {
  if (!known) return false;
  const auto found = std::lower_bound(known->begin(), known->end(), signal);
  return found != known->end() && found->first == signal.first;
}

}  // namespace

Knowledge Merged(const Knowledge& a, const Knowledge& b) {
  if (!a || a == b) return b;
  if (!b || std::all_of(b->begin(), b->end(), [&](Signal each) { return Knows(a, each); }))
    return a;
  std::vector<Signal> all(a->size() + b->size());
  std::merge(a->begin(), a->end(), b->begin(), b->end(), all.begin());
  // Of a flag's two signals, the later is kept.
  const auto same_flag = [](Signal x, Signal y) { return x.first == y.first; };
  all.erase(all.begin(), std::unique(all.rbegin(), all.rend(), same_flag).base());
  return std::make_shared<std::vector<Signal>>(std::move(all));
}

uint32_t Signals::FlagAt(Where where) const {
  const auto found = places_.find(where);
  return found == places_.end() ? kNoFlag : found->second;
}

uint32_t Signals::NewFlag() {
  flags_.emplace_back();
  return flags_.size() - 1;
}

void Signals::Send(uint32_t number, const Core& core, int32_t thread, const Witness& sender,
                   Stamp write) {
  Flag& flag = flags_[number];
  const Signal signal{number, ++flag.signals};
  flag.passed_on = Merged(flag.passed_on, sender.known);
  threads_[{core.index, core.tick, thread}].push_back(
      {signal, sender.last.number, sender.last_wide.number, write});

  const bool wide = sender.last.number == sender.last_wide.number;
  auto& sent = cores_[core.index];
  const auto add = [&](Witness::Fence fence, bool wide) {
    if (fence.number == 0) return;
    // Each thread of a block would add the same, and the first says it all.
    const OfCore* const last = sent.empty() ? nullptr : &sent.back();
    if (last && last->signal.first == number && last->tick == core.tick &&
        last->barriers == fence.barriers && last->wide == wide) {
      return;
    }
    sent.push_back({signal, core.tick, fence.barriers, wide, core.clocks[PIPE_V]});
  };
  add(sender.last, wide);
  if (!wide) add(sender.last_wide, true);
}

Knowledge Signals::Receive(uint32_t number, const Knowledge& known) const {
  const Flag& flag = flags_[number];
  if (Knows(known, {number, flag.signals})) return known;
  const Knowledge latest = std::make_shared<std::vector<Signal>>(1, Signal{number, flag.signals});
  return Merged(Merged(known, flag.passed_on), latest);
}

const std::vector<Signals::OfThread>& Signals::SentBy(const Access& access, Stamp stamp) const {
  static const std::vector<OfThread> none;
  const auto found =
      threads_.find({access.core, access.tick, access.warp * 32 + int32_t(stamp % 32)});
  return access.warp < 0 || found == threads_.end() ? none : found->second;
}

bool Signals::Covers(const Knowledge& known, int32_t core, const Access& access,
                     Stamp stamp) const {
  if (!known) return false;
  const bool near = access.core == core;
  for (const OfThread& sent : SentBy(access, stamp)) {
    const bool before =
        sent.write == stamp || access.fences < (near ? sent.fences : sent.wide_fences);
    if (before && Knows(known, sent.signal)) return true;
  }
  const auto found = cores_.find(access.core);
  if (found == cores_.end()) return false;
  return std::any_of(found->second.begin(), found->second.end(), [&](const OfCore& sent) {
    const bool before = access.pipe != PIPE_V      ? access.tick <= sent.clock[access.pipe]
                        : access.tick == sent.tick ? access.barriers < sent.barriers
                                                   : access.tick < sent.tick;
    return before && (near || sent.wide) && Knows(known, sent.signal);
  });
}

bool Signals::Misses(const Knowledge& known, uint32_t flag, const Access& access,
                     Stamp stamp) const {
  const auto& all = SentBy(access, stamp);
  return std::any_of(all.begin(), all.end(), [&](const OfThread& sent) {
    return sent.fences == access.fences && sent.signal.first != flag && Knows(known, sent.signal);
  });
}

}  // namespace ascops::checker
