// The SIMD layer of this build: the only code that knows an instruction set.
#pragma once

#if defined(ASCOPS_ISA_AVX512)
#include "engine/simd/avx512.h"
#elif defined(ASCOPS_ISA_AVX2)
#include "engine/simd/avx2.h"
#elif defined(ASCOPS_ISA_NEON)
#include "engine/simd/neon.h"
#else
#include "engine/simd/vec.h"
#endif

namespace ascops::simd {

// The floats in a vector register.
#if defined(ASCOPS_ISA_AVX512)
constexpr int kLanes = 16;
#elif defined(ASCOPS_ISA_AVX2)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

#if defined(ASCOPS_ISA_AVX512) || defined(ASCOPS_ISA_NEON)
constexpr int kRegisters = 32;
#else
constexpr int kRegisters = 16;
#endif

using Floats = Vec<float, kLanes>;

// Makes streamed writes visible to other threads.
inline void FinishStreams() {
#if defined(ASCOPS_ISA_AVX512) || defined(ASCOPS_ISA_AVX2)
  _mm_sfence();
#endif
}

}  // namespace ascops::simd
