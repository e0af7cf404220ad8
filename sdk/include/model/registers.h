// What the register calls tell the checker, whose runtime carries them out.
#pragma once

#include "model/model.h"
#include "types/register_modes.h"

namespace ascops::checker {

constexpr int32_t kRegisterBytes = 256;

// A byte of a register, or a bit of a mask.
struct TracedByte {
  uint8_t value;
  uint8_t origin;   // Why it is undefined, or 0.
  uint32_t source;  // The loaded elements that it comes from, or 0.
};

struct Register {
  TracedByte bytes[kRegisterBytes];
  uint32_t after;  // The latest load that it has waited for.
  bool written = false;
};

// An operand: a register, a pair of them, a mask or a scalar. Absent if `width` is 0.
struct Slot {
  Register* registers = nullptr;
  uint64_t scalar = 0;
  Type type = Type::kOther;
  uint8_t width = 0;  // Of a lane: bytes of a register, or bits of a mask.
  bool pair = false;
  bool is_mask = false;
};

// The runtime tells kinds of instruction by ranges of these.
enum class Opcode : uint8_t {
  // Each lane of the result comes from the same lane of the sources.
  kAdd,
  kSub,
  kMul,
  kMuls,
  kDiv,
  kMax,
  kMin,
  kAbsSub,
  kMulAddDst,
  kMulDstAdd,
  kAxpy,
  kPrelu,
  kAbs,
  kNeg,
  kRelu,
  kExp,
  kLn,
  kLog2,
  kLog10,
  kSqrt,
  kTruncate,
  kAnd,
  kOr,
  kXor,
  kNot,
  kShiftLeft,
  kShiftRight,
  kMove,
  kBroadcast,
  kSelect,
  kCompare,
  kAddCarry,
  kSubCarry,
  kMulWide,
  kCast,
  kExpSub,
  kMulsCast,
  // Lanes move or combine.
  kReduce,
  kReduceBlocks,
  kReducePairs,
  kHistogram,
  kInterleave,
  kDeInterleave,
  kPack,
  kUnPack,
  kPermute,
  kSqueeze,
  kUnsqueeze,
  kArange,
  kMakeMask,
  kSpreadBits,
  // Between registers and UB.
  kLoad,
  kLoadUnaligned,
  kLoadBlocks,
  kGatherBlocks,
  kLoadMask,
  kGather,
  kStore,
  kStoreBlocks,
  kStoreUnaligned,
  kStream,
  kStreamSqueezed,
  kStoreMask,
  kStreamMask,
  kScatter,
  kEndStream,
  // The function as a whole.
  kEnter,
  kLeave,
  kBarrier,
  kReadCount,
  kClearCount,
};

struct Instruction {
  const char* call;
  Opcode opcode;
  Slot dst, a, b, mask;
  int64_t mode = 0;    // A distribution, comparison, half of a register, or the like.
  int64_t amount = 0;  // A count or a stride.
  AscendC::Reg::CastTrait trait = {};
  Slot second_dst = {}, carry = {};
  const void* address = nullptr;
  const void* stream = nullptr;  // The unaligned register.
};

}  // namespace ascops::checker
