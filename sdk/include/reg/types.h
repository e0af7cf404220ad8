// Registers, and how a call hands them to the checker.
#pragma once

#include "model/hooks.h"
#include "model/registers.h"

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = checker::kRegisterBytes,
                   VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH, ONE_BLOCK_SIZE = 32;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

namespace Reg {

struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

// Its layout does not depend on T, since kernels reinterpret a register by casting its reference.
template <typename T, const RegTrait& trait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  static constexpr int REG_NUM = trait.REG_NUM;
  static_assert(REG_NUM == 1 || sizeof(T) == 8, "RegTraitNumTwo is for 64-bit elements");

  checker::Register reg[REG_NUM];  // A pair holds the low halves, then the high halves.
};

struct MaskReg {
  checker::Register bits;
};

struct AddrReg {
  int64_t bytes = 0;
};

// One type serves both directions, as the older UnalignReg does.
struct UnalignReg {
  uintptr_t block = 0;  // The block of UB that the next load may start in.
};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

// Not `detail`, which would be ambiguous in a kernel that opens both namespaces.
namespace operands {

using checker::Instruction;
using checker::Opcode;
using checker::Slot;

// As a return type, this keeps a register call out of the overloads of the tensor call of its name.
template <typename U>
using IfRegister = Std::conditional_t<true, void, typename U::ActualT>;

template <typename T, const RegTrait& trait>
inline Slot Of(const RegTensor<T, trait>& tensor) {
  return {const_cast<checker::Register*>(tensor.reg), 0, checker::kTypeOf<T>, sizeof(T),
          trait.REG_NUM == 2};
}

inline Slot Of(const MaskReg& mask, uint8_t lane_bits = 1) {
  return {
      const_cast<checker::Register*>(&mask.bits), 0, checker::Type::kBool, lane_bits, false, true};
}

template <typename T, typename Value>
inline Slot Scalar(Value value) {
  union {
    uint64_t bits;
    T converted;
  } scalar{0};
  scalar.converted = static_cast<T>(value);
  return {nullptr, scalar.bits, checker::kTypeOf<T>, sizeof(T)};
}

ASCOPS_UNWATCHED inline int64_t Run(const Instruction& instruction) {
  return checker::link.register_unit->Execute(instruction);
}

constexpr CastTrait Merge(MaskMergeMode mode) { return {RegLayout::ZERO, SatMode::UNKNOWN, mode}; }

}  // namespace operands
}  // namespace Reg
}  // namespace AscendC
