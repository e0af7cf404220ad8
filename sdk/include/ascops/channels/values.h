// Calls a formula on a block of channels, with a Value for each array that has a number for each.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

template <typename Arrays, int32_t kValues = kChannelValues>
class ChannelValues {
 public:
  __aicore__ inline ChannelValues(AscendC::TPipe& pipe, const Arrays& arrays,
                                  const ChannelsTiling& t, int32_t most)
      : most_reductions_(t.reductions),
        inverse_count_(t.inverse_count),
        queues_(pipe, arrays, most, t.buffers),
        room_(Scratch<float>(pipe, kSlots * WholeRepeats(most))) {}

  __aicore__ inline void Request(int64_t first, int32_t count) { queues_.Request({first, count}); }
  __aicore__ inline void Receive() { queues_.Receive(); }

  template <typename Formula, typename Driver>
  __aicore__ inline void Call(const Formula& formula, Driver& driver, int64_t first, int32_t count,
                              bool sends) {
    Frame frame(room_, kSlots, count);
    frame_ = &frame;
    reductions_ = 0;
    queues_.Reserve();
    Rows<Driver> calls(driver, inverse_count_);
    Fetch(formula, calls, typename Arrays::Each());
    queues_.Release();
    queues_.Send({first, sends ? count : 0});
  }

  // The number of the formula's next reduction, and a place for its result.
  __aicore__ inline int32_t CountReduction() {
    ASCOPS_EXPECT(reductions_ < most_reductions_,
                  "the formula makes more reductions than its tiling says");
    return reductions_++;
  }

  __aicore__ inline Value NewValue() const { return Value(*frame_); }

 private:
  static constexpr ArraySet kOwn = Arrays::template kLaid<Layout::kRow>;
  static constexpr int32_t kSlots = kChannelValues + SizeOf(kOwn & Arrays::kNarrow);

  template <int32_t kIndex>
  __aicore__ inline auto Argument() const {
    if constexpr (Has(kOwn, kIndex)) {
      return queues_.template Fetch<kIndex>(*frame_);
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
    if constexpr (Has(kOwn, kIndex)) queues_.template Put<kIndex>(given);
  }

  const int32_t most_reductions_;
  const float inverse_count_;
  Queues<Arrays, kOwn & Arrays::kRead, kOwn & Arrays::kWritten> queues_;
  const LocalTensor<float> room_;
  Frame* frame_ = nullptr;
  int32_t reductions_ = 0;
};

}  // namespace ascops
