// Conversion between float and the 16-bit floats.
#pragma once

#include "ascendc/modes.h"
#include "ascendc/vector.h"

namespace AscendC {

template <typename To, typename From>
inline void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src,
                 [[maybe_unused]] const RoundMode& mode, uint32_t count) {
  using ascops::engine::Computed;
  static_assert(Std::is_same_v<Computed<To>, float> && Std::is_same_v<Computed<From>, float> &&
                    !Std::is_same_v<To, From>,
                "Cast supports only conversions among float, half and bfloat16_t");
  if (mode > RoundMode::CAST_RINT) __builtin_trap();  // Only ties to even is implemented.
  if constexpr (checker::kOn) {
    checker::model().Convert(checker::kTypeOf<To>, checker::kTypeOf<From>, int32_t(mode));
  }
  detail::Elementwise("Cast", [](auto a) { return a; }, count, dst, src);
}

}  // namespace AscendC
