// The numbers that a formula computes with. docs/library.md is the manual.
#pragma once

#include "ascops/formula/compute.h"
#include "ascops/sums.h"

namespace ascops {

// A float for each element of the tile in hand.
class Value : public Slot {
 public:
  using Slot::Slot;
  Value(Value&&) = default;
  __aicore__ inline Value(const Value& other) : Value(static_cast<const Term<Tile>&>(other)) {}

  template <typename A>
  __aicore__ inline Value(const Term<A>& term) : Slot(*FrameOf(term.self())) {
    Compute(*this, term.self(), *this);
  }

  __aicore__ inline void operator=(float number) { Compute(*this, number, *this); }
  __aicore__ inline void operator=(const Value& other) {
    if (this != &other) Compute(*this, AsTerm(other), *this);
  }

  template <typename Op, typename A, typename B, typename C>
  __aicore__ inline void operator=(const Node<Op, A, B, C>& term) {
    Slot spare(*frame);
    Compute(*this, term, spare);
  }

#define UPDATING(symbol, Op)                              \
  template <typename A>                                   \
  __aicore__ inline void operator symbol(const A& term) { \
    Update<op::Op>(*this, AsTerm(term));                  \
  }

  UPDATING(+=, Plus)
  UPDATING(-=, Minus)
  UPDATING(*=, Times)
  UPDATING(/=, Over)
#undef UPDATING
};

// A Value over the first floats of a buffer of the kernel's own. It has no room for the parts of a
// term, so it takes only a number, or `+=` and the like with a number, a value or their product.
class View : Frame, public Value {
 public:
  __aicore__ inline View(const LocalTensor<float>& floats, int32_t count)
      : Frame(floats, 0, count), Value(*this, floats) {}

  using Value::operator=;
};

// The ways to fold many numbers into one. `Into` puts the result in dst[0].
struct Summing {
  using Op = op::Plus;
  __aicore__ inline static float Start() { return 0.0f; }
  __aicore__ inline static float Both(float a, float b) { return a + b; }

  template <typename... Argument>
  __aicore__ inline static void Into(const Argument&... arguments) {
    AscendC::ReduceSum(arguments...);
  }

  template <typename... Argument>
  __aicore__ inline static void EachRepeat(const Argument&... arguments) {
    AscendC::WholeReduceSum(arguments...);
  }
};

struct Maximising {
  using Op = op::Greatest;
  __aicore__ inline static float Start() { return -0x1p127f * 2.0f; }  // Minus infinity.
  __aicore__ inline static float Both(float a, float b) { return a > b || a != a ? a : b; }

  template <typename... Argument>
  __aicore__ inline static void Into(const Argument&... arguments) {
    AscendC::ReduceMax(arguments...);
  }

  template <typename... Argument>
  __aicore__ inline static void EachRepeat(const Argument&... arguments) {
    AscendC::WholeReduceMax(arguments..., AscendC::ReduceOrder::ORDER_ONLY_VALUE);
  }
};

struct Minimising {
  template <typename... Argument>
  __aicore__ inline static void Into(const Argument&... arguments) {
    AscendC::ReduceMin(arguments...);
  }
};

template <typename Fold, typename A>
__aicore__ inline float FoldTile(const A& term) {
  Frame& frame = *FrameOf(term);
  Slot terms = Held(frame, term), result(frame);
  if (frame.Count() == 1) return ReadScalar(terms.data);
  InOrder();
  Fold::Into(result.data, terms.data, result.data[Pitch<float>(1)], frame.Count());
  return ReadScalar(result.data);
}

// Over the tile in hand, whose size the platform decides. So these serve only to choose between
// two ways to the same result, such as a quick one and one that cannot overflow.
template <typename A>
__aicore__ inline float TileSum(const Term<A>& term) {
  return FoldTile<Summing>(term.self());
}

template <typename A>
__aicore__ inline float TileMin(const Term<A>& term) {
  return FoldTile<Minimising>(term.self());
}

// Whether `term < number` or `term > number` holds all over the tile. A NaN may count either way.
template <AscendC::CMPMODE kMode, typename A>
__aicore__ inline bool Throughout(const Node<op::Comparison<kMode>, A, float>& holds) {
  constexpr bool kBelow = kMode == AscendC::CMPMODE::LT;
  static_assert(kBelow || kMode == AscendC::CMPMODE::GT, "Throughout takes only < and >");
  if constexpr (kJoinsSteps) {
    if (Frame& frame = *FrameOf(holds.a); IsJoined(frame.Count())) {
      return AllRelate(kMode, Held(frame, holds.a).data, frame.Count(), holds.b);
    }
  }
  return kBelow ? FoldTile<Maximising>(holds.a) < holds.b : FoldTile<Minimising>(holds.a) > holds.b;
}

}  // namespace ascops
