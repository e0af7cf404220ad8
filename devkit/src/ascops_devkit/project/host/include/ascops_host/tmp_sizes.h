// What host code asks about the high-level library: how much temporary space a call needs.
#pragma once

#include "ascops_host/library_tilings.h"
#include "ascops_host/platform.h"
#include "ascops_host/types.h"
#include "highlevel/configs.h"
#include "highlevel/contracts.h"

namespace ascops::highlevel {

inline void Tell(Need need, int64_t elements, uint32_t element_bytes, uint32_t& most,
                 uint32_t& least) {
  const Space space = SpaceFor(need, elements < 1 ? 1 : elements, element_bytes);
  most = space.most, least = space.least;
}

// The space as a multiple of the source's size, and bytes more.
inline void TellFactor(Need need, uint32_t element_bytes, uint32_t& factor, uint32_t& extra) {
  factor = SpaceFor(need, 1, element_bytes).most > 0, extra = 0;
}

// For a call that is not element-wise, the least and the most are the same.
inline uint32_t Fixed(Need need, uint32_t element_bytes) {
  return SpaceFor(need, kFewElements, element_bytes).most;
}

}  // namespace ascops::highlevel

namespace AscendC {

namespace highlevel = ascops::highlevel;

// The sizes are the same for both chips and for every config, and isReuseSource saves none. So
// those arguments have no names. The rest of the macro's arguments are a first parameter.
#define ASCOPS_SIZES_AS(Name, Call, ...)                                                         \
  inline void Get##Name##MaxMinTmpSize(__VA_ARGS__ const ge::Shape& shape, uint32_t bytes, bool, \
                                       uint32_t& most, uint32_t& least) {                        \
    highlevel::Tell(highlevel::k##Call##Need, shape.GetShapeSize(), bytes, most, least);         \
  }                                                                                              \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ uint32_t bytes, uint32_t& factor,       \
                                             uint32_t& extra) {                                  \
    highlevel::TellFactor(highlevel::k##Call##Need, bytes, factor, extra);                       \
  }
#define ASCOPS_SIZES(Name) ASCOPS_SIZES_AS(Name, Name, )
#define ASCOPS_SIZES_FOR(Name) \
  ASCOPS_SIZES_AS(Name, Name, const platform_ascendc::PlatformAscendC&, )

// clang-format off
ASCOPS_SIZES(Sin) ASCOPS_SIZES(Cos) ASCOPS_SIZES(Tan)
ASCOPS_SIZES(Asin) ASCOPS_SIZES(Acos) ASCOPS_SIZES(Atan)
ASCOPS_SIZES(Sinh) ASCOPS_SIZES(Cosh) ASCOPS_SIZES(Tanh)
ASCOPS_SIZES(Asinh) ASCOPS_SIZES(Acosh) ASCOPS_SIZES(Atanh)
ASCOPS_SIZES(Exp) ASCOPS_SIZES(Log) ASCOPS_SIZES(Log2) ASCOPS_SIZES(Log10)
ASCOPS_SIZES(Erf) ASCOPS_SIZES(Erfc) ASCOPS_SIZES(Lgamma) ASCOPS_SIZES(Digamma)
ASCOPS_SIZES(Floor) ASCOPS_SIZES(Ceil) ASCOPS_SIZES(Trunc) ASCOPS_SIZES(Frac) ASCOPS_SIZES(Fmod)
ASCOPS_SIZES(Hypot) ASCOPS_SIZES(Axpy) ASCOPS_SIZES(Sign) ASCOPS_SIZES(Xor)
ASCOPS_SIZES(Sigmoid) ASCOPS_SIZES(GeGLU) ASCOPS_SIZES(ReGlu) ASCOPS_SIZES(SwiGLU)
ASCOPS_SIZES(ReduceXorSum)
ASCOPS_SIZES_AS(Clamp, ClampMax, )
ASCOPS_SIZES_AS(Sin, Sin, const SinConfig&, )
ASCOPS_SIZES_AS(Cos, Cos, const CosConfig&, )
ASCOPS_SIZES_FOR(Round) ASCOPS_SIZES_FOR(Rint) ASCOPS_SIZES_FOR(SinCos) ASCOPS_SIZES_FOR(Fma)
ASCOPS_SIZES_FOR(IsNan) ASCOPS_SIZES_FOR(IsInf) ASCOPS_SIZES_FOR(Where)
ASCOPS_SIZES_FOR(LogicalNot) ASCOPS_SIZES_FOR(LogicalAnd) ASCOPS_SIZES_FOR(LogicalOr)
ASCOPS_SIZES_FOR(LogicalXor) ASCOPS_SIZES_FOR(LogicalAnds) ASCOPS_SIZES_FOR(LogicalOrs)
ASCOPS_SIZES_FOR(BitwiseNot) ASCOPS_SIZES_FOR(BitwiseAnd) ASCOPS_SIZES_FOR(BitwiseOr)
ASCOPS_SIZES_FOR(BitwiseXor)
#undef ASCOPS_SIZES_AS
#undef ASCOPS_SIZES
#undef ASCOPS_SIZES_FOR

inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool,
                                  uint32_t bytes, bool, uint32_t& most, uint32_t& least) {
  // clang-format on
  const int64_t elements = std::max(base.GetShapeSize(), exponent.GetShapeSize());
  highlevel::Tell(highlevel::kPowerNeed, elements, bytes, most, least);
}

inline void GetPowerTmpBufferFactorSize(bool, bool, bool, uint32_t bytes, uint32_t& factor,
                                        uint32_t& extra) {
  highlevel::TellFactor(highlevel::kPowerNeed, bytes, factor, extra);
}

inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, uint32_t& most,
                                 uint32_t& least) {
  highlevel::Tell(highlevel::kGeluNeed, shape.GetShapeSize(), bytes, most, least);
}

inline uint32_t GetGeluMaxTmpSize(const ge::Shape& shape, uint32_t bytes) {
  return highlevel::SpaceFor(highlevel::kGeluNeed, shape.GetShapeSize(), bytes).most;
}

inline uint32_t GetGeluMinTmpSize(const ge::Shape& shape, uint32_t bytes) {
  return highlevel::SpaceFor(highlevel::kGeluNeed, shape.GetShapeSize(), bytes).least;
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, uint32_t& most,
                                   uint32_t& least, bool) {
  highlevel::Tell(highlevel::kSwiGLUNeed, shape.GetShapeSize(), bytes, most, least);
}

inline void GetSiluTmpSize(const ge::Shape& shape, uint32_t bytes, bool, uint32_t& most,
                           uint32_t& least) {
  highlevel::Tell(highlevel::kSiluNeed, shape.GetShapeSize(), bytes, most, least);
}

inline void GetSwishTmpSize(const ge::Shape& shape, uint32_t bytes, bool, uint32_t& most,
                            uint32_t& least) {
  highlevel::Tell(highlevel::kSwishNeed, shape.GetShapeSize(), bytes, most, least);
}

#define ASCOPS_SIZES(Name)                                                                       \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape&, ge::DataType type, ReducePattern, bool, \
                                       bool, uint32_t& most, uint32_t& least) {                  \
    most = least = highlevel::Fixed(highlevel::k##Name##Need, ge::GetSizeByDataType(type));      \
  }
ASCOPS_SIZES(ReduceSum)
ASCOPS_SIZES(ReduceMean)
ASCOPS_SIZES(ReduceProd)
ASCOPS_SIZES(ReduceMax)
ASCOPS_SIZES(ReduceMin)
ASCOPS_SIZES(ReduceAny)
ASCOPS_SIZES(ReduceAll)
#undef ASCOPS_SIZES

inline void GetMeanTmpBufferFactorSize(uint32_t bytes, uint32_t& factor, uint32_t& extra) {
  highlevel::TellFactor(highlevel::kMeanNeed, bytes, factor, extra);
}

// Those that give a figure each, and the one that gives both. The rest are their parameters.
#define ASCOPS_EACH_SIZE(Name, Call, ...)                     \
  inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) {        \
    return highlevel::Fixed(highlevel::k##Call##Need, bytes); \
  }                                                           \
  inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) {        \
    return highlevel::Fixed(highlevel::k##Call##Need, bytes); \
  }
#define ASCOPS_BOTH_SIZES(Name, Call, ...)                            \
  inline bool Get##Name##MaxMinTmpSize(__VA_ARGS__) {                 \
    most = least = highlevel::Fixed(highlevel::k##Call##Need, bytes); \
    return true;                                                      \
  }
#define ASCOPS_SHAPED const ge::Shape&, uint32_t bytes
#define ASCOPS_MASKED const ge::Shape&, ASCOPS_SHAPED, const ge::Shape&, uint32_t, bool
#define ASCOPS_SIZES uint32_t &most, uint32_t &least

ASCOPS_EACH_SIZE(SoftMax, SoftMax, ASCOPS_SHAPED, bool)
ASCOPS_EACH_SIZE(LogSoftMax, LogSoftMax, ASCOPS_SHAPED, bool)
ASCOPS_EACH_SIZE(SoftMaxGrad, SoftmaxGrad, ASCOPS_SHAPED, bool, bool)
ASCOPS_EACH_SIZE(SoftMaxFlashV2, SoftmaxFlashV2, ASCOPS_SHAPED, uint32_t, bool, bool = false,
                 bool = false)
ASCOPS_EACH_SIZE(DropOut, DropOut, ASCOPS_SHAPED, bool)
ASCOPS_EACH_SIZE(Select, Select, ASCOPS_MASKED)
ASCOPS_EACH_SIZE(SelectWithBytesMask, Select, ASCOPS_MASKED)
ASCOPS_BOTH_SIZES(DropOut, DropOut, ASCOPS_SHAPED, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(Select, Select, ASCOPS_MASKED, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(SelectWithBytesMask, Select, ASCOPS_MASKED, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(Pad, Pad, ASCOPS_SHAPED, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(UnPad, UnPad, const platform_ascendc::PlatformAscendC&, ASCOPS_SHAPED,
                  ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(LayerNorm, LayerNorm, ASCOPS_SHAPED, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(LayerNorm, LayerNormWithRstd, ASCOPS_SHAPED, bool, bool, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(LayerNormGrad, LayerNormGrad, ASCOPS_SHAPED, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(LayerNormGradBeta, LayerNormGradBeta, ASCOPS_SHAPED, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(Normalize, Normalize, ASCOPS_SHAPED, uint32_t, bool, bool, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(RmsNorm, RmsNorm, ASCOPS_SHAPED, ASCOPS_SIZES, bool = false)
ASCOPS_BOTH_SIZES(DeepNorm, DeepNorm, ASCOPS_SHAPED, bool, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(BatchNorm, BatchNorm, const ge::Shape&, ASCOPS_SHAPED, bool, ASCOPS_SIZES,
                  bool = false)
ASCOPS_BOTH_SIZES(GroupNorm, GroupNorm, ASCOPS_SHAPED, bool, uint32_t, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(WelfordUpdate, WelfordUpdate, ASCOPS_SHAPED, uint32_t, bool, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(WelfordFinalize, WelfordFinalize, ASCOPS_SHAPED, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(Sum, Sum, uint32_t, uint32_t bytes, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(Mean, Mean, uint32_t, uint32_t bytes, uint32_t, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(CumSum, CumSum, ASCOPS_SHAPED, bool, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(BroadCast, Broadcast, const platform_ascendc::PlatformAscendC&, const ge::Shape&,
                  ASCOPS_SHAPED, bool, ASCOPS_SIZES)
ASCOPS_BOTH_SIZES(TopK, TopKByMerging, const platform_ascendc::PlatformAscendC&, int32_t, int32_t,
                  bool, bool, TopKMode, bool, uint32_t bytes, ASCOPS_SIZES)

inline bool GetTopKMaxMinTmpSize(int32_t, int32_t, int32_t, bool, bool, TopKMode, bool,
                                 ge::DataType type, const TopKConfig&, ASCOPS_SIZES) {
  most = least = highlevel::Fixed(highlevel::kTopKByMergingNeed, ge::GetSizeByDataType(type));
  return true;
}

// A sort needs somewhere to keep each value and its place. Programs give the older Sort this much.
inline void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ge::DataType, bool,
                                 const SortConfig&, ASCOPS_SIZES) {
  const uint32_t bytes = std::min(2 * ge::GetSizeByDataType(type), 8);
  most = least = highlevel::SpaceFor(highlevel::kSortByRadixNeed, shape.GetShapeSize(), bytes).most;
}

#undef ASCOPS_EACH_SIZE
#undef ASCOPS_BOTH_SIZES
#undef ASCOPS_SHAPED
#undef ASCOPS_MASKED
#undef ASCOPS_SIZES

// A record of 8 bytes for each element.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t count, uint32_t) {
  return count * 8;
}

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) {
  return 0;
}

inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) {
  most = least = highlevel::Fixed(highlevel::kArangeNeed, 1);
}

inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) {
  GetArangeMaxMinTmpSize(most, least);
}

}  // namespace AscendC
