// How the cpu back end runs the calls that move elements to other places.
#pragma once

#include "ascendc/cpu/elementwise.h"
#include "engine/gather.h"
#include "engine/rearrange.h"

namespace AscendC::detail {

// `lanes` is walked in order; `indexed` is reached by `base` plus the offsets, in bytes.
template <bool scatter, typename Form, typename Lanes, typename T>
inline void Indexed(Form form, const Lanes& lanes, const LocalTensor<T>& indexed,
                    const LocalTensor<uint32_t>& offsets, uint32_t base) {
  ASCOPS_ON_CPU(kIsNumber<T> && (kIsTensor<Lanes> || sizeof(T) > 1));
  uint8_t* const start = indexed.View().data + base;
  if constexpr (kIsTensor<Lanes> && !scatter) {
    engine::Gather(lanes.Data(), start, offsets.Data(), form.count);
  } else if constexpr (kIsTensor<Lanes>) {
    engine::Scatter(ExtentOf<T>(form), start, Source(Strided(lanes, 1, 8)), offsets.Data());
  } else if constexpr (scatter) {
    engine::Scatter(ExtentOf<T>(form), start, Source(lanes), offsets.Data());
  } else {
    engine::GatherMasked(ExtentOf<T>(form), Source(lanes), start, offsets.Data());
  }
}

template <typename T, typename Pattern>
inline uint64_t Compact(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const Pattern& pattern, bool counted, uint32_t count,
                        const GatherMaskParams& params) {
  engine::ResetMask();
  const auto bits = [&]([[maybe_unused]] int64_t repeat, [[maybe_unused]] int64_t lane) {
    if constexpr (kIsTensor<Pattern>) {
      const uint8_t* const row = pattern.View().data + repeat * params.src1RepeatStride * 32;
      return ascops::simd::Read<uint64_t>(row + lane / 8);
    } else {
      // 1 and 2 keep one of each two elements, 3 to 6 one of each four, and 7 all.
      const int number = pattern.value;
      if (number < 1 || number > 6) return UINT64_MAX;
      return number <= 2 ? UINT64_MAX / 3 << (number - 1) : UINT64_MAX / 15 << (number - 3);
    }
  };
  return engine::Compact(dst.Data(),
                         Source(Strided(src, params.src0BlockStride, params.src0RepeatStride)),
                         counted ? count : engine::kRepeatLanes<T>, params.repeatTimes, bits);
}

template <typename T>
inline void GatherBlocks(const Repeats<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint32_t>& offsets, int32_t repeats) {
  engine::GatherBlocks(Source(dst), src.View().data, offsets.Data(), repeats);
}

template <typename T>
inline void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  ASCOPS_ON_CPU(sizeof(T) == 2);
  engine::Transpose(dst.Data(), src.Data());
}

}  // namespace AscendC::detail
