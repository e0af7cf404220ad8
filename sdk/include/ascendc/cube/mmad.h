// The matrix product, and its modes.
#pragma once

#include "ascendc/cube/operands.h"

namespace AscendC {
namespace detail {

inline checker::Product Describe(const MmadParams& p, Start start) {
  return {p.m, p.n, p.k, p.unitFlag, start, p.kDirectionAlign, p.disableGemv};
}

}  // namespace detail

template <typename T, typename U, typename S>
ASCOPS_CALL void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
                      const MmadParams& params) {
  using detail::Start;
  const Start start = params.cmatrixInitVal && !params.isBias ? Start::kZero
                      : params.cmatrixSource                  ? Start::kBias
                                                              : Start::kSums;
#ifdef ASCOPS_CHECKED
  using detail::Anywhere;
  checker::cube().Multiply(Anywhere(c), Anywhere(a), Anywhere(b), nullptr,
                           detail::Describe(params, start));
#else
  detail::cpu::Mmad(c, a, b, static_cast<const T*>(nullptr), start, params);
#endif
}

template <typename T, typename U, typename S, typename V>
ASCOPS_CALL void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
                      const LocalTensor<V>& bias, const MmadParams& params) {
  using detail::Start;
  const Start start = params.cmatrixInitVal ? Start::kZero : Start::kBias;
#ifdef ASCOPS_CHECKED
  using detail::Anywhere;
  const checker::Tensor row = Anywhere(bias);
  checker::cube().Multiply(Anywhere(c), Anywhere(a), Anywhere(b), &row,
                           detail::Describe(params, start));
#else
  detail::cpu::Mmad(c, a, b, static_cast<const T*>(bias.Data()), start, params);
#endif
}

// Each takes its enum, or the older bool.
template <typename Mode>
inline void SetHF32Mode(Mode mode) {
  ASCOPS_CHECKED_ONLY("HF32", sizeof(Mode));
  checker::cube().SetHf32(bool(mode));
}

template <typename Mode>
inline void SetHF32TransMode(Mode mode) {
  ASCOPS_CHECKED_ONLY("HF32", sizeof(Mode));
  checker::cube().SetHf32Ties(HF32TransMode(bool(mode)));
}

// Hints for the order in which Mmad visits its fractals, which changes no result.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool) {}

}  // namespace AscendC
