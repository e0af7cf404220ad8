// What half and bfloat16_t share in SIMT code, singly and in pairs. Each result is rounded once.
#pragma once

#include "simt_api/device_atomic_functions.h"
#include "simt_api/device_functions.h"

namespace ascops::engine {

template <bool, typename Result>
struct Only {};
template <typename Result>
struct Only<true, Result> {
  using type = Result;
};

template <typename T, typename Result = T>
using IfFloat16 = typename Only<kIsFloat16<T>, Result>::type;

#define ASCOPS_OPERATOR(op)                                             \
  template <typename T>                                                 \
  inline IfFloat16<T, Two<T>> operator op(Two<T> a, Two<T> b) {         \
    return {a.x op b.x, a.y op b.y};                                    \
  }                                                                     \
  template <typename T>                                                 \
  inline IfFloat16<T, Two<T>&> operator op## = (Two<T> & a, Two<T> b) { \
    return a = a op b;                                                  \
  }

ASCOPS_OPERATOR(+)
ASCOPS_OPERATOR(-)
ASCOPS_OPERATOR(*)
ASCOPS_OPERATOR(/)
#undef ASCOPS_OPERATOR

template <typename T>
inline T Fused(T a, T b, T c) {
  return RoundToFloat<T>(fma(Widen(a), Widen(b), Widen(c)), RoundMode::CAST_RINT);
}

// +0 is greater than -0.
inline float Pick(float a, float b, bool greatest, bool keep_nan) {
  if (a != a || b != b) return (a != a) == keep_nan ? a : b;
  return (a == b ? bool(signbit(b)) : a > b) == greatest ? a : b;
}

}  // namespace ascops::engine

#define ASCOPS_ONE ascops::engine::IfFloat16
#define ASCOPS_TWO ascops::engine::Two<T>

// In each formula, a, b and c are floats.
#define ASCOPS_UNARY(name, pair_name, formula)               \
  template <typename T>                                      \
  inline ASCOPS_ONE<T> name(T x) {                           \
    const float a = x;                                       \
    return formula;                                          \
  }                                                          \
  template <typename T>                                      \
  inline ASCOPS_ONE<T, ASCOPS_TWO> pair_name(ASCOPS_TWO a) { \
    return {name(a.x), name(a.y)};                           \
  }

#define ASCOPS_BINARY(name, suffix, formula)                                      \
  template <typename T>                                                           \
  inline ASCOPS_ONE<T> name##suffix(T x, ascops::engine::Given<T> y) {            \
    const float a = x, b = y;                                                     \
    return formula;                                                               \
  }                                                                               \
  template <typename T>                                                           \
  inline ASCOPS_ONE<T, ASCOPS_TWO> name##x2##suffix(ASCOPS_TWO a, ASCOPS_TWO b) { \
    return {name##suffix(a.x, b.x), name##suffix(a.y, b.y)};                      \
  }

#define ASCOPS_FUSED(suffix, formula)                                                           \
  template <typename T>                                                                         \
  inline ASCOPS_ONE<T> __hfma##suffix(T x, ascops::engine::Given<T> y,                          \
                                      ascops::engine::Given<T> z) {                             \
    const float a = ascops::engine::Fused(x, y, z);                                             \
    return formula;                                                                             \
  }                                                                                             \
  template <typename T>                                                                         \
  inline ASCOPS_ONE<T, ASCOPS_TWO> __hfmax2##suffix(ASCOPS_TWO a, ASCOPS_TWO b, ASCOPS_TWO c) { \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                      \
  }

// For a pair: 1 or 0 in each lane, 16 bits for each lane, or whether it holds in both.
#define ASCOPS_COMPARISON(name, formula)                                          \
  template <typename T>                                                           \
  inline ASCOPS_ONE<T, bool> __h##name(T x, ascops::engine::Given<T> y) {         \
    const float a = x, b = y;                                                     \
    return formula;                                                               \
  }                                                                               \
  template <typename T>                                                           \
  inline ASCOPS_ONE<T, uint32_t> __h##name##x2_mask(ASCOPS_TWO x, ASCOPS_TWO y) { \
    const auto holds = [](float a, float b) { return formula; };                  \
    return holds(x.x, y.x) * 0xffffu | holds(x.y, y.y) * 0xffff0000u;             \
  }                                                                               \
  template <typename T>                                                           \
  inline ASCOPS_ONE<T, ASCOPS_TWO> __h##name##x2(ASCOPS_TWO a, ASCOPS_TWO b) {    \
    const uint32_t mask = __h##name##x2_mask(a, b);                               \
    return {float(mask & 1), float(mask >> 31)};                                  \
  }                                                                               \
  template <typename T>                                                           \
  inline ASCOPS_ONE<T, bool> __hb##name##x2(ASCOPS_TWO a, ASCOPS_TWO b) {         \
    return __h##name##x2_mask(a, b) == ~0u;                                       \
  }

// The second of each is true for a NaN.
#define ASCOPS_COMPARISONS(name, formula) \
  ASCOPS_COMPARISON(name, formula)        \
  ASCOPS_COMPARISON(name##u, a != a || b != b || (formula))

#define ASCOPS_MATHS(name, formula) ASCOPS_UNARY(h##name, h2##name, formula)

ASCOPS_MATHS(ceil, ceilf(a))
ASCOPS_MATHS(floor, floorf(a))
ASCOPS_MATHS(rint, rintf(a))
ASCOPS_MATHS(trunc, truncf(a))
ASCOPS_MATHS(sin, sinf(a))
ASCOPS_MATHS(cos, cosf(a))
ASCOPS_MATHS(tanh, tanhf(a))
ASCOPS_MATHS(exp, expf(a))
ASCOPS_MATHS(exp2, exp2f(a))
ASCOPS_MATHS(exp10, exp10f(a))
ASCOPS_MATHS(log, logf(a))
ASCOPS_MATHS(log2, log2f(a))
ASCOPS_MATHS(log10, log10f(a))
ASCOPS_MATHS(rcp, 1 / a)
ASCOPS_MATHS(sqrt, sqrtf(a))
ASCOPS_MATHS(rsqrt, rsqrtf(a))
ASCOPS_UNARY(__habs, __habsx2, fabsf(a))
ASCOPS_UNARY(__hneg, __hnegx2, -a)

ASCOPS_BINARY(__hadd, , a + b)
ASCOPS_BINARY(__hsub, , a - b)
ASCOPS_BINARY(__hmul, , a* b)
ASCOPS_BINARY(__hdiv, , a / b)
ASCOPS_BINARY(__hmax, , ascops::engine::Pick(a, b, true, false))
ASCOPS_BINARY(__hmin, , ascops::engine::Pick(a, b, false, false))
ASCOPS_BINARY(__hmax, _nan, ascops::engine::Pick(a, b, true, true))
ASCOPS_BINARY(__hmin, _nan, ascops::engine::Pick(a, b, false, true))
ASCOPS_FUSED(, a)
ASCOPS_FUSED(_relu, a < 0 ? 0.0f : a)

ASCOPS_COMPARISONS(eq, a == b)
ASCOPS_COMPARISONS(ne, a<b || a> b)
ASCOPS_COMPARISONS(lt, a < b)
ASCOPS_COMPARISONS(le, a <= b)
ASCOPS_COMPARISONS(gt, a > b)
ASCOPS_COMPARISONS(ge, a >= b)

// Alone among the forms of this comparison, a single half's is documented as true for a NaN.
inline bool __hne(half a, half b) { return __hneu(a, b); }

template <typename T>
inline ASCOPS_ONE<T, bool> __hisnan(T x) {
  return isnan(float(x));
}

template <typename T>
inline ASCOPS_ONE<T, bool> __hisinf(T x) {
  return isinf(float(x));
}

template <typename T>
inline ASCOPS_ONE<T, ASCOPS_TWO> __isnanx2(ASCOPS_TWO a) {
  return __hneux2(a, a);
}

// a * b + c, as complex numbers.
template <typename T>
inline ASCOPS_ONE<T, ASCOPS_TWO> __hcmadd(ASCOPS_TWO a, ASCOPS_TWO b, ASCOPS_TWO c) {
  return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#undef ASCOPS_ONE
#undef ASCOPS_TWO
#undef ASCOPS_UNARY
#undef ASCOPS_BINARY
#undef ASCOPS_FUSED
#undef ASCOPS_COMPARISON
#undef ASCOPS_COMPARISONS
#undef ASCOPS_MATHS

// Making a pair, and taking it apart.
#define ASCOPS_PAIRS(name, T, Pair)                                      \
  inline Pair make_##name##2(T x, T y) { return {x, y}; }                \
  inline Pair __halves2##name##2(T x, T y) { return {x, y}; }            \
  inline Pair __floats2##name##2_rn(float x, float y) { return {x, y}; } \
  inline float2 __##name##22float2(Pair a) { return {a.x, a.y}; }        \
  inline float __low2float(Pair a) { return a.x; }                       \
  inline float __high2float(Pair a) { return a.y; }                      \
  inline T __low2##name(Pair a) { return a.x; }                          \
  inline T __high2##name(Pair a) { return a.y; }                         \
  inline Pair __low2##name##2(Pair a) { return {a.x, a.x}; }             \
  inline Pair __high2##name##2(Pair a) { return {a.y, a.y}; }            \
  inline Pair __lows2##name##2(Pair a, Pair b) { return {a.x, b.x}; }    \
  inline Pair __highs2##name##2(Pair a, Pair b) { return {a.y, b.y}; }   \
  inline Pair __lowhigh2highlow(Pair a) { return {a.y, a.x}; }
