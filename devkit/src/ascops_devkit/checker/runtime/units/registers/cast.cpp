// Instructions that change a lane's type.
#include <cmath>

#include "unit.h"

namespace ascops::checker::registers {
namespace {

bool HasCast(Type to, Type from) {
  using T = Type;
  const auto among = [=](std::initializer_list<T> types) {
    return std::find(types.begin(), types.end(), to) != types.end();
  };
  switch (from) {
    case T::kInt8:
      return among({T::kInt16, T::kInt32, T::kHalf});
    case T::kUint8:
      return among({T::kUint16, T::kUint32, T::kHalf});
    case T::kInt16:
      return among({T::kUint8, T::kInt32, T::kUint32, T::kHalf, T::kFloat, T::kInt4});
    case T::kUint16:
      return among({T::kUint8, T::kUint32});
    case T::kInt32:
      return among({T::kUint8, T::kInt16, T::kUint16, T::kInt64, T::kFloat});
    case T::kUint32:
      return among({T::kUint8, T::kInt16, T::kUint16});
    case T::kInt64:
      return among({T::kInt32, T::kFloat});
    case T::kHalf:
      return among(
          {T::kInt8, T::kUint8, T::kInt16, T::kInt32, T::kBfloat16, T::kFloat, T::kInt4, T::kHi8});
    case T::kBfloat16:
      return among({T::kInt32, T::kHalf, T::kFloat, T::kE2M1, T::kE1M2, T::kE8M0});
    case T::kFloat:
      return among(
          {T::kInt16, T::kInt32, T::kInt64, T::kHalf, T::kBfloat16, T::kE4M3, T::kE5M2, T::kHi8});
    case T::kInt4:
      return among({T::kInt16, T::kHalf, T::kBfloat16});
    case T::kE2M1:
    case T::kE1M2:
    case T::kE8M0:
      return to == T::kBfloat16;
    case T::kE4M3:
    case T::kE5M2:
      return to == T::kFloat;
    case T::kHi8:
      return among({T::kHalf, T::kFloat});
    default:
      return false;
  }
}

bool HasMode(Type to, Type from, RoundMode mode) {
  if (to == Type::kHi8) return mode == RoundMode::CAST_ROUND || mode == RoundMode::CAST_HYBRID;
  if (to == Type::kE4M3 || to == Type::kE5M2) return mode <= RoundMode::CAST_RINT;
  return mode <=
         (from == Type::kFloat && to == Type::kHalf ? RoundMode::CAST_ODD : RoundMode::CAST_TRUNC);
}

}  // namespace

// Lanes are not compacted: each wide one pairs with a narrow one in the same place.
void Unit::Convert() {
  const Lanes a = Read(now_->a), b = Read(now_->b), mask = ReadMask();
  Lanes result(now_->dst);
  const RoundMode mode = now_->trait.roundMode;
  if (now_->opcode == Opcode::kCast &&
      !(HasCast(result.type, a.type) && HasMode(result.type, a.type, mode))) {
    const bool known = HasCast(result.type, a.type);
    Fail({"unsupported",
          Text("registers have no Cast from ", TypeName(a.type), " to ", TypeName(result.type),
               known ? " in that RoundMode" : ""),
          !known                      ? "go through float, half or int32_t"
          : result.type == Type::kHi8 ? "use RoundMode::CAST_ROUND"
                                      : "use RoundMode::CAST_RINT",
          {Here()}});
  }
  if (IsSmall(a.type) || IsSmall(result.type)) return ConvertSmall(a, mask, result);
  const int count = std::min(a.count, result.count),
            ratio = std::max(a.count, result.count) / count;
  const int place = ratio == 1 ? 0 : std::max(int(now_->trait.layoutMode), 0);
  Require("the RegLayout", place, 0, ratio - 1);

  for (int i = 0; i < count; ++i) {
    const int from = a.count > count ? i * ratio + place : i;
    const int to = result.count > count ? i * ratio + place : i;
    const TracedByte gate = mask.Gate(from, a.count);
    if (gate.value) {
      uint64_t bits;
      if (IsFloat(a.type) || IsFloat(result.type)) {
        double x = a.Number(from);
        if (now_->opcode == Opcode::kMulsCast) x = float(x * b.Number(0));
        if (now_->opcode == Opcode::kExpSub) {
          x = Flushed(float(std::exp(double(float(x - b.Number(from))))), Type::kFloat);
        }
        bits = Round(result.type, x, mode);
      } else {
        const bool clamps = result.width > a.width || Saturates(result.type);
        bits = clamps ? Clamped(a.Integer(from), result) : a.Integer(from);
      }
      result.Set(to, bits, Join(Trace(a, from), Trace(b, from)));
    }
    ApplyMask(result, to, gate, nullptr);
  }
  Write(now_->dst, result);
}

// A byte holds one number or two, and pairs with as many wide lanes.
void Unit::ConvertSmall(const Lanes& a, const Lanes& mask, Lanes& result) {
  const bool widens = IsSmall(a.type);
  const int parts = Has4Bits(a.type) || Has4Bits(result.type) ? 2 : 1;
  const int bytes = parts * std::max(a.width, result.width);
  const int place = std::max(int(now_->trait.layoutMode), 0);
  Require("the RegLayout", place, 0, bytes - 1);
  const engine::SmallRounding rounding{now_->trait.roundMode, Saturates(result.type),
                                       bool(core().control & kKeepNans)};
  for (int i = 0; i < kRegisterBytes / bytes; ++i) {
    const int narrow = i * bytes + place;
    const TracedByte gate = mask.bytes[widens ? narrow : i * bytes];
    for (int part = 0; part < parts; ++part) {
      const int wide = i * parts + part;
      if (gate.value && widens) {
        const double x = engine::SmallValue(SmallOf(a.type), a.Bits(narrow) >> 4 * part);
        result.Set(wide, Encode(result.type, x, RoundMode::CAST_RINT, false), Trace(a, narrow));
      } else if (gate.value) {
        const uint8_t bits = Narrowed(result.type, a.type, a.Bits(wide), rounding);
        result.Set(narrow, result.Bits(narrow) | bits << 4 * part,
                   Join(*result.at(narrow), Trace(a, wide)));
      }
      ApplyMask(result, widens ? wide : narrow, gate, nullptr);
    }
  }
  Write(now_->dst, result);
}

}  // namespace ascops::checker::registers
