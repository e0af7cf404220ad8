// The channel driver. `ascops.drivers.channels` is its tiling, and docs/library.md its manual.
//
// A core takes a block of channels, and all or a part of their positions. With several parts, the
// formula runs in several launches, or stages. Stage 2n leaves each part of sum n in the workspace,
// and stage 2n + 1 merges the parts into the first. One more stores the elements. The last writes
// the arrays that have a number for each channel, once no core reads them any more.
#pragma once

#include "ascops/channels/columns.h"
#include "ascops/channels/planes.h"
#include "ascops/channels/values.h"
#include "ascops/rows/call.h"

namespace ascops {

// The formula's array of that number: all of a channel's elements.
template <int32_t kIndex>
using Channel = Row<kIndex>;

// Where the parts of a sum start in the workspace, which is [sum, part, channel].
__aicore__ inline GM_ADDR PartsOfSum(const ChannelsTiling& t, GM_ADDR workspace, int32_t sum) {
  return workspace + sum * t.parts * t.channels * sizeof(float);
}

template <typename Arrays>
class Channels {
 public:
  __aicore__ inline Channels(AscendC::TPipe& pipe, const ChannelsTiling& t, GM_ADDR workspace,
                             const Arrays& arrays)
      : t_(t), workspace_(workspace), passes_(pipe, t, arrays), values_(pipe, arrays, t, t.block) {}

  template <typename Formula>
  __aicore__ inline void Run(const Formula& formula) {
    const bool last = t_.stage > 2 * t_.reductions;
    const int64_t parts = last ? 1 : t_.parts;
    const int64_t items = Block::Count(t_) * parts;
    const Range share = ShareOf(items);
    for (int64_t turn = share.begin; turn < share.end; ++turn) {
      // What an earlier launch read or wrote last is still in the cache.
      const int64_t item = t_.stream ? items - 1 - turn : turn;
      part_ = item % parts;
      const Block block = passes_.block = Block::At(t_, item / parts, part_);
      if (block.real > 0) {
        values_.Request(block.first, block.real);
        values_.Receive();
        owes_ = t_.stage < 2 * t_.reductions;
        values_.Call(Whole<Formula>{formula, *this}, *this, block.first, block.real,
                     last || t_.parts == 1);
      } else if (t_.stage == 2 * t_.reductions) {
        columns::ClearEach(passes_, typename Arrays::Each());
      }
    }
  }

  template <typename Fold, typename A>
  __aicore__ inline Value Reduce(const A& term) {
    return ReduceAs<Fold, true>(term);
  }

  template <typename Fold, typename A>
  __aicore__ inline Value Reduce(Rarely, const A& term) {
    return ReduceAs<Fold, false>(term);
  }

  template <typename A, typename B>
  __aicore__ inline void SumBoth(const Value& first, const A& a, const Value& second, const B& b) {
    AddUp<true>({&first, &second}, Addend<0, A>{a}, Addend<1, B>{b});
  }

  template <typename... S>
  __aicore__ inline void Store(const S&... statements) {
    StoreAs<true>(statements...);
  }

  template <typename... S>
  __aicore__ inline void Store(const Rarely&, const S&... statements) {
    StoreAs<false>(statements...);
  }

 private:
  // A formula may skip this stage's sum. The next stage merges its parts all the same.
  template <typename Formula>
  struct Whole {
    template <typename... Given>
    __aicore__ inline void operator()(Given&... given) const {
      formula(given...);
      if (!channels.owes_) return;
      Value zeros = channels.values_.NewValue();
      zeros = 0.0f;
      channels.SendPart(channels.t_.stage / 2, zeros);
    }

    const Formula& formula;
    Channels& channels;
  };

  __aicore__ inline void SendPart(int32_t sum, const Value& sums) {
    const int64_t first = part_ * t_.channels + passes_.block.first;
    SendSums(PartsOfSum(t_, workspace_, sum), first, sums.data, passes_.block.real);
  }

  template <typename Fold, bool kJoined, typename A>
  __aicore__ inline Value ReduceAs(const A& term) {
    static_assert(AscendC::IsSameType<Fold, Summing>::value, "channels have only Sum and Mean");
    Value sums = values_.NewValue();
    AddUp<kJoined>({&sums}, Addend<0, A>{term});
    return sums;
  }

  // Sums that share a pass all leave their parts in the stage of the first.
  template <bool kJoined, typename... S>
  __aicore__ inline void AddUp(const Results<sizeof...(S)>& results, const S&... addends) {
    const int32_t first = values_.CountReduction();
    const bool passes = t_.parts == 1 || t_.stage == 2 * first;
    if (passes && t_.width > 1) {
      columns::Sum<kJoined>(passes_, results, addends...);
    } else if (passes) {
      planes::Sum<kJoined>(passes_, results, addends...);
    }
    for (uint32_t i = 0; i < sizeof...(S); ++i) {
      const int32_t sum = i == 0 ? first : values_.CountReduction();
      const Value& sums = *results[i];
      if (t_.parts == 1) continue;
      owes_ &= t_.stage != 2 * sum;
      if (passes) {
        SendPart(sum, sums);
      } else if (t_.stage <= 2 * sum) {
        Compute(sums, 0.0f, sums);
      } else {
        const auto merged = Global<float>(PartsOfSum(t_, workspace_, sum));
        Order<HardEvent::V_MTE2>();
        CopyIn(sums.data, merged[passes_.block.first], passes_.block.real);
        Order<HardEvent::MTE2_V>();
      }
    }
  }

  template <bool kJoined, typename... S>
  __aicore__ inline void StoreAs(const S&... statements) {
    static_assert(((kWrittenBy<S> != 0) && ...), "a channel takes =, and channels.Sum adds it up");
    if (t_.stage != 2 * t_.reductions) return;
    if (t_.width > 1) {
      columns::Store<kJoined>(passes_, statements...);
    } else {
      planes::Store<kJoined>(passes_, statements...);
    }
  }

  const ChannelsTiling& t_;
  GM_ADDR workspace_;
  Passes<Arrays> passes_;
  ChannelValues<Arrays> values_;
  int64_t part_ = 0;
  bool owes_ = false;  // Whether the workspace still lacks this stage's part of a sum.
};

// Only its passes have steps to join. So it is compiled apart, which is far quicker.
template <typename Formula, typename Arrays>
__attribute__((noinline)) __aicore__ void RunChannels(const ChannelsTiling& t, GM_ADDR workspace,
                                                      const Formula& formula,
                                                      const Arrays& arrays) {
  AscendC::TPipe pipe;
  Channels<Arrays>(pipe, t, workspace, arrays).Run(formula);
}

// Calls formula(channels, arguments...) for every channel. The argument for an array is a Value if
// it has one number for each channel, and otherwise a Channel<n>, where n counts the arrays from 0.
template <typename Formula, typename... A>
__aicore__ inline void ForEachChannel(const ChannelsTiling& t, const Formula& formula,
                                      const A&... array) {
  using All = Arrays<A...>;
  ASCOPS_EXPECT(t.reductions == 0, "a sum needs ForEachChannel(t, workspace, formula, ...)");
  RunChannels(t, nullptr, formula, All{{array.address...}});
}

// The same for a formula that makes sums.
template <typename Formula, typename... A>
__aicore__ inline void ForEachChannel(const ChannelsTiling& t, GM_ADDR workspace,
                                      const Formula& formula, const A&... array) {
  using All = Arrays<A...>;
  if (t.stage < 2 * t.reductions && t.stage % 2 == 1) {
    GM_ADDR parts = PartsOfSum(t, workspace, t.stage / 2);
    return Merge<float>({t.parts, t.channels, t.tile, t.step_rows, t.buffers}, parts, parts);
  }
  RunChannels(t, workspace, formula, All{{array.address...}});
}

}  // namespace ascops
