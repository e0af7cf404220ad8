// Channels last. A row has one element of each channel. Several rows are taken as one long one,
// beside which each Value is laid out again and again, as a pattern.
#pragma once

#include "ascops/channels/steps.h"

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
  __aicore__ inline Tile Of(const Pattern& pattern) const { return {*frame, pattern.data[first]}; }
  __aicore__ inline Patterned In(Frame& step) const { return {{}, first, lane, &step}; }
  __aicore__ inline Patterned From(int64_t at) const { return {{}, at, at}; }
  __aicore__ inline Patterned InOwnLanes(int64_t at) const { return {{}, at, 0}; }

  static constexpr bool kAnyOrder = false;
  static constexpr int32_t kLanes = kJoinedStep;  // That a step's sums keep.
  int64_t first = 0;
  int64_t lane = 0;  // Of the sums.
  Frame* frame = nullptr;
};

// Where the block starts in the first of these rows.
template <typename Passes>
__aicore__ inline int64_t Start(const Passes& passes, const ImageRows& rows) {
  const ChannelsTiling& t = passes.t;
  const int64_t slab = passes.block.first / t.width, column = passes.block.first % t.width;
  return ((rows.image * t.slabs + slab) * t.rows + rows.first) * t.width + column;
}

template <bool kJoined, typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void StoreRows(Passes& passes, S... statements) {
  StepsIf<kJoined, Passes> steps{passes};
  const int64_t width = passes.t.width, step_rows = passes.t.step_rows, count = passes.block.count;
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    const int64_t start = Start(passes, rows);
    const int64_t ours = count == width ? start + rows.count * width : 0;
    steps.BeginImage(start);
    for (int64_t row = 0; row < rows.count; row += step_rows) {
      const int64_t at = start + row * width, length = Lesser(step_rows, rows.count - row) * count;
      const int64_t reach = steps.Reach(at, length, ours);
      steps.Store(at, length, reach, Patterned(), statements...);
      if (reach >= length) continue;
      steps.StoreFew(at + reach, length - reach, Patterned().From(reach), statements...);
    }
  }
}

// Where a tile is one step, the four quarters of the rows go side by side, and then what is left.
// A CPU reads four places at once more quickly than one.
template <bool kJoined, typename Passes, typename... S>
__attribute__((noinline, flatten)) __aicore__ void SumRows(Passes& passes, S... addends) {
  StepsIf<kJoined, Passes> steps{passes};
  const int64_t width = passes.t.width, step_rows = passes.t.step_rows, count = passes.block.count;
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    const int64_t start = Start(passes, rows);
    const int64_t quarter =
        passes.tile == kRepeatFloats ? rows.count / step_rows / 4 * step_rows : 0;
    for (int64_t row = 0; row < rows.count;) {
      const int32_t together = row < quarter ? 4 : 1;
      steps.AddRows(start + row * width, Lesser(step_rows, rows.count - row) * count, together,
                    row < quarter ? quarter * width : 1, Patterned(), addends...);
      row += step_rows;
      if (row == quarter) row *= 4;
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
  if (passes.block.real * passes.t.each == passes.block.count) {
    if constexpr (kJoined && Passes::Joined::kDeals) {
      CastDealt(patterns.room, patterns.room, patterns.laid * WholeRepeats(patterns.rows.length));
    }
    return StoreRows<kJoined>(passes, statements...);
  }
  const Pattern real = patterns.Next(nullptr);
  StoreRows<false>(passes, Masked(statements, real)...);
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
  if constexpr (Has(Passes::kOut, kIndex)) StoreRows<false>(passes, Row<kIndex>() = 0.0f);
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
  SumRows<kJoined>(passes, Rebound(patterns, addends)...);
  passes.FinishSums();
  for (uint32_t k = 0; k < sizeof...(S); ++k) FoldInto(*sums[k], passes.LanesOf(k), patterns.rows);
}

}  // namespace ascops::columns
