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
#include "ascops/rows/segment.h"

namespace ascops {

// The base of a formula whose only reduction begins with a statement. A split row is then changed
// in the pass that stores it, and not in one of its own.
struct ChangesOnce {};

__aicore__ constexpr bool IsOnce(const void*) { return false; }
__aicore__ constexpr bool IsOnce(const ChangesOnce*) { return true; }

template <typename Arrays, typename Formula>
class KeptRows {
  using InHand = Segment<Arrays, !kIsLabelled<Formula>>;
  static constexpr ArraySet kPerRow = InHand::kPerRow, kIn = InHand::kIn;
  static constexpr bool kOnce =
      !kIsLabelled<Formula> && IsOnce(static_cast<const Formula*>(nullptr));
  static constexpr int32_t kRowSlots = SizeOf(kPerRow) + kRowValues;
  static constexpr typename Arrays::Each kEach{};

 public:
  // The workspace has the groups' column sums, if there are several groups, and then the Parts.
  __aicore__ inline KeptRows(AscendC::TPipe& pipe, const RowsTiling& t, GM_ADDR workspace,
                             const Formula& formula, const Arrays& arrays)
      : t_(t),
        formula_(formula),
        arrays_(arrays),
        workspace_(workspace),
        held_(pipe, t, arrays),
        numbers_out_(pipe, arrays, 1, t.buffers),
        parts_(pipe, t, workspace + SumsBytes(t), held_.kept.room),
        row_room_(Scratch<float>(pipe, 2 * kRowSlots * kRepeatFloats)) {}

  __aicore__ inline void Run() {
    const int64_t items = t_.groups * (t_.stage % 2 ? 1 : parts_.segments);
    const Range share = ShareOf(items);
    for (int64_t turn = share.begin; turn < share.end; ++turn) {
      // What the stage before read last is still in the cache.
      const int64_t item = !IsWhole() && Stores() ? items - 1 - turn : turn;
      const int64_t group = item % t_.groups;
      const Range rows = PartOf(t_.rows, group, t_.groups);
      segment_ = item / t_.groups;
      held_.TurnTo(segment_);
      end_ = rows.end;
      ahead_ = false;
      if (Stores()) held_.sums.Start(held_.count);
      for (row_ = rows.begin; row_ < end_; ++row_) {
        has_row_ = came_early_ = ahead_;
        ahead_ = false;
        if constexpr (kIsLabelled<Formula>) FindLabel();
        Call<true>(Now{*this}, row_);
        if (!kJoinsSteps && requested_ && !ahead_) {  // This row's store did not bring in the next.
          held_.queues.template Receive<kIn>();
          held_.queues.template Release<kIn>();
          requested_ = false;
        }
      }
      if (Stores()) SendEachSum(group, kEach);
    }
  }

 private:
  __aicore__ inline static int64_t SumsBytes(const RowsTiling& t) {
    return t.groups > 1 ? SizeOf(Arrays::kSummed) * t.groups * t.cols * sizeof(float) : 0;
  }

  // What the formula calls for the row in hand.
  struct Now {
    static constexpr bool kOneRow = true;

    template <typename Fold, typename... Argument>
    __aicore__ inline Value Reduce(const Argument&... arguments) {
      return call->Number(rows.template Reduce<Fold>(call->CountReduction(), arguments...).first);
    }

    template <typename A, typename B, typename... S>
    __aicore__ inline void SumBoth(Value& first, const A& a, Value& second, const B& b,
                                   const S&... before) {
      Folded sums =
          rows.template Reduce<Summing>(call->CountReduction(), before..., TwoTerms<A, B>{a, b});
      first = sums.first;
      second = sums.second;
    }

    template <typename... S>
    __aicore__ inline void Store(const S&... statements) {
      call->CountStore();
      if (!rows.Stores()) return;
      rows.Store(statements...);
      if (rows.row_ + 1 < rows.end_) rows.held_.sums.Count();
    }

    template <int32_t kIndex>
    __aicore__ inline Value At(const Row<kIndex>&) const {
      return call->Number(rows.template Element<kIndex>());
    }

    template <int32_t kIndex, typename A>
    __aicore__ inline void Put(const Row<kIndex>&, const A& term) const {
      call->CountPut(Has(Arrays::kWritten, kIndex));
      rows.template Mark<kIndex>(ReadScalar(Held(call->frame, term).data));
    }

    __aicore__ inline Value LookUp(GM_ADDR table) const {
      return call->Number(
          rows.formula_.LookUp(table, rows.formula_.LabelOf(rows.row_), rows.t_.cols));
    }

    KeptRows& rows;
    RowCall* call = nullptr;
  };

  // What it calls for the next row, only so that its first reduction can join this row's store; or
  // for this row again, so that the statement of ChangesOnce can.
  template <typename Work>
  struct Next {
    static constexpr bool kOneRow = true;

    template <typename Fold, typename... Argument>
    __aicore__ inline Value Reduce(const Argument&... arguments) {
      if constexpr (!(kIsRarely<Argument> || ...)) {
        if (call->CountReduction() == 0) rows.template Exchange<Fold>(storing, arguments...);
      } else {
        call->CountReduction();
      }
      return call->Number(1.0f);
    }

    template <typename A, typename B, typename... S>
    __aicore__ inline void SumBoth(Value& first, const A& a, Value& second, const B& b,
                                   const S&... before) {
      second = Reduce<Summing>(before..., TwoTerms<A, B>{a, b});
      first = 0.0f;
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
    held_.Blank();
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
    if constexpr (Has(Arrays::kWritten & ~kPerRow, kIndex)) {
      if (Stores()) held_.template Overrule<kIndex>(row_, label_, value);
    } else {
      static_assert(Has(kIn & InHand::kKept, kIndex), "Put changes an In, a StridedIn or an Out");
      const Marking mark{label_ - held_.first, RankIn(InHand::kKept, kIndex), value};
      if (has_row_) return mark.Take({0, held_.count, false, 0}, held_.queues, held_.kept);
      ASCOPS_EXPECT(mark_.column < 0 || mark_.rank == mark.rank,
                    "Put changes one array between two passes");
      mark_ = mark;
    }
  }

  // Brings in the row in hand.
  template <ArraySet kSet>
  __aicore__ inline auto LoadingOwn() const {
    if constexpr (kIsLabelled<Formula>) {
      return Then(held_.template LoadingOf<kSet>(row_), mark_);
    } else {
      return held_.template LoadingOf<kSet>(row_);
    }
  }

  template <typename Fold, typename... Argument>
  __aicore__ inline Folded Reduce(int32_t reduction, const Argument&... arguments) {
    constexpr int32_t kCount = (kResults<Argument> * ...);
    constexpr ArraySet kChanged = (kWrittenBy<Argument> | ...);
    static_assert((kChanged & ~kIn) == 0,
                  "before a reduction, only an In or a StridedIn can change");
    ASCOPS_EXPECT(!kOnce || reduction == 0, "a formula that ChangesOnce makes one reduction");
    if (reduction == 0 && came_early_) return early_;
    const int32_t stage = 2 * reduction;
    Folded folded{Fold::Start(), Fold::Start()};
    if (IsWhole() || t_.stage == stage ||
        (kChanged != 0 && !kOnce && t_.stage > stage && ReadsRows())) {
      if constexpr (((kReadBy<Argument> | ...) & InHand::kColumns) != 0) held_.NeedColumns();
      auto work = Then(If(!has_row_, LoadingOwn<kIn>()), WorkOf<Fold>(arguments...));
      if constexpr (kChanged != 0 && kJoinsSteps) {
        constexpr int32_t kIndex = SizeOf(kChanged - 1);
        const int64_t next = (row_ + (has_row_ && row_ + 1 < end_)) * t_.cols + held_.first;
        Foreseeing<typename Arrays::template At<kIndex>::Element> ahead{arrays_.address[kIndex],
                                                                        next};
        folded = held_.template FoldPass<Fold, true, kCount>(Then(work, ahead));
      } else if constexpr ((kIsRarely<Argument> || ...)) {
        folded = held_.template FoldRarely<Fold>(work);
      } else {
        folded = held_.template FoldPass<Fold, true, kCount>(work);
      }
      has_row_ = true;
    }
    if (IsWhole() || t_.stage < stage) return folded;
    folded.first = parts_.template Meet<Fold>(reduction, false, row_, segment_, folded.first);
    if constexpr (kCount > 1) {
      folded.second = parts_.template Meet<Fold>(reduction, true, row_, segment_, folded.second);
    }
    return folded;
  }

  template <typename... S>
  __aicore__ inline void Store(const S&... statements) {
    auto storing = held_.StoringOf(row_, statements...);
    if constexpr (!kOnce) {
      if (!has_row_) return StorePassing(storing);
    }
    if (has_row_) held_.NeedColumns();
    stored_ = false;
    Call<false>(Next<decltype(storing)>{*this, storing}, Lesser(row_ + has_row_, end_ - 1));
    if (!stored_) StoreRarely(storing);
  }

  template <typename... S>
  __aicore__ inline void Store(Rarely, const S&... statements) {
    if constexpr (kOnce) {
      Store(statements...);
    } else {
      StoreRarely(held_.StoringOf(row_, statements...));
    }
  }

  template <typename Work>
  __aicore__ inline void StoreRarely(const Work& storing) {
    held_.NeedColumns();
    held_.PassRarely(Then(If(!has_row_, LoadingOwn<kIn>()), storing));
  }

  template <typename Work>
  __aicore__ inline void StorePassing(const Work& storing) {
    auto work = Then(LoadingOwn<InHand::kRead>(), storing);
    held_.template WholePass<true>(Passing<decltype(work)>{work});
  }

  template <typename Fold, typename Work, typename... Argument>
  __aicore__ inline void Exchange(const Work& storing, const Argument&... arguments) {
    stored_ = true;
    if constexpr (kOnce) {
      static_assert((kWrittenBy<Argument> | ...) != 0, "ChangesOnce needs a statement to reduce");
      if (!has_row_) return StorePassing(Then(WorkOf<Fold>(arguments...).first, storing));
    }
    ahead_ = IsWhole() && row_ + 1 < end_;
    auto loading = held_.template LoadingOf<kIn>(row_ + 1);
    loading.begun = requested_;
    requested_ = !kJoinsSteps && t_.buffers > 1 && ahead_ && row_ + 2 < end_;
    auto work = Then(storing, If(ahead_, Then(loading, WorkOf<Fold>(arguments...))));
    constexpr int32_t kCount = (kResults<Argument> * ...);
    early_ = held_.template FoldPass<Fold, true, kCount>(work, requested_ ? row_ + 2 : -1);
  }

  __aicore__ inline bool IsWhole() const { return parts_.segments == 1; }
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
      const Totals& totals = held_.template FinishedSums<kIndex>();
      SendColumns<kIndex>(t_, workspace_, arrays_, group, held_.first, totals, held_.count);
    }
  }

  const RowsTiling t_;
  const Formula formula_;
  const Arrays arrays_;
  GM_ADDR workspace_;
  InHand held_;
  Queues<Arrays, 0, Arrays::kWritten & kPerRow> numbers_out_;
  Parts parts_;
  const LocalTensor<float> row_room_;
  int64_t row_ = 0, end_ = 0;  // The row in hand, and the end of its group.
  int64_t segment_ = 0;
  bool has_row_ = false, stored_ = false;
  bool requested_ = false;   // Whether the first tile of the next row to come in is on its way.
  bool ahead_ = false;       // Whether this row's store has brought in the next.
  bool came_early_ = false;  // Whether the last one's brought in this.
  Folded early_{};           // Its first reduction, if so.
  int64_t label_ = 0;        // As a column.
  bool ignored_ = false;
  Marking mark_;
};

}  // namespace ascops
