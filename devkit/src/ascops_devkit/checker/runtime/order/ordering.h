// Happens-before among pipes, cores and threads, and the accesses that it leaves unordered.
#pragma once

#include "memory/memory.h"
#include "order/signals.h"

namespace ascops::checker {

Progress Merged(const Progress& a, const Progress& b);
// Whether some work of that core, from that tick on, is among what is known.
bool Reaches(const Progress& progress, int32_t core, uint32_t tick);

class Ordering : Part {
 public:
  Ordering(Context& context, Memory& memory) : Part(context), memory_(memory) {}

  // clocks.cpp
  void BeginLaunch();
  // A flag that goes up once all earlier work on the pipe is complete.
  Clock Raise(pipe_t pipe);
  void Await(pipe_t pipe, const Clock& flag);
  void Drain();

  // news.cpp: the same between cores. Hear does not block: the news must have come.
  News Tell(pipe_t pipe);
  void Hear(pipe_t pipe, const News& news);
  // What the pipe's next work comes after on other cores, beyond what its core has `met`.
  static Progress HeardBy(const Core& core, pipe_t pipe);
  static void Learn(Core& core, pipe_t pipe, const Progress& progress);

  // races.cpp: the call in progress uses these bytes. Gives what the last of them had seen before.
  Cell Touch(const Place& place, int64_t bytes, Use use);
  Party PartyOf(Stamp stamp) const;

  // cache.cpp: the scalar unit's cache of global memory.
  void DropLines(const void* line);
  // And the cache that copies of several dimensions read through.
  void ReadThroughCopyCache(const Place& place, int64_t bytes);

  // direct.cpp: the scalar unit goes past its cache, and so can pass a flag to another core.
  void TouchDirectly(const Place& place, int64_t bytes, Use use);
  // DropLines, for a core that may be setting a flag.
  void PublishLines(const void* address);

  // threads.cpp
  void TouchByThread(const Place& place, int64_t bytes, Use use, bool uncached);
  void Fence(bool wide);
  void PassBarrier(std::vector<Witness>& block);
  void EndBlock(const std::vector<Witness>& block);
  const Knowledge& Known() const;

  // thread_cache.cpp: forgets the line at that address; every line if it is null.
  void DropThreadLines(const void* address);

 private:
  // What a core knew to be complete, of its own work and of others', when it wrote a word directly.
  struct Published {
    int32_t core;
    uint32_t tick;
    std::shared_ptr<const std::vector<uint32_t>> met;
    Progress heard;
  };

  void Learn(const Published& word);
  Published Publish();

  Stamp StampOf(Use use);
  // Whether the access is complete before the one in progress starts, or is part of it.
  bool Ordered(Stamp earlier) const {
    return earlier < first_stamp_ || OrderedByClocks(earlier) ||
           (!signals_.empty() && OrderedByFlags(earlier));
  }
  bool OrderedByFlags(Stamp earlier) const;
  bool OrderedByClocks(Stamp earlier) const;
  bool OrderedByNews(const Access& access) const;

  Cell TouchCells(const Place& place, int64_t bytes, Use use, Stamp now);
  bool Races(Stamp earlier, Use use);
  Stamp Conflict(const Cell& cell, Use use);
  void Remember(Cell& cell, Use use, Stamp now) const;
  void ReportRace(Stamp earlier, Stamp later, const Place& place, int64_t bytes);

  void CheckCaches(const Place& place, int64_t bytes, Use use, Stamp now);
  void CheckSharedLine(const Place& place, int64_t begin, int64_t end, Stamp now);
  void CacheLine(Global& global, int64_t line);

  bool IsHandshake(Stamp earlier) const;
  void ReadThroughCache(const Place& place, int64_t bytes, const Cell& before);
  bool Precedes(Stamp stamp, const ThreadLine& line) const;

  Memory& memory_;
  Signals signals_;
  std::unordered_map<const void*, Published> published_, published_lines_;
  int32_t line_writer_ = -1;  // The core that published the line that is being read directly.
  uint32_t role_ = 0, flag_ = Signals::kNoFlag;  // Of the thread's access in progress.
  std::vector<Access> accesses_{Access{}};
  bool has_news_ = false;
  Stamp first_stamp_ = 0;  // Those below are of earlier launches.
  uint32_t recent_accesses_[1024] = {};
};

}  // namespace ascops::checker
