// The elements that numbers.h leaves out: those of 8-bit floats, of 4 bits, and complex ones.
#pragma once

#include <complex>

#include "engine/small_numbers.h"
#include "numbers.h"

namespace ascops::checker {

constexpr bool IsSmall(Type type) { return type >= Type::kInt4 && type <= Type::kE8M0; }
constexpr bool IsSmallFloat(Type type) { return IsSmall(type) && type != Type::kInt4; }
constexpr bool Has4Bits(Type type) { return IsSmall(type) && type <= Type::kE1M2; }
constexpr bool IsComplex(Type type) { return type >= Type::kComplex32; }

constexpr Type PartOf(Type type) {
  return !IsComplex(type) ? type : (type == Type::kComplex32 ? Type::kHalf : Type::kFloat);
}

constexpr engine::Small SmallOf(Type type) { return engine::Small(int(type) - int(Type::kInt4)); }

// The bits, as a `to`, of the number of type `from` that has those bits.
inline uint8_t Narrowed(Type to, Type from, uint64_t bits, engine::SmallRounding rounding) {
  // CAST_HYBRID draws its chance from the source's last bits.
  rounding.threshold = from == Type::kFloat ? (bits & 0x3fff) * 0x1p-14 : (bits & 1) * 0.5 + 0.25;
  return engine::SmallBits(SmallOf(to), ValueOf(from, &bits), rounding);
}

// `op` is one of + - * /. Each part is rounded once.
inline uint64_t OnComplex(char op, Type type, uint64_t a, uint64_t b) {
  const int width = type == Type::kComplex32 ? 16 : 32;
  const auto decode = [&](uint64_t real) {
    const uint64_t imag = real >> width;
    return std::complex<double>(ValueOf(PartOf(type), &real), ValueOf(PartOf(type), &imag));
  };
  const auto encode = [&](double part) -> uint64_t {
    if (width == 32) return simd::BitCast<uint32_t>(float(part));
    return engine::RoundToFloat<half>(part, AscendC::RoundMode::CAST_RINT).bits;
  };
  const auto x = decode(a), y = decode(b);
  const auto z = op == '+' ? x + y : op == '-' ? x - y : op == '*' ? x * y : x / y;
  return encode(z.real()) | encode(z.imag()) << width;
}

}  // namespace ascops::checker
