// The pieces of work that make up a pass over a row that is kept in UB.
#pragma once

#include "ascops/formula/pass.h"
#include "ascops/rows/call.h"
#include "ascops/rows/parts.h"

namespace ascops {

// The place of such a pass: a row of each array of a set, as floats.
template <ArraySet kSet>
struct Kept {
  // The room has the lanes of a reduction, then a frame, then a tile of each array for Passing.
  static constexpr int32_t kFrameSlots = 1 + kPassValues, kSlots = 1 + kFrameSlots + SizeOf(kSet);

  __aicore__ inline LocalTensor<float> RoomAt(int32_t slot) const {
    return room[slot * WalkedTile(tile)];
  }

  LocalTensor<float> room, floats;
  int32_t tile, pitch;
  int64_t first;  // The column at the start of `floats`.
};

// For Rebound: a step's part of the kept rows.
template <ArraySet kSet>
struct KeptTiles : SameLeaves {
  __aicore__ inline KeptTiles(const Kept<kSet>& kept, const Step& step)
      : floats(kept.floats[step.at - kept.first]),
        pitch(kept.pitch),
        frame(kept.RoomAt(1), Kept<kSet>::kFrameSlots, step.count) {}

  using SameLeaves::Of;
  template <int32_t kIndex>
  __aicore__ inline Tile Of(const Row<kIndex>&) const {
    static_assert(Has(kSet, kIndex), "a term may read only an In, StridedIn or ColumnIn");
    return Tile(frame, floats[RankIn(kSet, kIndex) * pitch]);
  }

  LocalTensor<float> floats;
  int32_t pitch;
  mutable Frame frame;
};

// Brings in the arrays of kSet.
template <ArraySet kSet>
struct Loading {
  static constexpr bool kCarries = false;

  template <typename Queues, ArraySet kKept>
  __aicore__ inline void Take(const Step& step, Queues& queues, const Kept<kKept>& kept) const {
    if (kJoinsSteps || !(step.requested || (begun && step.at == 0))) {
      queues.template Request<kSet>(At(step.at, step.count));
    }
    queues.template Receive<kSet>();
    if (!kJoinsSteps && step.next > 0)
      queues.template Request<kSet>(At(step.at + step.count, step.next));
    KeepFrom<0>(queues, KeptTiles<kKept>(kept, step));
    queues.template Release<kSet>();
  }

  __aicore__ inline Window At(int64_t at, int32_t count) const {
    return {start + at, count, strided + at, column + at};
  }

  template <int32_t kIndex, typename Queues, ArraySet kKept>
  __aicore__ inline static void KeepFrom(const Queues& queues, const KeptTiles<kKept>& tiles) {
    if constexpr (Has(kSet & kKept, kIndex))
      queues.template FetchInto<kIndex>(tiles.Of(Row<kIndex>()));
    if constexpr ((kSet >> kIndex) > 1) KeepFrom<kIndex + 1>(queues, tiles);
  }

  int64_t start, strided, column;  // As in a Window.
  bool begun = false;              // Whether its first tile has been requested.
};

template <typename Fold, typename A>
struct Folding {
  static constexpr bool kCarries = true;

  template <typename Queues, ArraySet kKept>
  __aicore__ inline void Take(const Step& step, Queues&, const Kept<kKept>& kept) const {
    KeptTiles<kKept> tiles(kept, step);
    Update<typename Fold::Op>(Tile(tiles.frame, kept.room), Rebound(tiles, term));
  }

  A term;
};

// Changes a kept row.
template <int32_t kIndex, typename A>
struct Setting {
  static constexpr bool kCarries = false;

  template <typename Queues, ArraySet kKept>
  __aicore__ inline void Take(const Step& step, Queues&, const Kept<kKept>& kept) const {
    KeptTiles<kKept> tiles(kept, step);
    Overwrite(tiles.Of(Row<kIndex>()), Rebound(tiles, term));
  }

  A term;
};

// The terms of SumBoth. Each has half of the lanes, since a CPU has no registers for more.
template <typename A, typename B>
struct TwoTerms {
  static constexpr bool kCarries = true;

  template <typename Queues, ArraySet kKept>
  __aicore__ inline void Take(const Step& step, Queues&, const Kept<kKept>& kept) const {
    const int32_t lanes = PassTile(kept.tile) / 2;
    Add(step.at, Lesser(step.count, lanes), lanes, kept);
    if (step.count > lanes) Add(step.at + lanes, step.count - lanes, lanes, kept);
  }

  template <ArraySet kKept>
  __aicore__ inline void Add(int64_t at, int32_t count, int32_t lanes,
                             const Kept<kKept>& kept) const {
    KeptTiles<kKept> tiles(kept, {at, count, false, 0});
    Update<op::Plus>(Tile(tiles.frame, kept.room), Rebound(tiles, first));
    Update<op::Plus>(Tile(tiles.frame, kept.room[lanes]), Rebound(tiles, second));
  }

  A first;
  B second;
};

// The results of a reduction with this argument.
template <typename A>
constexpr int32_t kResults = 1;
template <typename A, typename B>
constexpr int32_t kResults<TwoTerms<A, B>> = 2;

template <typename A, typename B>
constexpr ArraySet kReadBy<TwoTerms<A, B>> = kReadBy<A> | kReadBy<B>;

// The work of a reduction's arguments.
template <typename Fold, typename A>
__aicore__ inline auto WorkOf(const A& term) {
  return Folding<Fold, decltype(Scalars(term))>{Scalars(term)};
}

template <typename Fold, typename A, typename B>
__aicore__ inline auto WorkOf(const TwoTerms<A, B>& terms) {
  using Both = TwoTerms<decltype(Scalars(terms.first)), decltype(Scalars(terms.second))>;
  return Both{Scalars(terms.first), Scalars(terms.second)};
}

template <typename Fold, typename A>
__aicore__ inline auto WorkOf(Rarely, const A& term) {
  return WorkOf<Fold>(term);
}

template <typename Fold, int32_t kIndex, typename B, typename A>
__aicore__ inline auto WorkOf(const Statement<kIndex, false, B>& first, const A& term) {
  using Set = Setting<kIndex, decltype(Scalars(first.term))>;
  return Then(Set{Scalars(first.term)}, WorkOf<Fold>(term));
}

// Has a CPU fetch a row of an array, during a pass that leaves memory idle.
template <typename T>
struct Foreseeing {
  static constexpr bool kCarries = false;

  template <typename Queues, typename Place>
  __aicore__ inline void Take(const Step& step, Queues&, const Place&) const {
    Foresee<T>(array, start + step.at);
  }

  GM_ADDR array;
  int64_t start;
};

// Changes one element of a kept row, in the step that has it.
struct Marking {
  static constexpr bool kCarries = false;

  template <typename Queues, ArraySet kKept>
  __aicore__ inline void Take(const Step& step, Queues&, const Kept<kKept>& kept) const {
    if (static_cast<uint64_t>(column - step.at) >= static_cast<uint64_t>(step.count)) return;
    Order<HardEvent::V_S>();
    kept.floats.SetValue(rank * kept.pitch + column - kept.first, value);
    Order<HardEvent::S_V>();
  }

  int64_t column = -1;
  int32_t rank = 0;  // Among the kept rows.
  float value = 0.0f;
};

// Runs a Store's statements.
template <typename Arrays, typename... S>
struct Storing : S... {
  static constexpr bool kCarries = false;

  // The column sums come first: a CPU would have to hold their terms while it rounds an output.
  template <typename Queues, ArraySet kKept>
  __aicore__ inline void Take(const Step& step, Queues& queues, const Kept<kKept>& kept) const {
    constexpr ArraySet kSet = (kWrittenBy<S> | ...);
    KeptTiles<kKept> tiles(kept, step);
    (RunIf<kWrittenBy<S> == 0, S>(step, queues, tiles), ...);
    queues.template Reserve<kSet>();
    (RunIf<kWrittenBy<S> != 0, S>(step, queues, tiles), ...);
    queues.template Send<kSet>({start + step.at, step.count});
  }

  template <bool kRuns, typename One, typename Queues, typename Tiles>
  __aicore__ inline void RunIf(const Step& step, Queues& queues, Tiles& tiles) const {
    const One& statement = *this;
    if (kRuns) Execute<Arrays>(Rebound(tiles, statement), tiles.frame, queues, sums, step.at);
  }

  SumsOf<SizeOf(Arrays::kSummed)> sums;  // A copy, which adds to the same buffers.
  int64_t start;
};

// Work that loads its own tiles, and need not keep them.
template <typename Work>
struct Passing {
  static constexpr bool kCarries = Work::kCarries;

  Work work;
};

template <typename Work, typename Queues, ArraySet kKept>
__aicore__ inline void Take(const Passing<Work>& passing, const Step& step, Queues& queues,
                            const Kept<kKept>& kept) {
  Kept<kKept> tile{kept.room, kept.RoomAt(1 + kept.kFrameSlots), kept.tile, WalkedTile(kept.tile),
                   step.at};
  Take(passing.work, step, queues, tile);
}

}  // namespace ascops
