// Vector functions: where register calls may stand, and what orders their loads and stores.
#pragma once

#include "reg/types.h"

namespace ascops::checker {

struct VectorScope {
  VectorScope() { Mark("a vector function", Opcode::kEnter); }
  ~VectorScope() { Mark("a vector function's end", Opcode::kLeave); }

  ASCOPS_UNWATCHED static void Mark(const char* call, Opcode opcode) {
    link.register_unit->Execute({call, opcode});
  }
};

}  // namespace ascops::checker

#define __VEC_SCOPE__ if (const ascops::checker::VectorScope ascops_vector_scope; true)
// Such a function may also be called directly, so the checker opens a scope in its body.
#define __simd_vf__ __simd_vf__
#define __simd_callee__

// The SIMT form has one argument more than its function takes, so only one of the two can match.
template <auto function, typename... Argument>
inline auto asc_vf_call(Argument&&... arguments) -> decltype(function(arguments...)) {
  const ascops::checker::VectorScope scope;
  return function(arguments...);
}

namespace AscendC {

using ::asc_vf_call;

template <auto function, typename... Argument>
inline auto VF_CALL(Argument&&... arguments) -> decltype(function(arguments...)) {
  return ::asc_vf_call<function>(arguments...);
}

template <SpecialPurposeReg>
inline int64_t GetSpr() {
  return Reg::operands::Run({"GetSpr", checker::Opcode::kReadCount});
}

template <SpecialPurposeReg>
inline void ClearSpr() {
  Reg::operands::Run({"ClearSpr", checker::Opcode::kClearCount});
}

namespace Reg {

using AscendC::ClearSpr, AscendC::GetSpr, AscendC::SpecialPurposeReg;

template <MemType earlier, MemType later>
inline void LocalMemBar() {
  operands::Run(
      {"LocalMemBar", checker::Opcode::kBarrier, {}, {}, {}, {}, int(earlier), int(later)});
}

}  // namespace Reg
}  // namespace AscendC
