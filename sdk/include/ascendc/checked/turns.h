// Cores that wait for each other through flags in global memory, and the order between tasks.
//
// Names: IB(Set|Wait) InitDetermineComputeWorkspace WaitPreBlock NotifyNextBlock
// Names: SetNextTaskStart WaitPreTaskEnd
#pragma once

#include "ascendc/checked/direct.h"
#include "ascendc/sync.h"
#include "ascendc/tensor.h"

namespace AscendC {
namespace detail {

constexpr int64_t kFlagWords = 8;

inline int64_t VectorCores() { return GetBlockNum() * GetSubBlockNum(); }

// The flags have a block each. `blocks` of them must fit in `scratch`.
inline int32_t* FlagAt(const GlobalTensor<int32_t>& flags, int64_t index,
                       const LocalTensor<int32_t>& scratch, int64_t blocks) {
  checker::scalar().Element(scratch.View(), blocks * kFlagWords - 1, sizeof(int32_t));
  return reinterpret_cast<int32_t*>(flags.View().data) + index * kFlagWords;
}

inline int32_t ReadFlag(const char* call, int32_t* flag) {
  return Direct(call, checker::Direct::kRead, flag, [](int32_t old) { return old; });
}

inline void WriteFlag(const char* call, int32_t* flag, int32_t value) {
  Direct(call, checker::Direct::kWrite, flag, [=](int32_t) { return value; });
}

// Waits for the flag to be `from`, and turns it over.
inline void TurnFlag(const char* call, const GlobalTensor<int32_t>& flags,
                     const LocalTensor<int32_t>& scratch, int32_t block, int32_t event,
                     int32_t from) {
  if ASCEND_IS_AIC
    return;
  checker::model().Limit("blockIdx", block, 0, VectorCores() - 1);
  checker::model().Limit("eventID", event, 0, INT32_MAX);
  int32_t* const flag = FlagAt(flags, event * VectorCores() + block, scratch, 1);
  PipeBarrier<PIPE_ALL>();
  while (ReadFlag(call, flag) != from) continue;
  WriteFlag(call, flag, 1 - from);
}

// A core counts its notifications in its flag's first word, and its waits in the second.
inline int32_t* OwnCounts(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch) {
  return FlagAt(flags, GetBlockIdx(), scratch, VectorCores() + 1);
}

}  // namespace detail

template <bool only_vector_cores = true>
inline void IBSet(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                  int32_t block, int32_t event) {
  static_assert(only_vector_cores, "ascops lacks IBSet<false>: it is for cube cores too");
  detail::TurnFlag("IBSet", flags, scratch, block, event, 0);
}

template <bool only_vector_cores = true>
inline void IBWait(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                   int32_t block, int32_t event) {
  static_assert(only_vector_cores, "ascops lacks IBWait<false>: it is for cube cores too");
  detail::TurnFlag("IBWait", flags, scratch, block, event, 1);
}

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& flags,
                                          const LocalTensor<int32_t>& scratch) {
  if ASCEND_IS_AIC
    return;
  int32_t* const counts = detail::OwnCounts(flags, scratch);
  for (int word = 0; word < 2; ++word)
    detail::WriteFlag("InitDetermineComputeWorkspace", counts + word, 0);
}

inline void WaitPreBlock(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch) {
  if ASCEND_IS_AIC
    return;
  int32_t* const counts = detail::OwnCounts(flags, scratch);
  const int32_t waits = detail::ReadFlag("WaitPreBlock", counts + 1) + 1;
  detail::WriteFlag("WaitPreBlock", counts + 1, waits);
  PipeBarrier<PIPE_ALL>();
  if (GetBlockIdx() == 0) return;
  while (detail::ReadFlag("WaitPreBlock", counts - detail::kFlagWords) < waits) continue;
}

inline void NotifyNextBlock(const GlobalTensor<int32_t>& flags,
                            const LocalTensor<int32_t>& scratch) {
  if ASCEND_IS_AIC
    return;
  int32_t* const counts = detail::OwnCounts(flags, scratch);
  PipeBarrier<PIPE_ALL>();
  detail::WriteFlag("NotifyNextBlock", counts, detail::ReadFlag("NotifyNextBlock", counts) + 1);
}

// These take effect only where a graph's kernels are fused into one, which never happens here.
template <pipe_t vector_pipe = PIPE_MTE3, pipe_t cube_pipe = PIPE_FIX, bool force = false>
inline void SetNextTaskStart() {}
template <bool force = false>
inline void WaitPreTaskEnd() {}

}  // namespace AscendC
