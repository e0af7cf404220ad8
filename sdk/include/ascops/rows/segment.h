// The columns of long rows that a core has in hand: their room in UB, and the passes over them.
#pragma once

#include "ascops/rows/passes.h"

namespace ascops {

// With kAnyOrder, nothing minds where in a kept row an element lies.
template <typename Arrays, bool kAnyOrder>
class Segment {
 public:
  static constexpr ArraySet kPerRow = Arrays::template kLaid<Layout::kRow>,
                            kRead = Arrays::kRead & ~kPerRow, kKept = kRead & ~Arrays::kAdded,
                            kColumns = kRead & Arrays::template kLaid<Layout::kColumn>,
                            kIn = kRead & ~kColumns, kOut = Arrays::kWritten & ~kPerRow;
  // A CPU rounds to bfloat16 sooner from the order of CastDealt.
  static constexpr bool kDeals = kJoinsSteps && kAnyOrder && kOut != 0 &&
                                 ((kIn | kOut) & ~Arrays::kNarrow) == 0 &&
                                 ((kRead | kOut) & Arrays::kHalves) == 0;

  __aicore__ inline Segment(AscendC::TPipe& pipe, const RowsTiling& t, const Arrays& arrays)
      : t_(t),
        tile_(WalkedTile(t.tile)),
        queues(pipe, arrays, tile_, t.buffers, t.stream),
        kept{Scratch<float>(pipe, Kept<kKept>::kSlots * tile_),
             Scratch<float>(pipe, SizeOf(kKept) * PitchOf(t)), tile_, PitchOf(t), 0},
        sums(pipe, t.segment) {}

  __aicore__ inline void TurnTo(int64_t number) {
    first = number * t_.segment;
    count = Lesser(t_.segment, t_.cols - first);
    has_columns_ = false;
  }

  template <ArraySet kSet>
  __aicore__ inline Loading<kSet> LoadingOf(int64_t row) const {
    return {row * t_.cols + first, StridedStart(t_, row) + first, first};
  }

  template <typename... S>
  __aicore__ inline auto StoringOf(int64_t row, const S&... statements) const {
    return Storing<Arrays, decltype(Scalars(statements))...>{Scalars(statements)..., sums,
                                                             row * t_.cols + first};
  }

  __aicore__ inline void NeedColumns() {
    if constexpr (kColumns != 0) {
      if (!has_columns_) LoadColumns();
    }
  }

  template <bool kJoins, typename Work>
  __aicore__ inline void WholePass(const Work& work) {
    Pass<kJoins>(work, queues, kept, 0, count, PassTile(tile_), t_.buffers);
  }

  // For kCount results. It ends by requesting the first tile of the row `soon`, unless that is
  // negative.
  template <typename Fold, bool kJoins, int32_t kCount, typename Work>
  __aicore__ inline Folded FoldPass(const Work& work, int64_t soon = -1) {
    Folded folded{Fold::Start(), Fold::Start()};
    const int32_t tile = PassTile(tile_), run = kRunTiles / kCount * tile;
    for (int32_t at = 0; at < count; at += run) {
      InOrder();
      AscendC::Duplicate(kept.room, Fold::Start(), tile);
      Pass<kJoins>(work, queues, kept, at, Lesser(at + run, count), tile, t_.buffers);
      // The scalar unit issues every copy, and is about to wait for the result.
      if (!kJoinsSteps && soon >= 0 && at + run >= count) {
        queues.template Request<kIn>(LoadingOf<kIn>(soon).At(0, Lesser(tile, count)));
      }
      const int32_t lanes = tile / kCount;
      folded.first = Fold::Both(folded.first, FoldLanes<Fold>(kept.room, kept.RoomAt(1), lanes));
      if (kCount > 1) folded.second += FoldLanes<Fold>(kept.room[lanes], kept.RoomAt(1), lanes);
    }
    return folded;
  }

  // These stay out of the kernel's flattened function, which then compiles sooner.
  template <typename Work>
  __attribute__((noinline)) __aicore__ void PassRarely(Work work) {
    WholePass<false>(work);
  }

  template <typename Fold, typename Work>
  __attribute__((noinline)) __aicore__ Folded FoldRarely(Work work) {
    return FoldPass<Fold, false, 1>(work);
  }

  // Leaves an array's whole column sums in Recent().
  template <int32_t kIndex>
  __aicore__ inline const Totals& FinishedSums() {
    Totals& totals = sums.template At<RankIn(Arrays::kSummed, kIndex)>();
    totals.Finish();
    if constexpr (kDeals) Undeal(totals.Recent(), count & -kJoinedStep);
    return totals;
  }

  // Takes zeros for the row of each input.
  __aicore__ inline void Blank() {
    InOrder();
    for (int32_t index = 0; index < SizeOf(Arrays::kAll); ++index) {
      if (!Has(kIn & kKept, index)) continue;
      AscendC::Duplicate(kept.floats[RankIn(kKept, index) * kept.pitch], 0.0f, count);
    }
  }

  // Changes one element of an output that has been stored, if this segment has it.
  template <int32_t kIndex>
  __attribute__((noinline)) __aicore__ void Overrule(int64_t row, int64_t column, float number) {
    if (column < first || column >= first + count) return;
    AscendC::PipeBarrier<PIPE_MTE3>();
    const int32_t at = column - first;
    Pass<false>(StoringOf(row, Row<kIndex>() = number), queues, kept, at, at + 1, tile_, 1);
  }

 private:
  __aicore__ inline static int32_t PitchOf(const RowsTiling& t) {
    return WholeRepeats(t.segment) + kKeptGap;
  }

  __attribute__((noinline)) __aicore__ void LoadColumns() {
    WholePass<true>(LoadingOf<kColumns>(0));
    has_columns_ = true;
  }

  const RowsTiling t_;
  const int32_t tile_;
  bool has_columns_ = false;

 public:
  Queues<Arrays, kRead, kOut, typename Nth<kDeals, InputQueue, DealingQueue>::Type> queues;
  const Kept<kKept> kept;
  SumsOf<SizeOf(Arrays::kSummed)> sums;
  int64_t first = 0;  // Its first column.
  int32_t count = 0;
};

}  // namespace ascops
