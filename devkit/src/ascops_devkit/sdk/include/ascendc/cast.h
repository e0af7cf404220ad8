// Conversion between float and the 16-bit floats.
#pragma once

#include "ascendc/vector.h"

namespace AscendC {

// Both round ties to even. The other modes are left undeclared, so that using one cannot compile.
enum class RoundMode : uint8_t { CAST_NONE = 0, CAST_RINT = 1 };

template <typename To, typename From>
inline void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src,
                 [[maybe_unused]] const RoundMode& mode, uint32_t count) {
  using ascops::engine::Computed;
  static_assert(Std::is_same_v<Computed<To>, float> && Std::is_same_v<Computed<From>, float> &&
                    !Std::is_same_v<To, From>,
                "Cast supports only conversions among float, half and bfloat16_t");
  if constexpr (checker::kOn) {
    checker::model().Convert(checker::kTypeOf<To>, checker::kTypeOf<From>, int32_t(mode));
  }
  detail::Elementwise("Cast", [](auto a) { return a; }, count, dst, src);
}

}  // namespace AscendC
