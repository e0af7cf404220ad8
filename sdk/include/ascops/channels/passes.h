// What both layouts of channels share: a core's piece of the arrays, and one step over it.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

// Positions of one image, which is one index of the outer axis.
struct ImageRows {
  int64_t image, first, count;
};

// Neighbouring channels, and a part of their positions.
struct Block {
  __aicore__ inline static int64_t Count(const ChannelsTiling& t) {
    return t.width == 1 ? CeilDiv<int64_t>(t.groups, t.block)
                        : t.groups * CeilDiv<int64_t>(t.width, t.block);
  }

  __aicore__ inline static Block At(const ChannelsTiling& t, int64_t index, int64_t part) {
    const int64_t side = t.width == 1 ? t.groups : t.width, each = CeilDiv<int64_t>(side, t.block);
    const int64_t column = index % each * t.block, first = index / each * side + column;
    const int32_t count = Lesser<int64_t>(t.block, side - column);
    const int32_t real = first < t.channels ? Lesser<int64_t>(count, t.channels - first) : 0;
    const int64_t all = t.outer * t.rows;
    const Range grains = PartOf(CeilDiv(all, t.grain), part, t.parts);
    return {first, count, real, {grains.begin * t.grain, Lesser(grains.end * t.grain, all)}};
  }

  int64_t first;
  int32_t count;
  int32_t real;  // The rest are padding.
  Range positions;
};

// A term to add to the lanes of a pass's first or second sum.
template <int32_t kSum, typename A>
using Addend = Statement<kSum, true, A>;

template <int32_t kCount>
using Results = const Value* [kCount];

// For Passes: leaves that are numbers already, in a step that runs on past the channel's elements.
struct Clipped {
  __aicore__ inline SameLeaves In(Frame&) const { return {}; }

  float count;  // Of the step's elements that are the channel's.
};

// Nothing keeps a pointer to it, or a CPU's compiler would leave its queues in memory.
template <typename Arrays>
class Passes {
 public:
  static constexpr ArraySet kElements = Arrays::template kLaid<Layout::kElement>,
                            kIn = kElements & Arrays::kRead, kOut = kElements & Arrays::kWritten;
  static_assert((kElements | Arrays::template kLaid<Layout::kRow>) == Arrays::kAll &&
                    (kIn & kOut) == 0,
                "ForEachChannel takes In, Out, ChannelIn, ChannelOut and ChannelInOut; an array "
                "may be both an In and an Out");

  __aicore__ inline Passes(AscendC::TPipe& pipe, const ChannelsTiling& tiling, const Arrays& arrays)
      : t(tiling),
        tile(WalkedTile(t.tile)),
        slots(kPassValues + SizeOf(kIn & Arrays::kNarrow) + (t.groups * t.width > t.channels) +
              2 * Clips(t)),
        room(Scratch<float>(pipe, slots * tile)),
        spread(Scratch<float>(pipe, t.spread)),
        totals(pipe, t.lanes),
        queues_(pipe, arrays, tile, t.buffers, t.stream),
        spills_(!t.stream && !InPlace(arrays)) {
    if (!Clips(t)) return;
    for (int32_t lane = 0; lane < kRepeatFloats; ++lane) spread.SetValue(lane, lane);
    Order<HardEvent::S_V>();
  }

  // Whether sums may take Clipped steps. `spread` then holds the numbers of the lanes.
  __aicore__ inline static bool Clips(const ChannelsTiling& t) {
    return t.width == 1 && t.pitch == 0 && t.spread == kRepeatFloats;
  }

  // Begins one or two sums, of `count` lanes each.
  __aicore__ inline void StartSums(int32_t sums, int32_t count) {
    InOrder();
    totals.Start((sums - 1) * Apart() + count);
  }

  __aicore__ inline LocalTensor<float> LanesOf(int32_t sum) const {
    return totals.Recent()[sum * Apart()];
  }

  // The block's positions, image by image. Their count is 0 or less after the last.
  __aicore__ inline ImageRows FirstRows() const {
    const int64_t at = block.positions.begin, first = at % t.rows;
    return {at / t.rows, first, Lesser(t.rows - first, block.positions.end - at)};
  }

  __aicore__ inline ImageRows RowsAfter(const ImageRows& rows) const {
    return {rows.image + 1, 0, Lesser(t.rows, block.positions.end - (rows.image + 1) * t.rows)};
  }

  // Runs statements on what lies in `from`, and stores the part of it that lies in `to`. `leaves`
  // puts tiles or numbers in the place of the statements' own.
  template <typename Leaves, typename... S>
  __aicore__ inline void Take(const Window& from, const Window& to, const Leaves& leaves,
                              const S&... statements) {
    constexpr ArraySet kRead = (kReadBy<S> | ...), kWritten = (kWrittenBy<S> | ...);
    static_assert((kRead & ~kIn) == 0, "a term may read only an In");
    static_assert((kWritten & ~kOut) == 0, "only an Out can be assigned to");
    queues_.template Request<kRead>(from);
    queues_.template Receive<kRead>();
    queues_.template Reserve<kWritten>();
    Frame frame(room, slots, from.pitch > 0 ? from.rows * from.pitch : from.count);
    {
      const auto fetched = FetchAll<kRead>(queues_, frame, typename Arrays::Each());
      (Run(Rebound(fetched, Rebound(leaves.In(frame), statements)), frame, leaves), ...);
    }
    queues_.template Release<kRead>();
    queues_.template Send<kWritten>(to);
  }

  // Runs them on `count` elements in a row. kJoined gives a CPU steps that it can join. A short
  // last step is then computed as a whole one, if this core's elements go on to `ours`.
  template <bool kJoined, typename Leaves, typename... S>
  __aicore__ inline void Walk(int64_t start, int64_t count, int64_t ours, const Leaves& leaves,
                              const S&... statements) {
    int64_t at = 0;
    if (kJoined && tile == kRepeatFloats) {
      const int64_t whole = count & -kRepeatFloats;
      const bool runs_on =
          (kWrittenBy<S> | ...) != 0 && whole < count && start + whole + kRepeatFloats <= ours;
      const int64_t stored = whole + (runs_on && spills_) * kRepeatFloats;
      for (; at != stored; at += kRepeatFloats) {
        const Window window{start + at, kRepeatFloats};
        Take(window, window, leaves.From(at), statements...);
      }
      if (runs_on && spills_) return AscendC::PipeBarrier<PIPE_MTE3>();
      if (runs_on) {
        return Take({start + at, kRepeatFloats}, {start + at, static_cast<int32_t>(count - at)},
                    leaves.From(at), statements...);
      }
    }
    for (; at < count; at += tile) {
      const Window window{start + at, static_cast<int32_t>(Lesser<int64_t>(tile, count - at))};
      Take(window, window, leaves.From(at), statements...);
    }
  }

  const ChannelsTiling t;
  const int32_t tile, slots;
  const LocalTensor<float> room, spread;
  Totals totals;
  Block block{};  // The one in hand.

 private:
  // From the first sum's lanes to the second's. For planes a CPU's compiler can see the constant.
  __aicore__ inline int32_t Apart() const { return t.width == 1 ? tile : t.lanes / 2; }

  __aicore__ inline static bool InPlace(const Arrays& arrays) {
    bool same = false;
    for (int32_t in = 0; in < SizeOf(Arrays::kAll); ++in) {
      for (int32_t out = 0; out < SizeOf(Arrays::kAll); ++out) {
        same |= Has(kIn, in) && Has(kOut, out) && arrays.address[in] == arrays.address[out];
      }
    }
    return same;
  }

  template <int32_t kSum, typename A, typename Leaves>
  __aicore__ inline void Run(const Addend<kSum, A>& addend, Frame& frame, const Leaves& leaves) {
    Update<op::Plus>(Tile(frame, LanesOf(kSum)[leaves.lane]), addend.term);
  }

  template <int32_t kSum, typename A>
  __aicore__ inline void Run(const Addend<kSum, A>& addend, Frame& frame, const Clipped& step) {
    const auto term = Where(Tile(frame, spread) < step.count, addend.term, 0.0f);
    Update<op::Plus>(Tile(frame, LanesOf(kSum)), term);
  }

  template <int32_t kIndex, typename A, typename Leaves>
  __aicore__ inline void Run(const Statement<kIndex, false, A>& statement, Frame& frame,
                             const Leaves&) {
    const Value out = queues_.template Fetch<kIndex>(frame);
    Compute(out, statement.term, out);
    queues_.template Put<kIndex>(out);
  }

  Queues<Arrays, kIn, kOut> queues_;
  const bool spills_;  // Whether a step may store past its end, where a later one will store again.
};

}  // namespace ascops
