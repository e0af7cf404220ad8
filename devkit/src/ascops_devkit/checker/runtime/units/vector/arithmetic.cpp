#include "arithmetic.h"

#include <cmath>
#include <cstring>

#include "engine/math.h"
#include "rare_numbers.h"

namespace ascops::checker {
namespace {

using AscendC::RoundMode;

// The sources are a, b and c.
#define ASCOPS_CASE(name, result)                                           \
  case Op::name:                                                            \
    for (int64_t i = 0; i < count; ++i) {                                   \
      [[maybe_unused]] const auto &a = x[0][i], &b = x[1][i], &c = x[2][i]; \
      out[i] = result;                                                      \
    }                                                                       \
    break

// Without the clone, every fused multiply-add is a call of the C library.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
__attribute__((target_clones("fma", "default")))
#endif
void MultiplyAdd(bool fused, float* __restrict__ out, const float* a, const float* b,
                 const float* c, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] = fused ? std::fma(a[i], b[i], c[i]) : a[i] * b[i];
  for (int64_t i = 0; !fused && i < count; ++i) out[i] += c[i];
}

void Calculate(const Formula& formula, float* __restrict__ out, const float* const* x,
               int64_t count, int64_t index) {
  switch (formula.op) {
    ASCOPS_CASE(kIndex, a + float(index + i));
    ASCOPS_CASE(kAdd, a + b);
    ASCOPS_CASE(kSub, a - b);
    ASCOPS_CASE(kMul, (a * b));
    ASCOPS_CASE(kDiv, a / b);
    ASCOPS_CASE(kMax, simd::Max(a, b));
    ASCOPS_CASE(kMin, simd::Min(a, b));
    ASCOPS_CASE(kAbs, std::fabs(a));
    ASCOPS_CASE(kNeg, -a);
    ASCOPS_CASE(kRelu, simd::Max(a, 0.0f));
    ASCOPS_CASE(kLeakyRelu, a < 0 ? a * b : a);
    ASCOPS_CASE(kAddRelu, simd::Max(a + b, 0.0f));
    ASCOPS_CASE(kSubRelu, simd::Max(a - b, 0.0f));
    ASCOPS_CASE(kAbsSub, std::fabs(a - b));
    ASCOPS_CASE(kExpSub, std::exp(a - b));
    ASCOPS_CASE(kSqrt, std::sqrt(a));
    ASCOPS_CASE(kRsqrt, 1 / std::sqrt(double(a)));
    ASCOPS_CASE(kReciprocal, 1 / a);
    ASCOPS_CASE(kExp, std::exp(a));
    ASCOPS_CASE(kLn, std::log(a));
    case Op::kMulAddDst:
      return MultiplyAdd(formula.fused, out, x[1], x[2], x[0], count);
    case Op::kFusedMulAdd:
      return MultiplyAdd(formula.fused, out, x[0], x[1], x[2], count);
    case Op::kMulAddRelu:
      MultiplyAdd(formula.fused, out, x[0], x[1], x[2], count);
      for (int64_t i = 0; i < count; ++i) out[i] = simd::Max(out[i], 0.0f);
      break;
    default:
      std::copy_n(x[0], count, out);
  }
}

void Calculate(const Formula& formula, Integer* out, const Integer* const* x, int64_t count,
               int64_t index) {
  // Two uint64_t can overflow even this, and then only the low bits matter.
  const auto times = [](Integer a, Integer b) { return Integer(__uint128_t(a) * b << 1) >> 1; };
  const auto places = [](Integer b) { return int(std::clamp<Integer>(b, 0, 64)); };
  switch (formula.op) {
    ASCOPS_CASE(kIndex, a + index + i);
    ASCOPS_CASE(kAdd, a + b);
    ASCOPS_CASE(kSub, a - b);
    ASCOPS_CASE(kMul, times(a, b));
    ASCOPS_CASE(kDiv, b == 0 ? -1 : a / b);
    ASCOPS_CASE(kMax, std::max(a, b));
    ASCOPS_CASE(kMin, std::min(a, b));
    ASCOPS_CASE(kAnd, (a & b));
    ASCOPS_CASE(kOr, a | b);
    ASCOPS_CASE(kReciprocal, a == 0 ? -1 : 1 / a);
    ASCOPS_CASE(kShiftLeft, __uint128_t(a) << places(b));
    ASCOPS_CASE(kShiftRight, (a >> places(b)) + (formula.option && (2 * a >> places(b) & 1)));
    ASCOPS_CASE(kAbs, a < 0 ? -a : a);
    ASCOPS_CASE(kNeg, -a);
    ASCOPS_CASE(kRelu, std::max<Integer>(a, 0));
    ASCOPS_CASE(kAddRelu, std::max<Integer>(a + b, 0));
    ASCOPS_CASE(kSubRelu, std::max<Integer>(a - b, 0));
    ASCOPS_CASE(kMulAddDst, times(b, c) + a);
    ASCOPS_CASE(kFusedMulAdd, times(a, b) + c);
    ASCOPS_CASE(kMulAddRelu, std::max<Integer>(times(a, b) + c, 0));
    default:
      std::copy_n(x[0], count, out);
  }
}

#undef ASCOPS_CASE

void Flush(Type type, float* values, int64_t count) {
  for (int64_t i = 0; i < count; ++i) values[i] = Flushed(values[i], type);
}

template <typename V>
void EvaluateAs(const Formula& formula, const Elements* operands, int32_t size, int64_t count,
                int64_t index) {
  constexpr bool kFloats = std::is_same_v<V, float>;
  V decoded[3][kMostElements], results[kMostElements];
  const V* sources[] = {decoded[0], decoded[1], decoded[2]};
  for (int32_t s = 1; s < size; ++s) {
    const Elements& src = operands[s];
    const bool ready = src.type == Type::kFloat && !src.scalar && !formula.flush;
    if (kFloats && ready && uintptr_t(src.data) % sizeof(float) == 0) {
      sources[s - 1] = reinterpret_cast<const V*>(src.data);
      continue;
    }
    V* const row = decoded[s - 1];
    Decode(src.type, src.data, src.scalar ? 1 : count, row);
    if (src.scalar) std::fill_n(row + 1, count - 1, row[0]);
    if constexpr (kFloats) {
      if (formula.flush) Flush(src.type, row, count);
    }
  }
  Calculate(formula, results, sources, count, index);
  if constexpr (kFloats) {
    if (formula.flush) Flush(operands[0].type, results, count);
  }
  Encode(operands[0].type, operands[0].data, count, results, formula.saturate);
}

// Rounds the bits below the 53 that a double holds.
double ToDouble(int64_t x, RoundMode mode) {
  const int64_t unit = int64_t{1} << std::max(0, 10 - __builtin_clrsbll(x));
  const int64_t low = x % (2 * unit);
  return double(x - low) + engine::RoundToWhole(double(low) / unit, mode) * unit;
}

void Round(const Formula& formula, const Elements& dst, const Elements& src, int64_t count) {
  RoundMode mode = RoundMode(formula.option);
  double values[kMostElements];
  WithType(src.type, [&](auto zero) {
    using T = decltype(zero);
    for (int64_t i = 0; i < count; ++i) {
      const T value = simd::Read<T>(src.data + i * sizeof(T));
      values[i] = engine::Widen(value);
      if constexpr (std::is_same_v<T, int64_t>) {
        if (dst.type == Type::kDouble) values[i] = ToDouble(value, mode);
      }
    }
  });
  if (src.type == Type::kInt32 && dst.type == Type::kHalf) {
    mode = RoundMode::CAST_RINT;
    for (int64_t i = 0; i < count; ++i) values[i] *= formula.scale;
  }
  WithType(dst.type, [&](auto result) {
    using T = decltype(result);
    for (int64_t i = 0; i < count; ++i) {
      const double value = src.type == dst.type ? engine::RoundToWhole(values[i], mode) : values[i];
      if constexpr (std::is_integral_v<T>) {
        result = engine::RoundToInteger<T>(value, mode, formula.saturate);
      } else if constexpr (std::is_same_v<T, double>) {
        result = value;
      } else {
        result = engine::RoundToFloat<T>(value, mode, formula.saturate);
      }
      simd::Write(dst.data + i * sizeof(T), result);
    }
  });
}

// Whether decoding and encoding alone make this cast, which is many times faster than rounding.
bool IsPlain(const Formula& formula, Type to, Type from) {
  if (!IsFloat(to) || !IsFloat(from)) return !IsFloat(to) && !IsFloat(from);
  return to != from && to != Type::kDouble && from != Type::kDouble &&
         RoundMode(formula.option) <= RoundMode::CAST_RINT;
}

// One side has 8 bits or 4. An element of 4-bit numbers is a pair, on both sides.
void CastSmall(const Formula& formula, const Elements& dst, const Elements& src, int64_t count) {
  const int parts = Has4Bits(dst.type) || Has4Bits(src.type) ? 2 : 1;
  const engine::SmallRounding rounding{RoundMode(formula.option), formula.saturate,
                                       formula.keeps_nans};
  for (int64_t i = 0; i < count; ++i) {
    uint64_t from = 0, to = 0;
    std::memcpy(&from, src.data + i * src.bytes, src.bytes);
    for (int part = 0; part < parts; ++part) {
      const uint64_t bits = from >> 8 * src.bytes / parts * part;
      uint64_t result = 0;
      if (IsSmall(dst.type)) {
        result = Narrowed(dst.type, src.type, bits, rounding);
      } else {
        const float value = engine::SmallValue(SmallOf(src.type), bits);
        WithType(dst.type, [&](auto zero) { simd::Write(&result, decltype(zero)(value)); });
      }
      to |= result << 8 * dst.bytes / parts * part;
    }
    std::memcpy(dst.data + i * dst.bytes, &to, dst.bytes);
  }
}

void EvaluateComplex(const Formula& formula, const Elements* operands, int64_t count) {
  const Elements& dst = operands[0];
  if (formula.op == Op::kCast) {
    // Twice as many real numbers, in two halves.
    for (const int64_t first : {int64_t{0}, count}) {
      Elements parts[2];
      for (int s = 0; s < 2; ++s) {
        const int32_t bytes = operands[s].bytes / 2;
        parts[s] = {PartOf(operands[s].type), bytes, operands[s].data + first * bytes, false};
      }
      Evaluate(formula, parts, 2, count, 0);
    }
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    uint64_t x[3] = {};
    for (int s = 1; s < 3; ++s) {
      std::memcpy(x + s, operands[s].data + (operands[s].scalar ? 0 : i * dst.bytes), dst.bytes);
    }
    x[0] = OnComplex("+-*/"[int(formula.op) - int(Op::kAdd)], dst.type, x[1], x[2]);
    std::memcpy(dst.data + i * dst.bytes, x, dst.bytes);
  }
}

// Of two sources, in float or int64_t, and then a cast.
void EvaluateAndCast(Formula formula, const Elements* operands, int64_t count) {
  int64_t held[kMostElements];
  const bool floats = IsFloat(operands[1].type);
  const Elements stage{floats ? Type::kFloat : Type::kInt64, floats ? 4 : 8,
                       reinterpret_cast<uint8_t*>(held), false};
  const Elements first[] = {stage, operands[1], operands[2]}, second[] = {operands[0], stage};
  Evaluate({formula.op, 0, false, false, false, false, false, 0}, first, 3, count, 0);
  formula.op = Op::kCast, formula.then_casts = false;
  Evaluate(formula, second, 2, count, 0);
}

}  // namespace

void Evaluate(const Formula& formula, const Elements* operands, int32_t size, int64_t count,
              int64_t index) {
  const Elements &dst = operands[0], &src = operands[1];
  if (formula.op == Op::kMove) {
    // Doubles what is filled, since a scalar may be of any size.
    const int64_t bytes = count * dst.bytes;
    std::memmove(dst.data, src.data, src.scalar ? dst.bytes : bytes);
    for (int64_t done = dst.bytes; src.scalar && done < bytes; done *= 2) {
      std::memcpy(dst.data + done, dst.data, std::min(done, bytes - done));
    }
  } else if (formula.op == Op::kNot) {
    for (int64_t i = 0; i < count * dst.bytes; ++i) dst.data[i] = ~src.data[i];
  } else if (formula.then_casts) {
    EvaluateAndCast(formula, operands, count);
  } else if (IsComplex(dst.type)) {
    EvaluateComplex(formula, operands, count);
  } else if (IsSmall(dst.type) || IsSmall(src.type)) {
    CastSmall(formula, dst, src, count);
  } else if (formula.op == Op::kCast && !IsPlain(formula, dst.type, src.type)) {
    Round(formula, dst, src, count);
  } else if (IsFloat(dst.type)) {
    EvaluateAs<float>(formula, operands, size, count, index);
  } else {
    EvaluateAs<Integer>(formula, operands, size, count, index);
  }
}

}  // namespace ascops::checker
