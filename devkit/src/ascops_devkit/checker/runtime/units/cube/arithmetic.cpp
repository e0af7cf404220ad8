#include "units/cube/arithmetic.h"

#include <cstring>
#include <vector>

#include "rare_numbers.h"

namespace ascops::checker {
namespace {

const float* HalfValues() {
  static const auto* const values = [] {
    auto* const all = new std::vector<float>(1 << 16);
    for (uint32_t bits = 0; bits < all->size(); ++bits) (*all)[bits] = simd::HalfBitsToFloat(bits);
    return all;
  }();
  return values->data();
}

__attribute__((always_inline)) inline void PanelLoops(const double* a, const double* b, int64_t m,
                                                      int64_t n, int64_t k, double* c) {
  using Four = double __attribute__((vector_size(32), aligned(8), may_alias));
  for (int64_t j = 0; j < n; j += kColumnPanel) {
    for (int64_t i = 0; i < m; i += kRowPanel) {
      const double* left = a + i * k;
      const Four* right = reinterpret_cast<const Four*>(b + j * k);
      Four sums[kRowPanel][2] = {};
      for (int64_t step = 0; step < k; ++step, left += kRowPanel, right += 2) {
#pragma GCC unroll 4
        for (int row = 0; row < kRowPanel; ++row) {
          sums[row][0] += left[row] * right[0];
          sums[row][1] += left[row] * right[1];
        }
      }
#pragma GCC unroll 4
      for (int row = 0; row < kRowPanel; ++row) {
        Four* const out = reinterpret_cast<Four*>(c + (i + row) * n + j);
        out[0] = sums[row][0];
        out[1] = sums[row][1];
      }
    }
  }
}

#ifdef __x86_64__
__attribute__((target("avx"))) void WidePanelLoops(const double* a, const double* b, int64_t m,
                                                   int64_t n, int64_t k, double* c) {
  PanelLoops(a, b, m, n, k, c);
}
#endif

// The fields of a scale: docs/cube.md.
float Scaled(const SumConversion& conversion, const uint8_t* sum, uint64_t scale) {
  float value = simd::Read<float>(sum);
  if (conversion.from == Type::kInt32) {
    int32_t whole = simd::Read<int32_t>(sum);
    if (conversion.shifts && scale >> 36 & 1) {
      whole = std::clamp<int32_t>(whole >> ((scale >> 32 & 15) + 1), INT16_MIN, INT16_MAX);
    }
    value = whole;
  }
  if (conversion.relu && value < 0) return 0;
  return conversion.scaled ? value * simd::BitCast<float>(uint32_t(scale) & 0xffffe000) : value;
}

uint8_t Quantized(float value, uint64_t scale) {
  const int32_t offset = int32_t(scale >> 37 & 0xff) - int32_t(scale >> 37 & 0x100);
  const int32_t whole = engine::RoundToInteger<int32_t>(value, AscendC::RoundMode::CAST_RINT);
  const int32_t least = scale >> 46 & 1 ? INT8_MIN : 0;
  return std::clamp(std::clamp(whole, -256, 255) + offset, least, least + UINT8_MAX);
}

}  // namespace

void ReadFactors(Type type, const uint8_t* data, int64_t count, double* values, int64_t stride) {
  const auto each = [&](auto value_of) {
    for (int64_t i = 0; i < count; ++i) values[i * stride] = value_of(i);
  };
  switch (type) {
    case Type::kInt4:
      return each([&](int64_t i) { return int8_t(data[i / 2] >> i % 2 * 4 << 4) >> 4; });
    case Type::kInt8:
      return each([&](int64_t i) { return int8_t(data[i]); });
    case Type::kHalf:
      return each(
          [&, all = HalfValues()](int64_t i) { return all[simd::Read<uint16_t>(data + 2 * i)]; });
    case Type::kBfloat16:
      return each([&](int64_t i) { return float(simd::Read<bfloat16_t>(data + 2 * i)); });
    case Type::kFloat:
      return each([&](int64_t i) { return simd::Read<float>(data + 4 * i); });
    default:
      return each([&](int64_t i) { return engine::SmallValue(SmallOf(type), data[i]); });
  }
}

double RoundToHf32(double value, int fraction_bits, AscendC::HF32TransMode ties) {
  if (!std::isfinite(value)) return value;
  const uint32_t bits = simd::BitCast<uint32_t>(float(value)), unit = 1 << (23 - fraction_bits);
  const bool tie_goes_up = ties == AscendC::HF32TransMode::NEAREST_ZERO || (bits & unit);
  return simd::BitCast<float>((bits + unit / 2 - !tie_goes_up) & -unit);
}

void MultiplyPanels(const double* a, const double* b, int64_t m, int64_t n, int64_t k, double* c) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) return WidePanelLoops(a, b, m, n, k, c);
#endif
  PanelLoops(a, b, m, n, k, c);
}

void ConvertSums(const SumConversion& conversion, const uint8_t* sums, const uint64_t* scales,
                 int64_t count, uint8_t* results, int64_t pitch) {
  const bool saturate = !(conversion.control & kIeeeFloats);
  const auto each = [&](auto result_of) {
    for (int64_t i = 0; i < count; ++i) {
      simd::Write(results + i * pitch, result_of(Scaled(conversion, sums + 4 * i, scales[i]), i));
    }
  };
  const auto to_float = [&](auto zero) {
    using T = decltype(zero);
    each([&](float value, int64_t) {
      return saturate ? engine::RoundToFloat<T>(value, AscendC::RoundMode::CAST_RINT, true)
                      : T(value);
    });
  };
  switch (conversion.to) {
    case Type::kInt32:
      return each([&](float, int64_t i) {
        return std::max(simd::Read<int32_t>(sums + 4 * i), conversion.relu ? 0 : INT32_MIN);
      });
    case Type::kFloat:
      return to_float(float{});
    case Type::kHalf:
      return to_float(half{});
    case Type::kBfloat16:
      return to_float(bfloat16_t{});
    case Type::kInt8:
    case Type::kUint8:
      return each([&](float value, int64_t i) { return Quantized(value, scales[i]); });
    default:
      return each([&](float value, int64_t) {
        const auto mode = conversion.to == Type::kHi8 ? AscendC::RoundMode::CAST_ROUND
                                                      : AscendC::RoundMode::CAST_RINT;
        return engine::SmallBits(SmallOf(conversion.to), value,
                                 {mode, saturate, bool(conversion.control & kKeepNans)});
      });
  }
}

}  // namespace ascops::checker
