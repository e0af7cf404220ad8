// Short rows on a CPU. The tile is turned, so that each row takes a lane. No vector then has
// padding or is folded across, a Value is a vector as it lies, and a ColumnIn is a scalar for each
// column.
#pragma once

#include "ascops/rows/tiled.h"
#include "ascops/rows/turning.h"

namespace ascops {

// For Rebound: one column of a step's rows.
template <typename Roles, ArraySet kColumns>
struct TurnedStep : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline Tile Of(const Tile& value) const { return Tile(frame, value.data[row]); }

  template <int32_t kIndex>
  __aicore__ inline auto Of(const Row<kIndex>&) const {
    if constexpr (Has(kColumns, kIndex)) {
      return roles.floats[kIndex].GetValue(col);
    } else {
      return Tile(frame, roles.floats[kIndex][at]);
    }
  }

  template <int32_t kIndex, bool kAdds, typename A>
  __aicore__ inline void Run(const Statement<kIndex, kAdds, A>& statement) const {
    if constexpr (kAdds) {
      Update<op::Plus>(Of(Row<kIndex>()), Rebound(*this, statement.term));
    } else {
      Overwrite(Of(Row<kIndex>()), Rebound(*this, statement.term));
    }
  }

  const Roles& roles;
  Frame& frame;
  uint32_t row, col, at;
};

// `cpu` joins a step's calls, and takes whole steps even where the rows end sooner.
template <typename Roles, ArraySet kColumns>
struct TurnedPasses : Roles {
  template <typename Fold, typename A>
  __aicore__ inline void FoldInto(const Tile& results, const A& term) const {
    Walk<Fold>(results.data, term);
  }

  template <typename Fold, typename S, typename A>
  __aicore__ inline void FoldInto(const Tile& results, const S& first, const A& term) const {
    Walk<Fold>(results.data, term, first);
  }

  template <typename... S>
  __aicore__ inline void Run(const S&... statements) const {
    Walk<Summing>({}, Nothing(), statements...);
  }

  // Runs the statements on each column, and then folds in its term, if there is one.
  template <typename Fold, typename A, typename... S>
  __attribute__((noinline, flatten)) __aicore__ void Walk(LocalTensor<float> results, A term,
                                                          S... statements) const {
    constexpr bool kFolds = !AscendC::IsSameType<A, Nothing>::value;
    constexpr uint32_t kRun = 16;  // Terms are folded in runs, which keeps a sum's error small.
    OwnRoom<kTurnedValues * kRepeatFloats * sizeof(float)> own;
    Roles roles = *this;  // No store to UB can change a copy.
    const uint32_t rows = tile.rows, cols = tile.cols, pitch = tile.pitch;
    const int32_t count = kJoinsSteps ? kTurnedStep : rows;
    for (uint32_t row = 0; row < rows; row += count) {
      Frame frame(own.For(room), kTurnedValues, count);
      Slot folded(frame), recent(frame);
      if constexpr (kFolds) Compute(folded, Fold::Start(), folded);
      for (uint32_t col = 0; col < cols;) {
        if constexpr (kFolds) Compute(recent, Fold::Start(), recent);
        for (const uint32_t end = kFolds ? Lesser(col + kRun, cols) : cols; col < end; ++col) {
          Frame parts(frame.At(2), kTurnedValues - 2, count);
          TurnedStep<Roles, kColumns> step{{}, roles, parts, row, col, col * pitch + row};
          (step.Run(statements), ...);
          if constexpr (kFolds) {
            Update<typename Fold::Op>(Tile(parts, recent.data), Rebound(step, term));
          }
        }
        if constexpr (kFolds) Update<typename Fold::Op>(folded, Tile(recent));
      }
      if constexpr (kFolds) Compute(Tile(frame, results[row]), Tile(folded), folded);
    }
  }

  const RowTile& tile;
  LocalTensor<float> room;
};

template <typename Arrays, typename Formula>
class TurnedRows {
  static constexpr ArraySet kTiled = kTiledOf<Arrays>, kSummed = Arrays::kSummed,
                            kColumns = Arrays::template kLaid<Layout::kColumn> & Arrays::kRead;

 public:
  __aicore__ inline TurnedRows(AscendC::TPipe& pipe, const RowsTiling& t, const Formula& formula,
                               const Arrays& arrays)
      : t_(t),
        arrays_(arrays),
        tile_{0, static_cast<int32_t>(t.cols), t.tile_rows, {}, true},
        formula_(pipe, t, formula, arrays, tile_),
        turning_(pipe, t, tile_),
        passes_{{}, tile_, Scratch<float>(pipe, kTurnedValues * WholeRepeats(t.tile_rows))},
        sums_(pipe, t.tile) {
    for (int32_t index = 0; index < SizeOf(Arrays::kAll); ++index) {
      if (Has(RolesOf<Arrays>::kPerRow | kSummed, index)) continue;
      // A comparison reads a whole repeat, even of the last column's last step.
      const int32_t count = t.tile + kRepeatFloats - kTurnedStep;
      passes_.floats[index] = Scratch<float>(pipe, Has(kTiled, index) ? count : t.cols);
    }
  }

  __aicore__ inline void Run(GM_ADDR workspace) { Run(workspace, typename Arrays::Each()); }

 private:
  template <int32_t... kIndex>
  __aicore__ inline void Run(GM_ADDR workspace, Indices<kIndex...>) {
    const Range share = ShareOf(t_.rows, kTurnedStep);
    (Prepare<kIndex>(), ...);
    sums_.Start(t_.tile);
    for (int64_t row = share.begin; row < share.end; row += tile_.rows) {
      // Rows that fill no step come first, while the sums of the lanes beyond them can be cleared.
      const int32_t odd = kSummed != 0 ? (share.end - row) % kTurnedStep : 0;
      tile_.rows = odd > 0 ? odd : Lesser<int64_t>(t_.tile_rows, share.end - row);
      formula_.Request(row, tile_.rows);
      formula_.Receive();
      (Load<kIndex>(row), ...);
      formula_.Run(passes_, row);
      (Store<kIndex>(row), ...);
      sums_.Count();
    }
    (SendSum<kIndex>(workspace), ...);
  }

  template <int32_t kIndex>
  using Element = typename Arrays::template At<kIndex>::Element;

  template <int32_t kIndex>
  __aicore__ inline void Prepare() {
    if constexpr (Has(kSummed, kIndex)) {
      passes_.floats[kIndex] = sums_.template At<RankIn(kSummed, kIndex)>().Recent();
    } else if constexpr (Has(kColumns, kIndex)) {
      if (!arrays_.template Present<kIndex>()) return;
      turning_.Columns<Element<kIndex>>(passes_.floats[kIndex], arrays_.address[kIndex]);
    }
  }

  template <int32_t kIndex>
  __aicore__ inline void Load([[maybe_unused]] int64_t row) {
    if constexpr (Has(kTiled & Arrays::kRead, kIndex)) {
      constexpr bool kStrided = Arrays::template At<kIndex>::kLayout == Layout::kStrided;
      const LocalTensor<float> floats = passes_.floats[kIndex];
      if (!arrays_.template Present<kIndex>()) return;
      turning_.In<Element<kIndex>, kStrided>(floats, arrays_.address[kIndex], row);
      if constexpr (Has(Arrays::kAdded, kIndex)) {
        InOrder();
        AscendC::Add(passes_.floats[kIndex - 1], passes_.floats[kIndex - 1], floats, t_.tile);
      }
    }
  }

  template <int32_t kIndex>
  __aicore__ inline void Store([[maybe_unused]] int64_t row) {
    const LocalTensor<float> floats = passes_.floats[kIndex];
    if constexpr (Has(kTiled & Arrays::kWritten, kIndex)) {
      if (!arrays_.template Present<kIndex>()) return;
      turning_.Out<Element<kIndex>>(arrays_.address[kIndex], floats, row);
    } else if constexpr (Has(kSummed, kIndex) && kJoinsSteps) {
      for (int32_t at = 0; tile_.rows < kTurnedStep && at < t_.tile; at += tile_.pitch) {
        AscendC::Duplicate(floats[at + tile_.rows], 0.0f, kTurnedStep - tile_.rows);
      }
    }
  }

  // Each lane has sums of its own.
  template <int32_t kIndex>
  __aicore__ inline void SendSum([[maybe_unused]] GM_ADDR workspace) {
    if constexpr (Has(kSummed, kIndex)) {
      Totals& totals = sums_.template At<RankIn(kSummed, kIndex)>();
      const auto lanes = totals.Finish();
      for (int32_t col = 0; col < tile_.cols; ++col) {
        InOrder();
        AscendC::ReduceSum(lanes[col], lanes[col * tile_.pitch], passes_.room, tile_.pitch);
      }
      SendColumns<kIndex>(t_, workspace, arrays_, AscendC::GetBlockIdx(), 0, totals, tile_.cols);
    }
  }

  const RowsTiling& t_;
  const Arrays arrays_;
  RowTile tile_;
  TileFormula<Arrays, Formula> formula_;
  Turning turning_;
  TurnedPasses<RolesOf<Arrays>, kColumns> passes_;
  SumsOf<SizeOf(kSummed)> sums_;
};

}  // namespace ascops
