// Instructions whose result in a lane comes from that lane of the sources.
#include <cmath>

#include "unit.h"

namespace ascops::checker::registers {
namespace {

using O = Opcode;

// A double holds these results closely enough that rounding it again changes nothing, save a
// float's multiply-add.
double OnFloats(O opcode, double a, double b, double old, bool single, RoundMode mode) {
  const auto fused = [=](double x, double y, double z) {
    return single ? std::fmaf(x, y, z) : std::fma(x, y, z);
  };
  switch (opcode) {
    case O::kAdd:
      return a + b;
    case O::kSub:
      return a - b;
    case O::kMul:
    case O::kMuls:
      return a * b;
    case O::kDiv:
      return a / b;
    case O::kMax:
    case O::kMin:
      return Beats(b, a, opcode == O::kMax) ? b : a;
    case O::kAbsSub:
      return std::fabs(a - b);
    case O::kMulAddDst:
    case O::kAxpy:
      return fused(a, b, old);
    case O::kMulDstAdd:
      return fused(old, a, b);
    case O::kPrelu:
      return std::signbit(a) ? a * b : a;
    case O::kAbs:
      return std::fabs(a);
    case O::kNeg:
      return -a;
    case O::kRelu:
      return a <= 0 ? 0 : a;
    case O::kExp:
      return std::exp(a);
    case O::kLn:
      return std::log(a);
    case O::kLog2:
      return std::log2(a);
    case O::kLog10:
      return std::log10(a);
    case O::kSqrt:
      return std::sqrt(a);
    default:
      return engine::RoundToWhole(a, mode);
  }
}

// The caller keeps the low bits, so results wrap.
__int128 OnIntegers(O opcode, __int128 a, __int128 b, uint64_t old) {
  switch (opcode) {
    case O::kAdd:
      return a + b;
    case O::kSub:
      return a - b;
    case O::kMul:
    case O::kMuls:
      return uint64_t(a) * uint64_t(b);
    case O::kDiv:
      return b ? a / b : 0;
    case O::kMax:
      return a > b ? a : b;
    case O::kMin:
      return a < b ? a : b;
    case O::kAbsSub:
      return a > b ? a - b : b - a;
    case O::kMulAddDst:
    case O::kAxpy:
      return uint64_t(a) * uint64_t(b) + old;
    case O::kMulDstAdd:
      return old * uint64_t(a) + uint64_t(b);
    case O::kAbs:
      return a < 0 ? -a : a;
    case O::kNeg:
      return -a;
    default:
      return a < 0 ? 0 : a;
  }
}

}  // namespace

void Unit::Map() {
  const O opcode = now_->opcode;
  const bool accumulates = opcode >= O::kMulAddDst && opcode <= O::kAxpy;
  const Lanes a = Read(now_->a), b = Read(now_->b), mask = ReadMask();
  const Lanes old = Read(accumulates || Merges() ? now_->dst : Slot{});
  const Lanes* const kept = opcode == O::kSelect ? &b : (Merges() ? &old : nullptr);
  Lanes result(now_->dst);
  for (int lane = 0; lane < result.count; ++lane) {
    const TracedByte gate = mask.Gate(lane, result.count);
    if (gate.value) {
      if (opcode <= O::kTruncate) {
        MapNumbers(result, lane, a, b, accumulates ? old : a);
      } else if (opcode <= O::kNot) {
        MapBits(result, lane, a, b);
      } else if (opcode <= O::kShiftRight) {
        Shift(result, lane, a, b);
      } else {
        result.Copy(lane, a, opcode == O::kBroadcast ? 0 : lane);
      }
    }
    ApplyMask(result, lane, gate, kept);
  }
  Write(now_->dst, result);
}

void Unit::MapNumbers(Lanes& result, int lane, const Lanes& a, const Lanes& b, const Lanes& old) {
  const O opcode = now_->opcode;
  const Type type = a.type;
  TracedByte trace = Join(Trace(a, lane), Trace(b, lane));
  if (&old != &a) trace = Join(trace, Trace(old, lane));
  if (IsComplex(type)) {
    return result.Set(lane, OnComplex("+-**/"[int(opcode)], type, a.Bits(lane), b.Bits(lane)),
                      trace);
  }
  if (!IsFloat(type)) {
    const __int128 second = b.width ? b.Integer(lane) : 0;
    if (opcode == O::kDiv && second == 0) trace = Join(trace, Undefined("a division by 0"));
    const __int128 x = OnIntegers(opcode, a.Integer(lane), second, old.Bits(lane));
    const bool clamps = opcode <= O::kSub && core().control & kSaturateIntegers;
    return result.Set(lane, clamps ? Clamped(x, result) : x, trace);
  }
  const bool flushes =
      !now_->mode && (opcode == O::kDiv || (opcode >= O::kExp && opcode <= O::kSqrt));
  const auto flush = [&](double x) { return flushes ? Flushed(x, type) : x; };
  const double x = OnFloats(opcode, flush(a.Number(lane)), b.width ? flush(b.Number(lane)) : 0,
                            old.Number(lane), type == Type::kFloat, now_->trait.roundMode);
  result.Set(lane, Round(type, x), trace);
  if (flushes && Flushed(result.Number(lane), type) == 0) {
    result.Set(lane, Round(type, std::copysign(0.0, x)), trace);
  }
}

// Byte by byte, since kernels use these to clear the half of a lane that a tail left undefined.
void Unit::MapBits(Lanes& result, int lane, const Lanes& a, const Lanes& b) {
  const O opcode = now_->opcode;
  const uint8_t ones = now_->dst.is_mask ? 1 : 0xff;
  if (opcode == O::kXor && now_->a.registers == now_->b.registers) return;
  for (int i = 0; i < result.width; ++i) {
    const TracedByte x = a.at(lane)[i], y = b.at(lane)[i];
    const auto decides = [&](TracedByte byte) {
      return !byte.origin && opcode <= O::kOr && byte.value == (opcode == O::kAnd ? 0 : ones);
    };
    TracedByte& out = result.at(lane)[i];
    out = decides(x) ? x : (decides(y) ? y : Join(x, y));
    const int values[] = {x.value & y.value, x.value | y.value, x.value ^ y.value, x.value ^ ones};
    out.value = values[int(opcode) - int(O::kAnd)];
  }
}

void Unit::Shift(Lanes& result, int lane, const Lanes& a, const Lanes& b) {
  const int bits = 8 * a.width, from = now_->b.registers ? lane : 0;
  TracedByte count_trace = Trace(b, from);
  if (b.Integer(from) < 0)
    count_trace = Join(count_trace, Undefined("a shift by a negative count"));
  const int count = std::clamp<__int128>(b.Integer(from), 0, bits);
  const bool left = now_->opcode == O::kShiftLeft, has_sign = IsSigned(a.type);
  uint64_t value = left ? __uint128_t{a.Bits(lane)} << count : a.Integer(lane) >> count;
  // The chip's left shift of a signed number keeps its sign, and drops the bits below that.
  const bool keeps_sign = left && has_sign && count < bits;
  const uint64_t sign = uint64_t{1} << (bits - 1);
  if (keeps_sign) value = (value & ~sign) | (a.Bits(lane) & sign);

  result.Set(lane, value, count_trace);
  for (int i = 0; i < a.width; ++i) {
    TracedByte& out = result.at(lane)[i];
    for (int bit : {8 * i, 8 * i + 7}) {
      int origin = left ? bit - count : bit + count;
      if ((has_sign && origin >= bits) || (keeps_sign && bit == bits - 1)) origin = bits - 1;
      if (origin >= 0 && origin < bits) out = Join(out, a.at(lane)[origin / 8]);
    }
  }
}

void Unit::Compare() {
  const Lanes a = Read(now_->a), b = Read(now_->b), mask = ReadMask();
  const auto mode = AscendC::CMPMODE(now_->mode);
  Lanes result(now_->dst);
  for (int lane = 0; lane < a.count; ++lane) {
    const int bit = lane * kRegisterBytes / a.count;
    const int other = now_->b.registers ? lane : 0;
    if (mask.bytes[bit].value) {
      result.Set(bit,
                 IsFloat(a.type) ? Holds(mode, a.Number(lane), b.Number(other))
                                 : Holds(mode, a.Integer(lane), b.Integer(other)),
                 Join(Trace(a, lane), Trace(b, other)));
    }
    ApplyMask(result, bit, mask.bytes[bit], nullptr);
  }
  Write(now_->dst, result);
}

// The low 32 bits of a sum or product, and what lies above them.
void Unit::TwoResults() {
  const Lanes a = Read(now_->a), b = Read(now_->b), carry = Read(now_->carry), mask = ReadMask();
  const bool subtracts = now_->opcode == O::kSubCarry;
  Lanes low(now_->dst), high(now_->second_dst);
  for (int lane = 0; lane < low.count; ++lane) {
    const TracedByte gate = mask.Gate(lane, low.count);
    if (gate.value) {
      const TracedByte in = carry.width ? *carry.at(lane) : TracedByte{subtracts, 0, 0};
      const uint64_t whole =
          now_->opcode == O::kMulWide
              ? uint64_t(a.Integer(lane) * b.Integer(lane))
              : a.Bits(lane) + uint32_t(subtracts ? ~b.Bits(lane) : b.Bits(lane)) + in.value;
      const TracedByte trace = Join(Join(Trace(a, lane), Trace(b, lane)), in);
      low.Set(lane, whole, trace);
      high.Set(lane, whole >> 32, trace);
    }
    ApplyMask(low, lane, gate, nullptr);
    ApplyMask(high, lane, gate, nullptr);
  }
  Write(now_->dst, low);
  Write(now_->second_dst, high);
}

}  // namespace ascops::checker::registers
