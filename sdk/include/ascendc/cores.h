// How cores share global memory: barriers, atomic copies and the scalar cache.
//
// The cpu back end runs one core after another on each thread, so only the checker has the first
// two, but for a Fixpipe that adds. A second launch does the work of either on every back end.
#pragma once

#include "ascendc/state.h"
#include "ascendc/tensor.h"

namespace AscendC {

template <bool only_vector_cores = true>
inline void SyncAll() {
  ASCOPS_CHECKED_ONLY("SyncAll: use a second launch", only_vector_cores);
  checker::sync().SyncAll(!only_vector_cores);
}

template <bool only_vector_cores = true>
inline void SyncAll(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                    int32_t cores = 0) {
  ASCOPS_CHECKED_ONLY("SyncAll: use a second launch", only_vector_cores);
  static_assert(only_vector_cores, "a SyncAll through global memory joins only vector cores");
  checker::sync().SyncAll(flags.View(), scratch.View(), cores);
}

template <uint8_t mode, pipe_t pipe>
inline void CrossCoreSetFlag(uint16_t id) {
  ASCOPS_CHECKED_ONLY("cross-core flags: use a second launch", mode);
  checker::sync().SetCrossFlag(mode, pipe, id);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
inline void CrossCoreWaitFlag(uint16_t id) {
  ASCOPS_CHECKED_ONLY("cross-core flags: use a second launch", mode);
  checker::sync().WaitCrossFlag(mode, pipe, id);
}

#define ASCOPS_SET_ATOMIC(Operation)                                                 \
  template <typename T>                                                              \
  inline void SetAtomic##Operation() {                                               \
    ASCOPS_CHECKED_ONLY("atomic copies: use a second launch", sizeof(T));            \
    checker::copies().SetAtomic(checker::Atomic::k##Operation, checker::kTypeOf<T>); \
  }

ASCOPS_SET_ATOMIC(Max)
ASCOPS_SET_ATOMIC(Min)
#undef ASCOPS_SET_ATOMIC

namespace detail::cpu {

// Only Fixpipe has them, so cpu/cube.h brings them.
template <typename T>
struct AtomicAdds {
  static constexpr bool kExist = false;
};

}  // namespace detail::cpu

template <typename T>
inline void SetAtomicAdd() {
  if constexpr (detail::cpu::AtomicAdds<T>::kExist) {
    detail::cpu::AtomicAdds<T>::Begin();
  } else {
    ASCOPS_CHECKED_ONLY("atomic copies: use a second launch", sizeof(T));
    checker::copies().SetAtomic(checker::Atomic::kAdd, checker::kTypeOf<T>);
  }
}

inline void DisableDmaAtomic() {
  if constexpr (checker::kOn) checker::copies().SetAtomic(checker::Atomic::kNone, {});
  if constexpr (!checker::kOn) ascops::engine::core.adds = false;
}

inline void SetAtomicNone() { DisableDmaAtomic(); }

inline void InitSocState() {
  if constexpr (!checker::kOn) DisableDmaAtomic();
  if constexpr (checker::kOn) checker::vector().InitState();
  if constexpr (ascops::engine::kKeepsState) ascops::engine::ResetState();
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine lines, DcciDst target = DcciDst::CACHELINE_OUT>
inline void DataCacheCleanAndInvalid([[maybe_unused]] const GlobalTensor<T>& tensor) {
  if constexpr (checker::kOn && target != DcciDst::CACHELINE_UB) {
    checker::scalar().CleanCache(lines == CacheLine::SINGLE_CACHE_LINE ? tensor.View().data
                                                                       : nullptr);
  }
}

}  // namespace AscendC
