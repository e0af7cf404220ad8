// Rows that lie whole in a tile, often many. Each is copied in once, whatever the formula does.
#pragma once

#include "ascops/rows/call.h"

namespace ascops {

// The rows of a tile, as vector calls reach them.
struct RowTile {
  __aicore__ inline uint8_t Step() const { return pitch / 8; }  // In blocks.

  int32_t rows, cols, pitch;
  LocalTensor<float> blocks;  // Room for a block of each row.
};

// A leaf that has one number for each row of a tile.
struct EachRow {
  LocalTensor<float> numbers;
  const RowTile* tile;
};

template <>
inline constexpr bool kIsSpread<EachRow> = true;

template <typename Op>
__aicore__ inline void ComputeWith(Op, const Tile& dst, const Tile& a, const EachRow& b) {
  const auto& [rows, cols, pitch, blocks] = *b.tile;
  const uint8_t step = b.tile->Step();
  InOrder();
  AscendC::Brcb(blocks, b.numbers, CeilDiv(rows, 8), {1, 8});
  InOrder();
  const bool across = cols <= kShortRow;
  const AscendC::BinaryRepeatParams strides(1, 1, 0, across ? step : 8, across ? step : 8, across);
  for (int32_t row = 0; row < (across ? 1 : rows); ++row) {
    for (int32_t at = 0; at < pitch;) {
      const int32_t lanes = Lesser(pitch - at, kRepeatFloats), first = row * pitch + at;
      const int32_t along = across ? 1 : Lesser((pitch - at) / lanes, 255);
      Op::Run(dst.data[first], a.data[first], blocks[8 * row], lanes, across ? rows : along,
              strides);
      at += along * lanes;
    }
  }
}

__aicore__ inline void Compute(const Tile& dst, const EachRow& numbers, const Tile&) {
  Compute(dst, 1.0f, dst);
  ComputeWith(op::Times(), dst, dst, numbers);
}

// results[r] = the fold of row r of `terms`, which is overwritten.
template <typename Fold>
__aicore__ inline void FoldRows(const Tile& results, const Tile& terms, const RowTile& tile) {
  const uint8_t step = tile.Step();
  if (tile.cols > kShortRow) {
    const Slot scratch(*terms.frame);
    for (int32_t row = 0; row < tile.rows; ++row) {
      InOrder();
      Fold::Into(results.data[row], terms.data[row * tile.pitch], scratch.data, tile.cols);
    }
    return;
  }
  for (int32_t at = kRepeatFloats; at < tile.cols; at += kRepeatFloats) {
    InOrder();
    Fold::Op::Run(terms.data, terms.data, terms.data[at], Lesser(tile.cols - at, kRepeatFloats),
                  tile.rows, AscendC::BinaryRepeatParams(1, 1, 1, step, step, step));
  }
  InOrder();
  Fold::EachRepeat(results.data, terms.data, Lesser(tile.cols, kRepeatFloats), tile.rows, 1, 1,
                   step);
}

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
    Slot terms(frame);
    Compute(terms, Rebound(*this, term), terms);
    FoldRows<Fold>(results, terms, tile);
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
};

template <typename Arrays>
class TiledRows {
  static constexpr ArraySet kStrided = Arrays::template kLaid<Layout::kStrided>,
                            kTiled = Arrays::template kLaid<Layout::kElement> | kStrided,
                            kPerRow = Arrays::template kLaid<Layout::kRow>,
                            kColumns = Arrays::template kLaid<Layout::kColumn> & Arrays::kRead;
  static constexpr int32_t kSlots =
                               kPassValues + SizeOf(kTiled & Arrays::kNarrow & ~Arrays::kAdded),
                           kRowSlots = SizeOf(kPerRow & Arrays::kNarrow);

 public:
  __aicore__ inline TiledRows(AscendC::TPipe& pipe, const RowsTiling& t, const Arrays& arrays)
      : t_(t),
        arrays_(arrays),
        tile_{0, static_cast<int32_t>(t.cols), t.tile / t.tile_rows,
              Scratch<float>(pipe, 8 * Pitch<float>(t.tile_rows))},
        queues_(pipe, arrays, t.tile, t.buffers, t.stream),
        row_queues_(pipe, arrays, t.tile_rows, t.buffers),
        room_(Scratch<float>(pipe, (kSlots + SizeOf(kColumns)) * WholeRepeats(t.tile))),
        row_room_(Scratch<float>(pipe, (kRowSlots + kRowValues) * WholeRepeats(t.tile_rows))),
        sums_(pipe, t.tile) {}

  template <typename Formula>
  __aicore__ inline void Run(const Formula& formula, GM_ADDR workspace) {
    constexpr typename Arrays::Each kEach;
    const Range share = ShareOf(t_.rows);
    const bool ahead = !kJoinsSteps && t_.buffers > 1;  // As in a Step.
    LoadEachColumn(kEach);
    sums_.Start(t_.tile);
    for (int64_t row = share.begin; row < share.end; row += tile_.rows) {
      const Window window = WindowAt(row, share.end);
      tile_.rows = window.rows;
      if (!ahead || row == share.begin) Request(row, window);
      queues_.Receive();
      row_queues_.Receive();
      const int64_t next = row + tile_.rows;
      if (ahead && next < share.end) Request(next, WindowAt(next, share.end));
      queues_.Reserve();
      row_queues_.Reserve();
      Frame frame(room_, kSlots, tile_.rows * tile_.pitch);
      Frame row_frame(row_room_, kRowSlots, tile_.rows);
      const auto tiles = FetchAll<Arrays::kAll & ~kPerRow & ~Arrays::kAdded>(*this, frame, kEach);
      const auto numbers = FetchAll<kPerRow>(row_queues_, row_frame, kEach);
      RowCall call(t_, row_frame.At(kRowSlots), tile_.rows);
      FloatRows<RolesOf<Arrays>> floats{{}, {}, tile_, frame, call};
      floats.Note(tiles);
      floats.Note(numbers);
      floats.Call(formula);
      PutAll<kTiled & Arrays::kWritten>(queues_, tiles);
      PutAll<kPerRow>(row_queues_, numbers);
      queues_.Release();
      row_queues_.Release();
      queues_.Send(window);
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
  __aicore__ inline Window WindowAt(int64_t row, int64_t end) const {
    int64_t left = end - row;
    if constexpr (kStrided != 0) left = Lesser(left, t_.inner_rows - row % t_.inner_rows);
    const int32_t rows = Lesser<int64_t>(t_.tile_rows, left);
    const int64_t gap = rows > 1 ? t_.inner_stride - t_.cols : 0;
    return {row * t_.cols, tile_.cols, StridedStart(t_, row), 0, rows, tile_.pitch, gap};
  }

  __aicore__ inline void Request(int64_t row, const Window& window) {
    queues_.Request(window);
    row_queues_.Request({row, window.rows});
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
  Queues<Arrays, kTiled & Arrays::kRead, kTiled & Arrays::kWritten> queues_;
  Queues<Arrays, kPerRow & Arrays::kRead, kPerRow & Arrays::kWritten> row_queues_;
  const LocalTensor<float> room_;  // The frame's slots, and then the columns.
  const LocalTensor<float> row_room_;
  SumsOf<SizeOf(Arrays::kSummed)> sums_;
};

// It has no step to join, so it is compiled apart, which is far quicker.
template <typename Formula, typename Arrays>
__attribute__((noinline)) __aicore__ void RunTiled(RowsTiling t, GM_ADDR workspace, Formula formula,
                                                   Arrays arrays) {
  AscendC::TPipe pipe;
  TiledRows<Arrays>(pipe, t, arrays).Run(formula, workspace);
}

}  // namespace ascops
