// Elements of UB, picked by their offsets.
#pragma once

#include "engine/lanes.h"

namespace ascops::engine {

// dst[i] = the element `offsets[i]` bytes into `src`. Single loads beat the gather instructions of
// many CPUs. Whole vectors are stored, since a load can be fed from one pending store only.
template <typename T>
__attribute__((noinline)) void Gather(T* dst, const uint8_t* src, const uint32_t* offsets,
                                      uint32_t count) {
  for (; count >= kLanes; count -= kLanes, dst += kLanes, offsets += kLanes) {
    Vec<Stored<T>, kLanes> picked{};
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; i += 2) {
      const auto two = simd::Read<uint64_t>(offsets + i);  // Loads are what limits this loop.
      picked[i] = simd::Read<Stored<T>>(src + uint32_t(two));
      picked[i + 1] = simd::Read<Stored<T>>(src + (two >> 32));
    }
    simd::Write(dst, picked);
  }
  for (uint32_t i = 0; i < count; ++i) dst[i] = simd::Read<T>(src + offsets[i]);
}

}  // namespace ascops::engine
