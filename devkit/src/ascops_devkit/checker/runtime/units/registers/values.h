// An operand's lanes, and the numbers in them.
#pragma once

#include "engine/rounding.h"
#include "model/registers.h"
#include "rare_numbers.h"

namespace ascops::checker::registers {

using AscendC::RoundMode;

inline bool IsSigned(Type type) { return type <= Type::kUint64 && int(type) % 2 == 0; }

// Laid out as in memory, so each lane of a pair is whole. A mask has a byte for each bit.
struct Lanes {
  explicit Lanes(const Slot& slot)
      : type(slot.type),
        width(slot.width),
        count(width ? kRegisterBytes * (1 + slot.pair) / width : 0) {}

  int size() const { return count * width; }
  TracedByte* at(int lane) { return bytes + lane * width; }
  const TracedByte* at(int lane) const { return bytes + lane * width; }

  // The bit of this mask that governs one of `lanes` lanes.
  TracedByte Gate(int lane, int lanes) const { return bytes[lane * kRegisterBytes / lanes]; }

  uint64_t Bits(int lane) const {
    uint64_t bits = 0;
    for (int i = 0; i < width; ++i) bits |= uint64_t{at(lane)[i].value} << 8 * i;
    return bits;
  }

  __int128 Integer(int lane) const {
    const int spare = 64 - 8 * width;
    if (!IsSigned(type)) return Bits(lane);
    return int64_t(Bits(lane) << spare) >> spare;
  }

  double Number(int lane) const {
    if (!IsFloat(type)) {
      return IsSigned(type) ? engine::Widen(int64_t(Integer(lane))) : engine::Widen(Bits(lane));
    }
    const auto bits = uint32_t(Bits(lane));
    if (type == Type::kHalf) return simd::HalfBitsToFloat(bits);
    return simd::BitCast<float>(type == Type::kFloat ? bits : bits << 16);
  }

  // Every byte takes the origin and source of `trace`.
  void Set(int lane, uint64_t bits, TracedByte trace) {
    for (int i = 0; i < width; ++i)
      at(lane)[i] = {uint8_t(bits >> 8 * i), trace.origin, trace.source};
  }

  void Copy(int lane, const Lanes& from, int from_lane) {
    for (int i = 0; i < width && i < from.width; ++i) at(lane)[i] = from.at(from_lane)[i];
  }

  Type type;
  int width, count;
  TracedByte bytes[2 * kRegisterBytes] = {};
};

// The bits of x as a `type`.
inline uint64_t Encode(Type type, double x, RoundMode mode, bool saturate) {
  using engine::RoundToFloat, engine::RoundToInteger;
  switch (type) {
    case Type::kHalf:
      return simd::BitCast<uint16_t>(RoundToFloat<half>(x, mode, saturate));
    case Type::kBfloat16:
      return simd::BitCast<uint16_t>(RoundToFloat<bfloat16_t>(x, mode, saturate));
    case Type::kFloat:
      return simd::BitCast<uint32_t>(mode <= RoundMode::CAST_RINT ? float(x)
                                                                  : RoundToFloat<float>(x, mode));
    case Type::kInt8:
      return RoundToInteger<int8_t>(x, mode, saturate);
    case Type::kUint8:
      return RoundToInteger<uint8_t>(x, mode, saturate);
    case Type::kInt16:
      return RoundToInteger<int16_t>(x, mode, saturate);
    case Type::kInt32:
      return RoundToInteger<int32_t>(x, mode, saturate);
    default:
      return RoundToInteger<int64_t>(x, mode, saturate);
  }
}

inline __int128 Clamped(__int128 x, const Lanes& to) {
  const __int128 most = (__int128{1} << (8 * to.width - IsSigned(to.type))) - 1;
  return std::clamp<__int128>(x, IsSigned(to.type) ? -most - 1 : 0, most);
}

// NaN wins, and +0 is greater than -0.
inline bool Beats(double a, double b, bool greatest) {
  if (a != a || b != b) return b == b;
  if (a == b)
    return bool(__builtin_signbit(a)) != greatest && bool(__builtin_signbit(b)) == greatest;
  return (a > b) == greatest;
}

}  // namespace ascops::checker::registers
