// SIMT threads on a CPU: their launch, ids, barriers and atomics.
//
// On the cpu back end a block is one thread wide, whatever the launch asks for. A loop that strides
// by blockDim is then a plain loop, which the compiler vectorises, and a barrier has nobody to wait
// for. The checker runs every thread that was asked for.
#pragma once

#include "ascendc/language.h"
#include "engine/simd.h"
#include "model/hooks.h"
#include "types/traits.h"

#ifdef ASCOPS_CHECKED
#include "model/volatile.h"
#endif

#define __simt_vf__ __aicore__
#define __simt_callee__ __aicore__
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
// No attribute can carry a number to run time, so the checker moves this one into the function's
// body before it compiles, as a call of LaunchBound.
#ifndef ASCOPS_CHECKED
#define __launch_bounds__(threads)
#endif

struct dim3 {
  constexpr dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1)
      : x(width), y(height), z(depth) {}

  uint32_t x, y, z;
};

inline constexpr int32_t warpSize = 32;
#ifdef ASCOPS_CHECKED
namespace ascops::checker {
// In one piece, so that the checker can tell a read of them outside a thread.
inline dim3 ids[4];
inline const bool kIdsAreWatched = (thread_ids = ids);
// Whether any kernel that is built with this one starts threads.
inline bool has_simt = false;
template <auto function>
inline const bool kMarksSimt = (has_simt = true);
}  // namespace ascops::checker
inline constexpr dim3 &threadIdx = ascops::checker::ids[0], &blockDim = ascops::checker::ids[1];
inline constexpr dim3 &blockIdx = ascops::checker::ids[2], &gridDim = ascops::checker::ids[3];
#else
ASCOPS_PER_CORE dim3 blockIdx{0, 0, 0};
ASCOPS_PER_CORE dim3 gridDim{1, 1, 1};
inline constexpr dim3 threadIdx{0, 0, 0};
inline constexpr dim3 blockDim{1, 1, 1};
#endif

namespace ascops::engine {

template <auto function, typename... Argument>
inline void RunBlock([[maybe_unused]] dim3 threads, Argument... arguments) {
#ifdef ASCOPS_CHECKED
  static_cast<void>(&checker::kMarksSimt<function>);
  blockDim = threads;
  auto thread = [&] { function(arguments...); };
  ascops::checker::threads().RunThreads(
      &blockDim.x, &threadIdx.x,
      [](void* closure) { (*static_cast<decltype(thread)*>(closure))(); }, &thread);
#else
  function(arguments...);
#endif
}

}  // namespace ascops::engine

template <auto function, typename... Argument>
inline void asc_vf_call(dim3 threads, Argument... arguments) {
  blockIdx = dim3(AscendC::GetBlockIdx(), 0, 0);
  gridDim = dim3(AscendC::GetBlockNum());
  ascops::engine::RunBlock<function>(threads, arguments...);
}

namespace AscendC {
using ::asc_vf_call;
}

inline void asc_syncthreads() {
  if constexpr (ascops::checker::kOn) ascops::checker::threads().SyncThreads();
}

inline void asc_threadfence_block() {
  if constexpr (ascops::checker::kOn) ascops::checker::threads().Fence(false);
}

inline void asc_threadfence() {
  if constexpr (ascops::checker::kOn) {
    ascops::checker::threads().Fence(true);
  } else {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  }
}

namespace ascops::engine {

// A parameter of this type takes no part in deducing T.
template <typename T>
using Given = AscendC::Std::conditional_t<true, T, void>;

// *address = update(*address), returning the old value. Other cores run on other threads.
template <typename T, typename Update>
inline T AtomicUpdate(T* address, Update update) {
  if constexpr (checker::kOn) {
    checker::scalar().Update(address, sizeof(T));
    bool unchanged;
    const T old = [&] {
      const checker::Allowed allowed;
      const T before = *address, after = *address = update(before);
      using Bits = checker::Bits<sizeof(T)>;
      unchanged = simd::BitCast<Bits>(before) == simd::BitCast<Bits>(after);
      return before;
    }();
    if (unchanged) checker::threads().Unchanged(address);
    return old;
  } else {
    using AscendC::Std::conditional_t;
    using Bits =
        conditional_t<sizeof(T) == 2, uint16_t, conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
    Bits* const word = reinterpret_cast<Bits*>(address);
    Bits old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(word, &old,
                                        simd::BitCast<Bits>(update(simd::BitCast<T>(old))), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return simd::BitCast<T>(old);
  }
}

}  // namespace ascops::engine
