// What both layouts of channels share: a core's piece of the arrays, and one step over it.
#pragma once

#include "ascops/channels/values.h"

namespace ascops {

// Positions of one image, which is one index of the outer axis.
struct ImageRows {
  int64_t image, first, count;
};

// A term to add to the lanes of a pass's first or second sum.
template <int32_t kSum, typename A>
using Addend = Statement<kSum, true, A>;

template <int32_t kCount>
using Results = const Value* [kCount];

// For Passes: leaves that are numbers already, in a step that goes on past the elements to add.
struct Clipped {
  __aicore__ inline SameLeaves In(Frame&) const { return {}; }

  LocalTensor<float> numbers;  // Of the lanes.
  float count;                 // Of those elements.
};

// The UB that a step works in.
struct StepRoom {
  LocalTensor<float> room;
  int32_t slots;
  LocalTensor<float> lanes;  // Of the first sum.
  int32_t apart;             // From there to the second's.
};

template <typename Queues, int32_t kSum, typename A, typename Leaves>
__aicore__ inline void RunStatement(const Addend<kSum, A>& addend, Frame& frame, const Queues&,
                                    const StepRoom& ub, const Leaves& leaves) {
  Update<op::Plus>(Tile(frame, ub.lanes[kSum * ub.apart + leaves.lane]), addend.term);
}

template <typename Queues, int32_t kSum, typename A>
__aicore__ inline void RunStatement(const Addend<kSum, A>& addend, Frame& frame, const Queues&,
                                    const StepRoom& ub, const Clipped& step) {
  const auto term = Where(Tile(frame, step.numbers) < step.count, addend.term, 0.0f);
  Update<op::Plus>(Tile(frame, ub.lanes[kSum * ub.apart]), term);
}

template <typename Queues, int32_t kIndex, typename A, typename Leaves>
__aicore__ inline void RunStatement(const Statement<kIndex, false, A>& statement, Frame& frame,
                                    const Queues& queues, const StepRoom&, const Leaves&) {
  const Value out = queues.template Fetch<kIndex>(frame);
  Compute(out, statement.term, out);
  queues.template Put<kIndex>(out);
}

template <typename Arrays>
class Steps;

template <typename Arrays>
class Passes {
 public:
  using Joined = Steps<Arrays>;
  static constexpr ArraySet kElements = Arrays::template kLaid<Layout::kElement>,
                            kIn = kElements & Arrays::kRead, kOut = kElements & Arrays::kWritten;
  static constexpr bool kWidens = (kIn & Arrays::kNarrow) != 0;
  static_assert((kElements | kOfChannels<Arrays> | kOfGroups<Arrays>) == Arrays::kAll &&
                    (kIn & kOut) == 0,
                "ForEachChannel takes In, Out, ChannelIn, ChannelOut, ChannelInOut, RepeatedIn, "
                "GroupIn and GroupOut; an array may be both an In and an Out");

  __aicore__ inline Passes(AscendC::TPipe& pipe, const ChannelsTiling& tiling, const Arrays& arrays)
      : t(tiling),
        tile(WalkedTile(t.tile)),
        slots(kPassValues + SizeOf(kIn & Arrays::kNarrow) + (t.slabs * t.width > t.channels) +
              2 * Clips(t)),
        room(Scratch<float>(pipe, slots * tile)),
        spread(Scratch<float>(pipe, t.spread)),
        totals(pipe, t.lanes),
        step_lanes_(t.reductions > 0 ? Scratch<float>(pipe, 2 * kRepeatFloats) : room),
        arrays_(arrays),
        queues_(pipe, arrays, tile, t.buffers, t.stream),
        spills_(!t.stream && !InPlace(arrays)) {
    if (!Clips(t)) return;
    for (int32_t lane = 0; lane < kRepeatFloats; ++lane) spread.SetValue(lane, lane);
    Order<HardEvent::S_V>();
  }

  // Whether a plane's sums take joined steps, of which the first is Clipped. `spread` then holds
  // the numbers of the lanes.
  __aicore__ inline static bool Clips(const ChannelsTiling& t) {
    return t.width == 1 && t.pitch == 0 && t.spread > 1;
  }

  // Begins one or two sums, of `count` lanes each. These three stay out of the flattened passes.
  __attribute__((noinline)) __aicore__ void StartSums(int32_t sums, int32_t count) {
    InOrder();
    totals.Start((sums - 1) * Apart() + count);
  }

  __attribute__((noinline)) __aicore__ void CountTerm() { totals.Count(); }
  __attribute__((noinline)) __aicore__ void FinishSums() { totals.Finish(); }

  __aicore__ inline LocalTensor<float> LanesOf(int32_t sum) const {
    return totals.Recent()[sum * Apart()];
  }

  __aicore__ inline StepRoom TileRoom() const { return {room, slots, totals.Recent(), Apart()}; }

  // From here on a group is one channel. Its planes lie together, and so are one plane.
  __aicore__ inline void JoinPlanes() {
    t.slabs /= t.group_size;
    t.rows *= t.group_size;
    block.first = block.group;
    block.count = block.groups;
    block.positions = {block.positions.begin * t.group_size, block.positions.end * t.group_size};
  }

  // The block's positions, image by image. Their count is 0 or less after the last.
  __aicore__ inline ImageRows FirstRows() const {
    const int64_t at = block.positions.begin, first = at % t.rows;
    return {at / t.rows, first, Lesser(t.rows - first, block.positions.end - at)};
  }

  __aicore__ inline ImageRows RowsAfter(const ImageRows& rows) const {
    return {rows.image + 1, 0, Lesser(t.rows, block.positions.end - (rows.image + 1) * t.rows)};
  }

  // Runs statements on what lies in the window. `leaves` puts tiles or numbers in the place of the
  // statements' own.
  template <typename Leaves, typename... S>
  __aicore__ inline void Take(const Window& window, const Leaves& leaves, const S&... statements) {
    const int32_t count = window.pitch > 0 ? window.rows * window.pitch : window.count;
    TakeWith(queues_, TileRoom(), window, count, leaves, statements...);
  }

  // Runs them on elements `at` to `count` of those that lie in a row from `start`.
  template <typename Leaves, typename... S>
  __attribute__((noinline)) __aicore__ void Walk(int64_t start, int64_t at, int64_t count,
                                                 Leaves leaves, S... statements) {
    for (; at < count; at += tile) {
      const Window window{start + at, static_cast<int32_t>(Lesser<int64_t>(tile, count - at))};
      Take(window, leaves.From(at), statements...);
    }
  }

  ChannelsTiling t;
  const int32_t tile, slots;
  const LocalTensor<float> room, spread;
  Totals totals;
  Block block{};  // The one in hand.

 private:
  friend class Steps<Arrays>;

  // From the first sum's lanes to the second's.
  __aicore__ inline int32_t Apart() const { return t.reductions > 1 ? t.lanes / 2 : t.lanes; }

  __aicore__ inline static bool InPlace(const Arrays& arrays) {
    bool same = false;
    for (int32_t in = 0; in < SizeOf(Arrays::kAll); ++in) {
      for (int32_t out = 0; out < SizeOf(Arrays::kAll); ++out) {
        same |= Has(kIn, in) && Has(kOut, out) && arrays.address[in] == arrays.address[out];
      }
    }
    return same;
  }

  template <typename Q, typename Leaves, typename... S>
  __aicore__ inline static void TakeWith(Q& queues, const StepRoom& ub, const Window& window,
                                         int32_t count, const Leaves& leaves,
                                         const S&... statements) {
    constexpr ArraySet kRead = (kReadBy<S> | ...), kWritten = (kWrittenBy<S> | ...);
    static_assert((kRead & ~kIn) == 0, "a term may read only an In");
    static_assert((kWritten & ~kOut) == 0, "only an Out can be assigned to");
    queues.template Request<kRead>(window);
    queues.template Receive<kRead>();
    queues.template Reserve<kWritten>();
    Frame frame(ub.room, ub.slots, count);
    {
      auto fetched = FetchAll<kRead>(queues, frame, typename Arrays::Each());
      (RunStatement(Rebound(fetched, Rebound(leaves.In(frame), statements)), frame, queues, ub,
                    leaves),
       ...);
    }
    queues.template Release<kRead>();
    queues.template Send<kWritten>(window);
  }

  const LocalTensor<float> step_lanes_;  // Of two sums.
  const Arrays& arrays_;
  Queues<Arrays, kIn, kOut> queues_;
  const bool spills_;  // Whether a step may store past its end, where a later one will store again.
};

}  // namespace ascops
