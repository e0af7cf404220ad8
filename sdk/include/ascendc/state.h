// The registers that steer later vector calls: the mask and the control bits.
#pragma once

#include "model/hooks.h"

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};

enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class SaturationMode : uint8_t { FLOAT, CAST };

template <int unused = 0>
inline void SetMaskCount() {
  ASCOPS_NEEDS_STATE("mask register", unused);
  if constexpr (checker::kOn) checker::vector().SetMaskMode(true);
  if constexpr (ascops::engine::kKeepsState) ascops::engine::SetCounter(true);
}

inline void SetMaskNorm() {
  if constexpr (checker::kOn) checker::vector().SetMaskMode(false);
  if constexpr (ascops::engine::kKeepsState) ascops::engine::SetCounter(false);
}

inline void ResetMask() {
  if constexpr (checker::kOn) checker::vector().SetMask(UINT64_MAX, UINT64_MAX, {});
  if constexpr (ascops::engine::kKeepsState) ascops::engine::SetMask(UINT64_MAX, UINT64_MAX);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
inline void SetVectorMask(uint64_t high, uint64_t low) {
  ASCOPS_NEEDS_STATE("mask register", mode);
  if constexpr (checker::kOn) {
    checker::vector().SetMask(
        high, low,
        mode == MaskMode::COUNTER ? checker::MaskKind::kCount : checker::MaskKind::kEither);
  } else {
    ascops::engine::SetMask(high, low);
  }
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
inline void SetVectorMask(int32_t length) {
  const auto ones = [](int32_t n) { return n <= 0 ? 0 : UINT64_MAX >> (n < 64 ? 64 - n : 0); };
  if constexpr (mode == MaskMode::COUNTER) {
    SetVectorMask<T, mode>(0, length);
  } else if constexpr (!checker::kOn) {
    SetVectorMask<T, mode>(ones(length - 64), ones(length));
  } else {
    checker::model().Limit("SetVectorMask's length", length, 0,
                           sizeof(T) > 2 ? 256 / sizeof(T) : 128);
    checker::vector().SetMask(ones(length - 64), ones(length), checker::MaskKind::kLanes);
  }
}

namespace detail {

template <int first, int last>
constexpr uint64_t ControlBits() {
  static_assert(0 <= first && first <= last && last < 64,
                "the bits must lie from 0 to 63, in order");
  ASCOPS_NEEDS_STATE("control register", first);
  static_assert(checker::kOn || (first == last && (first == 48 || first == 59)),
                "the cpu back end has only bits 48 and 59 of the control register");
  return UINT64_MAX >> (63 - last) >> first << first;
}

#ifdef ASCOPS_CHECKED
inline uint64_t Control() { return checker::vector().Control(); }

inline void SetControl(checker::Setting call, uint64_t bits, uint64_t values) {
  checker::vector().SetControl(call, bits, values);
}
#else
inline uint64_t Control() { return ascops::engine::state.control; }

inline void SetControl(checker::Setting, uint64_t bits, uint64_t values) {
  ascops::engine::state.control = (Control() & ~bits) | (values & bits);
}
#endif

}  // namespace detail

template <int8_t first, int8_t last>
inline void SetCtrlSpr(int64_t value) {
  static_assert(first > 10 || last < 6,
                "bits 6 to 10 are not supported: call SetAtomicAdd and its kin");
  constexpr uint64_t kBits = detail::ControlBits<first, last>();
  if constexpr (checker::kOn)
    checker::model().Limit("SetCtrlSpr's value", value, 0, kBits >> first);
  detail::SetControl(checker::Setting::kSetCtrlSpr, kBits, uint64_t(value) << first);
}

template <int8_t first, int8_t last>
inline int64_t GetCtrlSpr() {
  return (detail::Control() & detail::ControlBits<first, last>()) >> first;
}

template <int8_t first, int8_t last>
inline void ResetCtrlSpr() {
  detail::SetControl(checker::Setting::kResetCtrlSpr, detail::ControlBits<first, last>(),
                     checker::kDefaultControl);
}

template <SaturationMode mode>
inline void SetSaturationFlag(bool saturate) {
  constexpr int8_t kBit = mode == SaturationMode::FLOAT ? 48 : 59;
  detail::SetControl(checker::Setting::kSetSaturationFlag, detail::ControlBits<kBit, kBit>(),
                     saturate ? 0 : UINT64_MAX);
}

template <SaturationMode mode>
inline bool GetSaturationFlag() {
  constexpr int8_t kBit = mode == SaturationMode::FLOAT ? 48 : 59;
  return !GetCtrlSpr<kBit, kBit>();
}

}  // namespace AscendC
