// The modes that calls on tensors and calls on registers share.
#pragma once

#include <stdint.h>

namespace AscendC {

// UNKNOWN is for a register cast that cannot round.
enum class RoundMode : int8_t {
  UNKNOWN = -1,
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
};

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };

enum class ReduceType : uint8_t { SUM, MAX, MIN };

}  // namespace AscendC
