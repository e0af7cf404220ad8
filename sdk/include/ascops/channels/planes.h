// Channels first. A plane is a channel's elements in one image, and they lie together.
#pragma once

#include "ascops/channels/steps.h"
#include "ascops/rows/tiled.h"

namespace ascops::planes {

// The steps that are added before the totals hear of them, so that a CPU's loop has no branch.
constexpr int64_t kRunSteps = 64;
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
  __aicore__ inline Numbers InOwnLanes(int64_t) const { return {}; }
  __aicore__ inline SameLeaves In(Frame&) const { return {}; }

  static constexpr bool kAnyOrder = true;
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
  return (rows.image * passes.t.slabs + passes.block.first + channel) * passes.t.rows + rows.first;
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
    passes.Take(window, OfEachPlane{{}, &planes}, statements...);
    if constexpr ((kWrittenBy<S> | ...) == 0) passes.CountTerm();
  }
}

// A CPU can store past its caches only from an aligned address. So where the plane starts at
// another, its first few elements go alone.
template <typename Steps, typename... S>
__aicore__ inline void StorePlane(Steps& steps, Range plane, int64_t ours, bool stream,
                                  const S&... statements) {
  for (int64_t at = plane.begin, end; at < plane.end; at = end) {
    const bool aligns = stream && at % kAligned != 0 && plane.end - at > kLongPlane;
    end = aligns ? CeilDiv(at, kAligned) * kAligned : plane.end;
    steps.Store(at, end - at, ours, Numbers(), statements...);
  }
}

template <bool kJoined, typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void Store(Passes& passes, S... statements) {
  if constexpr (!kJoinsSteps) {
    if (passes.t.pitch > 0) return TakeTogether(passes, statements...);
  }
  StepsIf<kJoined, Passes> steps{passes};
  const int64_t size = passes.t.rows;
  const bool stream = passes.t.stream;
  Order<HardEvent::V_S>();
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    const int64_t ours = EndOfOurs(passes, rows);
    int64_t start = Start(passes, rows, 0);
    steps.BeginImage(start);
    for (int32_t i = 0, count = passes.block.count; i < count; ++i, start += size) {
      StorePlane(steps, {start, start + rows.count}, ours, stream,
                 Rebound(OfChannel{{}, i}, statements)...);
    }
  }
  Order<HardEvent::S_V>();
}

template <typename Passes, typename... S>
__aicore__ inline void SumTiles(Passes& passes, const Results<sizeof...(S)>& sums, int32_t channel,
                                const S&... addends) {
  passes.StartSums(sizeof...(S), passes.tile);
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    for (int64_t at = 0; at < rows.count; at += passes.tile) {
      const int64_t end = Lesser(at + passes.tile, rows.count);
      passes.Walk(Start(passes, rows, channel), at, end, Numbers(), addends...);
      passes.CountTerm();
    }
  }
  passes.FinishSums();
  for (uint32_t k = 0; k < sizeof...(S); ++k) {
    InOrder();
    AscendC::ReduceSum(sums[k]->data[channel], passes.LanesOf(k), passes.room, passes.tile);
  }
}

// Adds whole steps to the totals. In a function of its own, all their lanes stay in registers.
template <typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void SumLong(Passes& passes, Range plane,
                                                           S... addends) {
  typename Passes::Joined steps(passes);
  for (int64_t at = plane.begin; at < plane.end; at += kRunSteps * kJoinedStep) {
    const int32_t run = Lesser((plane.end - at) / kJoinedStep, kRunSteps);
    steps.AddRows(at, kJoinedStep, run, kJoinedStep, Numbers(), addends...);
  }
}

// A channel's sums in joined steps. Short planes, and the ends of long ones, take short steps into
// lanes of their own. The totals hear of those only after a run, and so never of a small channel.
template <typename Passes, int32_t kCount>
class RunningSums {
 public:
  __aicore__ inline RunningSums(Passes& passes, const LocalTensor<float>& lanes)
      : passes_(passes), steps_(passes) {
    steps_.ub.lanes = lanes;
    steps_.ub.apart = kShortStep;
    Clear();
  }

  // The last step begins early and is Clipped, if this core's elements go back to `ours`.
  template <typename... S>
  __aicore__ inline void Add(Range plane, int64_t ours, const S&... addends) {
    int64_t at = plane.begin;
    if (plane.end - at >= kLongPlane) {
      StartTotals();
      at += (plane.end - at) & -kJoinedStep;
      SumLong(passes_, {plane.begin, at}, addends...);
    }
    for (; at + kShortStep <= plane.end; at += kShortStep, ++run_) {
      steps_.template Take<true, kShortStep>(at, kShortStep, Numbers(), addends...);
    }
    if (const int64_t last = plane.end - kShortStep; at < plane.end && last >= ours) {
      const Clipped clipped{passes_.spread, static_cast<float>(at - last)};
      steps_.template Take<false, kShortStep>(last, kShortStep, clipped, addends...);
      ++run_;
    } else if (at < plane.end) {
      StartTotals();
      passes_.Walk(at, 0, plane.end - at, Numbers(), addends...);
      passes_.CountTerm();
    }
    if (run_ < kRunSteps) return;
    StartTotals();
    AddLanes<kCount, kShortStep>(passes_.TileRoom(), 0, steps_.ub);
    passes_.CountTerm();
    Clear();
  }

  // Leaves each sum in a short step's lanes, of which the second's lie `apart` from the first's.
  __aicore__ inline void Finish(const LocalTensor<float>& lanes, int32_t apart) {
    if (has_totals_) {
      passes_.FinishSums();
      StepRoom totals = passes_.TileRoom();
      AddLanes<kCount, kShortStep>(steps_.ub, 0, totals);
      totals.lanes = totals.lanes[kShortStep];
      AddLanes<kCount, kShortStep>(steps_.ub, 0, totals);
    }
    InOrder();
    AscendC::DataCopy(lanes, steps_.ub.lanes, kShortStep);
    if constexpr (kCount > 1)
      AscendC::DataCopy(lanes[apart], steps_.ub.lanes[kShortStep], kShortStep);
  }

 private:
  __aicore__ inline void Clear() {
    InOrder();
    AscendC::Duplicate(steps_.ub.lanes, 0.0f, kCount * kShortStep);
    run_ = 0;
  }

  __aicore__ inline void StartTotals() {
    if (!has_totals_) passes_.StartSums(kCount, kJoinedStep);
    has_totals_ = true;
  }

  Passes& passes_;
  typename Passes::Joined steps_;
  int64_t run_ = 0;
  bool has_totals_ = false;
};

// The lanes of a batch of channels are added up together, since a CPU would wait for each one's.
template <typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void SumSteps(Passes& passes,
                                                            const Results<sizeof...(S)>& sums,
                                                            S... addends) {
  const ImageRows first = passes.FirstRows();
  const auto batch = passes.spread[2 * kRepeatFloats];
  constexpr int32_t kApart = kPlaneBatch * kShortStep;
  for (int32_t i = 0; i < passes.block.count; ++i) {
    OwnRoom<kRepeatFloats * sizeof(float)> lanes;
    RunningSums<Passes, sizeof...(S)> running(passes, lanes.For(passes.spread[kRepeatFloats]));
    for (ImageRows rows = first; rows.count > 0; rows = passes.RowsAfter(rows)) {
      const int64_t start = Start(passes, rows, i);
      const int64_t ours = rows.count == passes.t.rows ? start - i * rows.count : start;
      running.Add({start, start + rows.count}, ours, Rebound(OfChannel{{}, i}, addends)...);
    }
    const int32_t before = i % kPlaneBatch;
    running.Finish(batch[before * kShortStep], kApart);
    if (before + 1 < kPlaneBatch && i + 1 < passes.block.count) continue;
    InOrder();
    for (uint32_t k = 0; k < sizeof...(S); ++k) {
      AscendC::WholeReduceSum(sums[k]->data[i - before], batch[k * kApart], kShortStep, before + 1,
                              1, 1, kShortStep / 8);
    }
  }
}

template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void Sum(Passes& passes, const Results<sizeof...(S)>& sums, const S&... addends) {
  if constexpr (!kJoinsSteps) {
    if (passes.t.pitch > 0) {
      Frame frame(passes.room, passes.slots, passes.block.count * passes.t.pitch);
      passes.StartSums(sizeof...(S), frame.Count());
      TakeTogether(passes, addends...);
      passes.FinishSums();
      for (uint32_t k = 0; k < sizeof...(S); ++k) {
        const Tile lanes(frame, passes.LanesOf(k));
        FoldRows<Summing>(*sums[k], lanes, lanes, Together(passes));
      }
      return;
    }
  }
  Order<HardEvent::V_S>();
  if constexpr (kJoined) {
    if (Passes::Clips(passes.t)) {
      SumSteps(passes, sums, addends...);
      return Order<HardEvent::S_V>();
    }
  }
  for (int32_t i = 0; i < passes.block.count; ++i) {
    SumTiles(passes, sums, i, Rebound(OfChannel{{}, i}, addends)...);
  }
  Order<HardEvent::S_V>();
}

}  // namespace ascops::planes
