#include "arena.h"

#define STRIDES r.strides[1], r.strides[2], r.strides[3]
#define WHOLE(Name, ...) \
  CALL(Name) { MASKED((Name), (Name<T, false>), (d, a), (r.repeats, STRIDES, ##__VA_ARGS__)) }
#define OLDER(Name) \
  CALL(Name) { MASKED((Name), (Name<T, false>), (d, a, r.repeats), (STRIDES)) }
#define NEWER(Name, kind, ...)                                                      \
  CALL(Name##_##kind) {                                                             \
    MASKED((Name<ReduceType::kind>), (Name<ReduceType::kind, T, T, false>), (d, a), \
           (r.repeats, STRIDES, ##__VA_ARGS__))                                     \
  }
#define ALL(Name, ...)                                                            \
  CALL(Name) {                                                                    \
    if (r.form == kCount) return Name(d, a, scratch, r.lanes, ##__VA_ARGS__);     \
    if (r.form == kBits)                                                          \
      return Name(d, a, scratch, r.bits, r.repeats, r.strides[3], ##__VA_ARGS__); \
    Name(d, a, scratch, r.lanes, r.repeats, r.strides[3], ##__VA_ARGS__);         \
  }

template <typename T>
void Calls(Arena& r) {
  TBuf<> buffer;
  GetTPipePtr()->InitBuffer(buffer, 1024);
  const auto d = r.At<T>(0), a = r.At<T>(1), scratch = buffer.Get<T>();
  const ReduceOrder order = ReduceOrder(r.mode);
  ALL(ReduceSum);
  ALL(ReduceMax, order == ReduceOrder::ORDER_VALUE_INDEX);
  ALL(ReduceMin, order == ReduceOrder::ORDER_VALUE_INDEX);
  WHOLE(WholeReduceSum);
  WHOLE(WholeReduceMax, order);
  WHOLE(WholeReduceMin, order);
  OLDER(BlockReduceSum);
  OLDER(BlockReduceMax);
  OLDER(BlockReduceMin);
  OLDER(PairReduceSum);
  NEWER(ReduceRepeat, SUM);
  NEWER(ReduceRepeat, MAX, order);
  NEWER(ReduceRepeat, MIN, order);
  NEWER(ReduceDataBlock, SUM);
  NEWER(ReduceDataBlock, MAX);
  NEWER(ReduceDataBlock, MIN);
  NEWER(ReducePairElem, SUM);
  CALL(RepeatReduceSum)
  RepeatReduceSum(d, a, r.repeats, r.lanes, 0, r.strides[2], r.strides[1], r.strides[3]);
  CALL(GetAccVal) {
    ReduceSum(d, a, scratch, r.lanes);
    d.SetValue(1, GetAccVal<T>());
  }
}

void Run(Arena& r) {
  Among<float, half, int32_t>(r.type, [&](auto zero) { Calls<decltype(zero)>(r); });
  CALL(widening) ReduceRepeat<ReduceType::SUM>(r.At<int32_t>(0), r.At<int16_t>(1), 128, 1, 1, 1, 8);
}
