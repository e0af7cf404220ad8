// Making masks, and calls on them.
#pragma once

#include "reg/types.h"

namespace AscendC::Reg {
namespace operands {

// Every `step`th of the first `count` lanes.
ASCOPS_CALL MaskReg MakeMask(const char* call, uint32_t lanes, uint32_t count, uint32_t step = 1) {
  MaskReg mask;
  Run({call, Opcode::kMakeMask, Of(mask, VECTOR_REG_WIDTH / lanes), {}, {}, {}, step, count});
  return mask;
}

template <typename T, const RegTrait& trait>
constexpr uint32_t kLanes = VECTOR_REG_WIDTH * trait.REG_NUM / sizeof(T);

}  // namespace operands

template <typename T, MaskPattern pattern = MaskPattern::ALL,
          const RegTrait& trait = RegTraitNumOne>
inline MaskReg CreateMask() {
  constexpr uint32_t kAll = operands::kLanes<T, trait>;
  constexpr uint32_t kCounts[16] = {kAll, 1,  2,   3,    4,    8,        16,
                                    32,   64, 128, kAll, kAll, kAll / 2, kAll / 4};
  constexpr uint32_t kCount = kCounts[int(pattern)];
  return operands::MakeMask("CreateMask", kAll, kCount,
                            pattern == MaskPattern::M3 ? 3 : (pattern == MaskPattern::M4 ? 4 : 1));
}

template <typename T, const RegTrait& trait = RegTraitNumOne>
inline MaskReg UpdateMask(uint32_t& remaining) {
  constexpr uint32_t kAll = operands::kLanes<T, trait>;
  const uint32_t count = remaining < kAll ? remaining : kAll;
  remaining -= count;
  return operands::MakeMask("UpdateMask", kAll, count);
}

template <typename T = DefaultType, int16_t part, typename U>
inline operands::IfRegister<U> MaskGenWithRegTensor(MaskReg& dst, U& src) {
  using namespace operands;
  constexpr int kWidth = sizeof(typename U::ActualT);
  static_assert((kWidth == 2 || kWidth == 4) && part >= 0 && part < 8 * kWidth,
                "MaskGenWithRegTensor takes one of 16 parts of b16, or of 32 parts of b32");
  Run({"MaskGenWithRegTensor", Opcode::kSpreadBits, Of(dst, kWidth), Of(src), {}, {}, part});
}

#define ASCOPS_ON_MASKS(Name)                                                                    \
  ASCOPS_CALL void Name(MaskReg& dst, const MaskReg& a, const MaskReg& b, const MaskReg& mask) { \
    using namespace operands;                                                                    \
    Run({#Name, Opcode::k##Name, Of(dst), Of(a), Of(b), Of(mask)});                              \
  }

ASCOPS_ON_MASKS(And)
ASCOPS_ON_MASKS(Or)
ASCOPS_ON_MASKS(Xor)
ASCOPS_ON_MASKS(Select)
#undef ASCOPS_ON_MASKS

ASCOPS_CALL void Not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  using namespace operands;
  Run({"Not", Opcode::kNot, Of(dst), Of(src), {}, Of(mask)});
}

inline void Move(MaskReg& dst, const MaskReg& src) { dst = src; }

ASCOPS_CALL void Move(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
  using namespace operands;
  Run({"Move", Opcode::kMove, Of(dst), Of(src), {}, Of(mask)});
}

template <HighLowPart part = HighLowPart::LOWEST>
ASCOPS_CALL void Pack(MaskReg& dst, const MaskReg& src) {
  using namespace operands;
  Run({"Pack", Opcode::kPack, Of(dst), Of(src, 2), {}, {}, int(part)});
}

template <HighLowPart part = HighLowPart::LOWEST>
ASCOPS_CALL void UnPack(MaskReg& dst, const MaskReg& src) {
  using namespace operands;
  Run({"UnPack", Opcode::kUnPack, Of(dst, 2), Of(src), {}, {}, int(part)});
}

#define ASCOPS_WEAVE(Name)                                                                         \
  template <typename T>                                                                            \
  ASCOPS_CALL void Name(MaskReg& first, MaskReg& second, const MaskReg& a, const MaskReg& b) {     \
    using namespace operands;                                                                      \
    constexpr uint8_t kBits = sizeof(T);                                                           \
    Instruction instruction{#Name, Opcode::k##Name, Of(first, kBits), Of(a, kBits), Of(b, kBits)}; \
    instruction.second_dst = Of(second, kBits);                                                    \
    Run(instruction);                                                                              \
  }

ASCOPS_WEAVE(Interleave)
ASCOPS_WEAVE(DeInterleave)
#undef ASCOPS_WEAVE

}  // namespace AscendC::Reg
