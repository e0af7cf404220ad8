// Values to write the library's formulas in. Each operation on them is one basic call.
#pragma once

#include "kernel_operator.h"
#include "model/highlevel.h"

// Compiled once for each type, however many formulas use it.
#define ASCOPS_STEP __attribute__((noinline))

namespace ascops::highlevel {

using AscendC::CMPMODE;
using AscendC::LocalTensor;
using AscendC::RoundMode;
using AscendC::detail::kIsFloat;
using AscendC::detail::kIsTensor;
using AscendC::detail::LocalView;
using AscendC::detail::Same;
using AscendC::Std::conditional_t;
using AscendC::Std::is_same_v;

// The most elements of a piece. Comparisons work on whole repeats, of up to 256.
constexpr uint32_t kLanes = checker::kOn ? 512 : 256;

// Where a call keeps its pieces. That is not in UB: on the 950 the vendor's library has registers
// for this, and a kernel that is right for it may leave no UB free.
struct Slots {
  static constexpr uint32_t kCount = 64, kBytes = kLanes * sizeof(int64_t);

  LocalView memory;
  uint64_t taken = 0;
  uint8_t users[kCount] = {};
};

// Up to kLanes elements. Copies share them, so a piece is written only when it is made.
template <typename T>
class Piece {
 public:
  using Element = T;

  ASCOPS_STEP Piece(Slots& slots, uint32_t lanes)
      : slots_(&slots), slot_(__builtin_ctzll(~slots.taken)), lanes_(lanes) {
    slots.taken |= uint64_t{1} << slot_;
    ++slots.users[slot_];
  }
  // The same bits, or the first lanes of them.
  template <typename U>
  ASCOPS_STEP Piece(const Piece<U>& other, uint32_t lanes)
      : slots_(other.slots_), slot_(other.slot_), lanes_(lanes) {
    ++slots_->users[slot_];
  }
  Piece(const Piece& other) : Piece(other, other.lanes_) {}
  ASCOPS_STEP Piece& operator=(Piece other) {
    const uint32_t old = slot_;
    slot_ = other.slot_, lanes_ = other.lanes_, other.slot_ = old;
    return *this;
  }
  ASCOPS_STEP ~Piece() {
    if (--slots_->users[slot_] == 0) slots_->taken &= ~(uint64_t{1} << slot_);
  }

  Slots& slots() const { return *slots_; }
  uint32_t lanes() const { return lanes_; }
  ASCOPS_STEP LocalTensor<T> operator*() const {
    const LocalView& all = slots_->memory;
    return LocalTensor<T>({all.data + slot_ * Slots::kBytes, Slots::kBytes, all.buffer});
  }

  template <typename U>
  Piece<U> Bits() const {
    return {*this, lanes_};
  }

  // A piece of one lane stands for that value in every lane.
  ASCOPS_STEP Piece Spread(uint32_t lanes) const {
    if (lanes <= lanes_) return *this;
    const Piece wide(*slots_, lanes);
    AscendC::Duplicate(*wide, **this, lanes);
    return wide;
  }

 private:
  template <typename>
  friend class Piece;

  Slots* slots_;
  uint32_t slot_, lanes_;
};

template <typename T>
ASCOPS_STEP Piece<T> Filled(Slots& slots, T value, uint32_t lanes) {
  const Piece<T> y(slots, lanes);
  AscendC::Duplicate(*y, value, lanes);
  return y;
}

template <typename T>
Piece<T> Like(const Piece<T>& x, Same<T> value) {
  return Filled(x.slots(), value, x.lanes());
}

template <typename T>
ASCOPS_STEP Piece<T> Counting(Slots& slots, T first, uint32_t lanes) {
  const Piece<T> y(slots, lanes);
  AscendC::CreateVecIndex(*y, first, lanes);
  return y;
}

#define ASCOPS_WITH_NUMBERS(function)           \
  template <typename T>                         \
  auto function(const Piece<T>& a, Same<T> b) { \
    return function(a, Like(a, b));             \
  }                                             \
  template <typename T>                         \
  auto function(Same<T> a, const Piece<T>& b) { \
    return function(Like(b, a), b);             \
  }

#define ASCOPS_OF_TWO(function, Basic)                                     \
  template <typename T>                                                    \
  ASCOPS_STEP Piece<T> function(const Piece<T>& a, const Piece<T>& b) {    \
    const Piece<T> left = a.Spread(b.lanes()), y(a.slots(), left.lanes()); \
    AscendC::Basic(*y, *left, *b.Spread(y.lanes()), y.lanes());            \
    return y;                                                              \
  }                                                                        \
  ASCOPS_WITH_NUMBERS(function)

ASCOPS_OF_TWO(operator+, Add)
ASCOPS_OF_TWO(operator-, Sub)
ASCOPS_OF_TWO(operator*, Mul)
ASCOPS_OF_TWO(operator/, Div)
ASCOPS_OF_TWO(operator&, And)
ASCOPS_OF_TWO(operator|, Or)
ASCOPS_OF_TWO(Max, Max)
ASCOPS_OF_TWO(Min, Min)
#undef ASCOPS_OF_TWO

#define ASCOPS_OF_ONE(signature, ...)       \
  template <typename T>                     \
  ASCOPS_STEP Piece<T> signature {          \
    const Piece<T> y(x.slots(), x.lanes()); \
    AscendC::__VA_ARGS__;                   \
    return y;                               \
  }

inline constexpr AscendC::ExpConfig kGradualExp{AscendC::ExpAlgo::PRECISION_1ULP_FTZ_FALSE};

ASCOPS_OF_ONE(operator-(const Piece<T>& x), Neg(*y, *x, x.lanes()))
ASCOPS_OF_ONE(operator~(const Piece<T>& x), Not(*y, *x, x.lanes()))
ASCOPS_OF_ONE(operator<<(const Piece<T>& x, Same<T> bits), ShiftLeft(*y, *x, bits, x.lanes()))
ASCOPS_OF_ONE(operator>>(const Piece<T>& x, Same<T> bits), ShiftRight(*y, *x, bits, x.lanes()))
ASCOPS_OF_ONE(Abs(const Piece<T>& x), Abs(*y, *x, x.lanes()))
ASCOPS_OF_ONE(Sqrt(const Piece<T>& x), Sqrt(*y, *x, x.lanes()))
ASCOPS_OF_ONE(Ln(const Piece<T>& x), Ln(*y, *x, x.lanes()))
ASCOPS_OF_ONE(Exp(const Piece<T>& x), Exp<T, kGradualExp>(*y, *x, x.lanes()))
ASCOPS_OF_ONE(Whole(const Piece<T>& x, RoundMode mode = RoundMode::CAST_RINT),
              Cast(*y, *x, mode, x.lanes()))
#undef ASCOPS_OF_ONE

template <typename T>
Piece<T> Squared(const Piece<T>& x) {
  return x * x;
}

template <typename T>
Piece<T> operator^(const Piece<T>& a, const Piece<T>& b) {
  return (a | b) & ~(a & b);
}

template <typename To, typename From>
ASCOPS_STEP Piece<To> As(const Piece<From>& x) {
  if constexpr (is_same_v<To, From>) {
    return x;
  } else {
    constexpr bool kExact = kIsFloat<To> == kIsFloat<From> && (!kIsFloat<To> || sizeof(To) == 4);
    const Piece<To> y(x.slots(), x.lanes());
    AscendC::Cast(*y, *x, kExact ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, x.lanes());
    return y;
  }
}

// A bit for each lane. Byte is uint8_t: only a template costs nothing while it is unused.
template <typename Byte>
struct Truths {
  friend Truths operator&(const Truths& a, const Truths& b) { return {a.bits & b.bits, a.lanes}; }
  friend Truths operator|(const Truths& a, const Truths& b) { return {a.bits | b.bits, a.lanes}; }
  friend Truths operator^(const Truths& a, const Truths& b) { return {a.bits ^ b.bits, a.lanes}; }
  friend Truths operator!(const Truths& a) { return {~a.bits, a.lanes}; }

  // Lets a formula skip what no lane needs.
  ASCOPS_STEP bool Any() const {
    const checker::Allowed allowed;
    const Byte* const bytes = (*bits).Data();
    uint32_t any = lanes % 8 ? bytes[lanes / 8] & ((1 << lanes % 8) - 1) : 0;
    for (uint32_t i = 0; i < lanes / 8; ++i) any |= bytes[i];
    return any;
  }

  Piece<Byte> bits;
  uint32_t lanes;
};

template <typename T, typename Byte = uint8_t>
ASCOPS_STEP Truths<Byte> Compared(const Piece<T>& a, const Piece<T>& b, CMPMODE mode) {
  const Piece<Byte> bits(a.slots(), (a.lanes() + 7) / 8);
  AscendC::Compare(*bits, *a, *b, mode, AscendC::detail::RoundUp(a.lanes(), 256 / sizeof(T)));
  return {bits, a.lanes()};
}

#define ASCOPS_RELATION(function, mode)                 \
  template <typename T>                                 \
  auto function(const Piece<T>& a, const Piece<T>& b) { \
    return Compared(a, b, CMPMODE::mode);               \
  }                                                     \
  ASCOPS_WITH_NUMBERS(function)

ASCOPS_RELATION(operator<, LT)
ASCOPS_RELATION(operator>, GT)
ASCOPS_RELATION(operator<=, LE)
ASCOPS_RELATION(operator>=, GE)
ASCOPS_RELATION(operator==, EQ)
ASCOPS_RELATION(operator!=, NE)
#undef ASCOPS_RELATION
#undef ASCOPS_WITH_NUMBERS

template <typename Byte, typename T>
ASCOPS_STEP Piece<T> If(const Truths<Byte>& truths, const Piece<T>& then, const Piece<T>& other) {
  const Piece<T> y(then.slots(), truths.lanes);
  AscendC::Select(*y, *truths.bits, *then, *other, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE,
                  truths.lanes);
  return y;
}

template <typename Byte, typename T>
Piece<T> If(const Truths<Byte>& truths, Same<T> then, const Piece<T>& other) {
  return If(truths, Like(other, then), other);
}

template <typename Byte, typename T>
Piece<T> If(const Truths<Byte>& truths, const Piece<T>& then, Same<T> other) {
  return If(truths, then, Like(then, other));
}

template <typename T>
using Raw = checker::Bits<sizeof(T)>;

// The type that a T is computed in.
template <typename T>
using Wide = conditional_t<kIsFloat<T>, float, conditional_t<is_same_v<T, bool>, uint8_t, T>>;

// The elements of `src` at those places, as they are.
template <typename T, typename Index>
ASCOPS_STEP Piece<T> Picked(const LocalTensor<T>& src, const Piece<Index>& places) {
  const Piece<T> y(places.slots(), places.lanes());
  const auto offsets = (places * Index(sizeof(T))).template Bits<uint32_t>();
  AscendC::Gather(*y, src, *offsets, 0, y.lanes());
  return y;
}

template <typename T, typename Index>
ASCOPS_STEP void Put(const LocalTensor<T>& dst, const Piece<Index>& places, const Piece<T>& x) {
  const auto offsets = (places * Index(sizeof(T))).template Bits<uint32_t>();
  AscendC::Scatter(dst, *x, *offsets, 0, x.lanes());
}

template <typename T>
LocalTensor<Raw<T>> RawOf(const LocalTensor<T>& tensor) {
  return tensor.template ReinterpretCast<Raw<T>>();
}

// The tensor from the start of the block that holds element `at`, and that element's place there.
template <typename T>
struct FromBlock {
  FromBlock(const LocalTensor<T>& given, uint32_t at) {
    const LocalView view = given[at].View();
    const uint32_t bytes = reinterpret_cast<uintptr_t>(view.data) % 32;
    tensor = LocalTensor<T>({view.data - bytes, view.bytes + bytes, view.buffer});
    skipped = bytes / sizeof(T);
  }

  LocalTensor<T> tensor;
  uint32_t skipped;
};

// These two may start at any element, and not only on a block.
template <typename T, typename Index = int32_t>
ASCOPS_STEP Piece<Wide<T>> Load(Slots& slots, const LocalTensor<T>& src, uint32_t at,
                                uint32_t lanes) {
  Piece<Raw<T>> raw(slots, lanes);
  if (const FromBlock from(RawOf(src), at); from.skipped) {
    raw = Picked(from.tensor, Counting<Index>(slots, from.skipped, lanes));
  } else {
    AscendC::Copy(*raw, from.tensor, lanes);
  }
  return As<Wide<T>>(raw.template Bits<conditional_t<kIsFloat<T>, T, Wide<T>>>());
}

template <typename T, typename U, typename Index = int32_t>
ASCOPS_STEP void Store(const LocalTensor<T>& dst, uint32_t at, const Piece<U>& x) {
  const auto raw = As<conditional_t<kIsFloat<T>, T, Wide<T>>>(x).template Bits<Raw<T>>();
  if (const FromBlock to(RawOf(dst), at); to.skipped) {
    Put(to.tensor, Counting<Index>(x.slots(), to.skipped, x.lanes()), raw);
  } else {
    AscendC::Copy(to.tensor, *raw, x.lanes());
  }
}

// Calls visit(at, lanes) for each piece of `count` elements.
template <typename Visit>
void EachPiece(uint32_t count, Visit visit) {
  for (uint32_t at = 0; at < count; at += kLanes)
    visit(at, count - at < kLanes ? count - at : kLanes);
}

}  // namespace ascops::highlevel
