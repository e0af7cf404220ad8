// Scalar atomics, and the scalar unit's other accesses that go past its cache. A core that reads
// what another wrote in this way comes after all that the writer had seen complete.
#include "order/ordering.h"

namespace ascops::checker {

void Ordering::Learn(const Published& word) {
  const auto& met = core().met;
  if (word.core == core().index) return;
  auto known = met ? *met : std::vector<uint32_t>(launch().cores);
  for (size_t other = 0; word.met && other < known.size(); ++other) {
    known[other] = std::max(known[other], (*word.met)[other]);
  }
  known[word.core] = std::max(known[word.core], word.tick);
  if (!met || known != *met) core().met = std::make_shared<std::vector<uint32_t>>(std::move(known));
}

void Ordering::TouchDirectly(const Place& place, int64_t bytes, Use use) {
  call().direct = true;
  Touch(place, bytes, use);
  const auto found = published_.find(place.data);
  if (use != Use::kWrite && found != published_.end()) Learn(found->second);
  if (use == Use::kRead) return;
  // One tick stands for all pipes, so it stops at a copy out that may still be running.
  const uint32_t waited_for = core().clocks[PIPE_S][PIPE_MTE3];
  const bool copying = core().issued[PIPE_MTE3] > waited_for;
  published_[place.data] = {core().index, copying ? waited_for : core().tick, core().met};
  ++core().tick;
}

}  // namespace ascops::checker
