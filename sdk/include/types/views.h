// Where data lies and who moves it: the plain types under tensors, queues and events.
#pragma once

#include <stdint.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_MTE1, PIPE_M, PIPE_FIX, PIPE_ALL };

namespace AscendC {

enum class TPosition : int32_t {
  GM,
  VECIN,
  VECOUT,
  VECCALC,
  CO2,
  A1,
  B1,
  C1,
  TSCM,
  A2,
  B2,
  C2,
  CO1,
  C2PIPE2GM,
  MAX,
  LCM = VECCALC,
};
using QuePosition = TPosition;

namespace detail {

constexpr int kPipes = PIPE_ALL;

constexpr int EventNumber(pipe_t sets, pipe_t waits) { return kPipes * sets + waits; }

constexpr bool OnCube(TPosition position) { return position >= TPosition::A1; }

// Where the buffers lie of a queue from one position to another.
constexpr TPosition HomeOf(TPosition from, TPosition to) {
  return from != TPosition::CO1 && (from == TPosition::GM || OnCube(to)) ? to : from;
}

// The two ends of a TQue at a position.
constexpr TPosition SourceOf(TPosition position) {
  using P = TPosition;
  if (position == P::A2) return P::A1;
  if (position == P::B2) return P::B1;
  if (position == P::C2 || position == P::C2PIPE2GM) return P::C1;
  return position == P::VECIN || (OnCube(position) && position != P::CO1) ? P::GM : position;
}

constexpr TPosition DestinationOf(TPosition position) {
  if (position == TPosition::CO1) return TPosition::CO2;
  return position == TPosition::VECOUT ? TPosition::GM : position;
}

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
  MTE2_MTE1 = detail::EventNumber(PIPE_MTE2, PIPE_MTE1),
  MTE1_MTE2 = detail::EventNumber(PIPE_MTE1, PIPE_MTE2),
  MTE1_M = detail::EventNumber(PIPE_MTE1, PIPE_M),
  M_MTE1 = detail::EventNumber(PIPE_M, PIPE_MTE1),
  M_FIX = detail::EventNumber(PIPE_M, PIPE_FIX),
  FIX_M = detail::EventNumber(PIPE_FIX, PIPE_M),
  MTE1_FIX = detail::EventNumber(PIPE_MTE1, PIPE_FIX),
  FIX_MTE1 = detail::EventNumber(PIPE_FIX, PIPE_MTE1),
  MTE2_M = detail::EventNumber(PIPE_MTE2, PIPE_M),
  M_MTE2 = detail::EventNumber(PIPE_M, PIPE_MTE2),
  MTE3_MTE1 = detail::EventNumber(PIPE_MTE3, PIPE_MTE1),
  MTE1_MTE3 = detail::EventNumber(PIPE_MTE1, PIPE_MTE3),
  MTE2_FIX = detail::EventNumber(PIPE_MTE2, PIPE_FIX),
  FIX_MTE2 = detail::EventNumber(PIPE_FIX, PIPE_MTE2),
  FIX_MTE3 = detail::EventNumber(PIPE_FIX, PIPE_MTE3),
  FIX_S = detail::EventNumber(PIPE_FIX, PIPE_S),
  M_S = detail::EventNumber(PIPE_M, PIPE_S),
  FIX_FIX = detail::EventNumber(PIPE_FIX, PIPE_FIX),
  M_V = detail::EventNumber(PIPE_M, PIPE_V),
  V_M = detail::EventNumber(PIPE_V, PIPE_M),
  MTE1_V = detail::EventNumber(PIPE_MTE1, PIPE_V),
  V_MTE1 = detail::EventNumber(PIPE_V, PIPE_MTE1),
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
