// Which lanes of which repeats a call works on, and the element-wise loop over any such choice.
#pragma once

#include "engine/map.h"

namespace ascops::engine {

template <typename T>
constexpr int kRepeatLanes = 256 / sizeof(T);

// A word whose first `count` bits are set. The count may lie outside 0 to 64.
constexpr uint64_t Ones(int64_t count) {
  return count <= 0 ? 0 : UINT64_MAX >> (count < 64 ? 64 - count : 0);
}

struct Extent {
  static Extent Masked(uint64_t high, uint64_t low, int64_t repeats, int width) {
    high &= Ones(width - 64);
    low &= Ones(width);
    return {high | low ? repeats : 0, width, repeats * width, {low, high}};
  }

  static Extent Counted(int64_t count, int width) {
    return {(count + width - 1) / width, width, count, {Ones(width), Ones(width - 64)}};
  }

  // The lanes of a repeat that lie before the end of the count.
  int64_t Reach(int64_t repeat) const {
    const int64_t left = count - repeat * width;
    return left < width ? left : width;
  }

  bool IsWhole(int64_t repeat) const {
    return Reach(repeat) == width && mask[0] == Ones(width) && mask[1] == Ones(width - 64);
  }

  // A bit for each lane from `lane` to the next multiple of 64.
  uint64_t Bits(int64_t repeat, int lane) const {
    return mask[lane / 64 % 2] >> lane % 64 & Ones(Reach(repeat) - lane);
  }

  // Calls visit(repeat, lane) for each lane, in order.
  template <typename Visit>
  void Each(Visit visit) const {
    for (int64_t r = 0; r < repeats; ++r) {
      for (int first = 0; first < width; first += 64) {
        for (uint64_t bits = Bits(r, first); bits; bits &= bits - 1) {
          visit(r, first + __builtin_ctzll(bits));
        }
      }
    }
  }

  int64_t repeats;
  int width;      // The lanes in a repeat.
  int64_t count;  // The lanes of all repeats together, chosen or not.
  uint64_t mask[2];
};

// The same as Map for the lanes of `extent`, which are counted in Wide, the widest operand's type.
template <typename Wide, typename Op, typename T, typename... Source>
__attribute__((noinline, flatten)) void MapMasked(Op op, Extent extent, Strided<T> dst,
                                                  Source... src) {
  constexpr int kWidth = Strided<Wide>::kWidth;
  for (int64_t r = 0; r < extent.repeats; ++r) {
    if (extent.IsWhole(r)) {
#pragma GCC unroll 8
      for (int i = 0; i < kRepeatLanes<Wide>; i += kWidth)
        Store(dst.At(r, i), op(Load<kWidth>(src.At(r, i))...));
      continue;
    }
    for (int first = 0; first < kRepeatLanes<Wide>; first += 64) {
      uint64_t bits = extent.Bits(r, first);
      for (int i = first; bits; i += kWidth, bits >>= kWidth) {
        if (!(bits & Ones(kWidth))) continue;  // Such a block may lie outside its tensor.
        const auto value = Encode<T>(op(Load<kWidth>(src.At(r, i))...));
        T* const to = dst.At(r, i);
        simd::Write(to, simd::Blend(bits, value, simd::Read<Vec<Stored<T>, kWidth>>(to)));
      }
    }
  }
}

}  // namespace ascops::engine
