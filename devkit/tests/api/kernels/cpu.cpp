// The common calls, in the count and lane forms. The test builds this for cpu and for the checker.
#include "arena.h"
#include "ascops/kernel.h"

#define BOTH_FORMS(Name, params, ...) \
  CALL(Name)                          \
  r.form == kCount ? Name(__VA_ARGS__, r.lanes) : Name(__VA_ARGS__, r.lanes, r.repeats, params);
#define UNARY(Name) BOTH_FORMS(Name, r.Unary(), d, a)
#define BINARY(Name) BOTH_FORMS(Name, r.Binary(), d, a, b)
#define SCALAR(Name) BOTH_FORMS(Name, r.Unary(), d, a, s)

template <typename T>
void GatherScrambled(Arena& r) {
  const auto offsets = r.At<uint32_t>(2);
  for (int32_t i = 0; i < r.lanes; ++i) offsets.SetValue(i, i * 37 % 700 * sizeof(T));
  ascops::Order<HardEvent::S_V>();
  Gather(r.At<T>(0), r.At<T>(1), offsets, 3 * sizeof(T), r.lanes);
}

void Floats(Arena& r) {
  const auto d = r.At<float>(0), a = r.At<float>(1), b = r.At<float>(2);
  const float s = r.Scalar<float>();
  BINARY(Div);
  BINARY(Max);
  BINARY(Min);
  BINARY(AddRelu);
  BINARY(SubRelu);
  BINARY(MulAddDst);
  BINARY(FusedMulAdd);
  BINARY(MulAddRelu);
  BINARY(FusedMulAddRelu);
  SCALAR(Adds);
  SCALAR(Subs);
  SCALAR(Divs);
  SCALAR(Maxs);
  SCALAR(Mins);
  SCALAR(Axpy);
  SCALAR(LeakyRelu);
  UNARY(Abs);
  UNARY(Relu);
  UNARY(Sqrt);
  UNARY(Rsqrt);
  UNARY(Reciprocal);
  UNARY(Exp);
  UNARY(Ln);
  CALL(Neg) Neg(d, a, r.lanes);
  CALL(Prelu) Prelu(d, a, b, r.lanes);
  CALL(AbsSub) AbsSub(d, a, b, r.lanes);
  CALL(scalar_first) Divs(d, s, a, r.lanes);
  CALL(Duplicate) Duplicate(d, s, r.lanes % 64, r.repeats, r.strides[0], r.strides[1]);
  CALL(half_into_float)
  MulAddDst(d, r.At<half>(3), r.At<half>(3), r.lanes % 64, r.repeats, r.Binary());
  CALL(ReduceMin) ReduceMin(d, a, b, r.lanes);
  CALL(ReduceRepeat) ReduceRepeat<ReduceType::SUM>(d, a, r.lanes % 63, r.repeats, 2, 1, 9);
  CALL(Gather) GatherScrambled<float>(r);
  CALL(to_whole) Cast(d, a, RoundMode::CAST_CEIL, r.lanes);
}

void Integers(Arena& r) {
  const auto d = r.At<int16_t>(0), a = r.At<int16_t>(1), b = r.At<int16_t>(2);
  const int16_t s = r.Scalar<int16_t>();
  BINARY(Add);
  BINARY(Sub);
  BINARY(Mul);
  BINARY(And);
  BINARY(Or);
  SCALAR(Muls);
  SCALAR(Ands);
  SCALAR(Ors);
  UNARY(Not);
  CALL(gather_narrow) GatherScrambled<int16_t>(r);
  CALL(to_half) Cast(r.At<half>(0), r.At<float>(1), RoundMode::CAST_FLOOR, r.lanes);
  CALL(to_integer) Cast(d, r.At<float>(1), RoundMode::CAST_ROUND, r.lanes);
  CALL(to_narrower) Cast(d, r.At<int32_t>(1), RoundMode::CAST_NONE, r.lanes);
}

void Run(Arena& r) {
  Floats(r);
  Integers(r);
}
