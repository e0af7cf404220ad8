// Comparison, selection, and the calls that move elements.
#include "arena.h"

template <typename T>
void Calls(Arena& r) {
  const auto d = r.At<T>(0), a = r.At<T>(1), b = r.At<T>(2);
  const auto result = r.At<uint8_t>(0), bits = r.At<uint8_t>(3);
  const auto offsets = r.At<uint32_t>(3);
  const T s = r.Scalar<T>();
  const CMPMODE compare = CMPMODE(r.mode);
  const SELMODE select = SELMODE(r.mode);
  CALL(Compare) {
    if (r.form == kCount) return Compare(result, a, b, compare, r.lanes);
    MASKED((Compare), (Compare<T, uint8_t, false>), (result, a, b, compare),
           (r.repeats, r.Binary()));
  }
  CALL(Compares) {
    if (r.form == kCount) return Compares(result, a, s, compare, r.lanes);
    MASKED((Compares), (Compares<T, uint8_t, false>), (result, a, s, compare),
           (r.repeats, r.Unary()));
  }
  CALL(CompareScalar) CompareScalar(result, a, s, compare, r.lanes);
  CALL(Select) {
    if (select == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
      if (r.form == kCount) return Select(d, bits, a, s, select, r.lanes);
      MASKED((Select), (Select<T, uint8_t, false>), (d, bits, a, s, select),
             (r.repeats, r.Binary()));
    } else {
      if (r.form == kCount) return Select(d, bits, a, b, select, r.lanes);
      MASKED((Select), (Select<T, uint8_t, false>), (d, bits, a, b, select),
             (r.repeats, r.Binary()));
    }
  }
  CALL(through_the_register) {
    Compare(a, b, compare, r.lanes, {});
    GetCmpMask(bits);
    Select<T, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 1, {});
  }
  CALL(scalar_in_the_register) {
    SetCmpMask(b);
    Select(d, bits, a, r.repeats, {});
  }
  CALL(Gather) {
    if (r.form == kCount) return Gather(d, a, offsets, r.mode, r.lanes);
    if (r.form == kLanes) return Gather(d, a, offsets, r.mode, r.lanes, r.repeats, r.strides[1]);
    Gather(d, a, offsets, r.mode, r.bits, r.repeats, r.strides[1]);
  }
  CALL(Scatter) {
    if (r.form == kCount) return Scatter(d, a, offsets, r.mode, r.lanes);
    if (r.form == kLanes) return Scatter(d, a, offsets, r.mode, r.lanes, r.repeats, r.strides[1]);
    Scatter(d, a, offsets, r.mode, r.bits, r.repeats, r.strides[1]);
  }
  CALL(Gatherb) Gatherb(d, a, offsets, r.repeats, {r.strides[0], r.strides[1]});
  CALL(Brcb) Brcb(d, a, r.repeats, {r.strides[0], r.strides[1]});
  CALL(Transpose) Transpose(d, a);
  CALL(GatherMask) {
    uint64_t kept = 0;
    const GatherMaskParams params(r.strides[2], r.repeats, r.strides[3], r.strides[5]);
    if (r.mode) GatherMask(d, a, r.mode, r.lanes > 0, r.lanes, params, kept);
    if (!r.mode) GatherMask(d, a, offsets, r.lanes > 0, r.lanes, params, kept);
    r.At<uint64_t>(2).SetValue(0, kept);
  }
}

void Run(Arena& r) {
  Among<float, half, int32_t, int64_t, uint8_t>(r.type,
                                                [&](auto zero) { Calls<decltype(zero)>(r); });
}
