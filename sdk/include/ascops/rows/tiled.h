// Runs a formula on a tile of whole rows, whichever way they lie in it.
#pragma once

#include "ascops/rows/labels.h"

namespace ascops {

// What the formula calls. Every array is floats by now, so one copy of it serves every dtype.
// `Passes` are the Roles, with FoldInto and Run for the tile's layout.
template <typename Passes>
struct TileCall {
  static constexpr bool kOneRow = false;

  template <typename Formula>
  __attribute__((noinline)) __aicore__ void Call(const Formula& formula) {
    call.Run(formula, *this, passes, typename Passes::Each());
  }

  template <typename Fold, typename... Argument>
  __aicore__ inline Value Reduce(const Argument&... arguments) const {
    call.CountReduction();
    Value results(call.frame);
    passes.template FoldInto<Fold>(results, arguments...);
    return results;
  }

  template <typename Fold, typename A>
  __aicore__ inline Value Reduce(Rarely, const A& term) const {
    return Reduce<Fold>(term);
  }

  template <typename A, typename B, typename... S>
  __aicore__ inline void SumBoth(Value& first, const A& a, Value& second, const B& b,
                                 const S&... before) const {
    call.CountReduction();
    passes.template FoldInto<Summing>(first, before..., a);
    passes.template FoldInto<Summing>(second, b);
  }

  template <typename... S>
  __aicore__ inline void Store(const S&... statements) const {
    call.CountStore();
    passes.Run(statements...);
  }

  template <typename... S>
  __aicore__ inline void Store(Rarely, const S&... statements) const {
    Store(statements...);
  }

  template <int32_t kIndex>
  __aicore__ inline Value At(const Row<kIndex>&) const {
    Value elements(call.frame);
    labels.Get(elements.data, passes.floats[kIndex]);
    return elements;
  }

  template <int32_t kIndex, typename A>
  __aicore__ inline void Put(const Row<kIndex>&, const A& term) const {
    call.CountPut(Has(Passes::kWritten, kIndex));
    labels.Put(passes.floats[kIndex], Held(call.frame, term).data);
  }

  __aicore__ inline Value LookUp(GM_ADDR table) const {
    Value found(call.frame);
    labels.LookUp(found.data, table);
    return found;
  }

  const Passes& passes;
  RowCall& call;
  const TileLabels& labels;
};

// The arrays that have an element for each of a tile's.
template <typename Arrays>
constexpr ArraySet kTiledOf =
    Arrays::template kLaid<Layout::kElement> | Arrays::template kLaid<Layout::kStrided>;

// The formula, and all that it has one of for each row: labels, arrays' numbers and values.
template <typename Arrays, typename Formula>
class TileFormula {
  static constexpr ArraySet kPerRow = Arrays::template kLaid<Layout::kRow>,
                            kIn = kTiledOf<Arrays> & Arrays::kRead & ~Arrays::kAdded;
  static constexpr int32_t kSlots = SizeOf(kPerRow & Arrays::kNarrow);
  static constexpr bool kLabelled = kIsLabelled<Formula>;

 public:
  __aicore__ inline TileFormula(AscendC::TPipe& pipe, const RowsTiling& t, const Formula& formula,
                                const Arrays& arrays, const RowTile& tile)
      : t_(t),
        formula_(formula),
        tile_(tile),
        labels_(tile),
        queues_(pipe, arrays, t.tile_rows, t.buffers),
        room_(Scratch<float>(pipe, (kSlots + kRowValues) * WholeRepeats(t.tile_rows))) {
    if constexpr (kLabelled) labels_.Init(pipe, formula, t);
  }

  __aicore__ inline void Request(int64_t row, int32_t rows) {
    queues_.Request({row, rows});
    if constexpr (kLabelled) labels_.Request(row, rows);
  }

  __aicore__ inline void Receive() {
    queues_.Receive();
    if constexpr (kLabelled) labels_.Receive();
  }

  // On the tile that starts at `row`. `passes` has the places of the other arrays.
  template <typename Passes>
  __aicore__ inline void Run(Passes& passes, int64_t row) {
    queues_.Reserve();
    Frame frame(room_, kSlots, tile_.rows);
    const auto numbers = FetchAll<kPerRow>(queues_, frame, typename Arrays::Each());
    passes.Note(numbers);
    if (kLabelled && labels_.Find()) {
      for (int32_t index = 0; index < SizeOf(Arrays::kAll); ++index) {
        if (Has(kIn, index)) labels_.ClearIgnored(passes.floats[index]);
      }
    }
    RowCall call(t_, frame.At(kSlots), tile_.rows);
    TileCall<Passes>{passes, call, labels_}.Call(formula_);
    PutAll<kPerRow>(queues_, numbers);
    queues_.Release();
    if constexpr (kLabelled) labels_.Release();
    queues_.Send({row, tile_.rows});
  }

 private:
  const RowsTiling& t_;
  const Formula& formula_;
  const RowTile& tile_;
  TileLabels labels_;
  Queues<Arrays, kPerRow & Arrays::kRead, kPerRow & Arrays::kWritten> queues_;
  const LocalTensor<float> room_;
};

}  // namespace ascops
