// PhiloxRandom, the 950's generator of random words.
#pragma once

#include "ascendc/vector.h"

#ifndef ASCOPS_CHECKED
#include "engine/philox.h"
#endif

namespace AscendC {

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

// `row` runs of `column` elements, which begin `stride` apart in the stream.
struct PhiloxRandomParams {
  uint32_t stride;
  uint32_t row;
  uint32_t column;
};

namespace detail {

#ifdef ASCOPS_CHECKED
// A word at a time, as the algorithm is defined.
template <int rounds>
ASCOPS_UNWATCHED void Philox(uint32_t* dst, int64_t count, const uint32_t* key, uint64_t low,
                             uint64_t high) {
  for (int64_t first = 0; first < count; first += 4, high += ++low == 0) {
    uint32_t c[] = {uint32_t(low), uint32_t(low >> 32), uint32_t(high), uint32_t(high >> 32)};
    uint32_t k0 = key[0], k1 = key[1];
    for (int round = 0; round < rounds; ++round, k0 += 0x9e3779b9, k1 += 0xbb67ae85) {
      const uint64_t p = c[0] * uint64_t{0xd2511f53}, q = c[2] * uint64_t{0xcd9e8d57};
      c[0] = q >> 32 ^ c[1] ^ k0;
      c[1] = q;
      c[2] = p >> 32 ^ c[3] ^ k1;
      c[3] = p;
    }
    for (int i = 0; i < 4 && first + i < count; ++i) dst[first + i] = c[i];
  }
}
#else
using engine::Philox;
#endif

template <uint16_t rounds, typename T>
inline void PhiloxRows(const LocalTensor<T>& dst, const PhiloxKey& key,
                       const PhiloxCounter& counter, const PhiloxRandomParams& params) {
  static_assert(rounds == 7 || rounds == 10, "PhiloxRandom takes 7 or 10 rounds");
  const int64_t count = int64_t{params.row} * params.column;
#ifdef ASCOPS_CHECKED
  // The model sees a fill, whose values are then replaced.
  CheckedMap("PhiloxRandom", 0, Count(count), dst, Scalar<T>{T()});
  if constexpr (g_coreType == AIC) return;  // There the model has let nothing be written.
#else
  ASCOPS_ON_CPU(sizeof(T) == 4);
#endif
  const checker::Allowed allowed;
  uint32_t* const words = reinterpret_cast<uint32_t*>(dst.View().data);
  const uint64_t low = uint64_t{counter[1]} << 32 | counter[0];
  const uint64_t high = uint64_t{counter[3]} << 32 | counter[2];
  for (uint64_t row = 0; row < params.row; ++row) {
    const uint64_t start = low + row * (params.stride / 4);
    Philox<rounds>(words + row * params.column, params.column, key, start, high + (start < low));
  }
  // The low 23 bits make the float, as the example in the call's documents shows.
  for (int64_t i = 0; Std::is_same_v<T, float> && i < count; ++i) {
    words[i] = ascops::simd::BitCast<uint32_t>(int32_t(words[i] & 0x7fffff) * 0x1p-23f);
  }
}

}  // namespace detail

template <uint16_t Rounds = 7, typename T>
inline void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key,
                         const PhiloxCounter& counter, checker::Field<uint16_t> count) {
  detail::PhiloxRows<Rounds>(dst, key, counter, {0, 1, checker::Fit<uint16_t>("count", count)});
}

template <uint16_t Rounds = 7, typename T>
inline void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key,
                         const PhiloxCounter& counter, const PhiloxRandomParams& params) {
  if constexpr (checker::kOn) {
    if ((params.stride | params.column) % 4 != 0 || params.stride < params.column) {
      checker::Report({checker::Grade::kFault, "parameter", "PhiloxRandom",
                       "its stride is %u and its column %u",
                       "make both multiples of 4, and the stride no less than the column"},
                      params.stride, params.column);
    }
  }
  detail::PhiloxRows<Rounds>(dst, key, counter, params);
}

}  // namespace AscendC
