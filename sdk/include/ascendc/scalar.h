// Arithmetic on scalars, the limits of each type, and the chip's constants.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {

constexpr int32_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256, MAX_REPEAT_TIMES = 255,
                  DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8;

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return 248 << 10; }  // Only the 950 has this call.

constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

template <int bit>
inline int64_t GetBitCount(uint64_t value) {
  return __builtin_popcountll(bit ? value : ~value);
}

// The place of the lowest such bit, or -1.
template <int bit>
inline int64_t GetSFFValue(uint64_t value) {
  return __builtin_ffsll(bit ? value : ~value) - 1;
}

inline int64_t CountLeadingZero(uint64_t value) { return value ? __builtin_clzll(value) : 64; }

inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <int bit>
inline int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<bit>(value);
}

template <int bit>
inline int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<bit>(value);
}

inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <typename T>
class NumericLimits {
  static constexpr bool kFloat = detail::kIsFloat<T>;
  static constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(T) - 1);
  static constexpr uint64_t kLeastNormal = 1 << (sizeof(T) == 4            ? 23
                                                 : Std::is_same_v<T, half> ? 10
                                                                           : 7);
  static constexpr uint64_t kInfinity = kSign - kLeastNormal;
  static constexpr uint64_t kMost = kFloat ? kInfinity - 1 : kSign - 1 + (T(-1) < T(0) ? 0 : kSign);
  static constexpr uint64_t kLowest = kFloat ? kSign | kMost : ~kMost;

 public:
#define ASCOPS_LIMIT(Name, exists, bits)                                      \
  static constexpr T Name() {                                                 \
    static_assert(detail::kIsNumber<T> && exists, "this type has no " #Name); \
    return ascops::simd::BitCast<T>(checker::Bits<sizeof(T)>(bits));          \
  }                                                                           \
  static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }

  ASCOPS_LIMIT(Max, true, kMost)
  ASCOPS_LIMIT(Lowest, true, kLowest)
  ASCOPS_LIMIT(Min, true, kFloat ? kLeastNormal : kLowest)
  ASCOPS_LIMIT(DeNormMin, kFloat, 1)
  ASCOPS_LIMIT(Infinity, kFloat, kInfinity)
  ASCOPS_LIMIT(NegativeInfinity, kFloat, kSign | kInfinity)
  ASCOPS_LIMIT(QuietNaN, kFloat, kInfinity | kLeastNormal / 2)
  ASCOPS_LIMIT(SignalingNaN, kFloat, kInfinity | kLeastNormal / 4)
#undef ASCOPS_LIMIT
};

}  // namespace AscendC
