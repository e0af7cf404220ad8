// Calls that compute each lane from the same lane of their sources.
#pragma once

#include "reg/types.h"

namespace AscendC {

#define ASCOPS_ALGO(Name) \
  enum class Name##Algo{INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE};

ASCOPS_ALGO(Log2)
ASCOPS_ALGO(Log10)
#undef ASCOPS_ALGO

namespace Reg {

#define ASCOPS_SPECIFIC_MODE(Name, ...)             \
  using AscendC::Name##Algo;                        \
  struct Name##SpecificMode {                       \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
    __VA_ARGS__                                     \
    Name##Algo algo = Name##Algo::INTRINSIC;        \
  };

ASCOPS_SPECIFIC_MODE(Exp)
ASCOPS_SPECIFIC_MODE(Ln)
ASCOPS_SPECIFIC_MODE(Log)
ASCOPS_SPECIFIC_MODE(Log2)
ASCOPS_SPECIFIC_MODE(Log10)
ASCOPS_SPECIFIC_MODE(Div, bool precisionMode = false;)
ASCOPS_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef ASCOPS_SPECIFIC_MODE

namespace operands {

template <typename Mode>
constexpr CastTrait Merge(const Mode* mode) {
  return Merge(mode->mrgMode);
}

constexpr bool KeepsSubnormals(MaskMergeMode) { return false; }

template <typename Mode>
constexpr bool KeepsSubnormals(const Mode* mode) {
  using Algo = decltype(mode->algo);
  if constexpr (Std::is_same_v<Algo, SqrtAlgo>) {
    if (mode->algo == Algo::FAST_INVERSE) return true;
  }
  if constexpr (Std::is_same_v<Algo, SqrtAlgo> || Std::is_same_v<Algo, DivAlgo>) {
    if (mode->algo == Algo::PRECISION_0ULP_FTZ_FALSE) return true;
  }
  return mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
}

template <typename U>
ASCOPS_CALL void Carry(const char* call, Opcode opcode, MaskReg& carry, U& dst, U& a, U& b,
                       Slot carried, const MaskReg& mask) {
  Run({call, opcode, Of(dst), Of(a), Of(b), Of(mask), 0, 0, {}, Of(carry, 4), carried});
}

}  // namespace operands

#define ASCOPS_UNARY(Name, opcode, Mode, preset)                                     \
  template <typename T = DefaultType, Mode mode = MaskMergeMode::preset, typename U> \
  ASCOPS_CALL operands::IfRegister<U> Name(U& dst, U& src, const MaskReg& mask) {    \
    using namespace operands;                                                        \
    constexpr bool kKeeps = KeepsSubnormals(mode);                                   \
    constexpr CastTrait kTrait = Merge(mode);                                        \
    Run({#Name, Opcode::opcode, Of(dst), Of(src), {}, Of(mask), kKeeps, 0, kTrait}); \
  }

#define ASCOPS_BINARY(Name, Mode)                                                      \
  template <typename T = DefaultType, Mode mode = MaskMergeMode::ZEROING, typename U>  \
  ASCOPS_CALL operands::IfRegister<U> Name(U& dst, U& a, U& b, const MaskReg& mask) {  \
    using namespace operands;                                                          \
    constexpr bool kKeeps = KeepsSubnormals(mode);                                     \
    constexpr CastTrait kTrait = Merge(mode);                                          \
    Run({#Name, Opcode::k##Name, Of(dst), Of(a), Of(b), Of(mask), kKeeps, 0, kTrait}); \
  }

#define ASCOPS_WITH_SCALAR(Name, opcode, Type)                                                 \
  template <typename T = DefaultType, typename U, MaskMergeMode mode = MaskMergeMode::ZEROING, \
            typename S>                                                                        \
  ASCOPS_CALL operands::IfRegister<S> Name(S& dst, S& src, U value, const MaskReg& mask) {     \
    using namespace operands;                                                                  \
    Run({#Name, Opcode::opcode, Of(dst), Of(src), Scalar<Type>(value), Of(mask), 0, 0,         \
         Merge(mode)});                                                                        \
  }

#define ASCOPS_SHIFT(Name)                                                                  \
  ASCOPS_WITH_SCALAR(Name##s, k##Name, int16_t)                                             \
  template <typename T = DefaultType, typename U = DefaultType,                             \
            MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>            \
  ASCOPS_CALL operands::IfRegister<V> Name(S& dst, S& src, V& bits, const MaskReg& mask) {  \
    using namespace operands;                                                               \
    static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT),               \
                  #Name " takes counts as wide as the lanes that it shifts");               \
    Run({#Name, Opcode::k##Name, Of(dst), Of(src), Of(bits), Of(mask), 0, 0, Merge(mode)}); \
  }

#define ASCOPS_CARRY(Name)                                                                       \
  template <typename T = DefaultType, typename U>                                                \
  inline operands::IfRegister<U> Name(MaskReg& carry, U& dst, U& a, U& b, const MaskReg& mask) { \
    operands::Carry(#Name, checker::Opcode::k##Name##Carry, carry, dst, a, b, {}, mask);         \
  }                                                                                              \
  template <typename T = DefaultType, typename U>                                                \
  inline operands::IfRegister<U> Name##C(MaskReg& carry, U& dst, U& a, U& b,                     \
                                         const MaskReg& carried, const MaskReg& mask) {          \
    operands::Carry(#Name "C", checker::Opcode::k##Name##Carry, carry, dst, a, b,                \
                    operands::Of(carried, 4), mask);                                             \
  }

ASCOPS_UNARY(Abs, kAbs, MaskMergeMode, ZEROING)
ASCOPS_UNARY(Neg, kNeg, MaskMergeMode, ZEROING)
ASCOPS_UNARY(Relu, kRelu, MaskMergeMode, ZEROING)
ASCOPS_UNARY(Not, kNot, MaskMergeMode, ZEROING)
ASCOPS_UNARY(Move, kMove, MaskMergeMode, MERGING)
ASCOPS_UNARY(Exp, kExp, auto, ZEROING)
ASCOPS_UNARY(Ln, kLn, auto, ZEROING)
ASCOPS_UNARY(Log, kLn, auto, ZEROING)
ASCOPS_UNARY(Log2, kLog2, auto, ZEROING)
ASCOPS_UNARY(Log10, kLog10, auto, ZEROING)
ASCOPS_UNARY(Sqrt, kSqrt, auto, ZEROING)

ASCOPS_BINARY(Add, MaskMergeMode)
ASCOPS_BINARY(Sub, MaskMergeMode)
ASCOPS_BINARY(Mul, MaskMergeMode)
ASCOPS_BINARY(Div, auto)
ASCOPS_BINARY(Max, MaskMergeMode)
ASCOPS_BINARY(Min, MaskMergeMode)
ASCOPS_BINARY(And, MaskMergeMode)
ASCOPS_BINARY(Or, MaskMergeMode)
ASCOPS_BINARY(Xor, MaskMergeMode)
ASCOPS_BINARY(AbsSub, MaskMergeMode)
ASCOPS_BINARY(MulAddDst, MaskMergeMode)
ASCOPS_BINARY(MulDstAdd, MaskMergeMode)
ASCOPS_BINARY(Prelu, MaskMergeMode)

ASCOPS_WITH_SCALAR(Adds, kAdd, typename S::ActualT)
ASCOPS_WITH_SCALAR(Muls, kMuls, typename S::ActualT)
ASCOPS_WITH_SCALAR(Maxs, kMax, typename S::ActualT)
ASCOPS_WITH_SCALAR(Mins, kMin, typename S::ActualT)
ASCOPS_WITH_SCALAR(Axpy, kAxpy, typename S::ActualT)
ASCOPS_WITH_SCALAR(LeakyRelu, kPrelu, typename S::ActualT)

ASCOPS_SHIFT(ShiftLeft)
ASCOPS_SHIFT(ShiftRight)
ASCOPS_CARRY(Add)
ASCOPS_CARRY(Sub)

#undef ASCOPS_UNARY
#undef ASCOPS_BINARY
#undef ASCOPS_WITH_SCALAR
#undef ASCOPS_SHIFT
#undef ASCOPS_CARRY

template <typename T = DefaultType, typename U>
ASCOPS_CALL operands::IfRegister<U> Mull(U& low, U& high, U& a, U& b, const MaskReg& mask) {
  using namespace operands;
  Run({"Mull", Opcode::kMulWide, Of(low), Of(a), Of(b), Of(mask), 0, 0, {}, Of(high)});
}

template <typename T = DefaultType, typename U>
ASCOPS_CALL operands::IfRegister<U> Select(U& dst, U& a, U& b, const MaskReg& mask) {
  using namespace operands;
  Run({"Select", Opcode::kSelect, Of(dst), Of(a), Of(b), Of(mask)});
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U>
ASCOPS_CALL operands::IfRegister<U> Compare(MaskReg& dst, U& a, U& b, const MaskReg& mask) {
  using namespace operands;
  Run({"Compare", Opcode::kCompare, Of(dst), Of(a), Of(b), Of(mask), int(mode)});
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S>
ASCOPS_CALL operands::IfRegister<U> Compares(MaskReg& dst, U& src, S value, const MaskReg& mask) {
  using namespace operands;
  Run({"Compares", Opcode::kCompare, Of(dst), Of(src), Scalar<typename U::ActualT>(value), Of(mask),
       int(mode)});
}

inline constexpr CastTrait kUnknownCastTrait{};

template <typename T = DefaultType, typename U = DefaultType,
          ascops::Fixed<CastTrait> trait = kUnknownCastTrait, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> Cast(S& dst, V& src, const MaskReg& mask) {
  using namespace operands;
  Run({"Cast", Opcode::kCast, Of(dst), Of(src), {}, Of(mask), 0, 0, trait});
}

template <typename T = DefaultType, RoundMode rounding = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>
ASCOPS_CALL operands::IfRegister<S> Truncate(S& dst, S& src, const MaskReg& mask) {
  using namespace operands;
  constexpr CastTrait kTrait{RegLayout::ZERO, SatMode::UNKNOWN, mode, rounding};
  Run({"Truncate", Opcode::kTruncate, Of(dst), Of(src), {}, Of(mask), 0, 0, kTrait});
}

template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> ExpSub(S& dst, V& a, V& b, const MaskReg& mask) {
  using namespace operands;
  static_assert(Std::is_same_v<typename S::ActualT, float>, "ExpSub gives floats");
  Run({"ExpSub", Opcode::kExpSub, Of(dst), Of(a), Of(b), Of(mask), 0, 0, {layout, {}, mode}});
}

template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2,
          RegLayout layout = RegLayout::ZERO, typename S, typename V>
ASCOPS_CALL operands::IfRegister<S> MulsCast(S& dst, V& src, T2 value, const MaskReg& mask) {
  using namespace operands;
  static_assert(Std::is_same_v<typename S::ActualT, half>, "MulsCast gives halves");
  constexpr CastTrait kTrait{layout, SatMode::UNKNOWN, {}, RoundMode::CAST_ROUND};
  Run({"MulsCast", Opcode::kMulsCast, Of(dst), Of(src), Scalar<float>(value), Of(mask), 0, 0,
       kTrait});
}

}  // namespace Reg
}  // namespace AscendC
