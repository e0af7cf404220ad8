// Calls that the threads of a warp make together. Those that reach the same call are its active
// lanes.
#pragma once

#include "ascendc/simt/threads.h"
#include "engine/lanes.h"

namespace ascops::engine {

// What each active lane gave.
template <typename T>
struct Warp {
  static_assert(checker::kCanRun<sizeof(T)>,
                "the cpu back end has no warps, since its blocks are one thread wide");
  static_assert(sizeof(T) <= 8, "lanes exchange at most 8 bytes");

  Warp(const char* call, T own) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &own, sizeof(T));
    active = checker::threads().MeetWarp(call, bits, values);
  }

  static int32_t Lane() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize;
  }

  bool Has(int32_t lane) const { return active >> lane & 1; }
  T operator[](int32_t lane) const { return simd::Read<T>(values + lane); }

  uint32_t active;
  uint64_t values[warpSize];
};

// `source` is given the lane and its group's first. Out of [least, the group's end) means its own.
template <typename T, typename Source>
inline T Shuffle(const char* call, T own, int32_t width, bool earlier_groups, Source source) {
  const Warp<T> warp(call, own);
  if (width < 1 || width > warpSize || (width & (width - 1)) != 0) {
    checker::model().Refuse("a shuffle's width must be a power of two, at most 32",
                            "mend the width");
  }
  const int32_t lane = warp.Lane(), first = lane & -width;
  const int64_t from = source(int64_t{lane}, first);
  return from < (earlier_groups ? 0 : first) || from >= first + width ? own : warp[from];
}

// Neighbours combine first, as in the chip's tree.
template <typename T, typename Combine>
inline T ReduceWarp(const char* call, T own, Combine combine) {
  Warp<T> warp(call, own);
  for (int32_t step = 1; step < warpSize; step *= 2) {
    for (int32_t lane = 0; lane < warpSize; lane += 2 * step) {
      if (!warp.Has(lane + step)) continue;
      const T both = warp.Has(lane) ? combine(warp[lane], warp[lane + step]) : warp[lane + step];
      simd::Write(warp.values + lane, both);
      warp.active |= 1u << lane;
    }
  }
  return warp[0];
}

// The active lanes that gave `wanted`.
template <typename Bool>
inline uint32_t Vote(const char* call, Bool own, bool wanted = true) {
  const Warp<Bool> warp(call, own);
  uint32_t lanes = 0;
  for (int32_t lane = 0; lane < warpSize; ++lane) {
    lanes |= uint32_t(warp.Has(lane) && warp[lane] == wanted) << lane;
  }
  return lanes;
}

}  // namespace ascops::engine

// All are templates, so that only a use of one stops the cpu back end's build.

#define ASCOPS_LANE(name, formula)                         \
  template <typename T = bool>                             \
  inline int32_t name() {                                  \
    const uint32_t lane = ascops::engine::Warp<T>::Lane(); \
    return formula;                                        \
  }

ASCOPS_LANE(laneid, lane)
ASCOPS_LANE(lanemask_eq, 1u << lane)
ASCOPS_LANE(lanemask_lt, (1u << lane) - 1)
ASCOPS_LANE(lanemask_le, (2u << lane) - 1)
ASCOPS_LANE(lanemask_gt, ~1u << lane)
ASCOPS_LANE(lanemask_ge, ~0u << lane)
#undef ASCOPS_LANE

#define ASCOPS_SHUFFLE(name, Offset, earlier_groups, formula)                                    \
  template <typename T>                                                                          \
  inline T name(T value, Offset offset, int32_t width = warpSize) {                              \
    return ascops::engine::Shuffle(                                                              \
        #name, value, width, earlier_groups,                                                     \
        [=]([[maybe_unused]] int64_t lane, [[maybe_unused]] int32_t first) { return formula; }); \
  }

ASCOPS_SHUFFLE(asc_shfl, int32_t, false, first + (offset & (width - 1)))
ASCOPS_SHUFFLE(asc_shfl_up, uint32_t, false, lane - offset)
ASCOPS_SHUFFLE(asc_shfl_down, uint32_t, false, lane + offset)
ASCOPS_SHUFFLE(asc_shfl_xor, int32_t, true, lane ^ offset)
#undef ASCOPS_SHUFFLE

#define ASCOPS_REDUCE(name, formula)                                                        \
  template <typename T>                                                                     \
  inline T name(T value) {                                                                  \
    return ascops::engine::ReduceWarp(#name, value, [](T a, T b) -> T { return formula; }); \
  }

ASCOPS_REDUCE(asc_reduce_add, a + b)
ASCOPS_REDUCE(asc_reduce_max, a != a || b > a ? b : a)
ASCOPS_REDUCE(asc_reduce_min, a != a || b < a ? b : a)
#undef ASCOPS_REDUCE

template <typename T = bool>
inline uint32_t asc_activemask() {
  return ascops::engine::Vote<T>("asc_activemask", true);
}

template <typename T = bool>
inline uint32_t asc_ballot(int32_t predicate) {
  return ascops::engine::Vote<T>("asc_ballot", predicate != 0);
}

template <typename T = bool>
inline int32_t asc_any(int32_t predicate) {
  return ascops::engine::Vote<T>("asc_any", predicate != 0) != 0;
}

template <typename T = bool>
inline int32_t asc_all(int32_t predicate) {
  return ascops::engine::Vote<T>("asc_all", predicate != 0, false) == 0;
}
