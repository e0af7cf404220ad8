// Transposition in registers.
#pragma once

#include "engine/simd/shuffle.h"

namespace ascops::simd {

// Zip within each group of `group` lanes, which is one instruction if a group is 16 bytes.
template <int high, int group>
struct ZipGroups {
  static constexpr int Lane(int i, int lanes) {
    return i / group * group + high * group / 2 + i % group / 2 + i % 2 * lanes;
  }
};

// 16 bytes from each place. The load does the work of a shuffle across the halves.
template <typename V>
inline V ReadHalves(const void* low, [[maybe_unused]] const void* high) {
#if defined(ASCOPS_ISA_AVX512) || defined(ASCOPS_ISA_AVX2)
  return BitCast<V>(
      _mm256_insertf128_ps(_mm256_castps128_ps256(Read<__m128>(low)), Read<__m128>(high), 1));
#else
  return Read<V>(low);
#endif
}

// The columns of a block that is 16 bytes wide, and has as many rows as a column has lanes.
template <typename T>
struct Columns {
  static constexpr int kCount = 16 / sizeof(T);
  static constexpr int kRows = kLanes > 4 ? 2 * kCount : kCount;
  using Column = Vec<T, kRows>;

  // `row(i)` is the address of row i.
  template <typename Row>
  __attribute__((always_inline)) explicit Columns(Row row) {
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) at[i] = ReadHalves<Column>(row(i), row(kRows - kCount + i));
#pragma GCC unroll 3
    for (int done = 1; done < kCount; done *= 2) {
      Column zipped[kCount];
#pragma GCC unroll 4
      for (int i = 0; i < kCount / 2; ++i) {
        zipped[2 * i] = Shuffle<ZipGroups<0, kCount>>(at[i], at[i + kCount / 2]);
        zipped[2 * i + 1] = Shuffle<ZipGroups<1, kCount>>(at[i], at[i + kCount / 2]);
      }
#pragma GCC unroll 8
      for (int i = 0; i < kCount; ++i) at[i] = zipped[i];
    }
  }

  Column at[kCount];
};

}  // namespace ascops::simd
