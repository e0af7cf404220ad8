// Comparison into a bit for each lane, and selection by such bits.
#pragma once

#include "engine/masks.h"
#include "types/modes.h"

namespace ascops::engine {

// Calls visit with the relation as a function, so that no loop tests the mode.
template <typename Visit>
inline void WithRelation(AscendC::CMPMODE mode, Visit visit) {
  switch (mode) {
    case AscendC::CMPMODE::LT:
      return visit([](auto a, auto b) { return a < b; });
    case AscendC::CMPMODE::GT:
      return visit([](auto a, auto b) { return a > b; });
    case AscendC::CMPMODE::EQ:
      return visit([](auto a, auto b) { return a == b; });
    case AscendC::CMPMODE::LE:
      return visit([](auto a, auto b) { return a <= b; });
    case AscendC::CMPMODE::GE:
      return visit([](auto a, auto b) { return a >= b; });
    case AscendC::CMPMODE::NE:
      return visit([](auto a, auto b) { return a != b; });
  }
}

// The bits of up to 64 lanes. holds(lane) compares N of them.
template <int count, int N, typename Holds>
inline auto CompareWord(Holds holds) {
  simd::Unsigned<count / 8> word = 0;
#pragma GCC unroll 16
  for (int i = 0; i < count; i += N) {
    word |= decltype(word)(simd::PackBits(__builtin_convertvector(holds(i), Vec<int32_t, N>))) << i;
  }
  return word;
}

// Whether whole vectors of floats all stand in the relation to a number.
template <typename Relation>
inline bool AllRelate(Relation relation, const float* src, int32_t count, float number) {
  auto holds = ~Vec<int32_t, kLanes>{};
#pragma GCC unroll 8
  for (int32_t i = 0; i < count; i += kLanes) holds &= relation(Load(src + i), number);
  return simd::PackBits(holds) == (1u << kLanes) - 1;
}

template <typename T>
constexpr int kWordLanes = kRepeatLanes<T> < 64 ? kRepeatLanes<T> : 64;

template <typename T, typename Relation, typename A, typename B>
inline void CompareLanes(Relation relation, int64_t count, uint8_t* dst, A a, B b) {
  constexpr int kWidth = sizeof(T) == 8 ? kLanes / 2 : kLanes;
  for (int64_t first = 0; first < (count & -kRepeatLanes<T>); first += kWordLanes<T>) {
    simd::Write(dst + first / 8, CompareWord<kWordLanes<T>, kWidth>([&](int i) {
                  return relation(Load<kWidth>(a + (first + i)), Load<kWidth>(b + (first + i)));
                }));
  }
}

template <typename T, typename... Argument>
__attribute__((noinline, flatten)) void CompareAny(Argument... arguments) {
  CompareLanes<T>(arguments...);
}

// Compares the whole repeats among `count` elements. As with Map, a constant count is inlined.
template <typename T, typename Relation, typename A, typename B>
inline void Compare(Relation relation, int32_t count, uint8_t* dst, A a, B b) {
  if (__builtin_constant_p(count)) {
    CompareLanes<T>(relation, count, dst, a, b);
  } else {
    CompareAny<T>(relation, count, dst, a, b);
  }
}

// A lane outside `extent` gives 0.
template <typename T, typename Relation, typename A, typename B>
__attribute__((noinline, flatten)) void CompareRepeats(Relation relation, Extent extent,
                                                       uint8_t* dst, A a, B b) {
  constexpr int kWidth = Strided<T>::kWidth;
  for (int64_t r = 0; r < extent.repeats; ++r) {
    for (int first = 0; first < kRepeatLanes<T>; first += kWordLanes<T>) {
      const uint64_t chosen = extent.Bits(r, first);
      auto word = CompareWord<kWordLanes<T>, kWidth>([&](int i) {
        using Result = decltype(relation(Load<kWidth>(a.At(0, 0)), Load<kWidth>(b.At(0, 0))));
        if (!(chosen >> i & Ones(kWidth))) return Result{};
        return relation(Load<kWidth>(a.At(r, first + i)), Load<kWidth>(b.At(r, first + i)));
      });
      word &= chosen;
      simd::Write(dst + (r * kRepeatLanes<T> + first) / 8, word);
    }
  }
}

// A source of element-wise loops that has a bit for each lane of T.
template <typename T>
struct Choices {
  Choices operator+(int64_t lanes) const { return {bits, wrap, place + lanes}; }
  Choices At(int64_t repeat, uint32_t lane) const {
    return *this + (repeat * kRepeatLanes<T> + lane);
  }

  const uint8_t* bits;
  uint64_t wrap;  // Masks a lane's place, so that every repeat may take the first one's bits.
  uint64_t place = 0;
};

template <int N = kLanes, typename T>
inline uint32_t Load(Choices<T> choices) {
  const uint64_t place = choices.place & choices.wrap;
  return simd::Read<simd::Unsigned<(N + 7) / 8>>(choices.bits + place / 8) >>
         (N < 8 ? place % 8 : 0);
}

struct Choose {
  template <typename V>
  V operator()(uint32_t bits, V set, V clear) const {
    return simd::Blend(bits, set, clear);
  }
};

// Copies the bits of `count` lanes, since the destination may cover them. `room` has a byte to
// spare, for a vector that takes two.
template <typename T>
inline Choices<T> CopyChoices(uint8_t* room, const uint8_t* bits, bool repeated, int64_t count) {
  const int64_t bytes = ((repeated && count > kRepeatLanes<T> ? kRepeatLanes<T> : count) + 7) / 8;
  room[bytes] = 0;
  __builtin_memcpy(room, bits, bytes);
  return {room, repeated ? kRepeatLanes<T> - 1 : UINT64_MAX};
}

template <typename T, typename A, typename B>
__attribute__((noinline, flatten)) void SelectAny(int32_t count, T* dst, const uint8_t* bits,
                                                  bool repeated, A a, B b) {
  auto* const room = static_cast<uint8_t*>(__builtin_alloca(count / 8 + 2));
  MapLanes(Choose(), count, dst, CopyChoices<T>(room, bits, repeated, count), a, b);
}

// dst[i] = bit i ? a[i] : b[i]. With `repeated`, every repeat takes the bits of the first.
template <typename T, typename A, typename B>
inline void Select(int32_t count, T* dst, const uint8_t* bits, bool repeated, A a, B b) {
  constexpr int32_t kMostInlined = 256;
  if (count <= 0) return;
  if (__builtin_constant_p(count) && count <= kMostInlined) {
    uint8_t room[kMostInlined / 8 + 1];
    MapLanes(Choose(), count, dst, CopyChoices<T>(room, bits, repeated, count), a, b);
  } else {
    SelectAny(count, dst, bits, repeated, a, b);
  }
}

template <typename T, typename A, typename B>
__attribute__((noinline)) void SelectRepeats(Extent extent, Strided<T> dst, const uint8_t* bits,
                                             bool repeated, A a, B b) {
  if (extent.repeats <= 0) return;
  auto* const room = static_cast<uint8_t*>(__builtin_alloca(extent.count / 8 + 2));
  MapMasked<T>(Choose(), extent, dst, CopyChoices<T>(room, bits, repeated, extent.count), a, b);
}

}  // namespace ascops::engine
