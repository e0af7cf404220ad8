// Channels first. A plane is a channel's elements in one image, and they lie together.
#pragma once

#include "ascops/channels/steps.h"
#include "ascops/rows/tiled.h"

namespace ascops::planes {

// The steps that are added before the totals hear of them.
constexpr int64_t kRunSteps = 64;
constexpr int64_t kAligned = 32;

// For Rebound: a Value is one number here.
struct OfChannel : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline float Of(const Tile& value) const { return value.data.GetValue(channel); }

  int32_t channel;
};

// For Passes: leaves that are numbers already.
struct Numbers {
  __aicore__ inline Numbers From(int64_t) const { return *this; }
  __aicore__ inline Numbers InOwnLanes(int64_t) const { return {}; }
  __aicore__ inline SameLeaves In(Frame&) const { return {}; }

  static constexpr bool kAnyOrder = true;
  static constexpr int32_t kLanes = 8;  // That a step's sums keep: one block.
  int32_t lane = 0;                     // Of the sums.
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

template <bool kJoined, typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void Store(Passes& passes, S... statements) {
  if constexpr (!kJoinsSteps) {
    if (passes.t.pitch > 0) return TakeTogether(passes, statements...);
  }
  StepsIf<kJoined, Passes> steps{passes};
  const int64_t size = passes.t.rows;
  Order<HardEvent::V_S>();
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    const int64_t ours = EndOfOurs(passes, rows);
    int64_t start = Start(passes, rows, 0);
    steps.BeginImage(start);
    // A CPU can store past its caches only from an aligned address. So where a plane starts at
    // another, its first few elements go alone.
    const int64_t aligns = passes.t.stream && rows.count > kLongPlane ? kAligned - 1 : 0;
    for (int32_t i = 0, count = passes.block.count; i < count; ++i, start += size) {
      const OfChannel numbers{{}, i};
      const int32_t few = -start & aligns;
      if (few > 0) steps.StoreFew(start, few, Numbers(), Rebound(numbers, statements)...);
      steps.Store(start + few, rows.count - few, ours, Numbers(), Rebound(numbers, statements)...);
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

// Adds whole steps to the totals, from that lane on. In a function of its own, all the lanes of a
// step stay in registers.
template <typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void AddLong(Passes& passes, Range plane,
                                                           int32_t lane, S... addends) {
  typename Passes::Joined steps(passes);
  steps.ub.lanes = steps.ub.lanes[lane];
  for (int64_t at = plane.begin; at < plane.end; at += kRunSteps * kJoinedStep) {
    const int32_t run = Lesser((plane.end - at) / kJoinedStep, kRunSteps);
    steps.AddRows(at, kJoinedStep, run, kJoinedStep, Numbers(), addends...);
  }
}

// The same for a short plane, or the start of a long one, in short steps. What does not fill one
// goes first, and is Clipped, if this core's elements go on to `ours`.
template <typename Passes, typename... S>
__aicore__ inline void AddShort(Passes& passes, typename Passes::Joined& steps, Range plane,
                                int64_t ours, int32_t lane, const S&... addends) {
  if (plane.begin + kShortStep > ours) {
    for (int64_t at = plane.begin; at < plane.end; at += Numbers::kLanes) {
      const int64_t count = Lesser<int64_t>(Numbers::kLanes, plane.end - at);
      passes.Walk(at, 0, count, Numbers{lane}, addends...);
    }
    return;
  }
  OwnRoom<kRepeatFloats * sizeof(float)> own;
  const StepRoom totals = steps.template Divert<sizeof...(S), kShortStep>(own);
  constexpr int32_t kClip = Passes::kWidens ? kShortStep : kShortStep / 2;
  const int32_t few = (plane.end - plane.begin) & (kShortStep - 1);
  for (int32_t at = 0; at < few; at += kClip) {
    const Clipped clipped{passes.spread[at], static_cast<float>(few)};
    steps.template Take<false, kClip>(plane.begin + at, kClip, clipped, addends...);
  }
  for (int64_t at = plane.begin + few; at != plane.end; at += kShortStep) {
    steps.template Take<true, kShortStep>(at, kShortStep, Numbers(), addends...);
  }
  steps.template HandOver<sizeof...(S), kShortStep, Numbers::kLanes>(totals, lane);
}

// In joined steps. The totals have a block of lanes for each of a batch of channels, so an image's
// planes are read in a row, and no channel waits for the one before to be added up.
template <typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void SumSteps(Passes& passes,
                                                            const Results<sizeof...(S)>& sums,
                                                            S... addends) {
  typename Passes::Joined steps(passes);
  const int64_t size = passes.t.rows;
  constexpr int32_t kPitch = Numbers::kLanes;
  const int32_t batch = steps.ub.apart / kPitch;
  for (int32_t first = 0; first < passes.block.count; first += batch) {
    const int32_t count = Lesser(batch, passes.block.count - first);
    passes.StartSums(sizeof...(S), WholeRepeats(count * kPitch));
    for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
      const int64_t early = rows.count < kLongPlane ? rows.count : rows.count & (kJoinedStep - 1);
      const int64_t ours = EndOfOurs(passes, rows);
      int64_t start = Start(passes, rows, first);
      for (int32_t i = 0; i < count; ++i, start += size) {
        const OfChannel numbers{{}, first + i};
        const int64_t end = start + rows.count;
        if (early > 0) {
          AddShort(passes, steps, {start, start + early}, ours > 0 ? ours : end, i * kPitch,
                   Rebound(numbers, addends)...);
        }
        if (early == rows.count) continue;
        AddLong(passes, {start + early, end}, i * kPitch, Rebound(numbers, addends)...);
      }
      passes.CountTerm();
    }
    passes.FinishSums();
    InOrder();
    for (uint32_t k = 0; k < sizeof...(S); ++k) {
      AscendC::BlockReduceSum(sums[k]->data[first], passes.LanesOf(k), CeilDiv(count, 8),
                              kRepeatFloats, 1, 1, 8);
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
