// What a formula says of whole rows or channels.
#pragma once

#include "ascops/formula/merge.h"

namespace ascops {

template <int32_t kIndex, bool kAdds, typename A>
struct [[nodiscard]] Statement {  // It does nothing until it is given to Store.
  A term;
};

// The formula's array of that number: all of a row's elements, wherever they lie for now.
template <int32_t kIndex>
struct Row : Term<Row<kIndex>> {
  template <typename A>
  __aicore__ inline auto operator=(const A& term) const {
    return Statement<kIndex, false, decltype(AsTerm(term))>{AsTerm(term)};
  }

  template <typename A>
  __aicore__ inline auto operator+=(const A& term) const {
    return Statement<kIndex, true, decltype(AsTerm(term))>{AsTerm(term)};
  }
};

template <int32_t kIndex>
__aicore__ inline Frame* FrameOf(const Row<kIndex>&) {
  static_assert(kIndex < 0,
                "a Value has one float for a row: reduce this term, or keep it as auto");
  return nullptr;
}

template <typename A>
constexpr ArraySet kReadBy = 0;
template <int32_t kIndex>
constexpr ArraySet kReadBy<Row<kIndex>> = ArraySet{1} << kIndex;
template <typename Op, typename A, typename B, typename C>
constexpr ArraySet kReadBy<Node<Op, A, B, C>> = kReadBy<A> | kReadBy<B> | kReadBy<C>;
template <int32_t kIndex, bool kAdds, typename A>
constexpr ArraySet kReadBy<Statement<kIndex, kAdds, A>> = kReadBy<A>;

template <typename A>
constexpr ArraySet kWrittenBy = 0;
template <int32_t kIndex, typename A>
constexpr ArraySet kWrittenBy<Statement<kIndex, false, A>> = ArraySet{1} << kIndex;

// For Rebound: leaves every leaf as it is.
struct SameLeaves {
  template <typename Leaf>
  __aicore__ inline Leaf Of(const Leaf& leaf) const {
    return leaf;
  }
};

template <typename Leaves, int32_t kIndex, bool kAdds, typename A>
__aicore__ inline auto Rebound(const Leaves& leaves, const Statement<kIndex, kAdds, A>& statement) {
  return Statement<kIndex, kAdds, decltype(Rebound(leaves, statement.term))>{
      Rebound(leaves, statement.term)};
}

template <int32_t kIndex, typename Held>
struct Numbered {
  Held held;
};

// For Rebound: the tile in hand of each array that was fetched, and Nothing for the others.
template <typename... Part>
struct Fetched : SameLeaves, Part... {
  using SameLeaves::Of;

  template <int32_t kIndex>
  __aicore__ inline Tile Of(const Row<kIndex>&) const {
    return Find<kIndex>(*this);
  }

  template <int32_t kIndex>
  __aicore__ inline static Tile Find(const Numbered<kIndex, Value>& part) {
    return part.held;
  }
};

template <ArraySet kSet, int32_t kIndex, typename Source>
__aicore__ inline auto FetchIf(const Source& source, Frame& frame) {
  if constexpr (Has(kSet, kIndex)) {
    return source.template Fetch<kIndex>(frame);
  } else {
    return Nothing();
  }
}

template <ArraySet kSet, typename Source, int32_t... kIndex>
__aicore__ inline auto FetchAll(const Source& source, Frame& frame, Indices<kIndex...>) {
  return Fetched<Numbered<kIndex, decltype(FetchIf<kSet, kIndex>(source, frame))>...>{
      {}, {FetchIf<kSet, kIndex>(source, frame)}...};
}

// Runs a statement whose leaves are in UB. `column` is where the tile starts in the sums.
template <typename Arrays, typename Queues, typename Sums, int32_t kIndex, bool kAdds, typename A>
__aicore__ inline void Execute(const Statement<kIndex, kAdds, A>& statement, Frame& frame,
                               const Queues& queues, Sums& sums, int32_t column) {
  if constexpr (kAdds) {
    static_assert(Has(Arrays::kSummed, kIndex), "only a ColumnSum takes +=");
    const Totals& totals = sums.template At<RankIn(Arrays::kSummed, kIndex)>();
    Update<op::Plus>(Tile(frame, totals.Recent()[column]), statement.term);
  } else {
    static_assert(Has(Arrays::kWritten, kIndex), "only an Out can be assigned to");
    Value out = queues.template Fetch<kIndex>(frame);
    Compute(out, statement.term, out);
    queues.template Put<kIndex>(out);
  }
}

// First among a call's arguments, it says that the call seldom runs. A CPU's compiler then spends
// no time on joining its steps.
struct Rarely {};

template <typename A>
constexpr bool kIsRarely = AscendC::IsSameType<A, Rarely>::value;

// What a formula calls on its first argument. `Driver` has Reduce and Store.
template <typename Driver>
class Rows {
 public:
  __aicore__ inline Rows(Driver& driver, float inverse_count)
      : driver_(driver), inverse_count_(inverse_count) {}

  // Whether a Value is one number, so that a branch on it is taken for that row alone.
  __aicore__ static constexpr bool IsOneRow() { return Driver::kOneRow; }

  // Each takes a term. Before it may come Rarely(), or a statement that changes an input's row.
  template <typename... Argument>
  __aicore__ inline Value Sum(const Argument&... arguments) {
    return driver_.template Reduce<Summing>(arguments...);
  }

  template <typename... Argument>
  __aicore__ inline Value Mean(const Argument&... arguments) {
    Value mean = Sum(arguments...);
    mean *= inverse_count_;
    return mean;
  }

  // Two sums in one pass. For rows, a statement may come before them too.
  template <typename A, typename B>
  __aicore__ inline void SumBoth(Value& first, const A& a, Value& second, const B& b) {
    driver_.SumBoth(first, a, second, b);
  }

  template <typename S, typename A, typename B>
  __aicore__ inline void SumBoth(const S& statement, Value& first, const A& a, Value& second,
                                 const B& b) {
    driver_.SumBoth(first, a, second, b, statement);
  }

  template <typename... Argument>
  __aicore__ inline Value Largest(const Argument&... arguments) {
    return driver_.template Reduce<Maximising>(arguments...);
  }

  // Runs the statements side by side, so an output may be an input that any of them reads.
  template <typename... S>
  __aicore__ inline void Store(const S&... statements) {
    driver_.Store(statements...);
  }

  // These three are for a Labelled formula. At gives an input's element at each row's label, and
  // comes before anything changes that row.
  template <int32_t kIndex>
  __aicore__ inline Value At(const Row<kIndex>& row) {
    return driver_.At(row);
  }

  // Changes that element: in the driver's copy of an input, after the first reduction; or in an
  // output, after Store.
  template <int32_t kIndex, typename A>
  __aicore__ inline void Put(const Row<kIndex>& row, const A& term) {
    driver_.Put(row, AsTerm(term));
  }

  // The label's element of a float for each column, or 1 if `table` is null. It is 0 for an ignored
  // row, and NaN for any other whose label is no column.
  __aicore__ inline Value LookUp(GM_ADDR table) { return driver_.LookUp(table); }

 private:
  Driver& driver_;
  float inverse_count_;
};

}  // namespace ascops
