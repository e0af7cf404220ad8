// Calls element-wise work on a tile of each of some arrays, wherever a driver says that it lies.
#pragma once

#include "ascops/formula/queues.h"

namespace ascops {

// The value of an Optional array, for a formula that asks whether the array is there.
struct OptionalValue : Value {
  __aicore__ inline OptionalValue(Value&& value, bool is_given)
      : Value(static_cast<Value&&>(value)), given(is_given) {}

  using Value::operator=;

  bool given;
};

// The work gets a Value for each array, and may hold kValues more.
template <typename Arrays, int32_t kValues>
class TileCalls {
  using Both = Queues<Arrays, Arrays::kRead, Arrays::kWritten>;

 public:
  static constexpr int32_t kStep = kJoinedStep;  // The count that suits Join.

  __aicore__ inline TileCalls(AscendC::TPipe& pipe, const Arrays& arrays, int32_t tile,
                              int32_t buffers, bool stream, int64_t period = 0)
      : queues_(pipe, arrays, tile, buffers, stream, period),
        room_(Scratch<float>(pipe, kSlots * WholeRepeats(tile))) {}

  // `requested` and `next` are as in a Step.
  template <typename Work>
  __aicore__ inline void Call(Work& work, const Window& window, bool requested = false,
                              int32_t next = 0) {
    Take(queues_, room_, work, window, requested, next);
  }

  // The same for kCount elements in a row. On `cpu` it is a joined step, and with kAnyOrder the
  // work must not mind which lane holds which element.
  template <int32_t kCount, bool kAnyOrder = false, typename Work>
  ASCOPS_JOINED __aicore__ inline void Join(Work& work, int64_t start) {
    if constexpr (kJoinsSteps) {
      OwnRoom<kRepeatFloats * Both::kInBytes> in;
      OwnRoom<kRepeatFloats * Both::kOutBytes> out;
      OwnRoom<kRepeatFloats * sizeof(float) * kSlots> room;
      const LocalTensor<uint8_t> unused;
      typename Both::template ForStepsIn<kAnyOrder> queues(queues_, in.For(unused),
                                                           out.For(unused));
      Take(queues, room.For(room_), work, {start, kCount}, false, 0);
    } else {
      Call(work, {start, kCount});
    }
  }

  __aicore__ inline void TurnTo(const Arrays& arrays) { queues_.TurnTo(arrays); }

  // Free between calls. It has a tile's floats for each of kValues.
  __aicore__ inline const LocalTensor<float>& Room() const { return room_; }

 private:
  static constexpr int32_t kSlots = kValues + SizeOf(Arrays::kNarrow | Arrays::kSummed);

  template <typename Q, typename Work>
  __aicore__ inline static void Take(Q& queues, const LocalTensor<float>& room, Work& work,
                                     const Window& window, bool requested, int32_t next) {
    if (!requested) queues.Request(window);
    queues.Receive();
    if (next > 0) queues.Request({window.start + window.count, next});
    queues.Reserve();
    Fetch(queues, work, Frame(room, kSlots, window.Span(), window.start), typename Arrays::Each());
    queues.Release();
    queues.Send(window);
  }

  template <typename Q, typename Work, int32_t... kIndex>
  __aicore__ inline static void Fetch(const Q& queues, Work& work, Frame&& frame,
                                      Indices<kIndex...>) {
    Apply<kIndex...>(queues, work, ValueOf<kIndex>(queues, frame)...);
  }

  template <int32_t kIndex, typename Q>
  __aicore__ inline static auto ValueOf(const Q& queues, Frame& frame) {
    if constexpr (Arrays::template At<kIndex>::kLayout == Layout::kBit) {
      return queues.template FetchBits<kIndex>(frame);
    } else if constexpr (Arrays::template At<kIndex>::kOptional) {
      return OptionalValue(queues.template Fetch<kIndex>(frame), queues.template Present<kIndex>());
    } else {
      return queues.template Fetch<kIndex>(frame);
    }
  }

  template <int32_t... kIndex, typename Q, typename Work, typename... Values>
  __aicore__ inline static void Apply(const Q& queues, Work& work, Values&&... values) {
    work(values...);
    (queues.template Put<kIndex>(values), ...);
  }

  Both queues_;
  const LocalTensor<float> room_;
};

}  // namespace ascops
