// How a thread's arithmetic rounds, and whether it flushes subnormals to zero.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>

inline uint64_t FloatMode() { return _mm_getcsr(); }
inline void SetFloatMode(uint64_t mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
inline uint64_t FloatMode() {
  uint64_t mode;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
inline void SetFloatMode(uint64_t mode) { asm volatile("msr fpcr, %0" ::"r"(mode)); }
#else
#include <cfenv>

inline uint64_t FloatMode() { return std::fegetround(); }
inline void SetFloatMode(uint64_t mode) { std::fesetround(mode); }
#endif
