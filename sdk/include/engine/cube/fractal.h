// How the cube's operands lie in a CPU's memory.
//
// L1 and L0C hold what a chip's do. Only Mmad reads L0A and L0B, and a kernel addresses them in
// whole fractals, so the inside of a fractal is ours to arrange:
// - It always holds floats. A 16-bit fractal is widened as it is loaded, and becomes two: the first
//   8 steps of k stay at its address, and the other 8 lie `twin` floats further on.
// - In L0A it is [16 of m][8 of k], and in L0B [8 of k][16 of n], so a vector runs along n.
#pragma once

#include "engine/lanes.h"
#include "engine/move.h"

namespace ascops::engine::cube {

constexpr int64_t kSide = 16;  // Of a fractal, along m or n.
constexpr int64_t kDepth = 8;  // Of a fractal of floats, along k.
constexpr int64_t kFractal = kSide * kDepth;

// The elements in 32 bytes, which is the width of a strip in L1.
template <typename T>
constexpr int64_t kC0 = 32 / sizeof(T);

// The floats that are moved at once. A row of a fractal has only 8.
constexpr int kRowLanes = kLanes < kDepth ? kLanes : kDepth;

constexpr int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

// The floats from one strip of an operand to the next, if they have so many rows.
constexpr int64_t StripPitch(int64_t rows) { return CeilDiv(rows, kSide) * kFractal; }

// A place in L0A or L0B.
struct Operand {
  Operand operator+(int64_t floats) const { return {data + floats, twin}; }

  float* data;
  int64_t twin;
};

// The address need not be valid.
template <typename T>
inline void Fetch(const T* base, int64_t elements) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(base) + elements * sizeof(T);
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

// At most twice `widest` bytes.
template <int widest, typename T>
inline void CopyFew(T* to, const T* from, int64_t count) {
  WithPiece<widest>(count * sizeof(T), [=](auto piece) {
    piece.MoveEnds(reinterpret_cast<uint8_t*>(to), reinterpret_cast<const uint8_t*>(from),
                   count * sizeof(T));
  });
}

}  // namespace ascops::engine::cube
