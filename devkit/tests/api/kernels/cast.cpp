#include "arena.h"

#define TYPES \
  int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, half, bfloat16_t, float, double

void Run(Arena& r) {
  const RoundMode mode = RoundMode(r.mode);
  CALL(wrapping) SetCtrlSpr<59, 59>(1);
  CALL(saturating) SetCtrlSpr<48, 48>(0);
  CALL(scaled) SetDeqScale(r.Scalar<half>());
  CALL(Truncate)
  return Truncate<half, RoundMode::CAST_FLOOR>(r.At<half>(0), r.At<half>(1), r.lanes);
  if (r.form == kCount) {
    Among<TYPES>(r.type, [&](auto to) {
      Among<TYPES>(r.source_type, [&](auto from) {
        Cast(r.At<decltype(to)>(0), r.At<decltype(from)>(1), mode, r.lanes);
      });
    });
    return;
  }
  Among<half, float>(r.type, [&](auto to) {
    using T = decltype(to);
    using U = Std::conditional_t<Std::is_same_v<T, half>, float, half>;
    MASKED((Cast), (Cast<T, U, false>), (r.At<T>(0), r.At<U>(1), mode), (r.repeats, r.Unary()));
  });
}
