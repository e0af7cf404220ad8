#include "arena.h"

#define UNARY(Name)                                                                           \
  CALL(Name) {                                                                                \
    if (r.form == kCount) return Name(d, a, r.lanes);                                         \
    if constexpr (kAllForms) MASKED((Name), (Name<T, false>), (d, a), (r.repeats, r.Unary())) \
  }
#define BINARY(Name)                                                                              \
  CALL(Name) {                                                                                    \
    if (r.form == kCount) return Name(d, a, b, r.lanes);                                          \
    if constexpr (kAllForms) MASKED((Name), (Name<T, false>), (d, a, b), (r.repeats, r.Binary())) \
  }
#define SCALAR(Name)                                                                             \
  CALL(Name) {                                                                                   \
    if (r.form == kCount) return Name(d, a, s, r.lanes);                                         \
    if constexpr (kAllForms) MASKED((Name), (Name<T, false>), (d, a, s), (r.repeats, r.Unary())) \
  }

// The repeat forms are built for one float and one integer, to keep the file quick to compile.
template <typename T, bool kAllForms = Std::is_same_v<T, float> || Std::is_same_v<T, int16_t>>
void Calls(Arena& r) {
  const auto d = r.At<T>(0), a = r.At<T>(1), b = r.At<T>(2);
  const T s = r.Scalar<T>();
  BINARY(Add);
  BINARY(Sub);
  BINARY(Mul);
  BINARY(Div);
  BINARY(Max);
  BINARY(Min);
  BINARY(AddRelu);
  BINARY(SubRelu);
  SCALAR(Adds);
  SCALAR(Subs);
  SCALAR(Muls);
  SCALAR(Maxs);
  SCALAR(Mins);
  UNARY(Abs);
  UNARY(Relu);
  UNARY(Not);
  UNARY(Reciprocal);
  if constexpr (Std::is_floating_point_v<T>) {
    BINARY(FusedMulAdd);
    BINARY(MulAddRelu);
    BINARY(FusedMulAddRelu);
    SCALAR(Divs);
    SCALAR(LeakyRelu);
    UNARY(Sqrt);
    UNARY(Rsqrt);
    UNARY(Exp);
    UNARY(Ln);
    CALL(Prelu) Prelu(d, a, b, r.lanes);
    CALL(AbsSub) AbsSub(d, a, b, r.lanes);
  } else {
    BINARY(And);
    BINARY(Or);
    SCALAR(Ands);
    SCALAR(Ors);
    SCALAR(ShiftLeft);
    SCALAR(ShiftRight);
  }
  CALL(Neg) Neg(d, a, r.lanes);
  CALL(MulAddDst) {
    if (r.form == kCount) return MulAddDst(d, a, b, r.lanes);
    MASKED((MulAddDst), (MulAddDst<T, T, false>), (d, a, b), (r.repeats, r.Binary()));
  }
  CALL(Axpy) {
    if (r.form == kCount) return Axpy(d, a, s, r.lanes);
    MASKED((Axpy), (Axpy<T, T, false>), (d, a, s), (r.repeats, r.Unary()));
  }
  CALL(Duplicate) {
    if (r.form == kCount) return Duplicate(d, s, r.lanes);
    MASKED((Duplicate), (Duplicate<T, false>), (d, s), (r.repeats, r.strides[0], r.strides[1]));
  }
  CALL(CreateVecIndex) {
    if (r.form == kCount) return CreateVecIndex(d, s, r.lanes);
    CreateVecIndex(d, s, r.lanes, r.repeats, r.strides[0], r.strides[1]);
  }
  CALL(Copy) {
    if (r.form == kCount) return Copy(d, a, r.lanes);
    const CopyRepeatParams params(r.strides[0], r.strides[2], r.strides[1], r.strides[3]);
    MASKED((Copy), (Copy<T, false>), (d, a), (r.repeats, params));
  }
}

constexpr BinaryConfig kScalarFirst{0};
constexpr DivConfig kExactDiv{DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr ExpConfig kExactExp{ExpAlgo::PRECISION_1ULP_FTZ_FALSE};

void Run(Arena& r) {
  if (r.mode == 1) SetSaturationFlag<SaturationMode::FLOAT>(true);
  if (r.mode == 2) SetCtrlSpr<53, 53>(1);
  if (r.mode == 3) SetCtrlSpr<48, 48>(0), ResetCtrlSpr<48, 48>();
  Among<float, half, bfloat16_t, int16_t, uint32_t, int64_t>(
      r.type, [&](auto zero) { Calls<decltype(zero)>(r); });

  const auto d = r.At<float>(0), a = r.At<float>(1), b = r.At<float>(2);
  const auto narrow = r.At<half>(1);
  CALL(scalar_first) Subs(d, r.Scalar<float>(), a, r.lanes);
  CALL(element_second) Subs(d, a, b[3], r.lanes);
  CALL(element_first) Subs<float, true, kScalarFirst>(d, b[3], a, r.lanes);
  CALL(duplicate_element) Duplicate(d, b, r.lanes);
  CALL(half_into_float) MulAddDst(d, narrow, narrow, r.lanes);
  CALL(exact_div) Div<float, kExactDiv>(d, a, b, r.lanes);
  CALL(exact_exp) Exp<float, kExactExp>(d, a, r.lanes);
  CALL(count_from_register) Adds<float, false>(d, a, 1.0f, 1);
  CALL(accumulate) Add(d, a, d, r.lanes, r.repeats, {1, 1, 1, 0, 8, 0});
  CALL(rounded_shift) {
    ShiftRight(r.At<int16_t>(0), r.At<int16_t>(1), r.Scalar<int16_t>(), 128, 1, {}, true);
  }
  CALL(operators) {
    auto first = d;
    first.SetSize(r.lanes);
    first = a * b;
    first = first - a;
  }
  CALL(mask_after_a_count) {
    Abs(b, b, 8);
    Abs<float, false>(d, a, MASK_PLACEHOLDER, 1, {});
  }
}
