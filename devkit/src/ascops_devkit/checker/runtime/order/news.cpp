// Order between cores, pipe by pipe. A wait is a step of its pipe like any other, so whatever comes
// after that step, by the core's own clocks, comes after all that the wait heard of.
#include "order/ordering.h"

namespace ascops::checker {
namespace {

const Clock* ClockOf(const Progress& progress, int32_t core) {
  if (!progress) return nullptr;
  const auto found =
      std::lower_bound(progress->begin(), progress->end(), core,
                       [](const auto& each, int32_t core) { return each.first < core; });
  return found != progress->end() && found->first == core ? &found->second : nullptr;
}

// What had come to the pipe `through` before the next work of `pipe`.
const Progress& LastHeard(const Core& core, pipe_t pipe, int through) {
  static const Progress none;
  const auto& waits = core.heard[through];
  const uint32_t last =
      through == PIPE_S || through == pipe ? UINT32_MAX : core.clocks[pipe][through];
  const auto next =
      std::upper_bound(waits.begin(), waits.end(), last,
                       [](uint32_t tick, const auto& each) { return tick < each.first; });
  return next == waits.begin() ? none : next[-1].second;
}

}  // namespace

Progress Merged(const Progress& a, const Progress& b) {
  if (!a || !b || a == b) return a ? a : b;
  auto all = std::make_shared<std::vector<std::pair<int32_t, Clock>>>();
  all->reserve(std::max(a->size(), b->size()));
  auto next = b->begin();
  for (const auto& each : *a) {
    while (next != b->end() && next->first < each.first) all->push_back(*next++);
    Clock& clock = all->emplace_back(each).second;
    if (next == b->end() || next->first != each.first) continue;
    for (int pipe = 0; pipe < kPipes; ++pipe)
      clock[pipe] = std::max(clock[pipe], next->second[pipe]);
    ++next;
  }
  all->insert(all->end(), next, b->end());
  return all;
}

bool Reaches(const Progress& progress, int32_t core, uint32_t tick) {
  const Clock* const clock = ClockOf(progress, core);
  return clock && *std::max_element(clock->begin(), clock->end()) >= tick;
}

Progress Ordering::HeardBy(const Core& core, pipe_t pipe) {
  Progress all;
  for (int through = 0; through < kPipes; ++through)
    all = Merged(all, LastHeard(core, pipe, through));
  return all;
}

void Ordering::Learn(Core& core, pipe_t pipe, const Progress& progress) {
  if (!progress) return;
  auto& waits = core.heard[pipe];
  const Progress all = waits.empty() ? progress : Merged(waits.back().second, progress);
  if (pipe == PIPE_S) waits.clear();  // All later work comes after its last wait.
  waits.emplace_back(core.tick, all);
}

News Ordering::Tell(pipe_t pipe) {
  News news;
  if (Timeline* const timeline = context_.timeline) {
    timeline->Add(context_.launch_index, core(), Work::kSignal, pipe, Here().site);
    news.sources = {
        {core().index, timeline->BlockOf(context_.launch_index, core().index).work.size()}};
  }
  Clock own = Raise(pipe);
  own[PIPE_S] = own[pipe];  // The scalar unit has done all that comes before it issues this.
  auto known = std::make_shared<std::vector<std::pair<int32_t, Clock>>>();
  const auto& met = core().met;
  if (!met) known->emplace_back(core().index, own);
  for (int32_t other = 0; met && other < int32_t(met->size()); ++other) {
    Clock clock;
    clock.fill((*met)[other]);
    known->emplace_back(other, other == core().index ? own : clock);
  }
  news.progress = Merged(known, HeardBy(core(), pipe));
  return news;
}

void Ordering::Hear(pipe_t pipe, const News& news) {
  has_news_ = true;
  ++core().tick;
  if (Timeline* const timeline = context_.timeline) {
    timeline->Add(context_.launch_index, core(), Work::kWait, pipe, Here().site);
    Timeline::Block& block = timeline->BlockOf(context_.launch_index, core().index);
    for (const auto& [from, work] : news.sources)
      block.links.push_back({uint32_t(block.work.size()), from, work});
  }
  Learn(core(), pipe, news.progress);
  // The other core may have waited for this one's work.
  if (const Clock* const own = ClockOf(news.progress, core().index)) Await(pipe, *own);
}

bool Ordering::OrderedByNews(const Access& access) const {
  for (int through = 0; through < kPipes; ++through) {
    const Clock* const clock = ClockOf(LastHeard(core(), call().pipe, through), access.core);
    if (clock && access.tick <= (*clock)[access.pipe]) return true;
  }
  return false;
}

}  // namespace ascops::checker
