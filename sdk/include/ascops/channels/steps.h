// Walks in steps of a constant size, which `cpu` joins.
#pragma once

#include "ascops/channels/passes.h"

namespace ascops {

// It belongs in a flattened function, where its copy of the queues stays in registers.
template <typename Arrays>
class Steps {
  using All = Passes<Arrays>;
  using Both = Queues<Arrays, All::kIn, All::kOut>;

 public:
  // Whether stores take their elements in the order of CastDealt.
  static constexpr bool kDeals = kJoinsSteps && Both::kOnlyBfloat16;

  __aicore__ inline explicit Steps(All& passes)
      : ub(passes.TileRoom()),
        passes_(passes),
        queues_(passes.queues_),
        arrays_(passes.arrays_),
        joins_(kJoinsSteps || passes.tile == kRepeatFloats),
        spills_(passes.spills_),
        ahead_(passes.block.first + passes.block.count < passes.t.channels ? passes.t.ahead : 0) {}

  // As Passes::Take, for a step of which the first `moved` elements come and go.
  template <bool kAnyOrder, int32_t kCount = kJoinedStep, typename Leaves, typename... S>
  __aicore__ inline void Take(int64_t start, int32_t moved, const Leaves& leaves,
                              const S&... statements) {
    const Window window{start, moved};
    if constexpr (kJoinsSteps) {
      OwnRoom<kRepeatFloats * Both::kInBytes> in;
      OwnRoom<kRepeatFloats * Both::kOutBytes> out;
      OwnRoom<kRepeatFloats * sizeof(float) * (kPassValues + SizeOf(All::kIn) + 3)> room;
      const LocalTensor<uint8_t> unused;
      typename Both::template ForStepsIn<kAnyOrder> queues(queues_, in.For(unused),
                                                           out.For(unused));
      All::TakeWith(queues, {room.For(ub.room), ub.slots, ub.lanes, ub.apart}, window, kCount,
                    leaves, statements...);
    } else {
      All::TakeWith(queues_, ub, window, moved, leaves, statements...);
    }
  }

  // Says where the block starts in the image whose stores come next.
  __aicore__ inline void BeginImage(int64_t start) {
    next_block_ = start + ahead_;
    foreseen_ = 0;
  }

  // How far Store should go for elements that lie in a row. A short last step is taken as a whole
  // one, if this core will store its elements up to `ours` later. Otherwise it is left to StoreFew.
  __aicore__ inline int64_t Reach(int64_t start, int64_t count, int64_t ours) const {
    const int64_t all = (count + kJoinedStep - 1) & -kJoinedStep;
    return !joins_ ? count : spills_ && start + all <= ours ? all : count & -kJoinedStep;
  }

  template <typename Leaves, typename... S>
  __aicore__ inline void Store(int64_t start, int64_t count, int64_t reach, const Leaves& leaves,
                               const S&... statements) {
    if constexpr (!kJoinsSteps) {
      if (!joins_) return passes_.Walk(start, 0, count, leaves, statements...);
    }
    for (int64_t at = 0; at != reach; at += kJoinedStep) {
      if (ahead_ != 0) ForeseeNextBlock(typename Arrays::Each());
      Take<true>(start + at, kJoinedStep, leaves.From(at), statements...);
    }
    if (reach > count) AscendC::PipeBarrier<PIPE_MTE3>();
  }

  template <typename... Argument>
  __aicore__ inline void StoreFew(int64_t start, int32_t count, const Argument&... arguments) {
    TakeApart(passes_, start, count, arguments...);
  }

  // Until HandOver, steps add to lanes of their own, which a CPU keeps in registers.
  template <int32_t kSums, int32_t kLanes, typename Room>
  __aicore__ inline StepRoom Divert(Room& own) {
    const StepRoom totals = ub;
    ub.lanes = own.For(passes_.step_lanes_);
    ub.apart = kLanes;
    InOrder();
    AscendC::Duplicate(ub.lanes, 0.0f, kSums * kLanes);
    return totals;
  }

  // Folds those into kKept for each sum, and adds them to the totals' from lane `at` on.
  template <int32_t kSums, int32_t kLanes, int32_t kKept>
  __aicore__ inline void HandOver(const StepRoom& totals, int64_t at) {
    FoldInto<kLanes, kKept>(totals.lanes[at], ub.lanes);
    if constexpr (kSums > 1)
      FoldInto<kLanes, kKept>(totals.lanes[totals.apart + at], ub.lanes[kLanes]);
    ub = totals;
  }

  // Adds `rows` rows that start `stride` apart to the totals, as one term.
  template <typename Leaves, typename... S>
  __aicore__ inline void AddRows(int64_t start, int64_t count, int32_t rows, int64_t stride,
                                 const Leaves& leaves, const S&... addends) {
    const int64_t whole = joins_ ? count & -kJoinedStep : 0, end = start + rows * stride;
    for (int64_t at = 0; at != whole; at += kJoinedStep) {
      OwnRoom<2 * kRepeatFloats * sizeof(float)> own;
      const StepRoom totals = Divert<sizeof...(S), kJoinedStep>(own);
      int64_t row = start;
      do {
        Take<Leaves::kAnyOrder>(row + at, kJoinedStep, leaves.InOwnLanes(at), addends...);
      } while ((row += stride) != end);
      HandOver<sizeof...(S), kJoinedStep, Leaves::kLanes>(totals, at);
    }
    for (int64_t row = start; whole < count && row != end; row += stride) {
      passes_.Walk(row, whole, count, leaves, addends...);
    }
    passes_.CountTerm();
  }

  StepRoom ub;

 private:
  template <int32_t kLanes, int32_t kKept>
  __aicore__ inline static void FoldInto(const LocalTensor<float>& total,
                                         const LocalTensor<float>& lanes) {
    InOrder();
    if constexpr (kLanes > kKept) {
      AscendC::Add(lanes, lanes, lanes[kLanes / 2], kLanes / 2);
      FoldInto<kLanes / 2, kKept>(total, lanes);
    } else {
      AscendC::Add(total, total, lanes, kLanes);
    }
  }

  // Its copies are calls, around which a loop would have to save its registers.
  template <typename... Argument>
  __attribute__((noinline, flatten)) __aicore__ static void TakeApart(All& passes, int64_t start,
                                                                      int32_t count,
                                                                      Argument... arguments) {
    Steps(passes).template Take<true>(start, count, arguments...);
  }

  // The sums brought this block into the cache, so memory is free to bring the next. It does so
  // more quickly from four places at once.
  template <int32_t... kIndex>
  __aicore__ inline void ForeseeNextBlock(Indices<kIndex...>) {
    (ForeseeIn<kIndex>(next_block_ + foreseen_), ...);
    const int64_t quarter = ahead_ >> 2;
    foreseen_ += foreseen_ < 3 * quarter ? quarter : kJoinedStep - 3 * quarter;
  }

  template <int32_t kIndex>
  __aicore__ inline void ForeseeIn([[maybe_unused]] int64_t at) const {
    using T = typename Arrays::template At<kIndex>::Element;
    if constexpr (Has(All::kIn, kIndex)) Foresee<T>(arrays_.address[kIndex], at);
  }

  All& passes_;
  typename Nth<kJoinsSteps, Both&, Both>::Type queues_;
  Arrays arrays_;
  bool joins_, spills_;
  int64_t ahead_, next_block_ = 0, foreseen_ = 0;
};

// The same for a rare pass, which is not worth the time that joined steps take to compile.
template <typename Passes>
struct RareSteps {
  __aicore__ inline void BeginImage(int64_t) const {}
  __aicore__ inline int64_t Reach(int64_t, int64_t count, int64_t) const { return count; }

  template <typename... Argument>
  __aicore__ inline void Store(int64_t start, int64_t count, int64_t,
                               const Argument&... arguments) const {
    passes.Walk(start, 0, count, arguments...);
  }

  template <typename... Argument>
  __aicore__ inline void StoreFew(int64_t start, int32_t count,
                                  const Argument&... arguments) const {
    passes.Walk(start, 0, count, arguments...);
  }

  template <typename... Argument>
  __aicore__ inline void AddRows(int64_t start, int64_t count, int32_t rows, int64_t stride,
                                 const Argument&... arguments) const {
    for (int32_t row = 0; row < rows; ++row) {
      passes.Walk(start + row * stride, 0, count, arguments...);
    }
    passes.CountTerm();
  }

  Passes& passes;
};

template <bool kJoined, typename Passes>
using StepsIf = typename Nth<kJoined, RareSteps<Passes>, typename Passes::Joined>::Type;

}  // namespace ascops
