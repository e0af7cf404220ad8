// Scalar atomics, and the scalar unit's other accesses that go past its cache. A core that reads
// what another wrote in this way comes after all that the writer had seen complete.
#include "order/ordering.h"

namespace ascops::checker {

void Ordering::Learn(const Published& word) {
  const auto& met = core().met;
  if (word.core == core().index) return;
  if (word.heard) Learn(core(), PIPE_S, word.heard);
  auto known = met ? *met : std::vector<uint32_t>(launch().Cores());
  for (size_t other = 0; word.met && other < known.size(); ++other) {
    known[other] = std::max(known[other], (*word.met)[other]);
  }
  known[word.core] = std::max(known[word.core], word.tick);
  if (!met || known != *met) core().met = std::make_shared<std::vector<uint32_t>>(std::move(known));
}

void Ordering::TouchDirectly(const Place& place, int64_t bytes, Use use) {
  call().direct = true;
  const auto line = published_lines_.find(place.data - place.offset % kLine);
  if (use == Use::kRead && line != published_lines_.end()) {
    Learn(line->second);
    line_writer_ = line->second.core;
  }
  Touch(place, bytes, use);
  line_writer_ = -1;
  const auto found = published_.find(place.data);
  if (use != Use::kWrite && found != published_.end()) Learn(found->second);
  if (use != Use::kRead) published_[place.data] = Publish();
}

void Ordering::PublishLines(const void* address) {
  std::vector<const void*> written;
  for (const auto& [global, line] : core().cached_lines) {
    const uint8_t* const start = global->data + line * kLine;
    if (address && uintptr_t(address) - uintptr_t(start) >= kLine) continue;
    const auto [from, to] = global->cached.equal_range(line);
    const auto dirty = [&](auto& each) {
      return each.second.core == core().index && each.second.dirty;
    };
    if (std::any_of(from, to, dirty)) written.push_back(start);
  }
  DropLines(address);
  for (const void* start : written) published_lines_[start] = Publish();
}

Ordering::Published Ordering::Publish() {
  // One tick stands for all pipes, so it stops at a copy out that may still be running.
  uint32_t tick = core().tick++;
  for (const pipe_t pipe : {PIPE_MTE3, PIPE_FIX}) {
    const uint32_t waited_for = core().clocks[PIPE_S][pipe];
    if (core().issued[pipe] > waited_for) tick = std::min(tick, waited_for);
  }
  return {core().index, tick, core().met, HeardBy(core(), PIPE_S)};
}

}  // namespace ascops::checker
