// Channels first. A plane is a channel's elements in one image, and they lie together.
#pragma once

#include "ascops/channels/passes.h"
#include "ascops/rows/tiled.h"

namespace ascops::planes {

// The tiles that are added before the totals hear of them, so that a CPU's loop has no branch.
constexpr int64_t kRunTiles = 32;
constexpr int64_t kAligned = 32, kLongPlane = 512;

// For Rebound: a Value is one number here.
struct OfChannel : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline float Of(const Tile& value) const { return value.data.GetValue(channel); }

  int32_t channel;
};

// For Passes: leaves that are numbers already.
struct Numbers {
  __aicore__ inline Numbers From(int64_t) const { return {}; }
  __aicore__ inline SameLeaves In(Frame&) const { return {}; }

  static constexpr int32_t lane = 0;
};

// For Passes: a Value has a number for each plane of the tile.
struct OfEachPlane : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline EachRow Of(const Tile& value) const { return {value.data, planes}; }
  __aicore__ inline OfEachPlane In(Frame&) const { return *this; }

  static constexpr int32_t lane = 0;
  const RowTile* planes;
};

template <typename Passes>
__aicore__ inline int64_t Start(const Passes& passes, const ImageRows& rows, int32_t channel) {
  return (rows.image * passes.t.groups + passes.block.first + channel) * passes.t.rows + rows.first;
}

// Where the block ends in this image, if this core has all of its planes. Else 0.
template <typename Passes>
__aicore__ inline int64_t EndOfOurs(const Passes& passes, const ImageRows& rows) {
  return rows.count == passes.t.rows ? Start(passes, rows, passes.block.count) : 0;
}

// On a chip, a copy of one short plane would be mostly start-up. So a tile holds all the block's.
template <typename Passes>
__aicore__ inline RowTile Together(const Passes& passes) {
  return {passes.block.count, static_cast<int32_t>(passes.t.rows), passes.t.pitch, passes.spread};
}

template <typename Passes, typename... S>
__aicore__ inline void TakeTogether(Passes& passes, const S&... statements) {
  const RowTile planes = Together(passes);
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    Window window{Start(passes, rows, 0), planes.cols};
    window.rows = planes.rows;
    window.pitch = planes.pitch;
    passes.Take(window, window, OfEachPlane{{}, &planes}, statements...);
    if constexpr ((kWrittenBy<S> | ...) == 0) passes.totals.Count();
  }
}

// A CPU can store past its caches only from an aligned address. So where the plane starts at
// another, its first few elements go alone.
template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void StorePlane(Passes& passes, Range plane, int64_t ours,
                                  const S&... statements) {
  for (int64_t at = plane.begin, end; at < plane.end; at = end) {
    const bool aligns = passes.t.stream && at % kAligned != 0 && plane.end - at > kLongPlane;
    end = aligns ? CeilDiv(at, kAligned) * kAligned : plane.end;
    passes.template Walk<kJoined>(at, end - at, ours, Numbers(), statements...);
  }
}

template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void Store(Passes& passes, const S&... statements) {
  if constexpr (!kJoinsSteps) {
    if (passes.t.pitch > 0) return TakeTogether(passes, statements...);
  }
  Order<HardEvent::V_S>();
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    const int64_t ours = EndOfOurs(passes, rows);
    int64_t start = Start(passes, rows, 0);
    for (int32_t i = 0; i < passes.block.count; ++i, start += passes.t.rows) {
      StorePlane<kJoined>(passes, {start, start + rows.count}, ours,
                          Rebound(OfChannel{{}, i}, statements)...);
    }
  }
  Order<HardEvent::S_V>();
}

// Leaves lanes that add up to one channel's sums.
template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void AddUp(Passes& passes, int32_t channel, const S&... addends) {
  const int64_t run = kRunTiles * passes.tile;
  passes.StartSums(sizeof...(S), passes.tile);
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    for (int64_t done = 0; done < rows.count; done += run) {
      const int64_t count = Lesser(run, rows.count - done), rest = count % kRepeatFloats;
      const int64_t start = Start(passes, rows, channel) + done, last = start + count - rest;
      // A short last step is computed as a whole one, if this core's elements go on that far.
      const bool clips = kJoined && rest > 0 && Passes::Clips(passes.t) &&
                         last + kRepeatFloats <= EndOfOurs(passes, rows);
      passes.template Walk<kJoined>(start, clips ? count - rest : count, 0, Numbers(), addends...);
      if (clips) {
        const Window window{last, kRepeatFloats};
        passes.Take(window, window, Clipped{static_cast<float>(rest)}, addends...);
      }
      for (int64_t at = 0; at < count; at += passes.tile) passes.totals.Count();
    }
  }
  passes.totals.Finish();
}

template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void Sum(Passes& passes, const Results<sizeof...(S)>& sums, const S&... addends) {
  if constexpr (!kJoinsSteps) {
    if (passes.t.pitch > 0) {
      Frame frame(passes.room, passes.slots, passes.block.count * passes.t.pitch);
      passes.StartSums(sizeof...(S), frame.Count());
      TakeTogether(passes, addends...);
      passes.totals.Finish();
      for (uint32_t k = 0; k < sizeof...(S); ++k) {
        const Tile lanes(frame, passes.LanesOf(k));
        FoldRows<Summing>(*sums[k], lanes, lanes, Together(passes));
      }
      return;
    }
  }
  Order<HardEvent::V_S>();
  for (int32_t i = 0; i < passes.block.count; ++i) {
    AddUp<kJoined>(passes, i, Rebound(OfChannel{{}, i}, addends)...);
    for (uint32_t k = 0; k < sizeof...(S); ++k) {
      InOrder();
      AscendC::ReduceSum(sums[k]->data[i], passes.LanesOf(k), passes.room, passes.tile);
    }
  }
  Order<HardEvent::S_V>();
}

}  // namespace ascops::planes
