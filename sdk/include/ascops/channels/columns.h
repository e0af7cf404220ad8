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

// For Rebound: gives each Value a pattern of its own. That is not inlined, as a formula has many.
class Patterns : public SameLeaves {
 public:
  __aicore__ inline Patterns(const LocalTensor<float>& room, const Block& block, int32_t rows)
      : room_(room), width_(block.count), real_(block.real), length_(width_ * rows) {
    while (aligned_ % 8 != 0 && aligned_ < length_) aligned_ += width_;
  }

  using SameLeaves::Of;
  __attribute__((noinline)) __aicore__ inline Pattern Of(const Tile& value) const {
    const auto row = Begin();
    AscendC::Muls(row, value.data, 1.0f, real_);
    return Repeated(row);
  }

  // 1 in the real channels.
  __attribute__((noinline)) __aicore__ inline Pattern Real() const {
    const auto row = Begin();
    AscendC::Duplicate(row, 1.0f, real_);
    return Repeated(row);
  }

  // The way back: adds up the rows of `lanes`.
  __aicore__ inline void FoldInto(const Value& sums, const LocalTensor<float>& lanes) const {
    for (int32_t left = length_; left > aligned_;) {
      const int32_t kept = CeilDiv(left, 2 * aligned_) * aligned_;
      InOrder();
      AscendC::Add(lanes, lanes, lanes[kept], left - kept);
      left = kept;
    }
    if (aligned_ > width_) {
      Order<HardEvent::V_S>();
      for (int32_t i = aligned_ - 1; i >= width_; --i) {
        lanes.SetValue(i - width_, lanes.GetValue(i - width_) + lanes.GetValue(i));
      }
      Order<HardEvent::S_V>();
    }
    Compute(sums, Tile(*sums.frame, lanes), sums);
  }

 private:
  // The first row of the next pattern, which is 0 in the padding.
  __aicore__ inline LocalTensor<float> Begin() const {
    const auto row = room_[laid_++ * WholeRepeats(length_)];
    InOrder();
    if (real_ < width_) {
      AscendC::Duplicate(row, 0.0f, width_);
      InOrder();
    }
    return row;
  }

  __aicore__ inline Pattern Repeated(const LocalTensor<float>& row) const {
    if (aligned_ > width_) {
      Order<HardEvent::V_S>();
      for (int32_t i = width_; i < aligned_; ++i) row.SetValue(i, row.GetValue(i - width_));
      Order<HardEvent::S_V>();
    }
    for (int32_t filled = aligned_; filled < length_; filled *= 2) {
      InOrder();
      AscendC::DataCopy(row[filled], row, Pitch<float>(Lesser(filled, length_ - filled)));
    }
    return {{}, row};
  }

  const LocalTensor<float> room_;
  const int32_t width_, real_, length_;
  int32_t aligned_ = width_;  // The fewest rows' elements after which the vector pipe can start.
  mutable int32_t laid_ = 0;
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
__aicore__ inline void TakeRows(Passes& passes, const S&... statements) {
  const int64_t width = passes.t.width, step_rows = passes.t.step_rows, count = passes.block.count;
  const int64_t group = passes.block.first / width, column = passes.block.first % width;
  for (ImageRows rows = passes.FirstRows(); rows.count > 0; rows = passes.RowsAfter(rows)) {
    const int64_t first = (rows.image * passes.t.groups + group) * passes.t.rows + rows.first;
    const int64_t end = first + rows.count, ours = count == width ? end * width : 0;
    for (int64_t row = first; row < end; row += step_rows) {
      passes.template Walk<kJoined>(row * width + column, Lesser(step_rows, end - row) * count,
                                    ours, Patterned(), statements...);
      if constexpr ((kWrittenBy<S> | ...) == 0) passes.totals.Count();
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
  if (passes.block.real == passes.block.count) return TakeRows<kJoined>(passes, statements...);
  const Pattern real = patterns.Real();
  TakeRows<false>(passes, Masked(statements, real)...);
}

template <bool kJoined, typename Passes, typename... S>
__aicore__ inline void Store(Passes& passes, const S&... statements) {
  static_assert((kValuesIn<decltype(statements.term)> + ...) <= kChannelLeaves,
                "these statements name more Values than kChannelLeaves: combine some first");
  const Patterns patterns(passes.spread, passes.block, passes.t.step_rows);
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

template <typename Passes, typename A>
__aicore__ inline void Sum(Passes& passes, const Value& sums, const Addend<A>& addend) {
  static_assert(kValuesIn<A> <= kChannelLeaves,
                "this term names more Values than kChannelLeaves: combine some first");
  const Patterns patterns(passes.spread, passes.block, passes.t.step_rows);
  InOrder();
  passes.totals.Start(passes.block.count * passes.t.step_rows);
  TakeRows<true>(passes, Rebound(patterns, addend));
  patterns.FoldInto(sums, passes.totals.Finish());
}

}  // namespace ascops::columns
