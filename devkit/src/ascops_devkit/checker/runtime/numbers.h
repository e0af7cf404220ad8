// Elements of any type, read into the types that the model computes in, and written back.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/rounding.h"
#include "model/model.h"

namespace ascops::checker {

// Holds every integer element, and their sums.
using Integer = __int128_t;

constexpr bool IsFloat(Type type) { return type >= Type::kHalf && type <= Type::kDouble; }

// Calls visit with a zero of the type.
template <typename Visit>
void WithType(Type type, Visit visit) {
  switch (type) {
    case Type::kInt8:
      return visit(int8_t{});
    case Type::kInt16:
      return visit(int16_t{});
    case Type::kUint16:
      return visit(uint16_t{});
    case Type::kInt32:
      return visit(int32_t{});
    case Type::kUint32:
      return visit(uint32_t{});
    case Type::kInt64:
      return visit(int64_t{});
    case Type::kUint64:
      return visit(uint64_t{});
    case Type::kHalf:
      return visit(half{});
    case Type::kBfloat16:
      return visit(bfloat16_t{});
    case Type::kFloat:
      return visit(float{});
    case Type::kDouble:
      return visit(double{});
    default:
      return visit(uint8_t{});
  }
}

// V is float for the floats of up to 32 bits, and Integer for the integers.
template <typename V>
void Decode(Type type, const uint8_t* data, int64_t count, V* values) {
  WithType(type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (engine::kIsFloat<T> == std::is_same_v<V, float>) {
      for (int64_t i = 0; i < count; ++i) values[i] = simd::Read<T>(data + i * sizeof(T));
    }
  });
}

// Without `saturate`, a float overflows to infinity and an integer keeps its low bits.
template <typename V>
void Encode(Type type, uint8_t* data, int64_t count, const V* values, bool saturate) {
  WithType(type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (engine::kIsFloat<T> == std::is_same_v<V, float>) {
      if (std::is_same_v<T, V> && !saturate)
        return void(std::memcpy(data, values, count * sizeof(T)));
      for (int64_t i = 0; !saturate && i < count; ++i)
        simd::Write(data + i * sizeof(T), T(values[i]));
      for (int64_t i = 0; saturate && i < count; ++i) {
        T value = values[i];
        if constexpr (engine::kIsFloat16<T>) {
          value = engine::RoundToFloat<T>(values[i], AscendC::RoundMode::CAST_RINT, true);
        } else if constexpr (std::is_integral_v<T>) {
          value = std::clamp<V>(values[i], std::numeric_limits<T>::min(),
                                std::numeric_limits<T>::max());
        }
        simd::Write(data + i * sizeof(T), value);
      }
    }
  });
}

template <typename T>
bool Holds(AscendC::CMPMODE mode, T a, T b) {
  const bool in_order_of_modes[] = {(a < b), (a > b), a == b, a <= b, a >= b, a != b};
  return in_order_of_modes[int(mode)];
}

// 0 in place of a value that is subnormal in `type`.
template <typename T>
T Flushed(T x, Type type) {
  return std::fabs(x) < T(type == Type::kHalf ? 0x1p-14 : 0x1p-126) ? std::copysign(T(0), x) : x;
}

// A long double holds every element exactly.
inline long double ValueOf(Type type, const void* data) {
  long double value;
  WithType(type, [&](auto zero) {
    value = engine::Computed<decltype(zero)>(simd::Read<decltype(zero)>(data));
  });
  return value;
}

}  // namespace ascops::checker
