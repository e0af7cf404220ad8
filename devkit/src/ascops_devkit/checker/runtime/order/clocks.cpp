// What comes after what.
#include "order/ordering.h"

namespace ascops::checker {

void Ordering::BeginLaunch() {
  first_stamp_ = accesses_.size() * 32;
  signals_ = {};
  has_news_ = false;
  published_.clear();
  published_lines_.clear();
  for (Global& global : memory_.globals()) global.cached.clear();
}

Clock Ordering::Raise(pipe_t pipe) {
  Clock flag = core().clocks[pipe];
  flag[pipe] = core().tick++;
  return flag;
}

void Ordering::Await(pipe_t pipe, const Clock& flag) {
  for (int waiting = 0; waiting < kPipes; ++waiting) {
    // The scalar unit issues all work, so while it waits every pipe's next work does.
    if (waiting != pipe && pipe != PIPE_S) continue;
    Clock& clock = core().clocks[waiting];
    for (int other = 0; other < kPipes; ++other) clock[other] = std::max(clock[other], flag[other]);
  }
}

void Ordering::Drain() {
  for (Clock& clock : core().clocks) clock.fill(core().tick);
  ++core().tick;
}

Stamp Ordering::StampOf(Use use) {
  const int32_t warp = context_.thread < 0 ? -1 : context_.thread / 32;
  const Access now{Here().site,
                   core().tick,
                   core().barriers,
                   uint16_t(core().index),
                   uint8_t(call().pipe),
                   use,
                   warp,
                   context_.witness ? context_.witness->last.number : 0,
                   role_,
                   call().direct};
  // Loops repeat an access many times between two ticks, and can share its record.
  uint32_t& recent = recent_accesses_[(now.site * 3 + int(use)) % std::size(recent_accesses_)];
  if (!(accesses_[recent] == now)) {
    if (accesses_.size() >= UINT32_MAX / 32) throw std::bad_alloc();
    recent = accesses_.size();
    accesses_.push_back(now);
  }
  return recent * 32 + (warp < 0 ? 0 : context_.thread % 32);
}

bool Ordering::OrderedByClocks(Stamp earlier) const {
  const Access& access = accesses_[earlier / 32];
  if (access.core != core().index) {
    return (core().met && access.tick <= (*core().met)[access.core]) ||
           (has_news_ && OrderedByNews(access));
  }
  if (access.pipe == call().pipe) {
    if (access.pipe == PIPE_S) return true;
    if (access.tick == core().tick) {
      return access.warp < 0 || access.barriers != core().barriers ||
             access.warp * 32 + int32_t(earlier % 32) == context_.thread;
    }
    if (chip().pipes[access.pipe].in_order) return true;
    if (access.pipe == PIPE_V && core().auto_sync) return true;
  }
  return access.tick <= core().clocks[call().pipe][access.pipe];
}

}  // namespace ascops::checker
