#include "rig.h"

#define UNARY(name) CASE(name) name(y, a, n[0]);
#define BINARY(name) CASE(name) name(y, a, b, n[0]);
#define TRUTH(name, ...) CASE(name) name(y.template ReinterpretCast<bool>(), __VA_ARGS__, n[0]);

// Every call goes through one loop, which `Both` tries on half.
template <typename T>
void Float(Rig& r) {
  TENSORS(T);
  UNARY(Cos)
  UNARY(Tan)
  UNARY(Asin)
  UNARY(Acos)
  UNARY(Atan)
  UNARY(Sinh)
  UNARY(Cosh)
  UNARY(Tanh)
  UNARY(Asinh)
  UNARY(Acosh)
  UNARY(Atanh)
  UNARY(Log)
  UNARY(Log2)
  UNARY(Log10)
  UNARY(Erf)
  UNARY(Erfc)
  UNARY(Lgamma)
  UNARY(Digamma)
  UNARY(Ceil)
  UNARY(Round)
  UNARY(Trunc)
  UNARY(Rint)
  UNARY(Frac)
  UNARY(Sign)
  UNARY(Sigmoid)
  UNARY(Silu)
  UNARY(FasterGelu)
  UNARY(FasterGeluV2)
  BINARY(Fmod)
  BINARY(GeGLU)
  BINARY(ReGlu)
  CASE(Exp) Exp<T, 12>(y, a, tmp, n[0]);
  CASE(ShortExp) Exp<T, 2>(y, a, n[0]);
  CASE(Fma) Fma(y, a, b, c, n[0]);
  CASE(SinCos) SinCos(y, z, a, n[0]);
  CASE(Swish) Swish(y, a, n[0], r.number);
  CASE(SwiGLU) SwiGLU(y, a, b, r.number, tmp, n[0]);
  CASE(ClampMax) ClampMax(y, a, tmp, r.number, n[0]);
  CASE(ClampMin) ClampMin(y, a, r.number, n[0]);
  CASE(ToNumber) Power(y, a, r.number, n[0]);
  CASE(OfNumber) Power(y, r.number, a, tmp, n[0]);
  CASE(Axpy) Axpy(y, r.At<half>(0), half(r.number), tmp, n[0]);
  TRUTH(IsInf, a)
  TRUTH(IsFinite, a)
  TRUTH(LogicalNot, a)
  TRUTH(LogicalOr, a, b)
  TRUTH(LogicalXor, a, b)
  TRUTH(LogicalAnds, r.number, a)
  TRUTH(LogicalOrs, a, b[1])
}

template <typename T>
void Both(Rig& r) {
  TENSORS(T);
  UNARY(Sin)
  UNARY(Floor)
  UNARY(Gelu)
  UNARY(IsNan)
  BINARY(Power)
  a.SetSize(n[0]);
  CASE(Whole) Sin(y, a);
  CASE(WholeWithSpace) Sin(y, a, tmp);
  CASE(WithSpace) Sin(y, a, tmp, n[0]);
}

template <typename T>
void Hypotenuse(Rig& r) {
  TENSORS(T);
  BINARY(Hypot)
}

template <typename T>
void Integer(Rig& r) {
  TENSORS(T);
  if constexpr (sizeof(T) < 8) {
    BINARY(Power)
  } else {
    UNARY(Sign)
  }
  if constexpr (sizeof(T) == 2) BINARY(Xor)
}

template <typename T>
void Bits(Rig& r) {
  TENSORS(T);
  UNARY(BitwiseNot)
  BINARY(BitwiseAnd)
  BINARY(BitwiseOr)
  BINARY(BitwiseXor)
}

template <typename T>
void Any(Rig& r) {
  TENSORS(T);
  TRUTH(LogicalAnd, a, b)
  CASE(Where) Where(y, a, T(r.number), r.At<bool>(2), n[0]);
  if constexpr (!Std::is_same_v<T, bool>) CASE(Clamp) Clamp(y, a, b, T(r.number), n[0]);
}

void Run(Rig& r) {
  WITH(float, Float);
  WITH(float, Both);
  WITH(half, Both);
  WITH(float, Hypotenuse);
  WITH(bfloat16_t, Hypotenuse);
  WITH(int8_t, Integer);
  WITH(uint16_t, Integer);
  WITH(int32_t, Integer);
  WITH(int64_t, Integer);
  WITH(int8_t, Bits);
  WITH(int64_t, Bits);
  WITH(float, Any);
  WITH(int64_t, Any);
  WITH(bool, Any);
}
