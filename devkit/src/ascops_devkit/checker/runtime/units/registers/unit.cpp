// Vector functions, their instructions and the operands of those.
#include "unit.h"

namespace ascops::checker::registers {

int64_t Unit::Execute(const Instruction& instruction) {
  using O = Opcode;
  now_ = &instruction;
  after_ = 0;
  const O opcode = instruction.opcode;
  if (opcode == O::kEnter) return Enter(), 0;
  BeginAccess(instruction.call);
  CheckChip();
  if (context_.vector_depth > 0) {
    call().pipe = PIPE_V;
    if (context_.timeline && opcode != O::kLeave) ++context_.WorkNow().count;
  } else if (opcode != O::kMakeMask && opcode < O::kReadCount) {
    Fail({"unsupported",
          Text(instruction.call, " is called on registers outside a vector function"),
          "put it in a __VEC_SCOPE__ block or a __simd_vf__ function",
          {Here()}});
  }
  CheckType();
  CheckMergeMode();
  // A function this long loses the trace of what its registers hold, rather than all memory.
  if (sources_.items.size() > 1 << 22) sources_.Forget();

  int64_t& count = core().squeezed_bytes;
  if (opcode <= O::kSelect) {
    Map();
  } else if (opcode == O::kCompare) {
    Compare();
  } else if (opcode <= O::kMulWide) {
    TwoResults();
  } else if (opcode <= O::kMulsCast) {
    Convert();
  } else if (opcode <= O::kReducePairs) {
    Reduce();
  } else if (opcode == O::kHistogram) {
    Histogram();
  } else if (opcode <= O::kPermute) {
    Rearrange();
  } else if (opcode <= O::kUnsqueeze) {
    Squeeze();
  } else if (opcode <= O::kSpreadBits) {
    Generate();
  } else if (opcode <= O::kLoadUnaligned) {
    Load();
  } else if (opcode <= O::kGatherBlocks) {
    LoadBlocks();
  } else if (opcode == O::kLoadMask) {
    LoadMask();
  } else if (opcode == O::kGather) {
    Gather();
  } else if (opcode <= O::kStreamSqueezed) {
    Store();
  } else if (opcode <= O::kStreamMask) {
    StoreMask();
  } else if (opcode == O::kScatter) {
    Scatter();
  } else if (opcode == O::kEndStream) {
    EndStream();
  } else if (opcode == O::kLeave) {
    Leave();
  } else if (opcode == O::kBarrier) {
    Barrier(MemType(instruction.mode), MemType(instruction.amount));
  } else if (opcode == O::kClearCount) {
    count = 0;
  }
  return count;
}

// The whole function is one piece of work on pipe V. The 950 runs such pieces strictly in turn.
void Unit::Enter() {
  if (context_.vector_depth == 0) {
    order_.Await(PIPE_V, order_.Raise(PIPE_V));
    Begin(now_->call, PIPE_V);
    if (context_.timeline) context_.WorkNow();
    CheckChip();
  }
  ++context_.vector_depth;
}

void Unit::Leave() {
  if (--context_.vector_depth > 0) return;
  for (const auto& [held, stream] : streams_) ReportHeld(stream);
  streams_.clear();
  transfers_.Forget();
  sources_.Forget();
  order_.Await(PIPE_V, order_.Raise(PIPE_V));
}

void Unit::CheckChip() {
  if (chip().registers) return;
  Fail({"unsupported",
        Text(platform().name, " has no register API"),
        "run it on ascend950, or use the calls on tensors",
        {Here()}});
}

void Unit::CheckType() {
  using O = Opcode;
  const O opcode = now_->opcode;
  const Type type = opcode == O::kUnsqueeze ? now_->dst.type : now_->a.type;
  const bool integer = type <= Type::kUint64, number = type <= Type::kFloat;
  const bool plain_float = type == Type::kHalf || type == Type::kFloat;
  const bool wide = number && now_->a.width > 1, bf16 = type == Type::kBfloat16;
  const bool takes = [&] {
    if (IsComplex(type) && opcode <= O::kDiv) return true;
    switch (opcode) {
      case O::kAdd:
      case O::kSub:
      case O::kMax:
      case O::kMin:
      case O::kCompare:
        return number;
      case O::kMul:
      case O::kMulAddDst:
      case O::kMulDstAdd:
        return wide;
      case O::kMuls:
      case O::kDiv:
      case O::kReduce:
        return wide && !bf16;
      case O::kReduceBlocks:
        return wide && !bf16 && now_->a.width < 8;
      case O::kAbs:
      case O::kNeg:
      case O::kArange:
        return plain_float || IsSigned(type);
      case O::kRelu:
        return plain_float || type == Type::kInt32 || type == Type::kInt64;
      case O::kAbsSub:
        return plain_float || type == Type::kInt64;
      case O::kAxpy:
        return plain_float || type == Type::kInt64 || type == Type::kUint64;
      case O::kPrelu:
      case O::kExp:
      case O::kLn:
      case O::kLog2:
      case O::kLog10:
      case O::kSqrt:
      case O::kExpSub:
      case O::kReducePairs:
        return plain_float;
      case O::kTruncate:
        return IsFloat(type);
      case O::kAnd:
      case O::kOr:
      case O::kXor:
        return integer || type == Type::kBool;
      case O::kShiftLeft:
      case O::kShiftRight:
        return integer;
      case O::kAddCarry:
      case O::kSubCarry:
      case O::kMulWide:
        return integer && now_->a.width == 4;
      case O::kMulsCast:
        return type == Type::kFloat;
      case O::kNot:
        return !bf16 && type != Type::kDouble;
      case O::kSqueeze:
        return number && !bf16 && now_->a.width < 8;
      case O::kUnsqueeze:
        return integer && now_->dst.width < 8;
      case O::kHistogram:
        return type == Type::kUint8;
      default:
        return true;
    }
  }();
  if (!takes) {
    Fail({"unsupported",
          Text(now_->call, " does not take registers of ", TypeName(type)),
          "Cast them to a type that it takes",
          {Here()}});
  }
}

void Unit::CheckMergeMode() {
  using O = Opcode;
  const O opcode = now_->opcode;
  if (opcode == O::kMove && now_->trait.mrgMode == AscendC::Reg::MaskMergeMode::ZEROING) {
    Report({"unsupported",
            "Move does not take MaskMergeMode::ZEROING",
            "Select between the source and a register of zeros",
            {Here()}});
  }
  // Adds, Maxs and Mins have the same opcodes, and cannot merge.
  const bool on_two =
      (opcode == O::kAdd || opcode == O::kMax || opcode == O::kMin) && now_->b.registers;
  if (Merges() && !on_two && opcode != O::kMove && opcode != O::kBroadcast) {
    Report({"unsupported",
            Text(now_->call, " does not take MaskMergeMode::MERGING"),
            "compute into another register, and Move or Select the active lanes",
            {Here()}});
  }
}

Lanes Unit::Read(const Slot& slot) {
  Lanes lanes(slot);
  if (!slot.registers) {
    if (slot.width == 8) lanes.count *= 2;  // Enough to go with a pair.
    for (int lane = 0; lane < lanes.count; ++lane) lanes.Set(lane, slot.scalar, {});
    return lanes;
  }
  for (int part = 0; part <= slot.pair; ++part) {
    const Register& from = slot.registers[part];
    const TracedByte unwritten =
        from.written ? TracedByte{} : Undefined("a register that was never written");
    if (from.written) after_ = std::max(after_, from.after);
    for (int i = 0; i < kRegisterBytes; ++i) {
      lanes.bytes[slot.pair ? i / 4 * 8 + part * 4 + i % 4 : i] =
          from.written ? from.bytes[i] : unwritten;
    }
  }
  return lanes;
}

// A call without a mask works on every lane.
Lanes Unit::ReadMask() {
  return Read(now_->mask.width ? now_->mask : Slot{nullptr, 1, Type::kBool, 1});
}

void Unit::Write(const Slot& slot, const Lanes& lanes) {
  for (int part = 0; part <= slot.pair; ++part) {
    Register& to = slot.registers[part];
    for (int i = 0; i < kRegisterBytes; ++i) {
      to.bytes[i] = lanes.bytes[slot.pair ? i / 4 * 8 + part * 4 + i % 4 : i];
    }
    to.after = after_;
    to.written = true;
  }
}

// An inactive lane is left 0 or taken from `kept`. Either way it is no better than the mask's bit.
void Unit::ApplyMask(Lanes& result, int lane, TracedByte gate, const Lanes* kept) {
  if (!gate.value && kept) result.Copy(lane, *kept, lane);
  if (!gate.origin && !gate.source) return;
  TracedByte* const bytes = result.at(lane);
  for (int i = 0; i < result.width; ++i) bytes[i] = Join(bytes[i], gate);
}

TracedByte Unit::Undefined(const char* reason) { return {0, memory_.OriginOf(reason), 0}; }

// For a value that decides where the instruction reads or writes, so that it cannot go on without.
void Unit::RequireDefined(TracedByte trace, const char* what) {
  if (!trace.origin) return;
  Finding finding{"undefined-value",
                  Text(now_->call, " is given an undefined ", what),
                  "write it first, or mask off those lanes",
                  {Here()}};
  memory_.AddReason(finding, trace.origin);
  Fail(std::move(finding));
}

// A Cast's own SatMode counts only once the kernel has turned the global setting off.
bool Unit::Saturates(Type type) const {
  using AscendC::Reg::SatMode;
  const uint64_t control = core().control;
  const bool floats = IsFloat(type) || IsSmallFloat(type);
  if (now_->opcode == Opcode::kCast && !(control & kGlobalSaturation)) {
    const SatMode mode = now_->trait.satMode;
    return mode == SatMode::SAT || (mode == SatMode::UNKNOWN && !floats);
  }
  return !(control & (floats ? kIeeeFloats : kTruncateCasts));
}

uint64_t Unit::Round(Type type, double x, RoundMode mode) const {
  return Encode(type, x, mode, Saturates(type));
}

}  // namespace ascops::checker::registers
