// Recording a run's work. Its order comes from the clocks that find races, so the two agree.
#include "context.h"

namespace ascops::checker {

Timeline::Block& Timeline::BlockOf(uint32_t launch, int32_t core) {
  if (launches.size() <= launch) launches.resize(launch + 1);
  if (launches[launch].size() <= size_t(core)) launches[launch].resize(core + 1);
  return launches[launch][core];
}

Work& Timeline::Add(uint32_t launch, const Core& core, Work::Kind kind, pipe_t pipe, SiteId site) {
  if (--room < 0) throw Full{};
  return BlockOf(launch, core.index)
      .work.emplace_back(Work{0, 0, 0, 0, 0, 0, 0, kind, pipe, site, core.tick, core.clocks[pipe],
                              core.clocks[PIPE_S]});
}

void Timeline::Finish(uint32_t launch, const Core& core) {
  Block& block = BlockOf(launch, core.index);
  std::vector<std::pair<uint32_t, uint32_t>> earlier[kPipes];  // A tick, and 1 + an index.
  uint32_t number = 0;
  for (Work& work : block.work) {
    for (Clock* clock : {&work.after, &work.issued_after}) {
      for (int pipe = 0; pipe < kPipes; ++pipe) {
        const auto& list = earlier[pipe];
        const auto next =
            std::upper_bound(list.begin(), list.end(), std::pair((*clock)[pipe], UINT32_MAX));
        (*clock)[pipe] = next == list.begin() ? 0 : next[-1].second;
      }
    }
    earlier[work.pipe].emplace_back(work.tick, ++number);
  }
  for (const Buffer& buffer : core.buffers) {
    if (buffer.local->is_absent) continue;
    if (--room < 0) throw Full{};
    const int32_t position = buffer.queue ? int32_t(core.queues[buffer.queue - 1].position) : -1;
    block.regions.push_back({buffer.offset, buffer.bytes, buffer.queue, position, buffer.made_at,
                             Space(buffer.local - core.locals)});
  }
}

// The work that the call in progress belongs to.
Work& Context::WorkNow() {
  const pipe_t pipe = call.pipe;
  auto& all = timeline->BlockOf(launch_index, core->index).work;
  if (!all.empty() && all.back().pipe == pipe && all.back().kind < Work::kBarrier) {
    Work& last = all.back();
    if (pipe == PIPE_S ? last.after == core->clocks[pipe] : last.tick == core->tick) {
      last.after = core->clocks[pipe];  // Auto-sync may have added a flag for a later operand.
      return last;
    }
  }
  const bool threads = thread >= 0;
  return timeline->Add(launch_index, *core, threads ? Work::kThreads : Work::kCall, pipe,
                       threads ? launched_at : Here().site);
}

void Context::RecordTouch(const Place& place, int64_t bytes, Use use) {
  Work& work = WorkNow();
  ++(place.global ? work.gm_pieces : work.ub_pieces);
  if (use == Use::kRead) {
    (place.global ? work.gm_read : work.ub_read) += bytes;
  } else {
    (place.global ? work.gm_written : work.ub_written) += bytes;
  }
}

}  // namespace ascops::checker
