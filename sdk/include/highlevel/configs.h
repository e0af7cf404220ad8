// The settings that kernels and host code share.
//
// Names: (Sin|Cos|Atan|Tanh|Erf|Power|Fmod)(Config|Algo) ReducePattern
// Names: Sort(Config|Type) TopK(Config|Mode|Algo|Order)
// Names: (SinCos|Rint|Fma|Clamp|IsNan|IsInf|Logical\w+|Bitwise\w+)Config
#pragma once

#include <stdint.h>

namespace AscendC {

// The vendor's algorithms differ in speed and accuracy. Here each call has one, as accurate as the
// best of them, so the choice has no effect on results.
#define ASCOPS_ALGORITHMS(Name, default_config, usual, other) \
  enum class Name##Algo{usual, other};                        \
  struct Name##Config {                                       \
    Name##Algo algo = Name##Algo::usual;                      \
  };                                                          \
  inline constexpr Name##Config default_config{};

ASCOPS_ALGORITHMS(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCOPS_ALGORITHMS(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCOPS_ALGORITHMS(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
ASCOPS_ALGORITHMS(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
ASCOPS_ALGORITHMS(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
ASCOPS_ALGORITHMS(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)
#undef ASCOPS_ALGORITHMS

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};

// The pages reserve the one field of these: it has no effect.
#define ASCOPS_RESERVED(Name, NAME) \
  struct Name##Config {             \
    bool isReuseSource;             \
  };                                \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG{};

ASCOPS_RESERVED(SinCos, SINCOS)
ASCOPS_RESERVED(Rint, RINT)
ASCOPS_RESERVED(Fma, FMA)
ASCOPS_RESERVED(Clamp, CLAMP)
ASCOPS_RESERVED(IsNan, IS_NAN)
ASCOPS_RESERVED(IsInf, IS_INF)
ASCOPS_RESERVED(LogicalNot, LOGICAL_NOT)
ASCOPS_RESERVED(LogicalAnd, LOGICAL_AND)
ASCOPS_RESERVED(LogicalOr, LOGICAL_OR)
ASCOPS_RESERVED(LogicalXor, LOGICAL_XOR)
ASCOPS_RESERVED(BitwiseNot, BITWISE_NOT)
ASCOPS_RESERVED(BitwiseAnd, BITWISE_AND)
ASCOPS_RESERVED(BitwiseOr, BITWISE_OR)
ASCOPS_RESERVED(BitwiseXor, BITWISE_XOR)
#undef ASCOPS_RESERVED

struct LogicalAndsConfig {
  bool isReuseSource;
  int8_t scalarTensorIndex;
};
inline constexpr LogicalAndsConfig DEFAULT_LOGICAL_ANDS_CONFIG{false, 1};

struct LogicalOrsConfig {
  bool isReuseSource;
  int8_t scalarTensorIndex;
};
inline constexpr LogicalOrsConfig DEFAULT_LOGICAL_ORS_CONFIG{false, 1};

// Both algorithms are stable, so the choice only limits the types.
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
  bool hasSrcIndex = false, hasDstIndex = false;  // Only host code is told these.
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG{};

enum TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
  TopKAlgo algo = TopKAlgo::MERGE_SORT;
  TopKOrder order = TopKOrder::UNSET;
  bool sorted = true;
};
inline constexpr TopKConfig defaultTopKConfig{};

// clang-format off
enum class ReducePattern : uint32_t {
  AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA,
  RAR, RARA, RARAR, RARARA, RARARAR, RARARARA,
};
// clang-format on

}  // namespace AscendC
