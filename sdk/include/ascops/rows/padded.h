// Short rows on a chip. Each starts a block of the tile, and is a repeat of a vector call.
#pragma once

#include "ascops/rows/tiled.h"

namespace ascops {

// Each vector call takes the whole tile.
template <typename Roles>
struct PaddedPasses : Roles, SameLeaves {
  template <typename Fold, typename A>
  __aicore__ inline void FoldInto(const Tile& results, const A& term) const {
    FoldRows<Fold>(results, Rebound(*this, term), Slot(frame), tile);
  }

  template <typename Fold, int32_t kIndex, typename B, typename A>
  __aicore__ inline void FoldInto(const Tile& results, const Statement<kIndex, false, B>& first,
                                  const A& term) const {
    Overwrite(Of(Row<kIndex>()), Rebound(*this, first.term));
    FoldInto<Fold>(results, term);
  }

  template <int32_t kIndex, bool kAdds, typename A, typename... Rest>
  __aicore__ inline void Run(const Statement<kIndex, kAdds, A>& statement,
                             const Rest&... rest) const {
    const Tile dst = Of(Row<kIndex>());
    if constexpr (kAdds) {
      Update<op::Plus>(dst, Rebound(*this, statement.term));
    } else {
      Compute(dst, Rebound(*this, statement.term), dst);
    }
    (Run(rest), ...);
  }

  using SameLeaves::Of;
  __aicore__ inline EachRow Of(const Tile& value) const { return {value.data, &tile}; }

  template <int32_t kIndex>
  __aicore__ inline Tile Of(const Row<kIndex>&) const {
    return Tile(frame, this->floats[kIndex]);
  }

  const RowTile& tile;
  Frame& frame;
};

template <typename Arrays, typename Formula>
class PaddedRows {
  static constexpr ArraySet kTiled = kTiledOf<Arrays>, kPerRow = RolesOf<Arrays>::kPerRow,
                            kColumns = Arrays::template kLaid<Layout::kColumn> & Arrays::kRead;
  static constexpr int32_t kSlots =
      kPassValues + SizeOf(kTiled & Arrays::kNarrow & ~Arrays::kAdded);

 public:
  __aicore__ inline PaddedRows(AscendC::TPipe& pipe, const RowsTiling& t, const Formula& formula,
                               const Arrays& arrays)
      : t_(t),
        arrays_(arrays),
        tile_{0, static_cast<int32_t>(t.cols), t.tile / t.tile_rows,
              Scratch<float>(pipe, 8 * Pitch<float>(t.tile_rows))},
        formula_(pipe, t, formula, arrays, tile_),
        queues_(pipe, arrays, t.tile, t.buffers, t.stream),
        room_(Scratch<float>(pipe, (kSlots + SizeOf(kColumns)) * WholeRepeats(t.tile))),
        sums_(pipe, t.tile) {}

  __aicore__ inline void Run(GM_ADDR workspace) {
    constexpr typename Arrays::Each kEach;
    const Range share = ShareOf(t_.rows);
    const bool ahead = t_.buffers > 1;  // As in a Step.
    LoadEachColumn(kEach);
    sums_.Start(t_.tile);
    for (int64_t row = share.begin; row < share.end; row += tile_.rows) {
      tile_.rows = RowsFrom(row, share.end);
      if (!ahead || row == share.begin) Request(row, share.end);
      queues_.Receive();
      formula_.Receive();
      const int64_t next = row + tile_.rows;
      if (ahead && next < share.end) Request(next, share.end);
      queues_.Reserve();
      Frame frame(room_, kSlots, tile_.rows * tile_.pitch);
      const auto tiles = FetchAll<Arrays::kAll & ~kPerRow & ~Arrays::kAdded>(*this, frame, kEach);
      PaddedPasses<RolesOf<Arrays>> passes{{}, {}, tile_, frame};
      passes.Note(tiles);
      formula_.Run(passes, row);
      PutAll<kTiled & Arrays::kWritten>(queues_, tiles);
      queues_.Release();
      queues_.Send(WindowOf(row, tile_.rows));
      sums_.Count();
    }
    SendEachSum(workspace, kEach);
  }

  template <int32_t kIndex>
  __aicore__ inline Value Fetch(Frame& frame) const {
    if constexpr (Has(kColumns, kIndex)) {
      return Value(frame, Columns<kIndex>());
    } else if constexpr (Has(Arrays::kSummed, kIndex)) {
      return Value(frame, sums_.template At<RankIn(Arrays::kSummed, kIndex)>().Recent());
    } else {
      return queues_.template Fetch<kIndex>(frame);
    }
  }

 private:
  // Those of the tile that starts at `row`.
  __aicore__ inline int32_t RowsFrom(int64_t row, int64_t end) const {
    return Lesser<int64_t>(t_.tile_rows, Lesser(end - row, t_.inner_rows - row % t_.inner_rows));
  }

  __aicore__ inline Window WindowOf(int64_t row, int32_t rows) const {
    const int64_t gap = rows > 1 ? t_.inner_stride - t_.cols : 0;
    return {row * t_.cols, tile_.cols, StridedStart(t_, row), 0, rows, tile_.pitch, gap};
  }

  __aicore__ inline void Request(int64_t row, int64_t end) {
    const int32_t rows = RowsFrom(row, end);
    queues_.Request(WindowOf(row, rows));
    formula_.Request(row, rows);
  }

  template <int32_t kIndex>
  __aicore__ inline LocalTensor<float> Columns() const {
    return room_[(kSlots + RankIn(kColumns, kIndex)) * WholeRepeats(t_.tile)];
  }

  template <int32_t... kIndex>
  __aicore__ inline void LoadEachColumn(Indices<kIndex...>) {
    (LoadColumns<kIndex>(), ...);
  }

  // Widens an array that has a number for each column, and repeats it for every row of a tile.
  template <int32_t kIndex>
  __aicore__ inline void LoadColumns() {
    if constexpr (Has(kColumns, kIndex)) {
      using T = typename Arrays::template At<kIndex>::Element;
      if (!arrays_.template Present<kIndex>()) return;
      const auto columns = Columns<kIndex>();
      const auto stored = room_.template ReinterpretCast<T>();
      if constexpr (RankIn(kColumns, kIndex) > 0) Order<HardEvent::V_MTE2>();
      CopyIn(stored, Global<T>(arrays_.address[kIndex]), tile_.cols);
      Order<HardEvent::MTE2_V>();
      Widen(columns, stored, tile_.pitch);
      for (int32_t done = tile_.pitch; done < t_.tile; done *= 2) {
        InOrder();
        AscendC::DataCopy(columns[done], columns, Lesser(done, t_.tile - done));
      }
    }
  }

  template <int32_t... kIndex>
  __aicore__ inline void SendEachSum(GM_ADDR workspace, Indices<kIndex...>) {
    (SendSum<kIndex>(workspace), ...);
  }

  // Each row of the tile has sums of its own.
  template <int32_t kIndex>
  __aicore__ inline void SendSum([[maybe_unused]] GM_ADDR workspace) {
    if constexpr (Has(Arrays::kSummed, kIndex)) {
      Totals& totals = sums_.template At<RankIn(Arrays::kSummed, kIndex)>();
      const auto sums = totals.Finish();
      for (int32_t rows = t_.tile_rows; rows > 1; rows -= rows / 2) {
        InOrder();
        AscendC::Add(sums, sums, sums[(rows - rows / 2) * tile_.pitch], rows / 2 * tile_.pitch);
      }
      SendColumns<kIndex>(t_, workspace, arrays_, AscendC::GetBlockIdx(), 0, totals, tile_.cols);
    }
  }

  const RowsTiling& t_;
  const Arrays arrays_;
  RowTile tile_;
  TileFormula<Arrays, Formula> formula_;
  Queues<Arrays, kTiled & Arrays::kRead, kTiled & Arrays::kWritten> queues_;
  const LocalTensor<float> room_;  // The frame's slots, and then the columns.
  SumsOf<SizeOf(Arrays::kSummed)> sums_;
};

}  // namespace ascops
