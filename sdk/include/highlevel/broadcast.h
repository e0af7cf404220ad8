// Calls that fill a tensor from a smaller one, or from nothing.
//
// Calls: Broad[Cc]ast GetBroadcastTilingInfo Arange ArithProgression
// Names: BroadcastTiling
#pragma once

#include "highlevel/map.h"

namespace AscendC {

struct BroadcastTiling {
  uint32_t rank;
  uint32_t dstShape[9];
  uint32_t srcShape[9];
};

}  // namespace AscendC

namespace ascops::highlevel {

template <typename T, typename Index = int32_t>
void Stretch(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Temporary& temporary,
             uint32_t rank, const uint32_t* to, const uint32_t* from, bool any_rank) {
  int64_t dst_count = 1, src_count = 1;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    if (from[axis] != 1)
      RequireWithin("a source's axis that is not 1", from[axis], to[axis], to[axis]);
    dst_count *= to[axis], src_count *= from[axis];
    RequireWithin("the destination's size", dst_count, 0, INT32_MAX);
  }
  Call<T> call(kBroadcast, temporary, rank == 2 && from[1] != to[1] ? kFewElements : 0,
               {Result("destination", dst, dst_count), Source("source", src, src_count)});
  if (any_rank) call.Needs950("Broadcast with a tiling");
  EachPiece(dst_count, [&](uint32_t at, uint32_t lanes) {
    auto rest = Counting<Index>(call, at, lanes), places = Like(rest, 0);
    Index stride = 1;
    for (uint32_t axis = rank; axis-- > 0; stride *= from[axis]) {
      if (to[axis] == 1) continue;
      const auto outer = rest / to[axis];
      if (from[axis] > 1) places = places + (rest - outer * to[axis]) * stride;
      rest = outer;
    }
    Store(RawOf(dst), at, Picked(RawOf(src), places));
  });
}

template <int32_t rank, int32_t axis, typename T>
void StretchAxis(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Temporary& temporary,
                 const uint32_t* to, const uint32_t* from) {
  static_assert((rank == 1 || rank == 2) && (axis == 0 || axis == 1),
                "dim must be 1 or 2, and axis 0 or 1");
  if (rank == 2 && axis == 0 && Arch() == 2201 && from[0] != to[0] && from[1] > 1) {
    RequireBlocks<T>("a row that is broadcast", from[1]);
  }
  Stretch(dst, src, temporary, rank, to, from, false);
}

template <typename T>
void Progression(const LocalTensor<T>& dst, T first, T step, int32_t count) {
  RequireWithin("count", count, 0, INT32_MAX);
  Call<T> call(kArange, Stack(), count, {Result("destination", dst, count)});
  if constexpr (Takes<kArange, T>()) {
    EachPiece(count, [&](uint32_t at, uint32_t lanes) {
      Store(dst, at, Counting<Wide<T>>(call, at, lanes) * step + first);
    });
  }
}

}  // namespace ascops::highlevel

namespace AscendC {

// BroadCast and ArithProgression are the older names.
#define ASCOPS_BROADCAST(Name)                                                                   \
  template <typename T, int32_t rank, int32_t axis, bool = false>                                \
  inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* to,     \
                   const uint32_t* from, const LocalTensor<uint8_t>& tmp = highlevel::Stack()) { \
    highlevel::StretchAxis<rank, axis>(dst, src, tmp, to, from);                                 \
  }
ASCOPS_BROADCAST(Broadcast)
ASCOPS_BROADCAST(BroadCast)
#undef ASCOPS_BROADCAST

// Shapes that are known when compiling are only a hint, with no effect on results.
template <typename T, int known_rank = -1, uint32_t* = nullptr, uint32_t* = nullptr>
inline void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* to, const uint32_t* from,
                                   bool padded, BroadcastTiling& tiling) {
  highlevel::RequireWithin("the rank", rank, known_rank > 0 ? known_rank : 1,
                           known_rank > 0 ? known_rank : 9);
  highlevel::RequireWithin("srcInnerPad", padded, 0, 0);
  tiling.rank = rank;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    tiling.dstShape[axis] = to[axis], tiling.srcShape[axis] = from[axis];
  }
}

// The tiling has the shapes.
template <typename T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
inline void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t*,
                      const uint32_t*, const BroadcastTiling* tiling) {
  highlevel::RequireWithin("the tiling's rank", tiling->rank, 1, 9);
  highlevel::Stretch(dst, src, highlevel::Stack(), tiling->rank, tiling->dstShape, tiling->srcShape,
                     true);
}

template <typename T>
inline void Arange(const LocalTensor<T>& dst, detail::Same<T> first, detail::Same<T> step,
                   checker::Amount<int32_t> count) {
  highlevel::Progression(dst, first, step, count);
}

template <typename T>
inline void ArithProgression(const LocalTensor<T>& dst, detail::Same<T> first, detail::Same<T> step,
                             checker::Amount<int32_t> count) {
  highlevel::Progression(dst, first, step, count);
}

}  // namespace AscendC
