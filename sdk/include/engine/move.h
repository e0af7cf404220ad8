// Byte copies. They touch no byte outside the given ranges, since global memory has no padding.
//
// A copy of a constant size is inlined, so that it can join the vector calls around it. Any other
// is a call, which keeps kernels small and quick to compile.
#pragma once

#include "engine/core.h"
#include "engine/simd.h"

namespace ascops::engine {

enum class Route { kIn, kOut, kWithin };

// A kernel walks global memory in small tiles, so a copy asks for the lines that the next tiles
// will need. They arrive while the vector calls run, as a chip's copy pipes overlap its vector
// pipe. Joined steps never pause, and there an EPYC loses a fifth by asking so far ahead. AVX-512's
// figure is from a Xeon.
constexpr int64_t kPrefetchBytes = 2048, kJoinedPrefetchBytes = simd::kLanes < 16 ? 512 : 2048;
constexpr int64_t kLineBytes = 64;

constexpr int64_t kMoveStep = 2 * kLineBytes;

// Into the second-level cache, since the first holds what is in use until then.
template <int64_t bytes>
inline void Prefetch(const uint8_t* array, int64_t offset) {
  const uintptr_t first = reinterpret_cast<uintptr_t>(array) + offset;
#pragma GCC unroll 4
  for (int64_t i = 0; i < bytes; i += kLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(first + i), 0, 2);
  }
}

template <Route route, int64_t ahead = kPrefetchBytes>
inline void FetchAhead(const uint8_t* to, const uint8_t* from, int64_t offset) {
  const uintptr_t global = reinterpret_cast<uintptr_t>(route == Route::kIn ? from : to);
  if constexpr (route != Route::kWithin) {
    __builtin_prefetch(reinterpret_cast<const void*>(global + offset + ahead),
                       route == Route::kOut);
  }
}

// `bytes` is a multiple of `step`, which is one line or two.
template <Route route, int64_t step = kLineBytes, int64_t ahead = kJoinedPrefetchBytes>
inline void MoveLines(uint8_t* to, const uint8_t* from, int64_t bytes) {
  for (int64_t i = 0; i != bytes; i += step) {
    FetchAhead<route, ahead>(to, from, i);
    if constexpr (step > kLineBytes) FetchAhead<route, ahead>(to, from, i + kLineBytes);
#pragma GCC unroll 8
    for (int64_t j = 0; j < step; j += sizeof(simd::Floats)) {
      simd::Write(to + i + j, simd::Read<simd::Floats>(from + i + j));
    }
  }
}

// The same, past the caches, in stores of V, which need only their own alignment.
template <typename V>
inline void StreamLines(uint8_t* to, const uint8_t* from, int64_t bytes) {
  using simd::Floats;
  for (int64_t i = 0; i != bytes; i += kLineBytes) {
#pragma GCC unroll 8
    for (int64_t j = 0; j < kLineBytes; j += sizeof(Floats)) {
      const Floats whole = simd::Read<Floats>(from + i + j);
#pragma GCC unroll 4
      for (size_t k = 0; k < sizeof(Floats); k += sizeof(V)) {
        simd::Stream(to + i + j + k, simd::Read<V>(reinterpret_cast<const char*>(&whole) + k));
      }
    }
  }
}

using Quarter = simd::Vec<float, 4>;

// Going past the caches saves reading each line before it is written. It needs 16-byte alignment,
// which malloc, and so NumPy, gives.
inline bool CanStream(const uint8_t* to, int64_t bytes) {
  return (reinterpret_cast<uintptr_t>(to) | bytes) % sizeof(Quarter) == 0;
}

inline void StreamLines(uint8_t* to, const uint8_t* from, int64_t bytes) {
  if (reinterpret_cast<uintptr_t>(to) % sizeof(simd::Floats) == 0) {
    StreamLines<simd::Floats>(to, from, bytes);
  } else {
    StreamLines<Quarter>(to, from, bytes);
  }
}

template <int bytes>
struct Piece {
  using Bytes = simd::Vec<uint8_t, bytes>;

  // From one piece to two, which overlap.
  static void MoveEnds(uint8_t* to, const uint8_t* from, int64_t count) {
    simd::Write(to, simd::Read<Bytes>(from));
    simd::Write(to + count - bytes, simd::Read<Bytes>(from + count - bytes));
  }

  // Bytes `done` to `count`, of one piece or more. The last steps back over bytes already copied.
  static void Move(uint8_t* to, const uint8_t* from, int64_t done, int64_t count) {
    for (int64_t i = done; i < count - bytes; i += bytes) {
      simd::Write(to + i, simd::Read<Bytes>(from + i));
    }
    simd::Write(to + count - bytes, simd::Read<Bytes>(from + count - bytes));
  }
};

// Calls `use` with the widest Piece, up to a block, that `bytes` hold. With memcpy in their place,
// g++ would no longer know that a buffer in UB overlaps nothing else.
template <int widest = 32, typename Use>
inline void WithPiece(int64_t bytes, Use use) {
  if (bytes >= widest) return use(Piece<widest>());
  if constexpr (widest > 1) WithPiece<widest / 2>(bytes, use);
}

// If a row ends inside a 32-byte block of UB, fills that block with the row's first element, for
// the row to be laid over. `Element` is void where nothing is filled.
template <typename Element>
inline void FillLastBlock(uint8_t* ub, const uint8_t* row, int64_t bytes) {
  if constexpr (!__is_same(Element, void)) {
    using Block = simd::Vec<Element, 32 / sizeof(Element)>;
    if (bytes % 32 != 0) {
      simd::Write(ub + (bytes & -32), simd::Splat<Block>(simd::Read<Element>(row)));
    }
  }
}

template <Route route, typename Fill>
__attribute__((noinline, flatten)) void MoveAny(uint8_t* to, const uint8_t* from, int64_t bytes,
                                                bool stream) {
  const int64_t whole = bytes & -kMoveStep;
  if (route == Route::kOut && stream && CanStream(to, bytes)) {
    StreamLines(to, from, whole);
    for (int64_t i = whole; i != bytes; i += sizeof(Quarter)) {
      simd::Stream(to + i, simd::Read<Quarter>(from + i));
    }
    return;
  }
  MoveLines<route, kMoveStep, kPrefetchBytes>(to, from, whole);
  if (whole == bytes) return;
  FetchAhead<route>(to, from, whole);
  FetchAhead<route>(to, from, bytes - 1);
  FillLastBlock<Fill>(to, from, bytes);
  WithPiece(bytes, [=](auto piece) { piece.Move(to, from, whole, bytes); });
}

// A pitch runs from one row's start to the next row's.
template <Route route, typename Fill>
__attribute__((noinline, flatten)) void MoveRows(uint8_t* to, int64_t to_pitch, const uint8_t* from,
                                                 int64_t from_pitch, int64_t rows, int64_t bytes,
                                                 bool stream) {
  if (to_pitch == bytes && from_pitch == bytes) {
    return MoveAny<route, Fill>(to, from, rows * bytes, stream);
  }
  if (bytes >= 2 * kMoveStep) {
    for (int64_t row = 0; row < rows; ++row) {
      MoveAny<route, Fill>(to + row * to_pitch, from + row * from_pitch, bytes, stream);
    }
    return;
  }
  if (bytes > kLineBytes) {
    for (int64_t row = 0; row < rows; ++row) {
      uint8_t* const dst = to + row * to_pitch;
      const uint8_t* const src = from + row * from_pitch;
      for (int64_t i = 0; i < bytes; i += kLineBytes) FetchAhead<route>(dst, src, i);
      FillLastBlock<Fill>(dst, src, bytes);
      Piece<32>::Move(dst, src, 0, bytes);
    }
    return;
  }
  WithPiece(bytes, [=](auto piece) {
    for (int64_t row = 0; row < rows; ++row) {
      uint8_t* const dst = to + row * to_pitch;
      const uint8_t* const src = from + row * from_pitch;
      FetchAhead<route>(dst, src, 0);
      FillLastBlock<Fill>(dst, src, bytes);
      piece.MoveEnds(dst, src, bytes);
    }
  });
}

// g++ drops a store only if no branch lies between it and the end of its use. So a tile leaves UB
// for registers before the choice between the kinds of store, and comes back after it.
inline void MoveTileOut(uint8_t* global, uint8_t* ub, int64_t bytes, bool stream) {
  alignas(kLineBytes) uint8_t held[kDiscardBytes];
  MoveLines<Route::kWithin>(held, ub, bytes);
  if (bytes == kLineBytes) Discard<kLineBytes>(ub);
  if (bytes >= kMoveStep) Discard<kMoveStep>(ub);
  if (bytes == 2 * kMoveStep) Discard<kMoveStep>(ub + kMoveStep);
  if (stream && CanStream(global, bytes)) {
    StreamLines(global, held, bytes);
  } else {
    MoveLines<Route::kOut>(global, held, bytes);
  }
  MoveLines<Route::kWithin>(ub, held, bytes);
}

// Only a copy out can `stream`. `Fill` is as for FillLastBlock.
template <Route route, typename Fill>
inline void Move(uint8_t* to, uint8_t* from, int64_t bytes, bool stream) {
  if (!__builtin_constant_p(bytes)) return MoveAny<route, Fill>(to, from, bytes, stream);
  if (bytes == 32 || (bytes == kLineBytes && route != Route::kOut)) {
    // With no loop, which would hide from g++ what it knew of a short step's buffers.
    FetchAhead<route, kJoinedPrefetchBytes>(to, from, 0);
    simd::Write(to, simd::Read<Piece<32>::Bytes>(from));
    if (bytes > 32) simd::Write(to + 32, simd::Read<Piece<32>::Bytes>(from + 32));
  } else if (bytes < kMoveStep && bytes != kLineBytes) {
    FillLastBlock<Fill>(to, from, bytes);
    __builtin_memcpy(to, from, bytes);
  } else if (bytes % kLineBytes != 0 || (route == Route::kOut && bytes > kDiscardBytes)) {
    MoveAny<route, Fill>(to, from, bytes, stream);
  } else if constexpr (route == Route::kOut) {
    MoveTileOut(to, from, bytes, stream);
  } else {
    MoveLines<route>(to, from, bytes);
  }
}

}  // namespace ascops::engine
