// Rows that lie whole in a tile, often many. Each is copied in once, whatever the formula does.
#pragma once

#include "ascops/rows/labels.h"

namespace ascops {

// Runs a formula on a tile whose arrays are all floats. One copy of it serves every dtype.
template <typename Roles>
struct FloatRows : Roles, SameLeaves {
  template <typename Formula>
  __attribute__((noinline)) __aicore__ void Call(const Formula& formula) {
    call.Run(formula, *this, *this, typename Roles::Each());
  }

  template <typename Fold, typename A>
  __aicore__ inline Value Reduce(const A& term) const {
    call.CountReduction();
    Value results(call.frame);
    FoldRows<Fold>(results, Rebound(*this, term), Slot(frame), tile);
    return results;
  }

  template <typename Fold, typename A>
  __aicore__ inline Value Reduce(Rarely, const A& term) const {
    return Reduce<Fold>(term);
  }

  template <typename Fold, int32_t kIndex, typename B, typename A>
  __aicore__ inline Value Reduce(const Statement<kIndex, false, B>& first, const A& term) const {
    Overwrite(Of(Row<kIndex>()), Rebound(*this, first.term));
    return Reduce<Fold>(term);
  }

  template <typename... S>
  __aicore__ inline void Store(const S&... statements) const {
    call.CountStore();
    (Run(statements), ...);
  }

  template <int32_t kIndex>
  __aicore__ inline Value At(const Row<kIndex>& row) const {
    Value elements(call.frame);
    labels.Get(elements.data, Of(row).data);
    return elements;
  }

  template <int32_t kIndex, typename A>
  __aicore__ inline void Put(const Row<kIndex>& row, const A& term) const {
    call.CountPut();
    labels.Put(Of(row).data, Held(call.frame, term).data);
  }

  __aicore__ inline Value LookUp(GM_ADDR table) const {
    Value found(call.frame);
    labels.LookUp(found.data, table);
    return found;
  }

  __aicore__ inline void Run(Rarely) const {}

  template <int32_t kIndex, bool kAdds, typename A>
  __aicore__ inline void Run(const Statement<kIndex, kAdds, A>& statement) const {
    const Tile dst = Of(Row<kIndex>());
    if constexpr (kAdds) {
      Update<op::Plus>(dst, Rebound(*this, statement.term));
    } else {
      Compute(dst, Rebound(*this, statement.term), dst);
    }
  }

  using SameLeaves::Of;
  __aicore__ inline EachRow Of(const Tile& value) const { return {value.data, &tile}; }

  template <int32_t kIndex>
  __aicore__ inline Tile Of(const Row<kIndex>&) const {
    return Tile(frame, this->floats[kIndex]);
  }

  const RowTile& tile;
  Frame& frame;
  RowCall& call;
  const TileLabels& labels;
};

template <typename Arrays, bool kLabelled>
class TiledRows {
  static constexpr ArraySet kStrided = Arrays::template kLaid<Layout::kStrided>,
                            kTiled = Arrays::template kLaid<Layout::kElement> | kStrided,
                            kPerRow = Arrays::template kLaid<Layout::kRow>,
                            kColumns = Arrays::template kLaid<Layout::kColumn> & Arrays::kRead;
  static constexpr int32_t kSlots =
                               kPassValues + SizeOf(kTiled & Arrays::kNarrow & ~Arrays::kAdded),
                           kRowSlots = SizeOf(kPerRow & Arrays::kNarrow);
  static constexpr bool kMayTurn =
      (kStrided | Arrays::template kLaid<Layout::kColumn> | Arrays::kAdded) == 0;

 public:
  __aicore__ inline TiledRows(AscendC::TPipe& pipe, const RowsTiling& t, const Arrays& arrays)
      : t_(t),
        arrays_(arrays),
        tile_{0, static_cast<int32_t>(t.cols), t.turned ? t.tile_rows : t.tile / t.tile_rows,
              Scratch<float>(pipe, 8 * Pitch<float>(t.tile_rows)), t.turned},
        queues_(pipe, arrays, t.tile, t.buffers, t.stream),
        row_queues_(pipe, arrays, t.tile_rows, t.buffers),
        room_(Scratch<float>(pipe, (kSlots + (t.turned ? 1 + SizeOf(kTiled) : SizeOf(kColumns))) *
                                       WholeRepeats(t.tile))),
        row_room_(Scratch<float>(pipe, (kRowSlots + kRowValues) * WholeRepeats(t.tile_rows))),
        sums_(pipe, t.tile) {}

  template <typename Formula>
  __aicore__ inline void Run(AscendC::TPipe& pipe, const Formula& formula, GM_ADDR workspace) {
    constexpr typename Arrays::Each kEach;
    const Range share = ShareOf(t_.rows);
    const bool ahead = !kJoinsSteps && t_.buffers > 1;  // As in a Step.
    if constexpr (kLabelled) labels_.Init(pipe, formula, t_);
    LoadEachColumn(kEach);
    if (IsTurned()) Turning(tile_, RoomAt(kSlots)).Prepare();
    sums_.Start(t_.tile);
    for (int64_t row = share.begin; row < share.end; row += tile_.rows) {
      tile_.rows = RowsFrom(row, share.end);
      if (!ahead || row == share.begin) Request(row, share.end);
      queues_.Receive();
      row_queues_.Receive();
      if constexpr (kLabelled) labels_.Receive();
      const int64_t next = row + tile_.rows;
      if (ahead && next < share.end) Request(next, share.end);
      queues_.Reserve();
      row_queues_.Reserve();
      Frame frame(room_, kSlots, tile_.rows * (IsTurned() ? tile_.cols : tile_.pitch));
      Frame row_frame(row_room_, kRowSlots, tile_.rows);
      const auto tiles = FetchAll<Arrays::kAll & ~kPerRow & ~Arrays::kAdded>(*this, frame, kEach);
      const auto numbers = FetchAll<kPerRow>(row_queues_, row_frame, kEach);
      RolesOf<Arrays> roles;
      roles.Note(tiles);
      roles.Note(numbers);
      Call(formula, roles, frame, row_frame.At(kRowSlots), kEach);
      PutAll<kTiled & Arrays::kWritten>(queues_, tiles);
      PutAll<kPerRow>(row_queues_, numbers);
      queues_.Release();
      row_queues_.Release();
      if constexpr (kLabelled) labels_.Release();
      queues_.Send(WindowOf(row, tile_.rows));
      row_queues_.Send({row, tile_.rows});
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
  __aicore__ inline bool IsTurned() const { return kMayTurn && tile_.turned; }

  template <typename Formula, int32_t... kIndex>
  __aicore__ inline void Call(const Formula& formula, const RolesOf<Arrays>& given, Frame& frame,
                              const LocalTensor<float>& row_room, Indices<kIndex...>) {
    constexpr ArraySet kIn = kTiled & Arrays::kRead & ~Arrays::kAdded;
    RowCall call(t_, row_room, tile_.rows);
    // The slots before these hold what was widened.
    Frame turned(RoomAt(kSlots - kPassValues), kPassValues, tile_.cols * tile_.pitch);
    FloatRows<RolesOf<Arrays>> floats{given, {}, tile_, IsTurned() ? turned : frame, call, labels_};
    if (IsTurned()) (Turn<kIndex>(floats.floats[kIndex]), ...);
    if (kLabelled && labels_.Find()) {
      ((Has(kIn, kIndex) ? labels_.ClearIgnored(floats.floats[kIndex]) : void()), ...);
    }
    floats.Call(formula);
    if (IsTurned()) (TurnBack<kIndex>(given.floats[kIndex], floats.floats[kIndex]), ...);
  }

  template <int32_t kIndex>
  __aicore__ inline void Turn([[maybe_unused]] LocalTensor<float>& floats) const {
    if constexpr (Has(kTiled, kIndex)) {
      const auto turned = RoomAt(kSlots + 1 + RankIn(kTiled, kIndex));
      if (Has(Arrays::kRead, kIndex) && arrays_.template Present<kIndex>()) {
        Turning(tile_, RoomAt(kSlots)).Turn(turned, floats);
      }
      floats = turned;
    }
  }

  template <int32_t kIndex>
  __aicore__ inline void TurnBack(const LocalTensor<float>& packed,
                                  const LocalTensor<float>& turned) const {
    if (Has(kTiled & Arrays::kWritten, kIndex) && arrays_.template Present<kIndex>()) {
      Turning(tile_, RoomAt(kSlots)).TurnBack(packed, turned);
    }
  }

  // Those of the tile that starts at `row`.
  __aicore__ inline int32_t RowsFrom(int64_t row, int64_t end) const {
    int64_t left = end - row;
    if constexpr (kStrided != 0) left = Lesser(left, t_.inner_rows - row % t_.inner_rows);
    return Lesser<int64_t>(t_.tile_rows, left);
  }

  __aicore__ inline Window WindowOf(int64_t row, int32_t rows) const {
    if (IsTurned()) return {row * t_.cols, rows * tile_.cols};
    const int64_t gap = rows > 1 ? t_.inner_stride - t_.cols : 0;
    return {row * t_.cols, tile_.cols, StridedStart(t_, row), 0, rows, tile_.pitch, gap};
  }

  __aicore__ inline void Request(int64_t row, int64_t end) {
    const int32_t rows = RowsFrom(row, end);
    queues_.Request(WindowOf(row, rows));
    row_queues_.Request({row, rows});
    if constexpr (kLabelled) labels_.Request(row, rows);
  }

  __aicore__ inline LocalTensor<float> RoomAt(int32_t slot) const {
    return room_[slot * WholeRepeats(t_.tile)];
  }

  template <int32_t kIndex>
  __aicore__ inline LocalTensor<float> Columns() const {
    return RoomAt(kSlots + RankIn(kColumns, kIndex));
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
      const auto sums = sums_.template At<RankIn(Arrays::kSummed, kIndex)>().Finish();
      for (int32_t rows = t_.tile_rows; rows > 1; rows -= rows / 2) {
        InOrder();
        AscendC::Add(sums, sums, sums[(rows - rows / 2) * tile_.pitch], rows / 2 * tile_.pitch);
      }
      SendColumns<kIndex>(t_, workspace, arrays_, AscendC::GetBlockIdx(), 0, sums, tile_.cols);
    }
  }

  const RowsTiling& t_;
  const Arrays arrays_;
  RowTile tile_;
  TileLabels labels_{tile_};
  Queues<Arrays, kTiled & Arrays::kRead, kTiled & Arrays::kWritten> queues_;
  Queues<Arrays, kPerRow & Arrays::kRead, kPerRow & Arrays::kWritten> row_queues_;
  const LocalTensor<float> room_;  // The frame's slots; then the columns, or what Turning needs.
  const LocalTensor<float> row_room_;
  SumsOf<SizeOf(Arrays::kSummed)> sums_;
};

// It has no step to join, so it is compiled apart, which is far quicker.
template <typename Formula, typename Arrays>
__attribute__((noinline)) __aicore__ void RunTiled(RowsTiling t, GM_ADDR workspace, Formula formula,
                                                   Arrays arrays) {
  AscendC::TPipe pipe;
  TiledRows<Arrays, kIsLabelled<Formula>>(pipe, t, arrays).Run(pipe, formula, workspace);
}

}  // namespace ascops
