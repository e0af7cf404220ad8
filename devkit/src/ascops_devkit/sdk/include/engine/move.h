// Byte copies. They touch no byte outside the given ranges, since global memory has no padding.
#pragma once

#include "engine/simd.h"

namespace ascops::engine {

// A kernel walks global memory in small tiles, so a copy asks for the lines that the next tiles
// will need. They arrive while the vector calls run, as a chip's copy pipes overlap its vector
// pipe.
constexpr int64_t kPrefetchBytes = 2048;
constexpr int64_t kLineBytes = 64;

// Copies `bytes`, calling `ahead(offset)` once a cache line.
template <typename Ahead>
inline void MoveLines(uint8_t* to, const uint8_t* from, int64_t bytes, Ahead ahead) {
  using simd::Floats;
  constexpr int64_t kVector = sizeof(Floats), kStep = 2 * kLineBytes;
  const auto move = [&](int64_t i) { simd::Write(to + i, simd::Read<Floats>(from + i)); };
  if (__builtin_expect(bytes < kVector, 0)) {
    __builtin_memcpy(to, from, bytes);
    return;
  }
  int64_t i = 0;
  for (; i + kStep <= bytes; i += kStep) {
    ahead(i);
    ahead(i + kLineBytes);
#pragma GCC unroll 8
    for (int64_t j = 0; j < kStep; j += kVector) move(i + j);
  }
  // The last vector steps back over bytes already copied.
  for (; __builtin_expect(i < bytes, 0); i += kVector) {
    ahead(i);
    move(i + kVector <= bytes ? i : bytes - kVector);
  }
}

inline const void* Ahead(const void* address, int64_t offset) {
  return reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + offset +
                                       kPrefetchBytes);
}

inline void MoveWithin(uint8_t* ub, const uint8_t* from, int64_t bytes) {
  MoveLines(ub, from, bytes, [](int64_t) {});
}

inline void MoveIn(uint8_t* ub, const uint8_t* global, int64_t bytes) {
  MoveLines(ub, global, bytes, [&](int64_t i) { __builtin_prefetch(Ahead(global, i), 0); });
}

template <typename V>
inline void StreamVectors(uint8_t* global, const uint8_t* ub, int64_t bytes) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < bytes; i += sizeof(V)) simd::Stream(global + i, simd::Read<V>(ub + i));
}

// With `stream`, the bytes go past the caches, which saves reading each line before it is written.
inline void MoveOut(uint8_t* global, const uint8_t* ub, int64_t bytes, bool stream) {
  const uintptr_t edges = reinterpret_cast<uintptr_t>(global) | bytes;
  if (stream && edges % sizeof(simd::Floats) == 0) {
    StreamVectors<simd::Floats>(global, ub, bytes);
  } else if (stream && edges % 16 == 0) {  // What malloc, and so NumPy, aligns to.
    StreamVectors<simd::Vec<float, 4>>(global, ub, bytes);
  } else {
    MoveLines(global, ub, bytes, [&](int64_t i) { __builtin_prefetch(Ahead(global, i), 1); });
  }
}

}  // namespace ascops::engine
