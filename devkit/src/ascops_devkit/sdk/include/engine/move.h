// Byte copies. They touch no byte outside the given ranges, since global memory has no padding.
#pragma once

#include "engine/simd.h"

namespace ascops::engine {

// A kernel walks global memory in small tiles, so a copy asks for the lines that the next tiles
// will need. They arrive while the vector calls run, as a chip's copy pipes overlap its vector
// pipe.
constexpr int64_t kPrefetchBytes = 2048;
constexpr int64_t kLineBytes = 64;

constexpr int64_t kMoveStep = 2 * kLineBytes;

inline const void* Ahead(const void* address, int64_t offset) {
  return reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + offset +
                                       kPrefetchBytes);
}

// Out of line, which keeps a kernel's loop over whole tiles short.
__attribute__((noinline)) inline void MoveTail(uint8_t* to, const uint8_t* from, int64_t bytes) {
  using simd::Floats;
  constexpr int64_t kVector = sizeof(Floats);
  if (bytes < kVector) {
    __builtin_memcpy(to, from, bytes);
    return;
  }
#pragma GCC unroll 8
  for (int64_t i = 0; i < kMoveStep - kVector; i += kVector) {
    if (i + kVector < bytes) simd::Write(to + i, simd::Read<Floats>(from + i));
  }
  // The last vector steps back over bytes already copied.
  simd::Write(to + bytes - kVector, simd::Read<Floats>(from + bytes - kVector));
}

// Copies `bytes`, calling `ahead(offset)` once a cache line.
template <typename Ahead>
inline void MoveLines(uint8_t* to, const uint8_t* from, int64_t bytes, Ahead ahead) {
  const int64_t whole = bytes & -kMoveStep;
  for (int64_t i = 0; i != whole; i += kMoveStep) {
    ahead(i);
    ahead(i + kLineBytes);
#pragma GCC unroll 8
    for (int64_t j = 0; j < kMoveStep; j += sizeof(simd::Floats)) {
      simd::Write(to + i + j, simd::Read<simd::Floats>(from + i + j));
    }
  }
  if (__builtin_expect(whole != bytes, 0)) {
    ahead(whole);
    ahead(bytes - 1);
    if (__builtin_constant_p(bytes)) {
      __builtin_memcpy(to + whole, from + whole, bytes - whole);
    } else {
      MoveTail(to + whole, from + whole, bytes - whole);
    }
  }
}

inline void MoveWithin(uint8_t* ub, const uint8_t* from, int64_t bytes) {
  MoveLines(ub, from, bytes, [](int64_t) {});
}

inline void MoveIn(uint8_t* ub, const uint8_t* global, int64_t bytes) {
  MoveLines(ub, global, bytes, [&](int64_t i) { __builtin_prefetch(Ahead(global, i), 0); });
}

template <typename V, int64_t kStep>
inline void StreamVectors(uint8_t* global, const uint8_t* ub, int64_t bytes) {
  for (int64_t i = 0; i != bytes; i += kStep) {
#pragma GCC unroll 8
    for (int64_t j = 0; j < kStep; j += sizeof(V)) {
      simd::Stream(global + i + j, simd::Read<V>(ub + i + j));
    }
  }
}

// With `stream`, the bytes go past the caches, which saves reading each line before it is written.
// That needs 16-byte alignment, which malloc, and so NumPy, gives.
inline void MoveOut(uint8_t* global, const uint8_t* ub, int64_t bytes, bool stream) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(global);
  if (!stream || (address | bytes) % 16 != 0) {
    MoveLines(global, ub, bytes, [&](int64_t i) { __builtin_prefetch(Ahead(global, i), 1); });
  } else if (address % sizeof(simd::Floats) == 0 && bytes % kMoveStep == 0) {
    StreamVectors<simd::Floats, kMoveStep>(global, ub, bytes);
  } else {
    StreamVectors<simd::Vec<float, 4>, 16>(global, ub, bytes);
  }
}

}  // namespace ascops::engine
