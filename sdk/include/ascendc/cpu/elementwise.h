// How the cpu back end runs element-wise calls, and reads any call's count or mask.
#pragma once

#include "ascendc/operands.h"
#include "engine/indices.h"
#include "engine/masks.h"
#include "engine/saturation.h"
#include "engine/state.h"

namespace AscendC::detail {

namespace engine = ascops::engine;

#define ASCOPS_ON_CPU(condition) \
  static_assert(                 \
      condition,                 \
      "the cpu back end lacks this call, or this form or type of it: see docs/ascendc.md")

template <typename T>
inline const T* Source(const LocalTensor<T>& tensor) {
  return tensor.Data();
}

template <typename T>
inline engine::Scalar<T> Source(Scalar<T> scalar) {
  return engine::Scalar<T>(scalar.value);
}

template <typename T>
inline engine::Scalar<T> Source(const Element<T>& element) {
  return engine::Scalar<T>(*element.tensor.Data());
}

template <typename T>
inline engine::Indices<T> Source(Indices<T> indices) {
  return {indices.value};
}

template <typename T>
inline engine::Strided<T> Source(const Repeats<T>& operand) {
  return {operand.tensor.Data(), operand.block_stride, operand.repeat_stride};
}

// An operand as unsigned integers. A 16-bit float that is only moved must not go through float,
// which would change a NaN's bits.
template <typename T>
inline auto Raw(const LocalTensor<T>& tensor) {
  return tensor.template ReinterpretCast<checker::Bits<sizeof(T)>>();
}

template <typename T>
inline auto Raw(Scalar<T> scalar) {
  using Bits = checker::Bits<sizeof(T)>;
  return Scalar<Bits>{ascops::simd::BitCast<Bits>(scalar.value)};
}

template <typename T>
inline auto Raw(const Element<T>& element) {
  return Raw(Scalar<T>{*element.tensor.Data()});
}

template <typename T>
inline auto Raw(const Repeats<T>& operand) {
  return Strided(Raw(operand.tensor), operand.block_stride, operand.repeat_stride);
}

struct CountForm {
  int32_t count;
};

template <bool set_mask, typename Mask>
struct RepeatForm {
  Mask mask;
  int32_t repeats;
};

template <bool set_mask = true>
inline CountForm Count(int32_t count) {
  static_assert(
      set_mask,
      "the cpu back end has no count form with isSetMask = false, on which the chips differ");
  engine::ResetMask();
  return {count};
}

template <bool set_mask = true, typename Mask>
inline RepeatForm<set_mask, Mask> Masked(Mask mask, int32_t repeats) {
  if constexpr (!set_mask) ASCOPS_NEEDS_STATE("isSetMask = false", set_mask);
  return {mask, repeats};
}

// The lanes of T that a call works on. It leaves the mask register as the call would.
template <typename T>
inline engine::Extent ExtentOf(CountForm form) {
  return engine::Extent::Counted(form.count, engine::kRepeatLanes<T>);
}

template <typename T, bool set_mask, typename Mask>
inline engine::Extent ExtentOf(RepeatForm<set_mask, Mask> form) {
  constexpr int kWidth = engine::kRepeatLanes<T>;
  bool counter = false;
  if constexpr (engine::kKeepsState) counter = engine::state.counter;
  uint64_t low, high;
  if constexpr (!set_mask) {
    low = engine::state.mask[0], high = engine::state.mask[1];
  } else if constexpr (kIsBits<Mask>) {
    // For wider types, the kernel's array may have just the one word.
    low = form.mask[0], high = kWidth > 64 && !counter ? form.mask[1] : 0;
  } else {
    const int64_t lanes = form.mask;
    low = counter ? lanes : engine::Ones(lanes), high = counter ? 0 : engine::Ones(lanes - 64);
  }
  engine::SetMask(high, low);
  if (counter) return engine::Extent::Counted(low, kWidth);
  return engine::Extent::Masked(high, low, form.repeats, kWidth);
}

// `op`, under the control register's bit for 16-bit floats if that is `governed`.
template <bool governed, typename T, typename Op>
inline auto Governed(Op op) {
  if constexpr (governed) {
    return engine::Saturating<T, Op>{op, !(engine::state.control & engine::kIeeeFloats)};
  } else {
    return op;
  }
}

// The bit governs arithmetic on half. A call with just a scalar is Duplicate, which does none.
template <typename T, typename... Operand>
constexpr bool kSaturates =
    engine::kKeepsState && Std::is_same_v<T, half> && !(Std::is_same_v<Operand, Scalar<T>> && ...);

// Whether the call's own arguments say that it works on the first lanes of each repeat.
template <bool set_mask, typename Mask>
constexpr bool kIsLaneForm = set_mask && !kIsBits<Mask> && !engine::kKeepsState;

template <bool on_cpu, bool set_mask = true, int32_t = 0, typename Op, typename T,
          typename... Operand>
inline void Elementwise(const char*, Op op, int32_t count, const LocalTensor<T>& dst,
                        const Operand&... src) {
  ASCOPS_ON_CPU(on_cpu);
  if constexpr (!set_mask || engine::kKeepsState) Count<set_mask>(count);
  if constexpr (on_cpu && kSaturates<T, Operand...>) {
    engine::Map(Governed<true, T>(op), count, dst.Data(), Source(src)...);
  } else if constexpr (on_cpu) {
    engine::Map(op, count, dst.Data(), Source(src)...);
  }
}

template <bool on_cpu, bool set_mask, int32_t = 0, typename Op, typename Mask, typename T,
          typename... Operand>
inline void Repeated(const char*, Op op, Mask mask, uint8_t repeats, Repeats<T> dst,
                     Operand... src) {
  // A mask has too few bits for a repeat of bytes.
  ASCOPS_ON_CPU(on_cpu && (sizeof(T) > 1 || (set_mask && !kIsBits<Mask>)));
  if constexpr (on_cpu && kIsLaneForm<set_mask, Mask>) {
    engine::MapRepeats(op, mask, repeats, Source(dst), Source(src)...);
  } else if constexpr (on_cpu) {
    const engine::Extent extent = ExtentOf<T>(Masked<set_mask>(mask, repeats));
    if constexpr (engine::kKeepsState && Std::is_same_v<Op, Move>) {
      // For Copy alone, the counter is of one repeat's lanes.
      if (engine::state.counter) {
        return engine::MapRepeats(op, extent.count, repeats, Source(dst), Source(src)...);
      }
    }
    if constexpr (sizeof(T) == 1 && !kIsBits<Mask>) {
      engine::MapRepeats(op, mask, repeats, Source(dst), Source(src)...);
    } else {
      engine::MapMasked<T>(Governed<kSaturates<T, Operand...>, T>(op), extent, Source(dst),
                           Source(src)...);
    }
  }
}

}  // namespace AscendC::detail
