// Happens-before among pipes, cores and threads, and the accesses that it leaves unordered.
#pragma once

#include "memory/memory.h"

namespace ascops::checker {

class Ordering : Part {
 public:
  Ordering(Context& context, Memory& memory) : Part(context), memory_(memory) {}

  // clocks.cpp
  void BeginLaunch();
  // A flag that goes up once all earlier work on the pipe is complete.
  Clock Raise(pipe_t pipe);
  void Await(pipe_t pipe, const Clock& flag);
  void Drain();

  // races.cpp: the call in progress uses these bytes.
  void Touch(const Place& place, int64_t bytes, Use use);
  Party PartyOf(Stamp stamp) const;

  // cache.cpp: the scalar unit's cache of global memory.
  void DropLines(const void* line);

 private:
  // The record behind a Stamp.
  struct Access {
    SiteId site;
    uint32_t tick;
    uint32_t barriers;  // The asc_syncthreads that its block had passed.
    uint16_t core;
    uint8_t pipe;
    Use use;
    int32_t warp;  // -1 outside SIMT.
  };

  Stamp StampOf(Use use);
  bool Ordered(Stamp earlier) const;

  Stamp Conflict(const Cell& cell, Use use);
  void Remember(Cell& cell, Use use, Stamp now) const;
  void ReportRace(Stamp earlier, Stamp later, const Place& place, int64_t bytes);

  void CheckCaches(const Place& place, int64_t bytes, Use use, Stamp now);
  void CheckSharedLine(const Place& place, int64_t begin, int64_t end, Stamp now);
  void CacheLine(Global& global, int64_t line);

  Memory& memory_;
  std::vector<Access> accesses_{Access{}};
  Stamp first_stamp_ = 0;  // Those below are of earlier launches.
  uint32_t recent_accesses_[1024] = {};
};

}  // namespace ascops::checker
