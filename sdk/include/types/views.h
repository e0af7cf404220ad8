// Where data lies and who moves it: the plain types under tensors, queues and events.
#pragma once

#include <stdint.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };

namespace AscendC {

enum class TPosition : int32_t { GM, VECIN, VECOUT, VECCALC, MAX, LCM = VECCALC };
using QuePosition = TPosition;

namespace detail {

constexpr int kPipes = PIPE_ALL;

constexpr int EventNumber(pipe_t sets, pipe_t waits) { return kPipes * sets + waits; }

}  // namespace detail

enum class HardEvent : uint8_t {
  S_V = detail::EventNumber(PIPE_S, PIPE_V),
  S_MTE2 = detail::EventNumber(PIPE_S, PIPE_MTE2),
  S_MTE3 = detail::EventNumber(PIPE_S, PIPE_MTE3),
  V_S = detail::EventNumber(PIPE_V, PIPE_S),
  V_V = detail::EventNumber(PIPE_V, PIPE_V),
  V_MTE2 = detail::EventNumber(PIPE_V, PIPE_MTE2),
  V_MTE3 = detail::EventNumber(PIPE_V, PIPE_MTE3),
  MTE2_S = detail::EventNumber(PIPE_MTE2, PIPE_S),
  MTE2_V = detail::EventNumber(PIPE_MTE2, PIPE_V),
  MTE2_MTE3 = detail::EventNumber(PIPE_MTE2, PIPE_MTE3),
  MTE3_S = detail::EventNumber(PIPE_MTE3, PIPE_S),
  MTE3_V = detail::EventNumber(PIPE_MTE3, PIPE_V),
  MTE3_MTE2 = detail::EventNumber(PIPE_MTE3, PIPE_MTE2),
};

namespace detail {

constexpr HardEvent EventOf(pipe_t from, pipe_t to) {
  return HardEvent(from == PIPE_ALL || to == PIPE_ALL ? -1 : EventNumber(from, to));
}

constexpr uint32_t kBlockBytes = 32;

constexpr uint32_t RoundUp(uint32_t bytes, uint32_t multiple) {
  return (bytes + multiple - 1) / multiple * multiple;
}

// How many elements of a tensor share one T: two, of the 4-bit types.
template <typename T>
constexpr uint32_t kPacked = 1;

// What a LocalTensor is, whatever its element type.
struct LocalView {
  uint8_t* data = nullptr;
  uint32_t bytes = 0;
  // Which of its queue's buffers the view lies in, or the checker's handle. It is mutable because
  // g++ keeps a const object in memory, not in registers, unless it has such a member.
  mutable uint32_t buffer = 0;
};

struct GlobalView {
  uint8_t* data = nullptr;
  uint64_t bytes = 0;  // 0 when the kernel did not say.
  bool cached = true;
  uint8_t element_bytes = 1;
  uint8_t type = 0;  // The checker's Type.
};

// Every form of copy, in bytes. A pitch runs from one row's start to the next row's.
struct Rows {
  int64_t count;
  int64_t bytes;
  int64_t dst_pitch;
  int64_t src_pitch;
  bool counted = false;  // DataCopy was given a count, and no blockCount and blockLen.
};

}  // namespace detail
}  // namespace AscendC
