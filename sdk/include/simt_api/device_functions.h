// Bit patterns, conversions, integer arithmetic, and loads and stores that name a cache.
#pragma once

#include "ascendc/simt/conversions.h"
#include "ascendc/simt/threads.h"
#include "simt_api/math_functions.h"

inline uint32_t __float_as_uint(float x) { return ascops::simd::BitCast<uint32_t>(x); }
inline int32_t __float_as_int(float x) { return ascops::simd::BitCast<int32_t>(x); }
inline float __uint_as_float(uint32_t x) { return ascops::simd::BitCast<float>(x); }
inline float __int_as_float(int32_t x) { return ascops::simd::BitCast<float>(x); }

inline float __int2float_rn(int32_t x) { return static_cast<float>(x); }
inline float __uint2float_rn(uint32_t x) { return static_cast<float>(x); }

// Unlike a cast, these are defined for every float: they saturate, and NaN gives 0.
inline int32_t __float2int_rz(float x) {
  const int32_t inside = static_cast<int32_t>(fabsf(x) < 0x1p31f ? x : 0.0f);
  return x >= 0x1p31f ? INT32_MAX : x <= -0x1p31f ? INT32_MIN : inside;
}
inline int32_t __float2int_rd(float x) { return __float2int_rz(floorf(x)); }
inline int32_t __float2int_ru(float x) { return __float2int_rz(ceilf(x)); }
inline int32_t __float2int_rn(float x) { return __float2int_rz(rintf(x)); }
inline int32_t __float2int_rna(float x) { return __float2int_rz(roundf(x)); }

ASCOPS_DIRECTED(__int2float, float, int)
ASCOPS_DIRECTED(__uint2float, float, unsigned int)
ASCOPS_ROUNDINGS(__ll2float, float, long long)
ASCOPS_ROUNDINGS(__ull2float, float, unsigned long long)
ASCOPS_ROUNDINGS(__float2float, float, float)
ASCOPS_ROUNDINGS(__float2uint, unsigned int, float)
ASCOPS_ROUNDINGS(__float2ll, long long, float)
ASCOPS_ROUNDINGS(__float2ull, unsigned long long, float)

inline uint32_t __umulhi(uint32_t x, uint32_t y) { return ascops::simd::MulHigh(x, y); }
inline int32_t __mulhi(int32_t x, int32_t y) { return int64_t{x} * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<__uint128_t>(x) * y >> 64;
}
inline long long __mul64hi(long long x, long long y) { return __int128_t{x} * y >> 64; }
inline long long __mul_i32toi64(int32_t x, int32_t y) { return int64_t{x} * y; }
inline unsigned long long __mul_i32toi64(uint32_t x, uint32_t y) { return uint64_t{x} * y; }
inline uint32_t __umul24(uint32_t x, uint32_t y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int32_t __mul24(int32_t x, int32_t y) {
  return int64_t{int32_t(uint32_t(x) << 8) >> 8} * (int32_t(uint32_t(y) << 8) >> 8);
}

inline int32_t __hadd(int32_t x, int32_t y) { return (int64_t{x} + y) >> 1; }
inline int32_t __rhadd(int32_t x, int32_t y) { return (int64_t{x} + y + 1) >> 1; }
inline uint32_t __uhadd(uint32_t x, uint32_t y) { return (uint64_t{x} + y) >> 1; }
inline uint32_t __urhadd(uint32_t x, uint32_t y) { return (uint64_t{x} + y + 1) >> 1; }
inline uint32_t __sad(int32_t x, int32_t y, uint32_t z) { return z + max(x, y) - min(x, y); }
inline uint32_t __usad(uint32_t x, uint32_t y, uint32_t z) { return z + max(x, y) - min(x, y); }

inline uint32_t umax(uint32_t x, uint32_t y) { return max(x, y); }
inline uint32_t umin(uint32_t x, uint32_t y) { return min(x, y); }
inline long long llmax(long long x, long long y) { return max(x, y); }
inline long long llmin(long long x, long long y) { return min(x, y); }
inline unsigned long long ullmax(unsigned long long x, unsigned long long y) { return max(x, y); }
inline unsigned long long ullmin(unsigned long long x, unsigned long long y) { return min(x, y); }

// These take 32 or 64 bits, signed or not.
template <typename T>
inline int32_t __popc(T x) {
  return sizeof(T) == 8 ? __builtin_popcountll(x) : __builtin_popcount(x);
}

template <typename T>
inline int32_t __clz(T x) {
  if (sizeof(T) == 8) return x ? __builtin_clzll(x) : 64;
  return x ? __builtin_clz(x) : 32;
}

template <typename T>
inline int32_t __ffs(T x) {
  return __builtin_ffsll(x);
}

template <typename T>
inline auto __brev(T x) {
  AscendC::Std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t> bits = x, reversed = 0;
  for (size_t i = 0; i < 8 * sizeof(bits); ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

inline uint32_t __byte_perm(uint32_t x, uint32_t y, uint32_t selectors) {
  uint32_t bytes = 0;
  for (int i = 0; i < 4; ++i) {
    bytes |= ((uint64_t{y} << 32 | x) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return bytes;
}

// A CPU's caches are coherent, so only the checker tells these apart.
template <typename T>
inline T asc_ldca(const T* address) {
  return *address;
}

template <typename T>
inline T asc_ldcg(const T* address) {
  if constexpr (ascops::checker::kOn) {
    ascops::checker::scalar().LoadUncached(address, sizeof(T), sizeof(T) <= 8);
  }
  const ascops::checker::Allowed allowed;
  return *address;
}

template <typename T>
inline void asc_stcg(T* address, ascops::engine::Given<T> value) {
  *address = value;
}

template <typename T>
inline void asc_stwt(T* address, ascops::engine::Given<T> value) {
  *address = value;
}

#ifdef ASCOPS_CHECKED
namespace ascops::checker {
// Made only in a kernel that has one of the calls below.
template <int>
inline const bool kDropsLines = (drops_lines = true);
}  // namespace ascops::checker

template <int unused = 0>
inline void asc_dcci_single(void* address) {
  if (ascops::checker::kDropsLines<unused>) ascops::checker::threads().DropLines(address, false);
}

template <int unused = 0>
inline void asc_dcci_entire(void* address) {
  if (ascops::checker::kDropsLines<unused>) ascops::checker::threads().DropLines(address, true);
}
#else
inline void asc_dcci_single(void*) {}
inline void asc_dcci_entire(void*) {}
#endif

inline void asc_nop() {}
