// What AscendC has no call for, and a CPU's compiler gains from knowing. On a chip it is nothing.
#pragma once

#include "kernel_operator.h"

namespace ascops {

// Whether the compiler joins the calls of a small step into one pass through registers.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
constexpr bool kJoinsSteps = true;
#else
constexpr bool kJoinsSteps = false;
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

// Says that these elements will be read soon. They need not exist.
template <int32_t kCount, typename T>
__aicore__ inline void Foresee([[maybe_unused]] GM_ADDR array, [[maybe_unused]] int64_t offset) {
#ifdef ASCOPS_PER_CORE
  if constexpr (kJoinsSteps) engine::Prefetch<kCount * sizeof(T)>(array, offset * sizeof(T));
#endif
}

}  // namespace ascops

// A precondition, in words. The checker and a chip test it; `cpu` has no assertions.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
#define EXPECT(condition, words) static_cast<void>(sizeof(condition))
#else
#define EXPECT(condition, words) ascendc_assert(condition, words)
#endif
