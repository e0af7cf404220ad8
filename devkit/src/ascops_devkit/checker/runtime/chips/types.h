// The element types and conversions that each chip has.
#pragma once

#include "context.h"

namespace ascops::checker {

enum class Op : uint8_t {
  kNone,  // Not an element-wise call.
  kMove,
  kIndex,
  kCast,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAnd,
  kOr,
  kNot,
  kShiftLeft,
  kShiftRight,
  kAbs,
  kNeg,
  kRelu,
  kLeakyRelu,
  kAddRelu,
  kSubRelu,
  kAbsSub,
  kExpSub,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kExp,
  kLn,
  kMulAddDst,
  kFusedMulAdd,
  kMulAddRelu,
};

Op OpOf(const char* call);
void CheckType(Context& context, const char* call, Type type, bool repeat_form);
void CheckCast(Context& context, Type to, Type from, int32_t round_mode);

}  // namespace ascops::checker
