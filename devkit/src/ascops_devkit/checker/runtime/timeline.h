// The work of a run, for `ascops trace`. It holds amounts and order; Python puts times to them.
#pragma once

#include "core.h"

namespace ascops::checker {

// One call, one SIMT block or vector function, or a run of scalar accesses. _recording.py reads
// these bytes.
struct Work {
  enum Kind : int32_t { kCall, kThreads, kBarrier, kSignal, kWait };

  int64_t gm_read, gm_written, ub_read, ub_written;
  int64_t gm_pieces, ub_pieces;  // Rows, or loads and stores.
  int64_t count;  // A vector function's instructions, a barrier's cores, or a cube call's cycles.
  Kind kind;
  int32_t pipe;
  SiteId site;
  uint32_t tick;
  // What it comes after, and what the scalar unit waited for before issuing it: for each pipe, a
  // tick while the core runs, then 1 + the index of the last such work of the core, or 0.
  Clock after, issued_after;
};

struct Timeline {
  struct Region {
    int64_t offset, bytes;
    uint32_t queue;
    int32_t position;  // -1 outside a queue.
    SiteId made_at;
    Space space;
  };

  // A wait, and one of the signals that end it. Each is 1 + the index of a Work.
  struct Link {
    uint32_t wait;
    int32_t core;
    uint32_t signal;
  };

  struct Block {
    std::vector<Work> work;
    std::vector<Region> regions;
    std::vector<Link> links;
  };

  // Thrown when the run has more work than there is room for.
  struct Full {};

  Block& BlockOf(uint32_t launch, int32_t core);
  Work& Add(uint32_t launch, const Core& core, Work::Kind kind, pipe_t pipe, SiteId site);
  void Finish(uint32_t launch, const Core& core);

  int64_t room;
  std::vector<std::vector<Block>> launches = {};
};

}  // namespace ascops::checker
