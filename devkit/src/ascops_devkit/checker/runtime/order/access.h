// An access to memory, and what the thread that makes one has learnt from others.
#pragma once

#include <utility>

#include "findings.h"
#include "memory/places.h"

namespace ascops::checker {

// The record behind a Stamp.
struct Access {
  // A write that follows a fence may be a flag's. A read that goes past the cache may wait for one.
  static constexpr uint32_t kSignals = 1, kPolls = 2;

  // Field by field: the CPU is slow to load as a whole what it has just stored in parts.
  bool operator==(const Access& other) const {
    return site == other.site && tick == other.tick && warp == other.warp &&
           barriers == other.barriers && core == other.core && pipe == other.pipe &&
           use == other.use && fences == other.fences && role == other.role &&
           direct == other.direct;
  }

  SiteId site;
  uint32_t tick;
  uint32_t barriers;  // The asc_syncthreads that its core had passed.
  uint16_t core;
  uint8_t pipe;
  Use use;
  int32_t warp;          // -1 outside SIMT.
  uint32_t fences : 29;  // That its thread had passed.
  uint32_t role : 2;
  uint32_t direct : 1;  // The scalar unit went past its cache.
};

// A flag's number, and one of the signals that it has carried, counted from 1.
using Signal = std::pair<uint32_t, uint32_t>;

// For each flag, in order, the last signal that is known to have come. Null if there is none.
using Knowledge = std::shared_ptr<const std::vector<Signal>>;

// For other cores, in the order of their indices, what of their work is known to be complete.
using Progress = std::shared_ptr<const std::vector<std::pair<int32_t, Clock>>>;

// What one or more cores pass to another.
struct News {
  Progress progress;
  std::vector<std::pair<int32_t, uint32_t>>
      sources;  // For a timeline: a core, and 1 + the index of its work.
};

// A SIMT thread, as the ordering sees it.
struct Witness {
  struct Fence {
    uint32_t number = 0;  // Among the thread's, from 1.
    uint32_t barriers = 0;
  };

  Knowledge known;
  Fence last = {}, last_wide = {};  // Of any fence, and of one that other cores heed.
  uint32_t shared = 0;              // The last fence that a barrier has told its block of.
  bool relays = false;              // Some thread of its block made a fence before a barrier.
  uint64_t writes = 0;              // That changed memory.
};

// A line of global memory in a core's SIMT cache, and what its load came after.
struct ThreadLine {
  Party loaded_by;
  uint32_t tick;
  Clock clock;
  std::shared_ptr<const std::vector<uint32_t>> met;
  Knowledge known;
  Progress heard;
};

}  // namespace ascops::checker
