// Long rows, one at a time. A row is kept in UB as floats, and passes in and out in small tiles. As
// each tile of one row leaves, the same tile of the next takes its place and joins that row's first
// reduction. So memory is read and written at the same time, and most rows take one pass.
//
// A row that UB cannot keep is split into segments, which cores share. The formula then runs in
// several launches, or stages. Stage 2n leaves each segment's part of reduction n in the workspace,
// and stage 2n + 1 folds the parts into the first. Both take earlier reductions from there, and
// skip all that is later. Only the last stage stores.
#pragma once

#include "ascops/rows/labels.h"
#include "ascops/rows/parts.h"
#include "ascops/rows/passes.h"

namespace ascops {

template <typename Arrays, typename Formula>
class KeptRows {
  static constexpr ArraySet kPerRow = Arrays::template kLaid<Layout::kRow>,
                            kRead = Arrays::kRead & ~kPerRow, kKept = kRead & ~Arrays::kAdded,
                            kColumns = kRead & Arrays::template kLaid<Layout::kColumn>,
                            kIn = kRead & ~kColumns;
  static constexpr int32_t kRowSlots = SizeOf(kPerRow) + kRowValues;
  static constexpr typename Arrays::Each kEach{};

 public:
  __aicore__ inline KeptRows(AscendC::TPipe& pipe, const RowsTiling& t, GM_ADDR workspace,
                             const Formula& formula, const Arrays& arrays)
      : t_(t),
        formula_(formula),
        arrays_(arrays),
        workspace_(workspace),
        segments_(CeilDiv(t.cols, t.segment)),
        tile_(WalkedTile(t.tile)),
        queues_(pipe, arrays, tile_, t.buffers, t.stream),
        numbers_out_(pipe, arrays, 1, t.buffers),
        parts_(pipe, workspace, tile_),
        kept_{Scratch<float>(pipe, Kept<kKept>::kSlots * tile_),
              Scratch<float>(pipe, SizeOf(kKept) * PitchOf(t)), tile_, PitchOf(t), 0},
        row_room_(Scratch<float>(pipe, 2 * kRowSlots * kRepeatFloats)),
        sums_(pipe, t.segment) {}

  __aicore__ inline void Run() {
    const int64_t items = t_.groups * (t_.stage % 2 ? 1 : segments_);
    const Range share = ShareOf(items);
    for (int64_t turn = share.begin; turn < share.end; ++turn) {
      // What the stage before read last is still in the cache.
      const int64_t item = segments_ > 1 && Stores() ? items - 1 - turn : turn;
      const int64_t group = item % t_.groups;
      const Range rows = PartOf(t_.rows, group, t_.groups);
      segment_ = item / t_.groups;
      first_ = segment_ * t_.segment;
      count_ = Lesser(t_.segment, t_.cols - first_);
      end_ = rows.end;
      has_columns_ = ahead_ = false;
      if (Stores()) sums_.Start(count_);
      for (row_ = rows.begin; row_ < end_; ++row_) {
        has_row_ = came_early_ = ahead_;
        ahead_ = false;
        if constexpr (kIsLabelled<Formula>) FindLabel();
        Call<true>(Now{*this}, row_);
        if (!kJoinsSteps && requested_ && !ahead_) {  // This row's store did not bring in the next.
          queues_.template Receive<kIn>();
          queues_.template Release<kIn>();
          requested_ = false;
        }
      }
      if (Stores()) SendEachSum(group, kEach);
    }
  }

 private:
  __aicore__ inline static int32_t PitchOf(const RowsTiling& t) {
    return WholeRepeats(t.segment) + kKeptGap;
  }

  // What the formula calls for the row in hand.
  struct Now {
    template <typename Fold, typename... Argument>
    __aicore__ inline Value Reduce(const Argument&... arguments) {
      const int32_t reduction = call->CountReduction();
      Value result(call->frame);
      result = rows.template Reduce<Fold>(reduction, arguments...);
      return result;
    }

    template <typename... S>
    __aicore__ inline void Store(const S&... statements) {
      call->CountStore();
      if (!rows.Stores()) return;
      rows.Store(statements...);
      rows.sums_.Count();
    }

    template <int32_t kIndex>
    __aicore__ inline Value At(const Row<kIndex>&) const {
      return call->Number(rows.template Element<kIndex>());
    }

    template <int32_t kIndex, typename A>
    __aicore__ inline void Put(const Row<kIndex>&, const A& term) const {
      call->CountPut();
      rows.template Mark<kIndex>(ReadScalar(Held(call->frame, term).data));
    }

    __aicore__ inline Value LookUp(GM_ADDR table) const {
      return call->Number(
          rows.formula_.LookUp(table, rows.formula_.LabelOf(rows.row_), rows.t_.cols));
    }

    KeptRows& rows;
    RowCall* call = nullptr;
  };

  // What it calls for the next row, only so that its first reduction can join this row's store.
  template <typename Work>
  struct Next {
    template <typename Fold, typename... Argument>
    __aicore__ inline Value Reduce(const Argument&... arguments) {
      if constexpr (!(kIsRarely<Argument> || ...)) {
        if (call->CountReduction() == 0) rows.template Exchange<Fold>(storing, arguments...);
      } else {
        call->CountReduction();
      }
      return call->Number(1.0f);
    }

    template <typename... S>
    __aicore__ inline void Store(const S&...) {}

    template <typename... Argument>
    __aicore__ inline void Put(const Argument&...) const {}

    template <int32_t kIndex>
    __aicore__ inline Value At(const Row<kIndex>&) const {
      return call->Number(1.0f);
    }

    __aicore__ inline Value LookUp(GM_ADDR) const { return call->Number(1.0f); }

    KeptRows& rows;
    const Work& storing;
    RowCall* call = nullptr;
  };

  template <bool kNow, typename Driver>
  __aicore__ inline void Call(Driver driver, int64_t row) {
    OwnRoom<kRowSlots * kRepeatFloats * sizeof(float)> room;
    Frame frame(kNow ? row_room_ : room.For(row_room_[kRowSlots * kRepeatFloats]), SizeOf(kPerRow),
                1);
    auto numbers = FetchAll<kPerRow>(RowNumbers<Arrays>{arrays_, row}, frame, kEach);
    RolesOf<Arrays> roles;
    roles.Note(numbers);
    RowCall call(t_, frame.At(SizeOf(kPerRow)), 1);
    driver.call = &call;
    call.Run(formula_, driver, roles, kEach);
    // Of the cores that share a row, the one with its first segment writes its numbers.
    if (kNow && Stores() && segment_ == 0) {
      numbers_out_.Reserve();
      SendNumbers(numbers, kEach);
      numbers_out_.Send({row, 1});
    }
  }

  template <typename Numbers, int32_t... kIndex>
  __aicore__ inline void SendNumbers(const Numbers& numbers, Indices<kIndex...>) const {
    (PutNumber<kIndex>(numbers), ...);
  }

  template <int32_t kIndex, typename Numbers>
  __aicore__ inline void PutNumber([[maybe_unused]] const Numbers& numbers) const {
    if constexpr (Has(kPerRow & Arrays::kWritten, kIndex)) {
      Tile number = numbers.Of(Row<kIndex>());
      Frame frame(row_room_[kRowSlots * kRepeatFloats], 1, 1);
      Value out = numbers_out_.template Fetch<kIndex>(frame);
      Compute(out, number * 1.0f, out);  // A plain copy moves a whole block.
      numbers_out_.template Put<kIndex>(out);
    }
  }

  __aicore__ inline void FindLabel() {
    const int64_t label = formula_.LabelOf(row_);
    label_ = formula_.ColumnOf(label, t_.cols);
    mark_ = {};
    ignored_ = label == formula_.ignored;
    if (!ignored_) return;
    InOrder();
    for (int32_t index = 0; index < SizeOf(Arrays::kAll); ++index) {
      if (!Has(kIn & kKept, index)) continue;
      AscendC::Duplicate(kept_.floats[RankIn(kKept, index) * kept_.pitch], 0.0f, count_);
    }
    has_row_ = true;
    came_early_ = false;
  }

  // From global memory, since it may lie in another core's segment.
  template <int32_t kIndex>
  __aicore__ inline float Element() const {
    using A = typename Arrays::template At<kIndex>;
    static_assert(A::kLayout == Layout::kElement && A::kRead && !Has(Arrays::kAdded, kIndex + 1),
                  "At takes a plain In");
    const int64_t bytes = (row_ * t_.cols + label_) * sizeof(typename A::Element);
    return ignored_ ? 0.0f : ScalarAt<typename A::Element>(arrays_.address[kIndex] + bytes);
  }

  // A split row may not be in UB yet. Its element is then changed as it comes in.
  template <int32_t kIndex>
  __aicore__ inline void Mark(float value) {
    static_assert(Has(kIn & kKept, kIndex), "Put changes an In or a StridedIn");
    const Marking mark{label_ - first_, RankIn(kKept, kIndex), value};
    if (has_row_) return mark.Take({0, count_, false, 0}, queues_, kept_);
    ASCOPS_EXPECT(mark_.column < 0 || mark_.rank == mark.rank,
                  "Put changes one array between two passes");
    mark_ = mark;
  }

  // Brings in the row in hand.
  template <ArraySet kSet>
  __aicore__ inline auto LoadingOwn() const {
    if constexpr (kIsLabelled<Formula>) {
      return Then(LoadingOf<kSet>(row_), mark_);
    } else {
      return LoadingOf<kSet>(row_);
    }
  }

  // The work of a reduction's arguments.
  template <typename Fold, typename A>
  __aicore__ inline auto WorkOf(const A& term) const {
    return Folding<Fold, decltype(Scalars(term))>{Scalars(term)};
  }

  template <typename Fold, typename A>
  __aicore__ inline auto WorkOf(Rarely, const A& term) const {
    return WorkOf<Fold>(term);
  }

  template <typename Fold, int32_t kIndex, typename B, typename A>
  __aicore__ inline auto WorkOf(const Statement<kIndex, false, B>& first, const A& term) const {
    static_assert(Has(kIn, kIndex), "before a reduction, only an In or a StridedIn can change");
    using Set = Setting<kIndex, decltype(Scalars(first.term))>;
    return Then(Set{Scalars(first.term)}, WorkOf<Fold>(term));
  }

  template <typename Fold, typename... Argument>
  __aicore__ inline float Reduce(int32_t reduction, const Argument&... arguments) {
    constexpr bool kChangesRow = (kWrittenBy<Argument> | ...) != 0;
    if (reduction == 0 && came_early_) return early_;
    const int32_t stage = 2 * reduction;
    const bool whole = segments_ == 1;
    float result = Fold::Start();
    if (whole || t_.stage == stage || (kChangesRow && t_.stage > stage && ReadsRows())) {
      if constexpr (((kReadBy<Argument> | ...) & kColumns) != 0) NeedColumns();
      auto work = Then(If(!has_row_, LoadingOwn<kIn>()), WorkOf<Fold>(arguments...));
      if constexpr (kChangesRow && kJoinsSteps) {
        constexpr int32_t kIndex = SizeOf((kWrittenBy<Argument> | ...) - 1);
        const int64_t next = (row_ + (has_row_ && row_ + 1 < end_)) * t_.cols + first_;
        Foreseeing<typename Arrays::template At<kIndex>::Element> ahead{arrays_.address[kIndex],
                                                                        next};
        result = FoldPass<Fold, true>(Then(work, ahead));
      } else if constexpr ((kIsRarely<Argument> || ...)) {
        result = FoldRarely<Fold>(work);
      } else {
        result = FoldPass<Fold, true>(work);
      }
      has_row_ = true;
    }
    return whole || t_.stage < stage ? result : Meet<Fold>(reduction, result);
  }

  // Where a segment's part of a reduction meets the others.
  template <typename Fold>
  __attribute__((noinline)) __aicore__ float Meet(int32_t reduction, float result) {
    const int32_t stage = 2 * reduction;
    const int64_t first = SizeOf(Arrays::kSummed) * t_.groups * t_.cols * NeedsMerge<Arrays>(t_) +
                          (reduction * t_.rows + row_) * segments_;
    if (t_.stage == stage) {
      parts_.Put(first + segment_, result);
    } else if (t_.stage == stage + 1) {
      parts_.template FoldIntoFirst<Fold>(first, segments_, kept_.room);
    } else {
      result = parts_.At(first);
    }
    return result;
  }

  template <typename... S>
  __aicore__ inline auto StoringOf(const S&... statements) const {
    return Storing<Arrays, decltype(Scalars(statements))...>{Scalars(statements)..., sums_,
                                                             row_ * t_.cols + first_};
  }

  template <typename... S>
  __aicore__ inline void Store(const S&... statements) {
    auto storing = StoringOf(statements...);
    if (!has_row_) {
      auto work = Then(LoadingOwn<kRead>(), storing);
      return WholePass<true>(Passing<decltype(work)>{work});
    }
    NeedColumns();
    stored_ = false;
    Call<false>(Next<decltype(storing)>{*this, storing}, Lesser(row_ + 1, end_ - 1));
    if (!stored_) PassRarely(storing);
  }

  template <typename... S>
  __aicore__ inline void Store(Rarely, const S&... statements) {
    NeedColumns();
    PassRarely(Then(If(!has_row_, LoadingOwn<kIn>()), StoringOf(statements...)));
  }

  template <typename Fold, typename Work, typename... Argument>
  __aicore__ inline void Exchange(const Work& storing, const Argument&... arguments) {
    ahead_ = segments_ == 1 && row_ + 1 < end_;
    auto loading = LoadingOf<kIn>(row_ + 1);
    loading.begun = requested_;
    requested_ = !kJoinsSteps && t_.buffers > 1 && ahead_ && row_ + 2 < end_;
    auto next = Then(loading, WorkOf<Fold>(arguments...));
    early_ = FoldPass<Fold, true>(Then(storing, If(ahead_, next)), requested_);
    stored_ = true;
  }

  template <bool kJoins, typename Work>
  __aicore__ inline void WholePass(const Work& work) {
    Pass<kJoins>(work, queues_, kept_, 0, count_, PassTile(tile_), t_.buffers);
  }

  template <typename Fold, bool kJoins, typename Work>
  __aicore__ inline float FoldPass(const Work& work, bool requests = false) {
    float result = Fold::Start();
    const int32_t tile = PassTile(tile_);
    for (int32_t at = 0; at < count_; at += kRunTiles * tile) {
      StartLanes<Fold>(kept_.room, tile);
      Pass<kJoins>(work, queues_, kept_, at, Lesser(at + kRunTiles * tile, count_), tile,
                   t_.buffers);
      // The scalar unit issues every copy, and is about to wait for the result.
      if (!kJoinsSteps && requests && at + kRunTiles * tile >= count_) {
        queues_.template Request<kIn>(LoadingOf<kIn>(row_ + 2).At(0, Lesser(tile, count_)));
      }
      result = Fold::Both(result, FoldLanes<Fold>(kept_.room, tile));
    }
    return result;
  }

  // These stay out of the kernel's flattened function, which then compiles sooner.
  template <typename Work>
  __attribute__((noinline)) __aicore__ void PassRarely(Work work) {
    WholePass<false>(work);
  }

  template <typename Fold, typename Work>
  __attribute__((noinline)) __aicore__ float FoldRarely(Work work) {
    return FoldPass<Fold, false>(work);
  }

  __attribute__((noinline)) __aicore__ void LoadColumns() {
    WholePass<true>(LoadingOf<kColumns>(0));
    has_columns_ = true;
  }

  template <ArraySet kSet>
  __aicore__ inline Loading<kSet> LoadingOf(int64_t row) const {
    return {row * t_.cols + first_, StridedStart(t_, row) + first_, first_};
  }

  __aicore__ inline void NeedColumns() {
    if constexpr (kColumns != 0) {
      if (!has_columns_) LoadColumns();
    }
  }

  __aicore__ inline bool Stores() const { return t_.stage == 2 * t_.reductions; }

  // Whether a stage may: the last one does only for the sake of an output that has columns.
  __aicore__ inline bool ReadsRows() const {
    return Stores() ? (arrays_.Given() & ~Arrays::kRead & ~kPerRow) != 0 : t_.stage % 2 == 0;
  }

  template <int32_t... kIndex>
  __aicore__ inline void SendEachSum(int64_t group, Indices<kIndex...>) {
    (SendSum<kIndex>(group), ...);
  }

  template <int32_t kIndex>
  __aicore__ inline void SendSum([[maybe_unused]] int64_t group) {
    if constexpr (Has(Arrays::kSummed, kIndex)) {
      const auto sums = sums_.template At<RankIn(Arrays::kSummed, kIndex)>().Finish();
      SendColumns<kIndex>(t_, workspace_, arrays_, group, first_, sums, count_);
    }
  }

  const RowsTiling t_;
  const Formula formula_;
  const Arrays arrays_;
  GM_ADDR workspace_;  // The groups' column sums, and then [reduction, row, segment].
  const int64_t segments_;
  const int32_t tile_;
  Queues<Arrays, kRead, Arrays::kWritten & ~kPerRow> queues_;
  Queues<Arrays, 0, Arrays::kWritten & kPerRow> numbers_out_;
  Parts parts_;
  const Kept<kKept> kept_;
  const LocalTensor<float> row_room_;
  SumsOf<SizeOf(Arrays::kSummed)> sums_;
  int64_t row_ = 0, end_ = 0;  // The row in hand, and the end of its group.
  int64_t segment_ = 0, first_ = 0;
  int32_t count_ = 0;  // The segment's columns, from `first_`.
  bool has_row_ = false, has_columns_ = false;
  bool stored_ = false;
  bool requested_ = false;  // Whether the first tile of the next row to come in is on its way.
  bool ahead_ = false;      // Whether this row's store has brought in the next.
  bool came_early_ =
      false;  // Whether the last one brought in this. `early_` is its first reduction.
  float early_ = 0.0f;
  int64_t label_ = 0;  // As a column.
  bool ignored_ = false;
  Marking mark_;
};

}  // namespace ascops
