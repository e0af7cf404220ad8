// What each call of the high-level library takes and needs. Kernels and host code both read this.
#pragma once

#include <stdint.h>

// The call; its types on the 910B and on the 950; its need of temporary space; and whether its
// result may lie on its source. Forms of one call that differ in these have a row each,
// which ends in the name that findings show.
// clang-format off
#define ASCOPS_CONTRACTS(X) \
  X(Sin,               kFloats,          kFloats,                  kSure,   false) \
  X(Cos,               kFloats,          kFloats,                  kSure,   false) \
  X(Tan,               kFloats,          kFloats,                  kSure,   false) \
  X(SinCos,            0,                kFloats,                  kMaybe,  false) \
  X(Asin,              kFloats,          kFloats,                  kSure,   false) \
  X(Acos,              kFloats,          kFloats,                  kSure,   false) \
  X(Atan,              kFloats,          kFloats,                  kSure,   false) \
  X(Sinh,              kFloats,          kFloats,                  kSure,   false) \
  X(Cosh,              kFloats,          kFloats,                  kSure,   false) \
  X(Tanh,              kFloats,          kFloats,                  kSure,   false) \
  X(Asinh,             kFloats,          kFloats,                  kSure,   false) \
  X(Acosh,             kFloats,          kFloats,                  kMaybe,  false) \
  X(Atanh,             kFloats,          kFloats,                  kSure,   false) \
  X(Exp,               kFloats,          kFloats,                  kMaybe,  false) \
  X(Log,               kFloats,          kFloats,                  kNone,   false) \
  X(Log2,              kFloats,          kFloats,                  kIfHalf, false) \
  X(Log10,             kFloats,          kFloats,                  kNone,   false) \
  X(Power,             kFloats | kInt32, kReals | kIntegers,       kSure,   false) \
  X(Erf,               kFloats,          kFloats,                  kSure,   false) \
  X(Erfc,              kFloats,          kFloats,                  kSure,   false) \
  X(Lgamma,            kFloats,          kFloats,                  kSure,   false) \
  X(Digamma,           kFloats,          kFloats,                  kSure,   false) \
  X(Floor,             kFloats,          kFloats,                  kIfHalf, false) \
  X(Ceil,              kFloats,          kFloats,                  kIfHalf, false) \
  X(Round,             kFloats,          kFloats,                  kIfHalf, true) \
  X(Trunc,             kFloats,          kFloats,                  kIfHalf, true) \
  X(Rint,              0,                kFloats,                  kNone,   false) \
  X(Frac,              kFloats,          kFloats,                  kIfHalf, false) \
  X(Fmod,              kFloats,          kFloats,                  kMaybe,  false) \
  X(Hypot,             0,                kReals,                   kMaybe,  false) \
  X(Fma,               0,                kFloats,                  kNone,   false) \
  X(Axpy,              kFloats,          kFloats,                  kMaybe,  false) \
  X(Sign,              kFloats,          kFloats | kInt64,         kSure,   false) \
  X(Clamp,             0,                kNumbers,                 kNone,   false) \
  X(ClampMax,          kFloats,          kFloats,                  kMaybe,  false) \
  X(ClampMin,          kFloats,          kFloats,                  kMaybe,  false) \
  X(IsNan,             0,                kFloats,                  kNone,   false) \
  X(IsInf,             0,                kFloats,                  kNone,   false) \
  X(IsFinite,          0,                kReals,                   kNone,   false) \
  X(LogicalNot,        0,                kNumbers | kBool,         kNone,   false) \
  X(LogicalAnd,        0,                kNumbers | kBool,         kNone,   false) \
  X(LogicalOr,         0,                kNumbers | kBool,         kNone,   false) \
  X(LogicalXor,        0,                kNumbers | kBool,         kNone,   false) \
  X(LogicalAnds,       0,                kNumbers | kBool,         kNone,   false) \
  X(LogicalOrs,        0,                kNumbers | kBool,         kNone,   false) \
  X(BitwiseNot,        0,                kIntegers | kLongs,       kNone,   false) \
  X(BitwiseAnd,        0,                kIntegers | kLongs,       kNone,   false) \
  X(BitwiseOr,         0,                kIntegers | kLongs,       kNone,   false) \
  X(BitwiseXor,        0,                kIntegers | kLongs,       kNone,   false) \
  X(Xor,               kShorts,          kShorts,                  kSure,   false) \
  X(Where,             0,                kNumbers | kBool,         kNone,   false) \
  X(CumSum,            kFloats,          kFloats,                  kMaybe,  true) \
  X(Sigmoid,           kFloats,          kFloats,                  kMaybe,  false) \
  X(Silu,              kFloats,          kFloats,                  kNone,   false) \
  X(Swish,             kFloats,          kFloats,                  kNone,   false) \
  X(Gelu,              kFloats,          kFloats,                  kSure,   true) \
  X(FasterGelu,        kFloats,          kFloats,                  kSure,   true) \
  X(FasterGeluV2,      kFloats,          kFloats,                  kSure,   true) \
  X(GeGLU,             kFloats,          kFloats,                  kIfHalf, false) \
  X(SwiGLU,            kFloats,          kFloats,                  kIfHalf, false) \
  X(ReGlu,             kReals,           kReals,                   kIfHalf, false) \
  X(ReduceSum,         kFloat,           kFloat | kWords | kLongs, kMaybe,  false) \
  X(ReduceMax,         kFloats,          kNumbers,                 kMaybe,  false) \
  X(ReduceMin,         kFloats,          kNumbers,                 kMaybe,  false) \
  X(ReduceMean,        kFloat,           kFloat,                   kMaybe,  false) \
  X(ReduceProd,        kFloat,           kFloat,                   kMaybe,  false) \
  X(ReduceAny,         kFloat | kUint8,  kFloat | kUint8,          kMaybe,  false) \
  X(ReduceAll,         kFloat | kUint8,  kFloat | kUint8,          kMaybe,  false) \
  X(ReduceXorSum,      kInt16,           kInt16,                   kMaybe,  false) \
  X(Sum,               kFloats,          kFloats,                  kMaybe,  false) \
  X(Mean,              kFloats,          kFloats,                  kMaybe,  false) \
  X(Broadcast,         kFloats | kBytes, kAnyType,                 kMaybe,  false) \
  X(Arange,            kSigned,          kSigned | kInt64,         kNone,   false) \
  X(SoftMax,           kFloats,          kFloats,                  kSure,   true) \
  X(LogSoftMax,        kFloats,          kFloats,                  kSure,   false) \
  X(SimpleSoftMax,     kFloats,          kFloats,                  kMaybe,  true) \
  X(SoftmaxGrad,       kFloats,          kFloats,                  kSure,   true) \
  X(SoftmaxGradFront,  kFloats,          kFloats,                  kSure,   true) \
  X(SoftmaxFlashV2,    kFloats,          kFloats,                  kSure,   true) \
  X(AdjustSoftMaxRes,  kFloats,          kFloats,                  kNone,   true) \
  X(LayerNorm,         kFloats,          kFloats,                  kMaybe,  true) \
  X(LayerNormWithRstd, kFloats,          kReals,                   kMaybe,  false, "LayerNorm") \
  X(Normalize,         kFloats,          kReals,                   kMaybe,  false) \
  X(RmsNorm,           kFloats,          kFloats,                  kMaybe,  true) \
  X(BatchNorm,         kFloats,          kFloats,                  kMaybe,  true) \
  X(GroupNorm,         kFloats,          kFloats,                  kMaybe,  true) \
  X(DeepNorm,          kFloats,          kFloats,                  kMaybe,  false) \
  X(LayerNormGrad,     kFloats,          kFloats,                  kMaybe,  true) \
  X(LayerNormGradBeta, kFloats,          kFloats,                  kMaybe,  true) \
  X(WelfordUpdate,     kFloats,          kReals,                   kMaybe,  false) \
  X(WelfordFinalize,   kFloat,           kFloat,                   kMaybe,  false) \
  X(DropOut,           kFloats,          kReals,                   kMaybe,  true) \
  X(Select,            kFloats,          kFloats,                  kMaybe,  true) \
  X(Pad,               kMiddle,          kMiddle,                  kMaybe,  true) \
  X(UnPad,             kMiddle,          kMiddle,                  kMaybe,  true) \
  X(SortOfRecords,     kFloats,          kFloats,                  kNone,   false, "Sort") \
  X(SortByMerging,     0,                kFloats,                  kMaybe,  false, "Sort by merging") \
  X(SortByRadix,       0,                kNumbers,                 kMaybe,  false, "Sort by radix") \
  X(Extract,           kFloats,          kFloats,                  kNone,   true) \
  X(TopKByMerging,     kFloats,          kFloats,                  kSure,   false, "TopK") \
  X(TopKByRadix,       0,                kNumbers,                 kMaybe,  false, "TopK by radix")
// clang-format on

namespace ascops::highlevel {

// The vendor's pages give no sizes. So a call is refused for want of space only if no way of making
// it from the 910B's basic calls could do without: that need is kSure.
enum class Need : uint8_t { kNone, kMaybe, kSure, kIfHalf };

// In bytes. A call leaves up to `most` of them undefined.
struct Space {
  uint32_t least, most;
};

// The pages reckon the least space for one repeat of elements.
constexpr Space SpaceFor(Need need, int64_t elements, uint32_t element_bytes) {
  if (need == Need::kIfHalf) need = element_bytes == 2 ? Need::kSure : Need::kNone;
  if (need == Need::kNone) return {0, 0};
  const uint32_t least = need == Need::kSure ? 256 : 0;
  const int64_t bytes = (elements * element_bytes + 31) / 32 * 32;
  return {least, bytes < least ? least : bytes > INT32_MAX ? INT32_MAX / 32 * 32 : uint32_t(bytes)};
}

// A call that is not element-wise is sure to use no more than for this many elements.
constexpr int64_t kFewElements = 1;

#define ASCOPS_NEED(Name, on_910b, on_950, need, ...) constexpr Need k##Name##Need = Need::need;
ASCOPS_CONTRACTS(ASCOPS_NEED)
#undef ASCOPS_NEED

}  // namespace ascops::highlevel
