// How the cpu back end converts tensors.
#pragma once

#include "ascendc/cpu/elementwise.h"
#include "engine/cast.h"

namespace AscendC::detail {

template <typename To, typename From>
inline auto ConversionOf([[maybe_unused]] RoundMode mode) {
  ASCOPS_ON_CPU(kIsNumber<To> && kIsNumber<From> && sizeof(To) + sizeof(From) < 16);
  if constexpr (Std::is_same_v<To, half> && Std::is_same_v<From, int32_t>) {
    ASCOPS_NEEDS_STATE("scale for a Cast from int32_t to half", sizeof(To));
    return Governed<true, To>(engine::ScaledConversion{engine::state.scale});
  } else {
    const bool wraps = engine::kKeepsState && engine::state.control & engine::kWrappingCasts;
    return Governed < engine::kKeepsState && engine::kIsFloat16<To>,
           To > (engine::Conversion<To, From>{mode, wraps});
  }
}

template <typename To, typename From>
inline void Convert(const char*, RoundMode mode, CountForm form, const LocalTensor<To>& dst,
                    const LocalTensor<From>& src) {
  engine::Map(ConversionOf<To, From>(mode), form.count, dst.Data(), Source(src));
}

template <typename Form, typename To, typename From>
inline void Convert(const char*, RoundMode mode, Form form, const Repeats<To>& dst,
                    const Repeats<From>& src) {
  using Wide = Std::conditional_t<(sizeof(To) > sizeof(From)), To, From>;
  ASCOPS_ON_CPU(sizeof(Wide) > 1);
  engine::MapMasked<Wide>(ConversionOf<To, From>(mode), ExtentOf<Wide>(form), Source(dst),
                          Source(src));
}

}  // namespace AscendC::detail
