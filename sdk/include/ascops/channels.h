// The channel driver. `ascops.drivers.channels` is its tiling, and docs/library.md its manual.
//
// A core takes a block of channels, and all or a part of their positions. With several parts, or a
// group of several blocks, the formula runs in several launches, or stages. Stage 2n leaves each
// part of sum n in the workspace, and stage 2n + 1 merges the parts into the first. One more stores
// the elements. The last writes the arrays that have a number for each channel, once no core reads
// them any more.
#pragma once

#include "ascops/channels/columns.h"
#include "ascops/channels/groups.h"
#include "ascops/channels/planes.h"
#include "ascops/channels/values.h"
#include "ascops/rows/call.h"

namespace ascops {

// The formula's array of that number: all of a channel's elements.
template <int32_t kIndex>
using Channel = Row<kIndex>;

__aicore__ inline int64_t GroupsOf(const ChannelsTiling& t) { return t.channels / t.group_size; }

// Where the parts of a sum start in the workspace. They are [part, channel], or else
// [piece, part, group], which is no more.
__aicore__ inline GM_ADDR PartsOfSum(const ChannelsTiling& t, GM_ADDR workspace, int32_t sum) {
  return workspace + sum * t.parts * t.channels * sizeof(float);
}

// Whether a sum's parts meet in the workspace.
__aicore__ inline bool IsStaged(const ChannelsTiling& t) { return t.parts * t.pieces > 1; }

template <typename Arrays>
class Channels {
 public:
  __aicore__ inline Channels(AscendC::TPipe& pipe, const ChannelsTiling& t, GM_ADDR workspace,
                             const Arrays& arrays)
      : t_(t), workspace_(workspace), passes_(pipe, t, arrays), values_(pipe, arrays, t) {
    if (HasGroups()) spread_ = Scratch<float>(pipe, (kChannelLeaves + 2) * WholeRepeats(t.block));
  }

  template <typename Formula>
  __aicore__ inline void Run(const Formula& formula) {
    const bool last = t_.stage > 2 * t_.reductions;
    const int64_t parts = last ? 1 : t_.parts;
    const int64_t blocks = Block::Count(t_);
    const Range share = ShareOf(blocks * parts);
    for (int64_t item = share.begin; item < share.end; ++item) {
      // Neighbouring cores take neighbouring memory, and the same in every stage.
      passes_.block = block_ = Block::At(t_, item % blocks, item / blocks);
      if (block_.real > 0) {
        owes_ = OnlySums();
        values_.Call(Whole<Formula>{formula, *this}, *this, block_, last || !IsStaged(t_));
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

  __aicore__ inline bool OnlySums() const { return t_.stage < 2 * t_.reductions; }

  __aicore__ inline Value Pool(const Value& each) {
    Value sums(values_.OfGroups());
    groups::Pool(sums, each);
    if (t_.pieces > 1) {
      const int32_t sum = values_.CountReduction();
      if (block_.part > 0) sums = 0.0f;  // Every part of the positions has the same numbers.
      Meet(sum, sums, t_.stage == 2 * sum);
    }
    return sums;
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
      const int32_t sum = channels.t_.stage / 2;
      Value zeros(channels.FrameOfSum(sum));
      zeros = 0.0f;
      channels.Meet(sum, zeros, true);
    }

    const Formula& formula;
    Channels& channels;
  };

  __aicore__ inline bool HasGroups() const {
    return ChannelValues<Arrays>::kGrouped && t_.group_size > 1;
  }

  __aicore__ inline Frame& FrameOfSum(int32_t sum) const {
    return sum < t_.channel_sums ? values_.OfChannels() : values_.OfGroups();
  }

  // Leaves this core's part of a sum in the workspace, or else takes the whole, if it is there yet.
  __attribute__((noinline)) __aicore__ void Meet(int32_t sum, const Value& sums, bool sends) {
    ASCOPS_EXPECT(!HasGroups() || sums.frame == &FrameOfSum(sum),
                  "sums are for each channel if the tiling has `pools`, and else for each group");
    const bool each = sum < t_.channel_sums;
    const int64_t first = each ? block_.first : block_.group;
    const int64_t before =
        each ? block_.part * t_.channels : (block_.piece * t_.parts + block_.part) * GroupsOf(t_);
    GM_ADDR parts = PartsOfSum(t_, workspace_, sum);
    owes_ &= t_.stage != 2 * sum;
    if (sends) {
      SendSums(parts, before + first, sums.data, sums.frame->Count());
    } else if (t_.stage <= 2 * sum) {
      Compute(sums, 0.0f, sums);
    } else {
      Order<HardEvent::V_MTE2>();
      CopyIn(sums.data, Global<float>(parts)[first], sums.frame->Count());
      Order<HardEvent::MTE2_V>();
    }
  }

  template <typename Fold, bool kJoined, typename A>
  __aicore__ inline Value ReduceAs(const A& term) {
    static_assert(AscendC::IsSameType<Fold, Summing>::value, "channels have only Sum and Mean");
    Value sums(values_.OfGroups());
    AddUp<kJoined>({&sums}, Addend<0, A>{term});
    return sums;
  }

  // Sums that share a pass all leave their parts in the stage of the first.
  template <bool kJoined, typename... S>
  __aicore__ inline void AddUp(const Results<sizeof...(S)>& results, const S&... addends) {
    const int32_t first = values_.CountReduction();
    const bool passes = !IsStaged(t_) || t_.stage == 2 * first;
    if (passes) SumBlock<kJoined>(results, addends...);
    for (uint32_t i = 0; i < sizeof...(S); ++i) {
      const int32_t sum = i == 0 ? first : values_.CountReduction();
      if (IsStaged(t_)) Meet(sum, *results[i], passes);
    }
  }

  // A group's sum is that of one long plane if it can be, and otherwise that of its channels' sums.
  template <bool kJoined, typename... S>
  __aicore__ inline void SumBlock(const Results<sizeof...(S)>& results, const S&... addends) {
    Frame& channels = values_.OfChannels();
    const bool of_groups = HasGroups() && results[0]->frame != &channels;
    const bool joins = of_groups && t_.width == 1 && t_.pitch == 0 && t_.pieces == 1 &&
                       !(groups::Names(addends.term, channels) || ...);
    const bool pools = of_groups && !joins;
    const groups::Spreading spreading{{}, HasGroups() && !joins, &channels, spread_};
    const Value each[] = {{channels, spreading.Next()}, {channels, spreading.Next()}};
    Results<sizeof...(S)> sums;
    for (uint32_t i = 0; i < sizeof...(S); ++i) sums[i] = pools ? &each[i] : results[i];
    if (joins) passes_.JoinPlanes();
    SumChannels<kJoined>(sums, Rebound(spreading, addends)...);
    if (joins) passes_.t = t_, passes_.block = block_;
    for (uint32_t i = 0; pools && i < sizeof...(S); ++i) groups::Pool(*results[i], each[i]);
  }

  template <bool kJoined, typename... S>
  __aicore__ inline void SumChannels(const Results<sizeof...(S)>& sums, const S&... addends) {
    if (t_.width > 1) {
      columns::Sum<kJoined>(passes_, sums, addends...);
    } else {
      planes::Sum<kJoined>(passes_, sums, addends...);
    }
  }

  template <bool kJoined, typename... S>
  __aicore__ inline void StoreAs(const S&... statements) {
    static_assert(((kWrittenBy<S> != 0) && ...), "a channel takes =, and channels.Sum adds it up");
    if (t_.stage != 2 * t_.reductions) return;
    const groups::Spreading spreading{{}, HasGroups(), &values_.OfChannels(), spread_};
    StoreChannels<kJoined>(Rebound(spreading, statements)...);
  }

  template <bool kJoined, typename... S>
  __aicore__ inline void StoreChannels(const S&... statements) {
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
  LocalTensor<float> spread_;
  Block block_{};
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
// it has one number for each channel or group, and otherwise a Channel<n>, where n counts the
// arrays from 0.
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
    const bool each = t.stage / 2 < t.channel_sums;
    const int64_t count = each ? t.parts : t.pieces * t.parts;
    const int64_t length = each ? t.channels : GroupsOf(t);
    return Merge<float>({count, length, t.tile, t.step_rows, t.buffers}, parts, parts);
  }
  RunChannels(t, workspace, formula, All{{array.address...}});
}

}  // namespace ascops
