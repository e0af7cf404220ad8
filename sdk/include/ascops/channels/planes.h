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
    const int64_t ours = rows.count == passes.t.rows ? Start(passes, rows, passes.block.count) : 0;
    int64_t start = Start(passes, rows, 0);
    for (int32_t i = 0; i < passes.block.count; ++i, start += passes.t.rows) {
      StorePlane<kJoined>(passes, {start, start + rows.count}, ours,
                          Rebound(OfChannel{{}, i}, statements)...);
    }
  }
  Order<HardEvent::S_V>();
}

// Lanes that add up to one channel's sum.
template <typename Passes, typename A>
__aicore__ inline LocalTensor<float> AddUp(Passes& passes, int32_t channel,
                                           const Addend<A>& addend) {
  const int64_t run = kRunTiles * passes.tile;
  InOrder();
  passes.totals.Start(passes.tile);
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    for (int64_t done = 0; done < rows.count; done += run) {
      const int64_t count = Lesser(run, rows.count - done);
      passes.template Walk<true>(Start(passes, rows, channel) + done, count, 0, Numbers(), addend);
      for (int64_t at = 0; at < count; at += passes.tile) passes.totals.Count();
    }
  }
  return passes.totals.Finish();
}

template <typename Passes, typename A>
__aicore__ inline void Sum(Passes& passes, const Value& sums, const Addend<A>& addend) {
  if constexpr (!kJoinsSteps) {
    if (passes.t.pitch > 0) {
      Frame frame(passes.room, passes.slots, passes.block.count * passes.t.pitch);
      InOrder();
      passes.totals.Start(frame.Count());
      TakeTogether(passes, addend);
      const Tile totals(frame, passes.totals.Finish());
      return FoldRows<Summing>(sums, totals, totals, Together(passes));
    }
  }
  Order<HardEvent::V_S>();
  for (int32_t i = 0; i < passes.block.count; ++i) {
    const auto lanes = AddUp(passes, i, Rebound(OfChannel{{}, i}, addend));
    InOrder();
    AscendC::ReduceSum(sums.data[i], lanes, passes.room, passes.tile);
  }
  Order<HardEvent::S_V>();
}

}  // namespace ascops::planes
