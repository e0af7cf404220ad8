// Comparison into a bit for each element, and selection by such bits.
#pragma once

#include "ascendc/operands.h"

#ifndef ASCOPS_CHECKED
#include "ascendc/cpu/compare.h"
#endif

namespace AscendC {
namespace detail {

#ifdef ASCOPS_CHECKED
inline checker::Operand Describe(CompareMask) { return {}; }

template <typename Bits, typename A, typename B>
ASCOPS_CALL void Compare(const char* call, CMPMODE mode, const Span& span, const Bits& dst,
                         const A& src0, const B& src1) {
  checker::vector().Compare(call, mode, span, Describe(dst), Describe(src0), Describe(src1));
}

template <typename To, typename Bits, typename A, typename B>
ASCOPS_CALL void Select(SELMODE mode, const Span& span, const To& dst, const Bits& bits,
                        const A& src0, const B& src1) {
  checker::vector().Select(mode, span, Describe(dst), Describe(bits), Describe(src0),
                           Describe(src1));
}

template <typename T>
inline void MoveCompareMask(const LocalTensor<T>& tensor, bool set) {
  checker::vector().MoveCompareMask(tensor.View(), set);
}
#endif

template <typename T>
inline const LocalTensor<T>& TensorOrScalar(const LocalTensor<T>& tensor) {
  return tensor;
}

template <typename T>
inline Scalar<T> TensorOrScalar(const Same<T>& value) {
  return {value};
}

template <typename A, typename B>
using ElementOf = typename Std::conditional_t<kIsTensor<A>, A, B>::PrimType;

}  // namespace detail

template <typename T, typename U>
inline void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                    const LocalTensor<T>& src1, CMPMODE mode, checker::Amount<uint32_t> count) {
  detail::Compare("Compare", mode, detail::Count(count), dst, src0, src1);
}

template <typename T, typename U, bool set_mask = true, typename Mask>
inline void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                    const LocalTensor<T>& src1, CMPMODE mode, Mask mask,
                    checker::Field<uint8_t> repeats, const BinaryRepeatParams& params) {
  detail::Compare("Compare", mode, detail::Masked<set_mask>(mask, repeats), dst,
                  detail::Src0(src0, params), detail::Src1(src1, params));
}

template <typename T, bool set_mask = true, typename Mask>
inline void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, Mask mask,
                    const BinaryRepeatParams& params) {
  detail::Compare("Compare", mode, detail::Masked<set_mask>(mask, 1), detail::kCompareMask,
                  detail::Src0(src0, params), detail::Src1(src1, params));
}

// `bits = a < b` works on the whole of a.
#define ASCOPS_OPERATOR(op, mode)                                                  \
  template <typename T>                                                            \
  inline auto operator op(const LocalTensor<T>& a, const LocalTensor<T>& b) {      \
    return detail::Deferred{                                                       \
        [=](const auto& dst) { Compare(dst, a, b, CMPMODE::mode, a.GetSize()); }}; \
  }

ASCOPS_OPERATOR(<, LT)
ASCOPS_OPERATOR(>, GT)
ASCOPS_OPERATOR(==, EQ)
ASCOPS_OPERATOR(<=, LE)
ASCOPS_OPERATOR(>=, GE)
ASCOPS_OPERATOR(!=, NE)
#undef ASCOPS_OPERATOR

// The scalar may come first, and may be the first element of a tensor.
#define ASCOPS_COMPARES(Name)                                                                     \
  template <typename = void, typename = void, bool set_mask = true,                               \
            ascops::Fixed<BinaryConfig> config = DEFAULT_BINARY_CONFIG, typename U, typename A,   \
            typename B>                                                                           \
  inline void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode,         \
                   checker::Amount<uint32_t> count) {                                             \
    using T = detail::ElementOf<A, B>;                                                            \
    detail::Compare(#Name, mode, detail::Count(count), dst, detail::Side<T, 0, config, B>(src0),  \
                    detail::Side<T, 1, config, A>(src1));                                         \
  }                                                                                               \
  template <typename = void, typename = void, bool set_mask = true,                               \
            ascops::Fixed<BinaryConfig> config = DEFAULT_BINARY_CONFIG, typename U, typename A,   \
            typename B, typename Mask>                                                            \
  inline void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode,         \
                   Mask mask, checker::Field<uint8_t> repeats, const UnaryRepeatParams& params) { \
    using T = detail::ElementOf<A, B>;                                                            \
    detail::Compare(#Name, mode, detail::Masked<set_mask>(mask, repeats), dst,                    \
                    detail::Src(detail::Side<T, 0, config, B>(src0), params),                     \
                    detail::Src(detail::Side<T, 1, config, A>(src1), params));                    \
  }

ASCOPS_COMPARES(Compares)
ASCOPS_COMPARES(CompareScalar)
#undef ASCOPS_COMPARES

template <typename T, typename U, typename B>
inline void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                   const LocalTensor<T>& src0, const B& src1, SELMODE mode,
                   checker::Amount<uint32_t> count) {
  detail::Select(mode, detail::Count(count), dst, bits, src0, detail::TensorOrScalar<T>(src1));
}

template <typename T, typename U, bool set_mask = true, typename B, typename Mask>
inline void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                   const LocalTensor<T>& src0, const B& src1, SELMODE mode, Mask mask,
                   checker::Field<uint8_t> repeats, const BinaryRepeatParams& params) {
  detail::Select(mode, detail::Masked<set_mask>(mask, repeats), detail::Dst(dst, params), bits,
                 detail::Src0(src0, params), detail::Src1(detail::TensorOrScalar<T>(src1), params));
}

// The scalar is the first element of the compare register.
template <typename T, typename U>
inline void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                   const LocalTensor<T>& src0, checker::Field<uint8_t> repeats,
                   const BinaryRepeatParams& params) {
  detail::Select(SELMODE::VSEL_TENSOR_SCALAR_MODE, detail::Masked<false>(0, repeats),
                 detail::Dst(dst, params), bits, detail::Src0(src0, params), detail::kCompareMask);
}

template <typename T, SELMODE mode>
inline void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                   const LocalTensor<T>& src1, checker::Field<uint8_t> repeats,
                   const BinaryRepeatParams& params) {
  static_assert(mode == SELMODE::VSEL_CMPMASK_SPR,
                "ascops lacks an address in the compare register: pass the bits to Select");
  detail::Select(mode, detail::Masked<false>(0, repeats), detail::Dst(dst, params),
                 detail::kCompareMask, detail::Src0(src0, params), detail::Src1(src1, params));
}

template <typename T>
inline void SetCmpMask(const LocalTensor<T>& src) {
  detail::MoveCompareMask(src, true);
}

template <typename T>
inline void GetCmpMask(const LocalTensor<T>& dst) {
  detail::MoveCompareMask(dst, false);
}

}  // namespace AscendC
