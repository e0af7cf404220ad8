// Calls a formula on a block of channels, with a Value for each array that has a number for each
// channel, or for each group.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

// Neighbouring channels, and a part of their positions. They are whole groups, or a piece of one.
struct Block {
  __aicore__ inline static int64_t Count(const ChannelsTiling& t) {
    return t.slabs * t.width / t.side * CeilDiv<int64_t>(t.side, t.block);
  }

  __aicore__ inline static Block At(const ChannelsTiling& t, int64_t index, int64_t part) {
    const int64_t each = CeilDiv<int64_t>(t.side, t.block), column = index % each * t.block;
    const int64_t first = index / each * t.side + column;
    const int32_t count = Lesser<int64_t>(t.block, t.side - column);
    const int32_t real = first < t.channels ? Lesser<int64_t>(count, t.channels - first) : 0;
    const int32_t groups = CeilDiv<int64_t>(real, t.group_size);
    const int64_t all = t.outer * t.rows;
    const Range grains = PartOf(CeilDiv(all, t.grain), part, t.parts);
    const Range positions{grains.begin * t.grain, Lesser(grains.end * t.grain, all)};
    return {first, count, real, first / t.group_size, groups, index % t.pieces, part, positions};
  }

  int64_t first;
  int32_t count;
  int32_t real;   // The rest are padding.
  int64_t group;  // The first.
  int32_t groups;
  int64_t piece, part;
  Range positions;
};

template <typename Arrays>
constexpr ArraySet kOfChannels =
    Arrays::template kLaid<Layout::kRow> | Arrays::template kLaid<Layout::kRepeated>;
template <typename Arrays>
constexpr ArraySet kOfGroups = Arrays::template kLaid<Layout::kGroup>;

// What a formula calls on its first argument.
template <typename Driver>
class ChannelCalls : public Rows<Driver> {
 public:
  __aicore__ inline ChannelCalls(Driver& driver, float inverse_count)
      : Rows<Driver>(driver, inverse_count), driver_(driver) {}

  // Adds up a number for each channel over each group.
  __aicore__ inline Value Pool(const Value& each) { return driver_.Pool(each); }

  // Whether this launch only makes sums, so that a formula may return after its last.
  __aicore__ inline bool OnlySums() const { return driver_.OnlySums(); }

 private:
  Driver& driver_;
};

template <typename Arrays>
class ChannelValues {
 public:
  static constexpr bool kGrouped = kOfGroups<Arrays> != 0;

  __aicore__ inline ChannelValues(AscendC::TPipe& pipe, const Arrays& arrays,
                                  const ChannelsTiling& t)
      : t_(t),
        channels_(pipe, arrays, t, t.block),
        groups_(pipe, arrays, t, CeilDiv<int64_t>(t.block, t.group_size)) {}

  template <typename Formula, typename Driver>
  __aicore__ inline void Call(const Formula& formula, Driver& driver, const Block& block,
                              bool sends) {
    Frame channels(channels_.room, channels_.kSlots, block.real);
    Frame groups(groups_.room, groups_.kSlots, block.groups);
    channels_.Open(channels, block.first);
    groups_.Open(groups, block.group);
    reductions_ = 0;
    ChannelCalls<Driver> calls(driver, t_.inverse_count);
    Fetch(formula, calls, typename Arrays::Each());
    channels_.Close({block.first, sends ? block.real : 0});
    groups_.Close({block.group, sends && block.piece == 0 ? block.groups : 0});
  }

  // The number of the formula's next reduction.
  __aicore__ inline int32_t CountReduction() {
    ASCOPS_EXPECT(reductions_ < t_.reductions,
                  "the formula makes more reductions than its tiling says");
    return reductions_++;
  }

  // Where the Values of each kind lie. Without a group's array, a group is a channel.
  __aicore__ inline Frame& OfChannels() const { return *channels_.frame; }
  __aicore__ inline Frame& OfGroups() const { return kGrouped ? *groups_.frame : OfChannels(); }

 private:
  // The arrays of one kind, and room for the formula's other Values of it.
  template <ArraySet kSet, bool kUsed>
  struct Kind {
    static constexpr int32_t kSlots = kChannelValues + SizeOf(kSet & Arrays::kNarrow);

    __aicore__ inline Kind(AscendC::TPipe& pipe, const Arrays& arrays, const ChannelsTiling& t,
                           int32_t most)
        : queues(pipe, arrays, most, t.buffers, false, t.period),
          room(kUsed ? Scratch<float>(pipe, kSlots * WholeRepeats(most)) : LocalTensor<float>()) {}

    __aicore__ inline void Open(Frame& given, int64_t first) {
      frame = &given;
      queues.Request({first, given.Count()});
      queues.Receive();
      queues.Reserve();
    }

    __aicore__ inline void Close(const Window& sent) {
      queues.Release();
      queues.Send(sent);
    }

    Queues<Arrays, kSet & Arrays::kRead, kSet & Arrays::kWritten> queues;
    const LocalTensor<float> room;
    Frame* frame = nullptr;
  };

  template <int32_t kIndex>
  __aicore__ inline auto Argument() const {
    if constexpr (Has(kOfChannels<Arrays>, kIndex)) {
      return channels_.queues.template Fetch<kIndex>(OfChannels());
    } else if constexpr (Has(kOfGroups<Arrays>, kIndex)) {
      return groups_.queues.template Fetch<kIndex>(OfGroups());
    } else {
      return Row<kIndex>();
    }
  }

  template <typename Formula, typename Calls, int32_t... kIndex>
  __aicore__ inline void Fetch(const Formula& formula, Calls& calls, Indices<kIndex...>) {
    Apply<kIndex...>(formula, calls, Argument<kIndex>()...);
  }

  template <int32_t... kIndex, typename Formula, typename Calls, typename... Given>
  __aicore__ inline void Apply(const Formula& formula, Calls& calls, Given&&... given) {
    formula(calls, given...);
    (Keep<kIndex>(given), ...);
  }

  template <int32_t kIndex, typename Given>
  __aicore__ inline void Keep([[maybe_unused]] const Given& given) const {
    if constexpr (Has(kOfChannels<Arrays>, kIndex)) channels_.queues.template Put<kIndex>(given);
    if constexpr (Has(kOfGroups<Arrays>, kIndex)) groups_.queues.template Put<kIndex>(given);
  }

  const ChannelsTiling& t_;
  Kind<kOfChannels<Arrays>, true> channels_;
  Kind<kOfGroups<Arrays>, kGrouped> groups_;
  int32_t reductions_ = 0;
};

}  // namespace ascops
