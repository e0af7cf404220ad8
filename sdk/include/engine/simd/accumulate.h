// The step of a long sum whose accumulators fill nearly all the vector registers.
#pragma once

#include "engine/simd.h"

namespace ascops::simd {

// sums += a * b. Left to itself, g++ passes the sums from one register to another on x86, and loads
// far ahead on Arm. Either way it then has too few registers.
template <typename V, int count>
__attribute__((always_inline)) inline void Accumulate(V (&sums)[count], float a,
                                                      const V (&b)[count]) {
  const V factor = Splat<V>(a);
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
#if defined(ASCOPS_ISA_AVX512) || defined(ASCOPS_ISA_AVX2)
    V sum = sums[i];
    asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(factor), "v"(b[i]));
    sums[i] = sum;
#else
    sums[i] = Fma(factor, b[i], sums[i]);
#endif
  }
#ifdef ASCOPS_ISA_NEON
  asm volatile("");
#endif
}

}  // namespace ascops::simd
