// The element-wise driver. `ascops.drivers.elementwise` is its tiling, and docs/library.md its
// manual.
#pragma once

#include "ascops/formula/merge.h"
#include "ascops/formula/tile_calls.h"

namespace ascops {

// The base of a formula that fills a value by calls of its own, and so needs its elements in order.
struct Positional {
 protected:
  // The elements that a value stands for.
  __aicore__ inline static int64_t TileStart(const Value& value) { return value.frame->Start(); }
  __aicore__ inline static int32_t TileCount(const Value& value) { return value.frame->Count(); }
};

__aicore__ constexpr bool TakesAnyOrder(const void*) { return true; }
__aicore__ constexpr bool TakesAnyOrder(const Positional*) { return false; }

// The base of one that does so with SIMT threads. They break a joined step, so it gets whole tiles.
struct RunsThreads : Positional {};

__aicore__ constexpr bool CanJoin(const void*) { return kJoinsSteps; }
__aicore__ constexpr bool CanJoin(const RunsThreads*) { return false; }

// The base of a formula that holds so much that only a shorter step leaves it all in registers.
struct ShortSteps {};

__aicore__ constexpr int32_t MapStep(const void*) { return kRepeatFloats; }
__aicore__ constexpr int32_t MapStep(const ShortSteps*) { return kJoinedStep; }

template <typename Formula, typename Arrays>
class Mapping {
  static constexpr bool kJoins = CanJoin(static_cast<const Formula*>(nullptr));
  static constexpr bool kAnyOrder = TakesAnyOrder(static_cast<const Formula*>(nullptr));

 public:
  __aicore__ inline Mapping(AscendC::TPipe& pipe, const MapTiling& t, const Formula& formula,
                            const Arrays& arrays)
      : formula_(formula),
        arrays_(arrays),
        tile_(WalkedTile<kJoins>(t.tile)),
        calls_(pipe, arrays, tile_, t.buffers, t.stream, t.period),
        sums_(pipe, tile_) {}

  __aicore__ inline void Run(const MapTiling& t, GM_ADDR workspace) {
    sums_.Start(tile_);
    Walk(ShareOf(t.elements, t.tile), t.buffers, workspace);
  }

  // For the walks that follow, in the same buffers. A formula with a Sum has only one walk.
  __aicore__ inline void TurnTo(const Formula& formula, const Arrays& arrays) {
    formula_ = formula;
    calls_.TurnTo(arrays);
  }

  __aicore__ inline void Walk(Range share, int32_t buffers, GM_ADDR workspace = nullptr) {
    int64_t at = share.begin;
    if constexpr (kJoins) {
      for (; at + kStep <= share.end; at += kStep) {
        calls_.template Join<kStep, kAnyOrder>(*this, at);
        sums_.Count();
      }
      FinishApart(*this, {at, share.end}, buffers, workspace);
    } else {
      Finish({at, share.end}, buffers, workspace);
    }
  }

  template <typename... Values>
  __aicore__ inline void operator()(Values&... values) {
    formula_(values...);
    AddEach(typename Arrays::Each(), values...);
  }

 private:
  // An update in place holds its arrays until its stores, and only a shorter step leaves them all
  // in registers. A sum needs a whole repeat to hide its latency.
  static constexpr bool kUpdates = (Arrays::kRead & Arrays::kWritten) != 0 && Arrays::kSummed == 0;
  static constexpr int32_t kStep = !kUpdates ? MapStep(static_cast<const Formula*>(nullptr))
                                   : Arrays::kRead == Arrays::kAll ? kShortStep
                                                                   : kJoinedStep;

  __aicore__ inline void Finish(Range rest, int32_t buffers, GM_ADDR workspace) {
    for (int64_t at = rest.begin; at < rest.end; at += tile_) {
      const Step step = StepAt(at, rest.begin, rest.end, tile_, buffers);
      calls_.Call(*this, {at, step.count}, step.requested, step.next);
      sums_.Count();
    }
    SendEachSum(workspace, typename Arrays::Each());
  }

  // What is not joined compiles far quicker apart. It gets a copy, so that the joined steps can
  // keep the members in registers.
  __attribute__((noinline)) __aicore__ static void FinishApart(Mapping copy, Range rest,
                                                               int32_t buffers, GM_ADDR workspace) {
    copy.Finish(rest, buffers, workspace);
  }

  template <int32_t... kIndex, typename... Values>
  __aicore__ inline void AddEach(Indices<kIndex...>, const Values&... values) {
    (Add<kIndex>(values), ...);
  }

  template <int32_t kIndex, typename Fetched>
  __aicore__ inline void Add([[maybe_unused]] const Fetched& value) {
    if constexpr (Has(Arrays::kSummed, kIndex)) {
      const Totals& sum = sums_.template At<RankIn(Arrays::kSummed, kIndex)>();
      Update<op::Plus>(Tile(*value.frame, sum.Recent()), AsTerm(value));
    }
  }

  template <int32_t... kIndex>
  __aicore__ inline void SendEachSum(GM_ADDR workspace, Indices<kIndex...>) {
    (SendSum<kIndex>(workspace), ...);
  }

  // The sum of a single core is final, unless it must be rounded.
  template <int32_t kIndex>
  __aicore__ inline void SendSum([[maybe_unused]] GM_ADDR workspace) {
    if constexpr (Has(Arrays::kSummed, kIndex)) {
      constexpr int32_t kRank = RankIn(Arrays::kSummed, kIndex);
      const auto lanes = sums_.template At<kRank>().Finish(), room = calls_.Room();
      InOrder();
      AscendC::ReduceSum(room, lanes, room[kRepeatFloats], tile_);
      const int64_t cores = AscendC::GetBlockNum();
      if (cores > 1 || (Arrays::kSummed & Arrays::kNarrow) != 0) {
        SendSums(workspace, kRank * cores + AscendC::GetBlockIdx(), room, 1);
      } else if (arrays_.template Present<kIndex>()) {
        SendSums(arrays_.address[kIndex], 0, room, 1);
      }
    }
  }

  Formula formula_;
  const Arrays arrays_;
  const int32_t tile_;
  TileCalls<Arrays, kMapValues> calls_;
  SumsOf<SizeOf(Arrays::kSummed)> sums_;
};

// Calls formula(values...) for every tile, with a Value for each array. Only a Sum needs
// `workspace`.
template <typename Formula, typename... A>
__aicore__ inline void Map(const MapTiling& t, GM_ADDR workspace, const Formula& formula,
                           const A&... array) {
  using All = Arrays<A...>;
  static_assert(
      (All::template kLaid<Layout::kElement> | All::template kLaid<Layout::kRepeated> |
       All::template kLaid<Layout::kBit> | All::template kLaid<Layout::kWhole>) == All::kAll,
      "Map takes In, RepeatedIn, BitsIn, Out, InOut and Sum");
  const All arrays{{array.address...}};
  if (All::kSummed != 0 && t.parts > 0) {
    return MergeSummed({t.parts, 1, t.tile, 1, t.buffers}, workspace, arrays, typename All::Each());
  }
  AscendC::TPipe pipe;
  Mapping<Formula, All>(pipe, t, formula, arrays).Run(t, workspace);
}

template <typename Formula, typename... A>
__aicore__ inline void Map(const MapTiling& t, const Formula& formula, const A&... array) {
  static_assert(Arrays<A...>::kSummed == 0, "a Sum needs Map(t, workspace, formula, ...)");
  Map(t, static_cast<GM_ADDR>(nullptr), formula, array...);
}

}  // namespace ascops
