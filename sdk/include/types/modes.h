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

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

enum class ReduceType : uint8_t { SUM, MAX, MIN };

// The 950 flushes the subnormals of these calls to zero, unless the algorithm ends in FTZ_FALSE.
#define ASCOPS_CONFIG(Name, NAME, ...)           \
  enum class Name##Algo{INTRINSIC, __VA_ARGS__}; \
  struct Name##Config {                          \
    Name##Algo algo = Name##Algo::INTRINSIC;     \
  };                                             \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG{};

ASCOPS_CONFIG(Div, DIV, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
              PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
ASCOPS_CONFIG(Exp, EXP, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ASCOPS_CONFIG(Ln, LN, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ASCOPS_CONFIG(Log, LOG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ASCOPS_CONFIG(Reciprocal, RECIPROCAL, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ASCOPS_CONFIG(Rsqrt, RSQRT, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
              PRECISION_1ULP_FTZ_FALSE)
ASCOPS_CONFIG(Sqrt, SQRT, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
              PRECISION_1ULP_FTZ_FALSE)
#undef ASCOPS_CONFIG

}  // namespace AscendC
