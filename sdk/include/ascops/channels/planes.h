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

  int64_t channel;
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
    for (int64_t i = 0, count = passes.block.count; i < count;) {
      const int32_t few = -start & aligns;
      if (few > 0) steps.StoreFew(start, few, Numbers(), Rebound(OfChannel{{}, i}, statements)...);
      const int64_t length = rows.count - few, reach = steps.Reach(start + few, length, ours);
      // The planes that need nothing else have a loop of their own, since they may be short.
      int64_t alike = aligns != 0 || reach < length ? 1 : count - i;
      if (reach > length) alike = Lesser(alike, (ours - start - reach) / size + 1);
      for (const int64_t end = i + alike; i != end; ++i, start += size) {
        steps.Store(start + few, length, reach, Numbers(),
                    Rebound(OfChannel{{}, i}, statements)...);
      }
      if (reach >= length) continue;
      steps.StoreFew(start - size + few + reach, length - reach, Numbers(),
                     Rebound(OfChannel{{}, i - 1}, statements)...);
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

// The same elements of the planes of neighbouring channels. Each has a block of the totals' lanes.
struct Batch {
  int64_t start, length;  // Of the first plane's.
  int64_t first, count;   // Of the block's channels.
};

// Adds whole steps to the totals. In a function of its own, all their lanes stay in registers.
template <typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void AddLong(Passes& passes, Batch batch,
                                                           S... addends) {
  typename Passes::Joined steps(passes);
  for (int64_t i = 0, start = batch.start; i < batch.count; ++i, start += passes.t.rows) {
    for (int64_t at = 0; at < batch.length; at += kRunSteps * kJoinedStep) {
      const int32_t run = Lesser((batch.length - at) / kJoinedStep, kRunSteps);
      steps.AddRows(start + at, kJoinedStep, run, kJoinedStep, Numbers(),
                    Rebound(OfChannel{{}, batch.first + i}, addends)...);
    }
    steps.ub.lanes = steps.ub.lanes[Numbers::kLanes];
  }
}

// The same in short steps. What does not fill one goes first, and is Clipped.
template <typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void AddShort(Passes& passes, Batch batch,
                                                            S... addends) {
  constexpr int32_t kClip = Passes::kWidens ? kShortStep : kShortStep / 2;
  typename Passes::Joined steps(passes);
  const LocalTensor<float> numbers = passes.spread;
  const int64_t few = batch.length & (kShortStep - 1), size = passes.t.rows;
  for (int64_t i = 0, start = batch.start; i < batch.count; ++i, start += size) {
    const OfChannel channel{{}, batch.first + i};
    OwnRoom<kRepeatFloats * sizeof(float)> own;
    const StepRoom totals = steps.template Divert<sizeof...(S), kShortStep>(own);
    for (int32_t at = 0; at < few; at += kClip) {
      const Clipped clipped{numbers, static_cast<float>(few - at)};
      steps.template Take<false, kClip>(start + at, kClip, clipped, Rebound(channel, addends)...);
    }
    for (int64_t at = start + few; at != start + batch.length; at += kShortStep) {
      steps.template Take<true, kShortStep>(at, kShortStep, Numbers(),
                                            Rebound(channel, addends)...);
    }
    steps.template HandOver<sizeof...(S), kShortStep, Numbers::kLanes>(totals, 0);
    steps.ub.lanes = steps.ub.lanes[Numbers::kLanes];
  }
}

template <typename Passes, typename... S>
__aicore__ inline void AddPlanes(Passes& passes, const Batch& batch, int64_t ours,
                                 const S&... addends) {
  const auto [start, length, first, count] = batch;
  const int64_t early = length < kLongPlane ? length : length & (kJoinedStep - 1);
  // A Clipped step reads past a tiny plane, but not past this core's elements.
  int64_t clipped = count;
  while (length < kShortStep && clipped > 0 &&
         start + (clipped - 1) * passes.t.rows + kShortStep > ours) {
    const Numbers lanes{static_cast<int32_t>(--clipped * Numbers::kLanes)};
    for (int64_t at = 0; at < length; at += Numbers::kLanes) {
      passes.Walk(start + clipped * passes.t.rows, at,
                  Lesser<int64_t>(at + Numbers::kLanes, length), lanes,
                  Rebound(OfChannel{{}, first + clipped}, addends)...);
    }
  }
  if (early > 0) AddShort(passes, {start, early, first, clipped}, addends...);
  if (early < length) AddLong(passes, {start + early, length - early, first, count}, addends...);
  passes.CountTerm();
}

// In joined steps. An image's planes are read in a row, and a batch's lanes are added up together.
template <typename Passes, typename... S>
__aicore__ inline void SumSteps(Passes& passes, const Results<sizeof...(S)>& sums,
                                const S&... addends) {
  const int32_t most = passes.TileRoom().apart / Numbers::kLanes;
  for (int32_t first = 0; first < passes.block.count; first += most) {
    const int32_t count = Lesser(most, passes.block.count - first);
    passes.StartSums(sizeof...(S), WholeRepeats(count * Numbers::kLanes));
    for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
      const Batch batch{Start(passes, rows, first), rows.count, first, count};
      AddPlanes(passes, batch, EndOfOurs(passes, rows), addends...);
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
