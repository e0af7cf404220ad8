// All of SIMT, with its older names. The chip's compiler offers those to any kernel, so the checker
// adds this file to one that uses them.
#pragma once

#include "kernel_operator.h"
#include "simt_api/asc_bf16.h"
#include "simt_api/asc_fp16.h"
#include "simt_api/asc_simt.h"

namespace AscendC {

// Constants for Simt::UintDiv: 2^bits + magic is 2^(bits + shift) / divisor, rounded up.
template <typename T>
inline void GetUintDivMagicAndShift(T& magic, T& shift, ascops::engine::Given<T> divisor) {
  constexpr int kBits = 8 * sizeof(T);
  if (divisor < 1 || divisor > T(-1) >> 1) {
    checker::model().Refuse("UintDiv's divisor must lie in the positive signed range",
                            "divide with /");
  }
  shift = kBits - __clz(T(divisor - 1));
  magic = (((__uint128_t{1} << shift) - divisor) << kBits) / divisor + 1;
}

namespace Simt {

using AscendC::GetUintDivMagicAndShift;
using Dim3 = dim3;

template <auto function, typename... Argument>
inline void VF_CALL(Dim3 threads, Argument... arguments) {
  ::asc_vf_call<function>(threads, arguments...);
}

#define ASCOPS_ID(Name, id)                              \
  template <int32_t axis = 0>                            \
  inline uint32_t Name() {                               \
    return axis == 0 ? id.x : (axis == 1 ? id.y : id.z); \
  }

ASCOPS_ID(GetThreadIdx, threadIdx)
ASCOPS_ID(GetThreadNum, blockDim)
#undef ASCOPS_ID

inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
constexpr int32_t GetWarpSize() { return warpSize; }
inline void ThreadBarrier() { asc_syncthreads(); }
inline void ThreadFence() { asc_threadfence(); }

#define ASCOPS_OLDER(Old, First, name)      \
  template <typename T, typename... Rest>   \
  inline T Old(First first, Rest... rest) { \
    return name(first, rest...);            \
  }

ASCOPS_OLDER(AtomicAdd, T*, asc_atomic_add)
ASCOPS_OLDER(AtomicSub, T*, asc_atomic_sub)
ASCOPS_OLDER(AtomicMax, T*, asc_atomic_max)
ASCOPS_OLDER(AtomicMin, T*, asc_atomic_min)
ASCOPS_OLDER(AtomicExch, T*, asc_atomic_exch)
ASCOPS_OLDER(AtomicAnd, T*, asc_atomic_and)
ASCOPS_OLDER(AtomicOr, T*, asc_atomic_or)
ASCOPS_OLDER(AtomicXor, T*, asc_atomic_xor)
ASCOPS_OLDER(AtomicInc, T*, asc_atomic_inc)
ASCOPS_OLDER(AtomicDec, T*, asc_atomic_dec)
ASCOPS_OLDER(AtomicCas, T*, asc_atomic_cas)
ASCOPS_OLDER(WarpShflSync, T, asc_shfl)
ASCOPS_OLDER(WarpShflUpSync, T, asc_shfl_up)
ASCOPS_OLDER(WarpShflDownSync, T, asc_shfl_down)
ASCOPS_OLDER(WarpShflXorSync, T, asc_shfl_xor)
ASCOPS_OLDER(WarpReduceAddSync, T, asc_reduce_add)
ASCOPS_OLDER(WarpReduceMaxSync, T, asc_reduce_max)
ASCOPS_OLDER(WarpReduceMinSync, T, asc_reduce_min)
#undef ASCOPS_OLDER

inline int32_t WarpAllSync(int32_t predicate) { return asc_all(predicate); }
inline int32_t WarpAnySync(int32_t predicate) { return asc_any(predicate); }
inline uint32_t WarpBallotSync(int32_t predicate) { return asc_ballot(predicate); }
inline uint32_t WarpActiveMask() { return asc_activemask(); }

// These take any of the floats, and compute in float.
#define ASCOPS_MATHS(Old, Result, name)                                                    \
  template <typename T, typename... Rest>                                                  \
  inline auto Old(T x, Rest... rest) -> decltype(Result(name(float(x), float(rest)...))) { \
    static_assert(ascops::engine::kIsFloat<T>, #Old " takes floats");                      \
    return name(float(x), float(rest)...);                                                 \
  }

ASCOPS_MATHS(Exp, T, expf)
ASCOPS_MATHS(Exp2, T, exp2f)
ASCOPS_MATHS(Exp10, T, exp10f)
ASCOPS_MATHS(Expm1, T, expm1f)
ASCOPS_MATHS(Log, T, logf)
ASCOPS_MATHS(Log2, T, log2f)
ASCOPS_MATHS(Log10, T, log10f)
ASCOPS_MATHS(Log1p, T, log1pf)
ASCOPS_MATHS(Sqrt, T, sqrtf)
ASCOPS_MATHS(Rsqrt, T, rsqrtf)
ASCOPS_MATHS(Pow, T, powf)
ASCOPS_MATHS(Sin, T, sinf)
ASCOPS_MATHS(Cos, T, cosf)
ASCOPS_MATHS(Tan, T, tanf)
ASCOPS_MATHS(Tanh, T, tanhf)
ASCOPS_MATHS(Erf, T, erff)
ASCOPS_MATHS(Erfc, T, erfcf)
ASCOPS_MATHS(Floor, T, floorf)
ASCOPS_MATHS(Ceil, T, ceilf)
ASCOPS_MATHS(Rint, T, rintf)
ASCOPS_MATHS(Round, T, roundf)
ASCOPS_MATHS(Trunc, T, truncf)
ASCOPS_MATHS(Fma, T, fmaf)
ASCOPS_MATHS(Mod, T, fmodf)
ASCOPS_MATHS(IsNan, bool, isnan)
ASCOPS_MATHS(IsInf, bool, isinf)
ASCOPS_MATHS(IsFinite, bool, isfinite)
#undef ASCOPS_MATHS

inline void Sincos(float x, float& sine, float& cosine) { sincosf(x, &sine, &cosine); }

template <typename T>
inline T Abs(T x) {
  if constexpr (ascops::engine::kIsFloat<T>)
    return fabsf(x);
  else
    return x < 0 ? -x : x;
}

template <typename T>
inline T Max(T x, ascops::engine::Given<T> y) {
  return ascops::engine::Extreme<true>(x, y);
}

template <typename T>
inline T Min(T x, ascops::engine::Given<T> y) {
  return ascops::engine::Extreme<false>(x, y);
}

template <typename T>
inline T MulHi(T x, ascops::engine::Given<T> y) {
  return __uint128_t(x) * __uint128_t(y) >> 8 * sizeof(T);
}

// The sum has no bit to spare, so the dividend must lie in the signed range.
template <typename T>
inline T UintDiv(T dividend, ascops::engine::Given<T> magic, ascops::engine::Given<T> shift) {
  return (MulHi(dividend, magic) + dividend) >> shift;
}

}  // namespace Simt
}  // namespace AscendC
