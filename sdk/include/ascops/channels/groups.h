// Between a number for each group and a number for each of its channels.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops::groups {

// Whether a vector call can start at each group.
__aicore__ inline bool Aligned(int32_t groups, int32_t size) {
  return groups == 1 || size % 8 == 0;
}

// Gives each channel its group's number.
__attribute__((noinline)) __aicore__ inline void Spread(Tile channels, Tile groups) {
  const int32_t count = groups.frame->Count(), size = channels.frame->Count() / count;
  Order<HardEvent::V_S>();
  for (int32_t group = 0; group < count; ++group) {
    const float number = groups.data.GetValue(group);
    if (Aligned(count, size)) {
      const int32_t run = kJoinsSteps ? 8 : size;  // A CPU makes no call for a constant.
      for (int32_t i = 0; i < size; i += run) {
        AscendC::Duplicate(channels.data[group * size + i], number, run);
      }
    } else {
      for (int32_t i = 0; i < size; ++i) channels.data.SetValue(group * size + i, number);
    }
  }
  Order<HardEvent::S_V>();
}

// Gives each group the sum of its channels' numbers.
__attribute__((noinline)) __aicore__ inline void Pool(Tile groups, Tile channels) {
  const int32_t count = groups.frame->Count(), size = channels.frame->Count() / count;
  if (size == 1) return Compute(groups, channels, groups);
  if (Aligned(count, size)) {
    const Slot scratch(*channels.frame);
    for (int32_t group = 0; group < count; ++group) {
      InOrder();
      AscendC::ReduceSum(groups.data[group], channels.data[group * size], scratch.data, size);
    }
    return;
  }
  constexpr int32_t kRun = 32;  // One running sum of a wide group would lose digits.
  Order<HardEvent::V_S>();
  for (int32_t group = 0, at = 0; group < count; ++group) {
    float sum = 0.0f;
    for (const int32_t end = at + size; at < end;) {
      float run = 0.0f;
      for (const int32_t stop = Lesser(at + kRun, end); at < stop; ++at) {
        run += channels.data.GetValue(at);
      }
      sum += run;
    }
    groups.data.SetValue(group, sum);
  }
  Order<HardEvent::S_V>();
}

// For Rebound: the passes know only channels, so each group's Value is spread over its own.
struct Spreading : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline Tile Of(const Tile& value) const {
    if (!wanted || value.frame == channels) return value;
    const Tile spread(*channels, Next());
    Spread(spread, value);
    return spread;
  }

  __aicore__ inline LocalTensor<float> Next() const {
    return wanted ? room[taken++ * WholeRepeats(channels->Count())] : room;
  }

  bool wanted;
  Frame* channels;
  LocalTensor<float> room;  // For kChannelLeaves and two sums.
  mutable int32_t taken = 0;
};

// Whether a term names a Value of that frame.
template <typename Leaf>
__aicore__ inline bool Names(const Leaf&, const Frame&) {
  return false;
}

__aicore__ inline bool Names(const Tile& value, const Frame& frame) {
  return value.frame == &frame;
}

template <typename Op, typename A, typename B, typename C>
__aicore__ inline bool Names(const Node<Op, A, B, C>& node, const Frame& frame) {
  return Names(node.a, frame) || Names(node.b, frame) || Names(node.c, frame);
}

}  // namespace ascops::groups
