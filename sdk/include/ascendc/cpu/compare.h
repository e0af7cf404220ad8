// How the cpu back end runs Compare and Select.
#pragma once

#include "ascendc/cpu/elementwise.h"
#include "engine/select.h"

namespace AscendC::detail {

template <typename Operand>
struct TypeIn;
template <template <typename> class Operand, typename T>
struct TypeIn<Operand<T>> {
  using type = T;
};

template <typename T>
inline uint8_t* BitsOf(const LocalTensor<T>& tensor) {
  return tensor.View().data;
}

template <int unused = 0>
inline uint8_t* BitsOf(CompareMask) {
  return engine::state.compared;
}

template <typename Form, typename Bits, typename A, typename B>
inline void Compare(const char*, CMPMODE mode, Form form, const Bits& dst, const A& src0,
                    const B& src1) {
  using T = typename TypeIn<A>::type;
  constexpr bool kCounted = Std::is_same_v<Form, CountForm>;
  ASCOPS_ON_CPU(kIsNumber<T> && (kCounted || sizeof(T) > 1));
  if constexpr (!kIsTensor<Bits>) ASCOPS_NEEDS_STATE("compare register", sizeof(T));
  engine::WithRelation(mode, [&](auto relation) {
    if constexpr (kCounted) {
      engine::Compare<T>(relation, form.count, BitsOf(dst), Source(src0), Source(src1));
    } else {
      engine::Extent extent = ExtentOf<T>(form);
      // The register holds one repeat, whatever a counter says.
      if (!kIsTensor<Bits> && extent.repeats > 1) extent.repeats = 1;
      engine::CompareRepeats<T>(relation, extent, BitsOf(dst), Source(src0), Source(src1));
    }
  });
}

template <typename Form, typename To, typename Bits, typename A, typename B>
inline void Select(SELMODE mode, Form form, const To& dst, const Bits& bits, const A& src0,
                   const B& src1) {
  using T = typename TypeIn<To>::type;
  constexpr bool kCounted = Std::is_same_v<Form, CountForm>;
  ASCOPS_ON_CPU(kIsNumber<T> && (kCounted || sizeof(T) > 1));
  const auto select = [&](const auto& other) {
    const bool repeated = mode == SELMODE::VSEL_CMPMASK_SPR;
    if constexpr (kCounted) {
      engine::Select(form.count, Raw(dst).Data(), BitsOf(bits), repeated, Source(Raw(src0)),
                     Source(Raw(other)));
    } else {
      engine::SelectRepeats(ExtentOf<T>(form), Source(Raw(dst)), BitsOf(bits), repeated,
                            Source(Raw(src0)), Source(Raw(other)));
    }
  };
  if constexpr (Std::is_same_v<B, CompareMask>) {
    select(Scalar<T>{ascops::simd::Read<T>(BitsOf(src1))});
  } else if constexpr (Std::is_same_v<B, Scalar<T>>) {
    select(src1);
  } else if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    if constexpr (kCounted) {
      select(Element<T>{src1});
    } else {
      select(Element<T>{src1.tensor});
    }
  } else {
    select(src1);
  }
}

template <typename T>
inline void MoveCompareMask(const LocalTensor<T>& tensor, bool set) {
  ASCOPS_NEEDS_STATE("compare register", sizeof(T));
  uint8_t *const held = BitsOf(kCompareMask), *const memory = BitsOf(tensor);
  __builtin_memcpy(set ? held : memory, set ? memory : held, sizeof(engine::State::compared));
}

}  // namespace AscendC::detail
