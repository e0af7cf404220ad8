// What AscendC has no call for, and a CPU's compiler gains from knowing. On a chip it is nothing.
#pragma once

#include "kernel_operator.h"

namespace ascops {

// Whether the compiler joins the calls of a small step into one pass through registers.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
constexpr bool kJoinsSteps = true;
// Four vectors, so that a step's values seldom outnumber the registers; and whole cache lines.
constexpr int32_t kJoinedStep = simd::kLanes < 16 ? 32 : 64;
#else
constexpr bool kJoinsSteps = false;
constexpr int32_t kJoinedStep = 64;
#endif

// Says that nothing will read the whole of a TBuf as it now is.
__aicore__ inline void Forget([[maybe_unused]] const AscendC::LocalTensor<float>& buffer) {
#ifdef ASCOPS_PER_CORE
  if constexpr (checker::kOn) {
    checker::buffers().Forget(buffer.View());
  } else {
    engine::Discard(buffer.Data());
  }
#endif
}

// The same for the first bytes of a part of any buffer.
template <int32_t kBytes, typename T>
__aicore__ inline void ForgetStart([[maybe_unused]] const AscendC::LocalTensor<T>& part) {
#ifdef ASCOPS_PER_CORE
  if constexpr (kJoinsSteps && kBytes > 0) engine::Discard<kBytes>(part.Data());
#endif
}

// Stands for the start of a buffer whose values matter to one function alone. On `cpu` it is that
// function's own memory, so a store that nothing reads is never made.
template <int32_t kBytes>
struct OwnRoom {
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
  template <typename T>
  AscendC::LocalTensor<T> For(const AscendC::LocalTensor<T>&) {
    return AscendC::LocalTensor<T>({bytes, kBytes});
  }

  alignas(64) uint8_t bytes[kBytes < engine::kDiscardBytes ? engine::kDiscardBytes : kBytes];
#else
  template <typename T>
  __aicore__ inline AscendC::LocalTensor<T> For(const AscendC::LocalTensor<T>& buffer) {
    return buffer;
  }
#endif
};

}  // namespace ascops

// A precondition, in words. The checker and a chip test it; `cpu` has no assertions.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
#define EXPECT(condition, words) static_cast<void>(sizeof(condition))
#else
#define EXPECT(condition, words) ascendc_assert(condition, words)
#endif
