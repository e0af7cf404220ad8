// Channels last. A row has one element of each channel. Several rows are taken as one long one,
// beside which each Value is laid out again and again, as a pattern.
#pragma once

#include "ascops/channels/passes.h"

namespace ascops::columns {

struct Pattern : Term<Pattern> {
  LocalTensor<float> data;
};

// How often a term names a Value.
template <typename A>
constexpr int32_t kValuesIn = kIsTile<A>;
template <typename Op, typename A, typename B, typename C>
constexpr int32_t kValuesIn<Node<Op, A, B, C>> = kValuesIn<A> + kValuesIn<B> + kValuesIn<C>;

// The rows that are taken as one, in elements.
struct Repetition {
  __aicore__ inline Repetition(const Block& block, const ChannelsTiling& t)
      : width(block.count),
        real(block.real),
        each(t.each),
        length(width * t.step_rows),
        aligned(width) {
    while (aligned % 8 != 0 && aligned < length) aligned += width;
  }

  int32_t width, real, each, length;
  int32_t aligned;  // The fewest rows after which the vector pipe can start.
};

// Fills a pattern with the value, or else with 1, and with 0 in the padding. It is not inlined, as
// a formula has many.
__attribute__((noinline)) __aicore__ inline void Lay(Repetition rows, LocalTensor<float> pattern,
                                                     const Tile* value) {
  const auto [width, real, each, length, aligned] = rows;
  if (real * each < width) {
    InOrder();
    AscendC::Duplicate(pattern, 0.0f, width);
  }
  if (each == 1) {
    InOrder();
    if (value != nullptr) {
      AscendC::Muls(pattern, value->data, 1.0f, real);
    } else {
      AscendC::Duplicate(pattern, 1.0f, real);
    }
  }
  if (each > 1 || aligned > width) {
    Order<HardEvent::V_S>();
    for (int32_t channel = 0; each > 1 && channel < real; ++channel) {
      const float number = value->data.GetValue(channel);
      for (int32_t i = 0; i < each; ++i) pattern.SetValue(channel * each + i, number);
    }
    for (int32_t i = width; i < aligned; ++i) pattern.SetValue(i, pattern.GetValue(i - width));
    Order<HardEvent::S_V>();
  }
  for (int32_t filled = aligned; filled < length; filled *= 2) {
    InOrder();
    AscendC::DataCopy(pattern[filled], pattern, Pitch<float>(Lesser(filled, length - filled)));
  }
}

// The way back: adds up the rows of `lanes`.
__aicore__ inline void FoldInto(const Value& sums, const LocalTensor<float>& lanes,
                                const Repetition& rows) {
  for (int32_t left = rows.length; left > rows.aligned;) {
    const int32_t kept = CeilDiv(left, 2 * rows.aligned) * rows.aligned;
    InOrder();
    AscendC::Add(lanes, lanes, lanes[kept], left - kept);
    left = kept;
  }
  if (rows.each > 1 || rows.aligned > rows.width) {
    Order<HardEvent::V_S>();
    for (int32_t i = rows.aligned - 1; i >= rows.width; --i) {
      lanes.SetValue(i - rows.width, lanes.GetValue(i - rows.width) + lanes.GetValue(i));
    }
    for (int32_t channel = 0; rows.each > 1 && channel < rows.real; ++channel) {
      float sum = 0.0f;
      for (int32_t i = 0; i < rows.each; ++i) sum += lanes.GetValue(channel * rows.each + i);
      lanes.SetValue(channel, sum);
    }
    Order<HardEvent::S_V>();
  }
  Compute(sums, Tile(*sums.frame, lanes), sums);
}

// For Rebound: gives each Value a pattern of its own.
struct Patterns : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline Pattern Of(const Tile& value) const { return Next(&value); }

  __aicore__ inline Pattern Next(const Tile* value) const {
    const auto pattern = room[laid++ * WholeRepeats(rows.length)];
    Lay(rows, pattern, value);
    return {{}, pattern};
  }

  LocalTensor<float> room;
  Repetition rows;
  mutable int32_t laid = 0;
};

// For Passes: the patterns from one of their elements on.
struct Patterned : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline Tile Of(const Pattern& pattern) const { return {*frame, pattern.data[lane]}; }
  __aicore__ inline Patterned In(Frame& step) const { return {{}, lane, &step}; }
  __aicore__ inline Patterned From(int64_t at) const { return {{}, static_cast<int32_t>(at)}; }

  int32_t lane = 0;
  Frame* frame = nullptr;
};

template <bool kJoined, typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void TakeRows(Passes& passes, S... statements) {
  typename Passes::template StepsIf<kJoined> steps{passes};
  const int64_t width = passes.t.width, step_rows = passes.t.step_rows, count = passes.block.count;
  const int64_t slab = passes.block.first / width, column = passes.block.first % width;
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    const int64_t first = (rows.image * passes.t.slabs + slab) * passes.t.rows + rows.first;
    const int64_t end = first + rows.count, ours = count == width ? end * width : 0;
    for (int64_t row = first; row < end; row += step_rows) {
      steps.Walk(row * width + column, Lesser(step_rows, end - row) * count, ours, Patterned(),
                 statements...);
      if constexpr ((kWrittenBy<S> | ...) == 0) passes.CountTerm();
    }
  }
}

// By choice, since padding may hold NaN, which no arithmetic clears.
template <int32_t kIndex, typename A>
__aicore__ inline auto Masked(const Statement<kIndex, false, A>& statement, const Pattern& real) {
  return Row<kIndex>() = Where(real > 0, statement.term, 0.0f);
}

template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void StoreLaid(Passes& passes, const Patterns& patterns, const S&... statements) {
  if (passes.block.real * passes.t.each == passes.block.count)
    return TakeRows<kJoined>(passes, statements...);
  const Pattern real = patterns.Next(nullptr);
  TakeRows<false>(passes, Masked(statements, real)...);
}

template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void Store(Passes& passes, const S&... statements) {
  static_assert((kValuesIn<decltype(statements.term)> + ...) <= kChannelLeaves,
                "these statements name more Values than kChannelLeaves: combine some first");
  const Patterns patterns{{}, passes.spread, {passes.block, passes.t}};
  StoreLaid<kJoined>(passes, patterns, Rebound(patterns, statements)...);
}

template <int32_t kIndex, typename Passes>
__aicore__ inline void Clear([[maybe_unused]] Passes& passes) {
  if constexpr (Has(Passes::kOut, kIndex)) TakeRows<false>(passes, Row<kIndex>() = 0.0f);
}

// For a block of nothing but padding, which the formula never sees.
template <typename Passes, int32_t... kIndex>
__aicore__ inline void ClearEach(Passes& passes, Indices<kIndex...>) {
  (Clear<kIndex>(passes), ...);
}

template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void Sum(Passes& passes, const Results<sizeof...(S)>& sums, const S&... addends) {
  static_assert((kValuesIn<decltype(addends.term)> + ...) <= kChannelLeaves,
                "these terms name more Values than kChannelLeaves: combine some first");
  const Patterns patterns{{}, passes.spread, {passes.block, passes.t}};
  passes.StartSums(sizeof...(S), patterns.rows.length);
  TakeRows<kJoined>(passes, Rebound(patterns, addends)...);
  passes.FinishSums();
  for (uint32_t k = 0; k < sizeof...(S); ++k) FoldInto(*sums[k], passes.LanesOf(k), patterns.rows);
}

}  // namespace ascops::columns
