// Threads and cores run in turn here, so one that waits in a loop for another's flag must give way.
#include "units/threads.h"

namespace ascops::checker {

constexpr uint32_t kLooksInATurn = 16, kMostLooks = 1 << 14;

void Threads::Unchanged(const void* address) {
  if (!context_.witness) return;
  --context_.witness->writes;
  Poll(address);
}

void Threads::Poll(const void* address) {
  if (!context_.witness) return;
  Thread& thread = block_->members[context_.thread];
  Watch& watch = thread.watch;
  if (watch.writes != context_.witness->writes) watch = {context_.witness->writes};
  if (address != watch.anchor) {
    if (++watch.steps > watch.window) watch = {watch.writes, address, 0, 2 * watch.window + 1};
    return;
  }
  watch.steps = 0;
  if (++watch.hits % kLooksInATurn != 0) return;
  thread.polls_at = context_.Mark("a loop");
  ++block_->polling;
  ++idle_turns_;
  Fiber::Suspend();
}

// Runs the block until each of its threads has ended or waits at the barrier.
void Threads::FinishPolling() {
  // A core that gives way keeps a stack for each thread, which takes memory. Once there are
  // many, a block first goes on for long enough to end a loop that only looks like a wait.
  constexpr int64_t kManyStacks = 8192;
  int64_t stacks = 0;
  for (const Block& each : blocks_) stacks += each.running ? each.threads : 0;
  const int64_t patience = stacks > kManyStacks ? kMostLooks / kLooksInATurn : 4;
  Thread* const all = block_->members.data();
  for (int64_t round = 1; block_->polling > 0; ++round) {
    if (round % patience == 0) GiveCoresATurn();
    for (int64_t first = 0; first < block_->threads; first += kWarp) {
      Thread* const end = all + std::min(first + kWarp, block_->threads);
      for (Thread* lane = all + first; lane < end; ++lane) {
        if (!std::exchange(lane->polls_at, 0)) continue;
        --block_->polling;
        Advance(*lane);
      }
      RunWarp(all + first, end);
    }
  }
}

void Threads::GiveCoresATurn() {
  constexpr int64_t kMostIdleTurns = 1 << 17;
  const int32_t at_once = std::min(launch().blocks, launch().BlocksAtOnce(platform()));
  const auto& members = block_->members;
  const auto waiting =
      std::find_if(members.begin(), members.end(), [](auto& each) { return each.polls_at; });
  if (++idle_cores_ > 2 * at_once * launch().Width() && idle_turns_ > kMostIdleTurns &&
      waiting->watch.hits > kMostLooks) {
    Fail({"hang",
          "a loop waits for a change of memory that no running thread makes",
          launch().blocks > at_once
              ? Text("launch at most ", at_once, " blocks, since no more run at once")
              : "set the flag on every path, or mend the loop's condition",
          {{waiting->polls_at, core().index, PIPE_V, int32_t(waiting - members.begin())}}});
  }
  // All cores share these.
  Block* const block = block_;
  const SiteId launched_at = context_.launched_at;
  uint8_t ids[kIdsBytes];
  std::memcpy(ids, block->id, kIdsBytes);
  context_.thread = -1;
  context_.witness = nullptr;

  core().polls = true;
  Fiber::Suspend();
  core().polls = false;

  block_ = block;
  context_.launched_at = launched_at;
  std::memcpy(block->id, ids, kIdsBytes);
}

}  // namespace ascops::checker
