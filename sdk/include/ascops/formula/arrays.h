// What a kernel says of each of its arrays. `ascops.drivers` reads the same words from its entry,
// and so knows the UB that they need.
#pragma once

#include "ascops/kernel.h"

namespace ascops {

// What an array has one element for.
enum class Layout { kElement, kStrided, kColumn, kRow, kWhole, kRepeated, kBit, kGroup };

template <typename T, Layout kLayoutOf, bool kIsRead, bool kIsWritten>
struct Array {
  static_assert(kLayoutOf == Layout::kBit
                    ? AscendC::IsSameType<T, uint8_t>::value
                    : kIsFloat<T> || kIsHalf<T> || AscendC::IsSameType<T, bfloat16_t>::value,
                "a formula's arrays hold float, half or bfloat16_t, and bits lie in uint8_t");
  using Element = T;
  static constexpr Layout kLayout = kLayoutOf;
  static constexpr bool kRead = kIsRead, kWritten = kIsWritten, kOptional = false, kAdded = false;

  __aicore__ inline explicit Array(GM_ADDR start) : address(start) {}

  GM_ADDR address;
};

template <typename T>
using In = Array<T, Layout::kElement, true, false>;
template <typename T>
using Out = Array<T, Layout::kElement, false, true>;
template <typename T>
using InOut = Array<T, Layout::kElement, true, true>;
// The sum of all that the formula leaves in its value. Only for Map.
template <typename T>
using Sum = Array<T, Layout::kWhole, false, false>;
// Element i is the array's i % period. The array goes on for a tile past its period, so that no
// copy wraps around. For Map; and for ForEachChannel, where i is a channel and it need not go on.
template <typename T>
using RepeatedIn = Array<T, Layout::kRepeated, true, false>;
// Element i is bit i % 8 of byte i / 8, and the formula gets Marks. Only for Map.
template <typename T>
using BitsIn = Array<T, Layout::kBit, true, false>;

// Only for ForEachRow.
template <typename T>
using StridedIn = Array<T, Layout::kStrided, true, false>;
template <typename T>
using ColumnIn = Array<T, Layout::kColumn, true, false>;
template <typename T>
using ColumnSum = Array<T, Layout::kColumn, false, false>;
template <typename T>
using RowIn = Array<T, Layout::kRow, true, false>;
template <typename T>
using RowOut = Array<T, Layout::kRow, false, true>;

// Only for ForEachChannel.
template <typename T>
using ChannelIn = RowIn<T>;
template <typename T>
using ChannelOut = RowOut<T>;
template <typename T>
using ChannelInOut = Array<T, Layout::kRow, true, true>;
template <typename T>
using GroupIn = Array<T, Layout::kGroup, true, false>;
template <typename T>
using GroupOut = Array<T, Layout::kGroup, false, true>;

// An array that a call may lack. The formula must then not read its value.
template <typename A>
struct Optional : A {
  static constexpr bool kOptional = true;

  __aicore__ inline explicit Optional(const A& array) : A(array) {}
};

// An input that is added to the one before it as they come in, so the formula sees only their sum.
template <typename T>
struct Added : In<T> {
  static constexpr bool kAdded = true;

  __aicore__ inline explicit Added(GM_ADDR start) : In<T>(start) {}
};

// The one element of an array.
template <typename T = float>
__aicore__ inline float ScalarAt(GM_ADDR address) {
  const T value = Global<T>(address).GetValue(0);
  if constexpr (AscendC::IsSameType<T, bfloat16_t>::value) {
    return AscendC::ToFloat(value);
  } else {
    return static_cast<float>(value);
  }
}

template <int32_t... kIndex>
struct Indices {};

template <int32_t kCount, int32_t... kIndex>
struct UpTo : UpTo<kCount - 1, kCount - 1, kIndex...> {};
template <int32_t... kIndex>
struct UpTo<0, kIndex...> : Indices<kIndex...> {};

template <int32_t kIndex, typename First, typename... Rest>
struct Nth : Nth<kIndex - 1, Rest...> {};
template <typename First, typename... Rest>
struct Nth<0, First, Rest...> {
  using Type = First;
};

// A set of a kernel's arrays, as a bit for each.
using ArraySet = uint32_t;

template <typename... Bool>
__aicore__ constexpr ArraySet SetOf(Bool... member) {
  ArraySet set = 0, bit = 1;
  ((set |= member ? bit : 0, bit *= 2), ...);
  return set;
}

__aicore__ constexpr bool Has(ArraySet set, int32_t index) { return set >> index & 1; }
__aicore__ constexpr int32_t SizeOf(ArraySet set) { return set ? set % 2 + SizeOf(set / 2) : 0; }

// How many of a set come before an array.
__aicore__ constexpr int32_t RankIn(ArraySet set, int32_t index) {
  return SizeOf(set & ((ArraySet{1} << index) - 1));
}

// A kernel's arrays, in the order of its formula's arguments.
template <typename... A>
struct Arrays {
  static_assert(sizeof...(A) < 32, "a formula has at most 31 arrays");
  template <int32_t kIndex>
  using At = typename Nth<kIndex, A...>::Type;
  using Each = UpTo<sizeof...(A)>;
  template <Layout kLayout>
  static constexpr ArraySet kLaid = SetOf((A::kLayout == kLayout)...);
  static constexpr ArraySet kAll = (ArraySet{1} << sizeof...(A)) - 1, kRead = SetOf(A::kRead...),
                            kWritten = SetOf(A::kWritten...), kSummed = kAll & ~kRead & ~kWritten,
                            kAdded = SetOf(A::kAdded...),
                            kNarrow = SetOf(!kIsFloat<typename A::Element>...),
                            kHalves = SetOf(kIsHalf<typename A::Element>...);

  // The bytes of one element of each array of a set. A bit gets a whole one.
  __aicore__ static constexpr int32_t BytesOf(ArraySet set) {
    return 4 * SizeOf(set) - 2 * SizeOf(set & kNarrow) - SizeOf(set & kLaid<Layout::kBit>);
  }

  template <int32_t kIndex>
  __aicore__ inline bool Present() const {
    return !At<kIndex>::kOptional || address[kIndex] != nullptr;
  }

  // Those that are present.
  __aicore__ inline ArraySet Given() const {
    int32_t index = 0;
    ArraySet set = 0;
    ((set |= ArraySet{!A::kOptional || address[index] != nullptr} << index, ++index), ...);
    return set;
  }

  GM_ADDR address[sizeof...(A)];
};

}  // namespace ascops
