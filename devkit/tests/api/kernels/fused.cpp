// Calls that compute and convert at once, and the rarer forms of others.
#include "arena.h"

#define FUSED(Name, T, U)                                                                \
  if (r.type == int(checker::kTypeOf<T>) && r.source_type == int(checker::kTypeOf<U>)) { \
    if (r.form == kCount) return Name(r.At<T>(0), r.At<U>(1), r.At<U>(2), r.lanes);      \
    Name(r.At<T>(0), r.At<U>(1), r.At<U>(2), r.lanes, r.repeats, r.Binary());            \
  }

constexpr BinaryConfig kFirst{0};

void Run(Arena& r) {
  const auto d = r.At<float>(0), a = r.At<float>(1), b = r.At<float>(2);
  const auto bits = r.At<uint8_t>(3);
  CALL(AddReluCast){FUSED(AddReluCast, int8_t, half) FUSED(AddReluCast, half, float)} CALL(
      SubReluCast) FUSED(SubReluCast, int8_t, int16_t)
      CALL(MulCast){FUSED(MulCast, uint8_t, half) FUSED(MulCast, float, int64_t)} CALL(MulsCast)
          MulsCast(r.At<half>(0), r.Scalar<float>(), a, r.lanes);
  CALL(ExpSub) ExpSub(d, r.At<half>(1), r.At<half>(2), r.lanes);
  CALL(ShiftLeft) ShiftLeft(r.At<uint16_t>(0), r.At<uint16_t>(1), r.At<int16_t>(2), r.lanes);
  CALL(ShiftRight) ShiftRight(r.At<int16_t>(0), r.At<int16_t>(1), r.At<int16_t>(2), r.lanes);
  const auto mode = SELMODE(r.mode);
  CALL(scalar_first) Select(d, bits, 7.0f, b, mode, r.lanes);
  CALL(element_first)
  Select<BinaryDefaultType, uint8_t, true, kFirst>(d, bits, a, b, mode, 64, 1, {});
  CALL(operators) {
    auto x = a;
    x.SetSize(256);
    const auto to = r.At<uint8_t>(0);
    to = x<b, to[32] = x> b, to[64] = x == b, to[96] = x <= b, to[128] = x >= b, to[160] = x != b;
  }
  CALL(kept) {
    uint64_t count;
    if (!r.mode) GatherMask(b, a, 3, true, r.lanes, {1, 1, 8, 8}, count);
    d(0) = AscendCUtils::GetRsvdCnt(), d(1) = ToFloat<bfloat16_t>(2.5f), d(2) = Cast<bfloat16_t>(3);
  }
}
