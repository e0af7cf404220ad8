// Brings a tile of several arrays into UB, and takes one out.
//
// All that come in share one queue, and so do all that leave. The 910B has events for eight buffers
// each way, and so any number of arrays can be double-buffered.
#pragma once

#include "ascops/formula/arrays.h"
#include "ascops/formula/value.h"
#include "ascops/tiles.h"

namespace ascops {

// Where a tile lies in each array.
struct Window {
  // The elements that it spans in UB.
  __aicore__ inline int32_t Span() const { return (rows - 1) * pitch + count; }

  template <Layout kLayout>
  __aicore__ inline int64_t Start() const {
    return kLayout == Layout::kStrided ? strided : kLayout == Layout::kColumn ? column : start;
  }

  int64_t start;
  int32_t count;
  int64_t strided = 0, column = 0;  // Its start in the arrays of those layouts.
  int32_t rows = 1;
  int32_t pitch = 0;        // From one row to the next in UB.
  int64_t strided_gap = 0;  // From the end of one row to the next in a strided array.
  int64_t gap = 0;          // The same in any other.
};

// Stands for a queue within joined steps, where nothing has to be waited for.
struct StepQueue {
  template <typename>
  __aicore__ inline LocalTensor<uint8_t> AllocTensor() const {
    return buffer;
  }

  template <typename>
  __aicore__ inline LocalTensor<uint8_t> DeQue() const {
    return buffer;
  }

  __aicore__ inline void EnQue(const LocalTensor<uint8_t>&) const {}
  __aicore__ inline void FreeTensor(const LocalTensor<uint8_t>&) const {}

  LocalTensor<uint8_t> buffer;
};

// The same, for a step whose floats lie in the order of CastDealt.
struct DealtQueue : StepQueue {};

using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 1>;

// For floats that outlast a step on `cpu`. Every whole step is dealt, whether it is joined or not.
struct DealingQueue : InputQueue {};

// kIn and kOut are the arrays that it has room for. A tile may be of fewer, given as kSet.
template <typename Arrays, ArraySet kIn, ArraySet kOut, typename InQueue = InputQueue,
          typename OutQueue = AscendC::TQue<AscendC::TPosition::VECOUT, 1>>
class Queues {
 public:
  // kAnyOrder is for work that does not mind which lane holds which element. Only bfloat16 gains by
  // it, and only with no other type beside it.
  static constexpr bool kOnlyBfloat16 = ((kIn | kOut) & (Arrays::kHalves | ~Arrays::kNarrow)) == 0;
  template <bool kAnyOrder>
  using ForStepsIn =
      Queues<Arrays, kIn, kOut,
             typename Nth<kAnyOrder && kOnlyBfloat16, StepQueue, DealtQueue>::Type, StepQueue>;
  static constexpr bool kDeals = AscendC::IsSameType<InQueue, DealingQueue>::value;
  using ForSteps =
      Queues<Arrays, kIn, kOut, typename Nth<kDeals, StepQueue, DealtQueue>::Type, StepQueue>;
  static constexpr Stepping kStepping =
      AscendC::IsSameType<InQueue, DealtQueue>::value  ? Stepping::kDealt
      : AscendC::IsSameType<InQueue, StepQueue>::value ? Stepping::kInOrder
                                                       : Stepping::kNotJoined;
  static constexpr int32_t kInBytes = Arrays::BytesOf(kIn), kOutBytes = Arrays::BytesOf(kOut);

  // `stream` keeps outputs that are too large for the cache from passing through it.
  __aicore__ inline Queues(AscendC::TPipe& pipe, const Arrays& arrays, int32_t tile,
                           int32_t buffers, bool stream = false, int64_t period = 0)
      : arrays_(arrays), stream_(stream), period_(period) {
    const int32_t room = WholeRepeats(tile);
    if constexpr (kIn != 0) pipe.InitBuffer(in_queue_, buffers, room * kInBytes);
    if constexpr (kOut != 0) pipe.InitBuffer(out_queue_, buffers, room * kOutBytes);
  }

  template <typename Real>
  __aicore__ inline Queues(const Queues<Arrays, kIn, kOut, Real>& real,
                           const LocalTensor<uint8_t>& in, const LocalTensor<uint8_t>& out)
      : arrays_(real.arrays_),
        stream_(real.stream_),
        period_(real.period_),
        in_queue_{StepQueue{in}},
        out_queue_{out} {}

  // Later tiles are of these arrays.
  __aicore__ inline void TurnTo(const Arrays& arrays) { arrays_ = arrays; }

  template <int32_t kIndex>
  __aicore__ inline bool Present() const {
    return arrays_.template Present<kIndex>();
  }

  template <ArraySet kSet = kIn>
  __aicore__ inline void Request(const Window& window) {
    if constexpr (kSet != 0) {
      auto buffer = in_queue_.template AllocTensor<uint8_t>();
      RequestEach<kSet>(buffer, window, typename Arrays::Each());
      in_queue_.EnQue(buffer);
    }
  }

  // Waits for the tile that was requested. The next may be requested from here on.
  template <ArraySet kSet = kIn>
  __aicore__ inline void Receive() {
    if constexpr (kSet != 0) in_ = in_queue_.template DeQue<uint8_t>();
  }

  template <ArraySet kSet = kIn>
  __aicore__ inline void Release() {
    if constexpr (kSet != 0) {
      ForgetStart<kRepeatFloats * kInBytes>(in_);
      in_queue_.FreeTensor(in_);
    }
  }

  // Waits for room for the tile that will leave.
  template <ArraySet kSet = kOut>
  __aicore__ inline void Reserve() {
    if constexpr (kSet != 0) out_ = out_queue_.template AllocTensor<uint8_t>();
  }

  // An array's floats: what was received, or else room for what will leave.
  template <int32_t kIndex>
  __aicore__ inline Value Fetch(Frame& frame) const {
    if constexpr (Has(Arrays::kNarrow, kIndex) || !Has(kIn | kOut, kIndex)) {
      Value value(frame);
      if constexpr (Has(kIn, kIndex)) FetchInto<kIndex>(value);
      return value;
    } else if constexpr (Has(kIn, kIndex)) {
      Value value(frame, Part<kIndex, kIn>(in_, frame.Count()));
      AddNext<kIndex>(value);
      return value;
    } else {
      return Value(frame, Part<kIndex, kOut>(out_, frame.Count()));
    }
  }

  template <int32_t kIndex>
  __aicore__ inline void FetchInto(const Tile& dst) const {
    const int32_t count = dst.frame->Count();
    InOrder();
    if (arrays_.template Present<kIndex>()) Convert(dst.data, Part<kIndex, kIn>(in_, count), count);
    AddNext<kIndex>(dst);
  }

  template <int32_t kIndex>
  __aicore__ inline Marks FetchBits(Frame& frame) const {
    return {frame, Part<kIndex, kIn>(in_, frame.Count()), kStepping};
  }

  // Rounds what Fetch gave into the tile that will leave, unless it lies there.
  template <int32_t kIndex, typename Fetched>
  __aicore__ inline void Put([[maybe_unused]] const Fetched& value) const {
    if constexpr (Has(kOut & (kIn | Arrays::kNarrow), kIndex)) {
      const int32_t count = value.frame->Count();
      InOrder();
      if (arrays_.template Present<kIndex>()) {
        Convert(Part<kIndex, kOut>(out_, count), value.data, count);
      }
    }
  }

  template <ArraySet kSet = kOut>
  __aicore__ inline void Send(const Window& window) {
    if constexpr (kSet != 0) {
      out_queue_.EnQue(out_);
      auto buffer = out_queue_.template DeQue<uint8_t>();
      SendEach<kSet>(buffer, window, typename Arrays::Each());
      ForgetStart<kRepeatFloats * kOutBytes>(buffer);
      out_queue_.FreeTensor(buffer);
    }
  }

 private:
  template <typename, ArraySet, ArraySet, typename, typename>
  friend class Queues;

  template <int32_t kIndex>
  using Element = typename Arrays::template At<kIndex>::Element;

  template <int32_t kIndex, ArraySet kRoom>
  __aicore__ inline static auto Part(const LocalTensor<uint8_t>& buffer, int32_t span) {
    constexpr int32_t kBefore = Arrays::BytesOf(kRoom & ((ArraySet{1} << kIndex) - 1));
    return buffer[kBefore * WholeRepeats(span)].template ReinterpretCast<Element<kIndex>>();
  }

  template <typename To, typename From>
  __aicore__ inline static void Convert(const LocalTensor<To>& dst, const LocalTensor<From>& src,
                                        int32_t count) {
    if constexpr (kDeals) {
      if (count == kJoinedStep) return CastDealt(dst, src, kJoinedStep);
    }
    if constexpr (kStepping == Stepping::kDealt) {
      CastDealt(dst, src, count);
    } else if constexpr (kIsFloat<To>) {
      Widen(dst, src, count);
    } else {
      Narrow(dst, src, count);
    }
  }

  template <int32_t kIndex>
  __aicore__ inline void AddNext([[maybe_unused]] const Tile& sum) const {
    if constexpr (Has(Arrays::kAdded, kIndex + 1)) {
      Update<op::Plus>(sum, AsTerm(Fetch<kIndex + 1>(*sum.frame)));
    }
  }

  // The blocks between two rows of T in UB. There is one if a narrower array sets the pitch.
  template <typename T>
  __aicore__ inline static int32_t BlocksBetween(const Window& window) {
    return window.rows == 1 ? 0 : (window.pitch - Pitch<T>(window.count)) * sizeof(T) / 32;
  }

  template <ArraySet kSet, int32_t... kIndex>
  __aicore__ inline void RequestEach(const LocalTensor<uint8_t>& buffer, const Window& window,
                                     Indices<kIndex...>) const {
    (CopyPartIn<kSet, kIndex>(buffer, window), ...);
  }

  template <ArraySet kSet, int32_t... kIndex>
  __aicore__ inline void SendEach(const LocalTensor<uint8_t>& buffer, const Window& window,
                                  Indices<kIndex...>) const {
    (CopyPartOut<kSet, kIndex>(buffer, window), ...);
  }

  template <ArraySet kSet, int32_t kIndex>
  __aicore__ inline void CopyPartIn(const LocalTensor<uint8_t>& buffer,
                                    const Window& window) const {
    if constexpr (Has(kSet, kIndex)) {
      using T = Element<kIndex>;
      constexpr Layout kLayout = Arrays::template At<kIndex>::kLayout;
      if (!arrays_.template Present<kIndex>()) return;
      const int64_t gap = kLayout == Layout::kStrided ? window.strided_gap : window.gap;
      int64_t start = window.Start<kLayout>();
      if (kLayout == Layout::kRepeated && start >= period_) start %= period_;
      int32_t count = window.count;
      if (kLayout == Layout::kBit) start >>= 3, count = CeilDiv(count, 8);
      AscendC::DataCopyPad(Part<kIndex, kIn>(buffer, window.Span()),
                           Global<T>(arrays_.address[kIndex])[start],
                           AscendC::DataCopyExtParams(window.rows, count * sizeof(T),
                                                      gap * sizeof(T), BlocksBetween<T>(window), 0),
                           AscendC::DataCopyPadExtParams<T>());
    }
  }

  template <ArraySet kSet, int32_t kIndex>
  __aicore__ inline void CopyPartOut(const LocalTensor<uint8_t>& buffer,
                                     const Window& window) const {
    if constexpr (Has(kSet, kIndex)) {
      using T = Element<kIndex>;
      if (!arrays_.template Present<kIndex>() || window.count == 0) return;
      auto global = Global<T>(arrays_.address[kIndex]);
      // What was just read is in the cache already.
      if (!Has(kIn, kIndex) && stream_)
        global.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
      AscendC::DataCopyPad(
          global[window.start], Part<kIndex, kOut>(buffer, window.Span()),
          AscendC::DataCopyExtParams(window.rows, window.count * sizeof(T),
                                     BlocksBetween<T>(window), window.gap * sizeof(T), 0));
    }
  }

  Arrays arrays_;
  bool stream_;
  int64_t period_;
  InQueue in_queue_;
  OutQueue out_queue_;
  LocalTensor<uint8_t> in_, out_;
};

// A step of a walk over tiles. The scalar unit issues every copy, and a formula may make it wait.
// So where a queue has two buffers, the next tile is requested before this one is worked on.
struct Step {
  int64_t at;
  int32_t count;
  bool requested;
  int32_t next;  // The count of the tile to request, or 0.
};

__aicore__ inline Step StepAt(int64_t at, int64_t begin, int64_t end, int32_t tile,
                              int32_t buffers) {
  const int32_t count = Lesser<int64_t>(tile, end - at);
  const int32_t next = buffers > 1 ? Lesser<int64_t>(tile, end - at - count) : 0;
  return {at, count, buffers > 1 && at > begin, next};
}

// The tile of a walk. `cpu` takes one repeat whatever the plan allows: see kJoinsSteps.
template <bool kJoins = kJoinsSteps>
__aicore__ inline int32_t WalkedTile(int32_t planned) {
  ASCOPS_EXPECT(planned > 0 && planned % kRepeatFloats == 0, "a tile is a whole number of repeats");
  return kJoins ? kRepeatFloats : planned;
}

}  // namespace ascops
