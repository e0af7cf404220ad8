// Rows that pass through UB in tiles, once for each reduction and each Store of the formula.
//
// A very long row is split into segments, which cores share. The formula then runs in several
// launches, or stages. Stage 2n leaves each segment's part of reduction n in the workspace, and
// stage 2n + 1 folds the parts into the first. Both take earlier reductions from there, and skip
// all else. Only the last stage stores.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

template <typename Arrays>
class StreamedRows {
  static constexpr ArraySet kPerRow = Arrays::template kLaid<Layout::kRow>,
                            kIn = Arrays::kRead & ~kPerRow, kOut = Arrays::kWritten & ~kPerRow,
                            kColumns = Arrays::template kLaid<Layout::kColumn>;
  static constexpr int32_t kSlots = kPassValues + SizeOf(kIn & Arrays::kNarrow);
  static constexpr int64_t kRunTiles = 64;  // Each lane adds up this many terms one by one.

 public:
  __aicore__ inline StreamedRows(AscendC::TPipe& pipe, const RowsTiling& t, GM_ADDR workspace,
                                 const Arrays& arrays)
      : t_(t),
        arrays_(arrays),
        workspace_(workspace),
        segments_(CeilDiv(t.cols, t.segment)),
        tile_(WalkedTile(t.tile)),
        queues_(pipe, arrays, tile_, t.buffers, t.stream),
        values_(pipe, arrays, t, 1),
        parts_in_(pipe, workspace, tile_, 1),
        parts_out_(pipe, workspace, 1, 1),
        room_(Scratch<float>(pipe, kSlots * tile_)),
        lanes_(Scratch<float>(pipe, tile_)),
        sums_(pipe, t.segment) {}

  template <typename Formula>
  __aicore__ inline void Run(const Formula& formula) {
    const Range share = ShareOf(t_.groups * (t_.stage % 2 ? 1 : segments_));
    for (int64_t item = share.begin; item < share.end; ++item) {
      // A segment of each group in turn, so that its columns' arrays are still in the cache.
      segment_ = item / t_.groups;
      const int64_t group = item % t_.groups, begin = segment_ * t_.segment;
      const Range rows = PartOf(t_.rows, group, t_.groups);
      columns_ = {begin, Lesser(begin + t_.segment, t_.cols)};
      if (Stores()) sums_.Start(columns_.end - begin);
      for (row_ = rows.begin; row_ < rows.end; ++row_) {
        values_.Request(row_, 1);
        values_.Receive();
        values_.Call(formula, *this, row_, 1, Stores() && segment_ == 0);
        if (Stores()) sums_.Count();
      }
      if (Stores()) SendEachSum(group, typename Arrays::Each());
    }
  }

  template <typename Fold, typename A>
  __aicore__ inline Value Reduce(const A& term) {
    const int32_t stage = 2 * values_.CountReduction();
    const int64_t parts = SizeOf(Arrays::kSummed) * t_.groups * t_.cols * NeedsMerge<Arrays>(t_) +
                          (stage / 2 * t_.rows + row_) * segments_;
    Value result = values_.NewValue();
    result = Fold::Start();
    if (segments_ == 1 || t_.stage == stage) {
      auto terms = PassOf<kReadBy<A>, 0>(Folding<Fold, decltype(Scalars(term))>{Scalars(term)});
      FoldInto<Fold>(result, terms, columns_, t_.buffers);
      if (segments_ > 1) parts_out_.StoreFrom(result.data, parts + segment_, 1);
    } else if (t_.stage == stage + 1) {
      FoldingParts<Fold> each{*this};
      FoldInto<Fold>(result, each, {parts, parts + segments_}, 1);
      parts_out_.StoreFrom(result.data, parts, 1);
    } else if (t_.stage > stage) {
      result = Global<float>(workspace_).GetValue(parts);
    }
    return result;
  }

  template <typename... S>
  __aicore__ inline void Store(const S&... statements) {
    if (Stores()) StoreScalars(Scalars(statements)...);
  }

 private:
  // For Rebound: a Value is one number here.
  struct ScalarLeaves : SameLeaves {
    using SameLeaves::Of;
    __aicore__ inline float Of(const Tile& value) const { return ReadScalar(value.data); }
  };

  template <typename A>
  __aicore__ inline static auto Scalars(const A& term) {
    return Rebound(ScalarLeaves(), term);
  }

  template <typename Fold, typename A>
  struct Folding {
    template <typename Tiles>
    __aicore__ inline void Do(StreamedRows& rows, const Tiles& tiles, Frame& frame, int64_t) const {
      Update<typename Fold::Op>(Tile(frame, rows.lanes_), Rebound(tiles, term));
    }

    A term;
  };

  template <typename Fold>
  struct FoldingParts {
    __aicore__ inline void Take(const Step& step) const {
      Frame frame(rows.room_, 0, step.count);
      const Tile parts(frame, rows.parts_in_.Load(step.at, step.count));
      Update<typename Fold::Op>(Tile(frame, rows.lanes_), parts);
      rows.parts_in_.Release();
    }

    StreamedRows& rows;
  };

  template <typename... S>
  struct Storing : S... {
    template <typename Tiles>
    __aicore__ inline void Do(StreamedRows& rows, const Tiles& tiles, Frame& frame,
                              int64_t at) const {
      (Execute<Arrays>(Rebound(tiles, static_cast<const S&>(*this)), frame, rows.queues_,
                       rows.sums_, at - rows.columns_.begin),
       ...);
    }
  };

  template <ArraySet kRead, ArraySet kWritten, typename Work>
  struct Pass {
    static_assert((kRead & ~kIn) == 0, "a term may read only an In, StridedIn or ColumnIn");

    __aicore__ inline Window WindowAt(int64_t at, int32_t count) const {
      return {start + at, count, strided + at, at};
    }

    __aicore__ inline void Take(const Step& step) const {
      const Window window = WindowAt(step.at, step.count);
      auto& queues = rows.queues_;
      if constexpr (kWritten != 0) ForeseeEach(window, typename Arrays::Each());
      if (!step.requested) queues.template Request<kRead>(window);
      queues.template Receive<kRead>();
      if (step.next > 0) queues.template Request<kRead>(WindowAt(step.at + step.count, step.next));
      queues.template Reserve<kWritten>();
      Frame frame(rows.room_, kSlots, step.count);
      work.Do(rows, FetchAll<kRead>(queues, frame, typename Arrays::Each()), frame, step.at);
      queues.template Release<kRead>();
      queues.template Send<kWritten>(window);
    }

    // This row is in the cache by now. The next comes in meanwhile, so that memory is read and
    // written at the same time.
    template <int32_t... kIndex>
    __aicore__ inline void ForeseeEach(const Window& window, Indices<kIndex...>) const {
      (ForeseeNext<kIndex>(window), ...);
    }

    template <int32_t kIndex>
    __aicore__ inline void ForeseeNext([[maybe_unused]] const Window& window) const {
      if constexpr (Has(kIn & ~kColumns, kIndex)) {
        using A = typename Arrays::template At<kIndex>;
        const int64_t row = A::kLayout == Layout::kStrided ? rows.t_.inner_stride : rows.t_.cols;
        Foresee<kRepeatFloats, typename A::Element>(
            rows.arrays_.address[kIndex], window.Start<A::kLayout>() + (rows.segments_ == 1) * row);
      }
    }

    StreamedRows& rows;
    Work work;
    int64_t start, strided;  // Of the row.
  };

  template <ArraySet kRead, ArraySet kWritten, typename Work>
  __aicore__ inline Pass<kRead, kWritten, Work> PassOf(const Work& work) {
    return {*this, work, row_ * t_.cols, StridedStart(t_, row_)};
  }

  template <typename... S>
  __aicore__ inline void StoreScalars(const S&... statements) {
    auto storing = PassOf<(kReadBy<S> | ...), (kWrittenBy<S> | ...)>(Storing<S...>{statements...});
    Walk(storing, columns_.begin, columns_.end, tile_, t_.buffers);
  }

  // `work` folds each tile of the range into the lanes.
  template <typename Fold, typename Work>
  __aicore__ inline void FoldInto(const Value& result, Work& work, Range range, int32_t buffers) {
    for (int64_t at = range.begin; at < range.end; at += kRunTiles * tile_) {
      InOrder();
      AscendC::Duplicate(lanes_, Fold::Start(), tile_);
      Walk(work, at, Lesser(at + kRunTiles * tile_, range.end), tile_, buffers);
      const Slot folded(*result.frame);
      InOrder();
      Fold::Into(folded.data, lanes_, room_, tile_);
      Update<typename Fold::Op>(result, AsTerm(folded));
    }
  }

  __aicore__ inline bool Stores() const { return t_.stage == 2 * t_.reductions; }

  template <int32_t... kIndex>
  __aicore__ inline void SendEachSum(int64_t group, Indices<kIndex...>) {
    (SendSum<kIndex>(group), ...);
  }

  template <int32_t kIndex>
  __aicore__ inline void SendSum([[maybe_unused]] int64_t group) {
    if constexpr (Has(Arrays::kSummed, kIndex)) {
      const auto sums = sums_.template At<RankIn(Arrays::kSummed, kIndex)>().Finish();
      SendColumns<kIndex>(t_, workspace_, arrays_, group, columns_.begin, sums,
                          columns_.end - columns_.begin);
    }
  }

  const RowsTiling& t_;
  const Arrays arrays_;
  GM_ADDR workspace_;  // The groups' column sums, and then [reduction, row, segment].
  const int64_t segments_;
  const int32_t tile_;
  Queues<Arrays, kIn, kOut> queues_;
  RowValues<Arrays> values_;
  TileReader<float> parts_in_;
  TileWriter<float> parts_out_;
  const LocalTensor<float> room_, lanes_;
  SumsOf<SizeOf(Arrays::kSummed)> sums_;
  int64_t row_ = 0, segment_ = 0;
  Range columns_{};
};

}  // namespace ascops
