// The calls that take masks, bits and offsets. The test builds this for cpu and for the checker.
// Each call has few types, to keep the file quick to compile for every instruction set.
#include "arena.h"

#define FORMS(counted, own, shared, before, after) \
  if (r.form == kCount) {                          \
    counted;                                       \
  } else                                           \
    MASKED(own, shared, before, after)
#define STRIDES r.strides[1], r.strides[2], r.strides[3]

// Without ASCOPS_VECTOR_STATE, the test asks only for the forms that carry their own mask.
#if !defined(ASCOPS_CHECKED) && !defined(ASCOPS_VECTOR_STATE)
#undef MASKED
#define MASKED(own, shared, before, after)      \
  if (r.form == kLanes) {                       \
    BARE own(BARE before, r.lanes, BARE after); \
  } else {                                      \
    BARE own(BARE before, r.bits, BARE after);  \
  }
#else
#define HAS_STATE
#endif

template <typename T>
void Floats(Arena& r) {
  const auto d = r.At<T>(0), a = r.At<T>(1), b = r.At<T>(2);
  const auto result = r.At<uint8_t>(0), bits = r.At<uint8_t>(3);
  const T s = r.Scalar<T>();
  const SELMODE select = SELMODE(r.mode);
  const ReduceOrder order = ReduceOrder(r.mode);
  CALL(Compares) {
    FORMS(Compares(result, a, s, CMPMODE::GE, r.lanes), (Compares), (Compares<T, uint8_t, false>),
          (result, a, s, CMPMODE::GE), (r.repeats, r.Unary()));
  }
  CALL(Select) {
    FORMS(Select(d, bits, a, b, select, r.lanes), (Select), (Select<T, uint8_t, false>),
          (d, bits, a, b, select), (r.repeats, r.Binary()));
  }
  CALL(Sub) {
    FORMS(Sub(d, a, b, r.lanes), (Sub), (Sub<T, false>), (d, a, b), (r.repeats, r.Binary()));
  }
  CALL(Copy) {
    const CopyRepeatParams params(r.strides[0], r.strides[2], r.strides[1], r.strides[3]);
    FORMS(Copy(d, a, r.lanes), (Copy), (Copy<T, false>), (d, a), (r.repeats, params));
  }
  CALL(CreateVecIndex) {
    if (r.form == kCount) return CreateVecIndex(d, s, r.lanes);
    CreateVecIndex(d, s, r.lanes, r.repeats, r.strides[0], r.strides[1]);
  }
  CALL(ReduceMax) {
    if (r.form == kCount) return ReduceMax(d, a, b, r.lanes, r.mode);
    ReduceMax(d, a, b, r.lanes, r.repeats, r.strides[3], r.mode);
  }
  CALL(WholeReduceMin) {
    MASKED((WholeReduceMin), (WholeReduceMin<T, false>), (d, a), (r.repeats, STRIDES, order));
  }
  CALL(BlockReduceMax) {
    MASKED((BlockReduceMax), (BlockReduceMax<T, false>), (d, a, r.repeats), (STRIDES));
  }
  CALL(PairReduceSum) {
    MASKED((PairReduceSum), (PairReduceSum<T, false>), (d, a, r.repeats), (STRIDES));
  }
}

// With a mode, in place.
template <typename T>
void TransposeBlocks(Arena& r) {
  LocalTensor<T> to[16], from[16];
  for (int i = 0; i < 16; ++i) {
    to[i] = r.At<T>(0)[(15 - i) * 128 / sizeof(T)];
    from[i] = r.At<T>(!r.mode)[i * 128 / sizeof(T)];
  }
  TransDataTo5HD(to, from, {false, false, r.repeats, 1, 1});
}

void Singles(Arena& r) {
  const auto d = r.At<float>(0), a = r.At<float>(1), b = r.At<float>(2);
  const auto bits = r.At<uint8_t>(3);
  const auto offsets = r.At<uint32_t>(3);
  static constexpr ExpConfig kGradual{ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
  CALL(Compare) Compare(r.At<uint8_t>(0), a, b, CMPMODE(r.mode), r.lanes);
  CALL(constant_count) {
    Compare(bits, a, b, CMPMODE::LT, 64);
    Select(d, bits, a, 7.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
  }
  CALL(over_its_bits) Select(d, d, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, r.lanes);
  CALL(element) Subs(d, a, b[3], r.lanes);
  CALL(duplicate_element) Duplicate(d, b, r.lanes);
  CALL(gradual_exp) Exp<float, kGradual>(d, a, r.lanes);
  CALL(scalar_maths) d.SetValue(0, max(sqrt(abs(a.GetValue(0))), Std::min(b.GetValue(0), 1.0f)));
  CALL(Gather) Gather(d, a, offsets, 32, r.bits, r.repeats, r.strides[1]);
  CALL(Scatter) {
    if (r.form == kCount) return Scatter(d, a, offsets, 32, r.lanes);
    Scatter(d, a, offsets, 32, r.bits, r.repeats, r.strides[1]);
  }
  CALL(Gatherb) Gatherb(d, a, offsets, r.repeats, {r.strides[0], r.strides[1]});
  CALL(Transpose) Transpose(r.At<half>(0), r.At<half>(1));
  CALL(transposed_floats) TransposeBlocks<float>(r);
  CALL(transposed_halves) TransposeBlocks<half>(r);
  CALL(GatherMask) {
    uint64_t kept = 0;
    const GatherMaskParams params(2, 3, 20, 1);
    if (r.mode) GatherMask(d, a, r.mode, r.form == kCount, 70, params, kept);
    if (!r.mode) GatherMask(d, a, offsets, r.form == kCount, 70, params, kept);
    r.At<uint64_t>(2).SetValue(0, kept);
  }
#ifdef HAS_STATE
  CALL(compare_register) {
    SetCmpMask(a);  // A repeat of floats fills only half of the register.
    Compare(a, b, CMPMODE::LT, 50, {});
    GetCmpMask(bits);
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 2, {});
    SetCmpMask(b);
    Select(d[128], bits, a, 1, {});
  }
  CALL(mask_left_by_calls) {
    Sub(d, a, b, 5, 1, {});
    Sub<float, false>(d[64], a, b, MASK_PLACEHOLDER, 1, {});
    SetMaskCount();
    Sub(d[128], a, b, 3);
    Sub<float, false>(d[192], a, b, MASK_PLACEHOLDER, 2, {});
  }
  CALL(last_sum) {
    ReduceSum(d, a, b, r.lanes);
    d.SetValue(1, GetAccVal<float>());
  }
  CALL(saturating) {
    const auto narrow = r.At<half>(0);
    SetCtrlSpr<48, 48>(0);
    Cast(narrow, a, RoundMode::CAST_RINT, 64);
    Cast(r.At<bfloat16_t>(0)[64], a, RoundMode::CAST_RINT, 64);
    Sub(narrow[128], r.At<half>(2), r.At<half>(3), 512);
    Duplicate(narrow[640], NumericLimits<half>::Infinity(), 16);
    ResetCtrlSpr<48, 48>();
    Cast(narrow[704], a, RoundMode::CAST_RINT, 64);
  }
  CALL(wrapping) {
    SetSaturationFlag<SaturationMode::CAST>(false);
    Cast(r.At<int32_t>(0), a, RoundMode::CAST_TRUNC, 64);
    Cast(r.At<int32_t>(0)[64], r.At<int64_t>(2), RoundMode::CAST_NONE, 64);
    SetSaturationFlag<SaturationMode::CAST>(true);
  }
  CALL(scaled) {
    SetDeqScale(half(0x1p-17f));
    Cast(r.At<half>(0), r.At<int32_t>(1), RoundMode::CAST_NONE, r.lanes);
  }
#endif
}

template <typename T>
void Integers(Arena& r) {
  const auto d = r.At<T>(0), a = r.At<T>(1), b = r.At<T>(2);
  CALL(ShiftLeft) ShiftLeft(d, a, r.mode, r.lanes);
  CALL(ShiftRight) ShiftRight(d, a, r.mode, r.lanes);
  CALL(Div) Div(d, a, b, r.lanes);
  CALL(ReduceMin) ReduceMin(d, a, b, r.lanes, true);
  CALL(compare_and_select) {
    Compare(r.At<uint8_t>(3), a, b, CMPMODE::GT, 256);
    Select(d, r.At<uint8_t>(3), a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, r.lanes);
  }
}

void Shorts(Arena& r) {
  const auto d = r.At<int16_t>(0), a = r.At<int16_t>(1), b = r.At<int16_t>(2);
  CALL(Abs) Abs(d, a, r.lanes);
  CALL(AddRelu) AddRelu(d, a, b, r.lanes);
  CALL(SubRelu) SubRelu(d, a, b, r.lanes);
  CALL(rounded_shift) ShiftRight(d, a, r.mode, 100, 2, {}, true);
  CALL(widening_sum) WholeReduceSum(r.At<int32_t>(0), a, 100, 2, 1, 1, 8);
}

template <typename To, typename From>
void CastIf(Arena& r) {
  if (r.type != int32_t(checker::kTypeOf<To>)) return;
  if (r.source_type != int32_t(checker::kTypeOf<From>)) return;
  Cast(r.At<To>(0), r.At<From>(1), RoundMode(r.mode), r.lanes);
}

void Casts(Arena& r) {
  CALL(Cast) {
    CastIf<int32_t, float>(r), CastIf<float, float>(r), CastIf<float, int32_t>(r);
    CastIf<uint8_t, half>(r), CastIf<half, uint8_t>(r), CastIf<int32_t, int64_t>(r);
    CastIf<uint16_t, int32_t>(r), CastIf<int64_t, float>(r);
  }
  CALL(narrowing) {
    MASKED((Cast), (Cast<half, float, false>), (r.At<half>(0), r.At<float>(1), RoundMode(r.mode)),
           (r.repeats, r.Unary()));
  }
  CALL(Truncate) Truncate<half, RoundMode::CAST_FLOOR>(r.At<half>(0), r.At<half>(1), r.lanes);
}

void Run(Arena& r) {
  Among<float, half>(r.type, [&](auto zero) { Floats<decltype(zero)>(r); });
  Among<int16_t, uint32_t, int64_t>(r.type, [&](auto zero) { Integers<decltype(zero)>(r); });
  Singles(r);
  Shorts(r);
  Casts(r);
}
