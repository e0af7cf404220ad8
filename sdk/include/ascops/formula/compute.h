// Turns a term into vector calls.
//
// Compute(dst, term, spare) writes `dst` with its last call alone, so the term may read it. `spare`
// is overwritten on the way, and may be `dst` if the term does not read that.
#pragma once

#include "ascops/formula/frame.h"
#include "ascops/tiles.h"

namespace ascops {

// Comes before each vector call of the library, so that none need know what the last one touched.
__aicore__ inline void InOrder() { AscendC::PipeBarrier<PIPE_V>(); }

template <typename A>
constexpr bool kIsTile = AscendC::IsSameType<A, Tile>::value;

// Whether a leaf has fewer numbers than a tile, and so is combined with one by ComputeWith.
template <typename A>
constexpr bool kIsSpread = kIsFloat<A>;

// Whether a term is a product that one call can also add up.
template <typename A>
constexpr bool kFuses = false;
template <typename A, typename B>
constexpr bool kFuses<Node<op::Times, A, B>> =
    (!kIsSpread<A> && (!kIsSpread<B> || kIsFloat<B>)) || (kIsFloat<A> && !kIsSpread<B>);

__aicore__ inline void Compute(const Tile& dst, float number, const Tile&) {
  InOrder();
  AscendC::Duplicate(dst.data, number, dst.frame->Count());
}

__aicore__ inline void Compute(const Tile& dst, const Tile& src, const Tile&) {
  InOrder();
  AscendC::DataCopy(dst.data, src.data, Pitch<float>(dst.frame->Count()));
}

template <typename Op>
__aicore__ inline void ComputeWith(Op, const Tile& dst, const Tile& a, float b) {
  InOrder();
  Op::RunWith(dst.data, a.data, b, dst.frame->Count());
}

// The term's own tile, or else `spare` with the term in it.
template <typename A>
__aicore__ inline Tile PlacedIn(const Tile& spare, const A& term) {
  if constexpr (kIsTile<A>) {
    return term;
  } else {
    Compute(spare, term, spare);
    return spare;
  }
}

// The term's own tile, or else a new slot with the term in it.
template <typename A>
__aicore__ inline Slot Held(Frame& frame, const A& term) {
  if constexpr (kIsTile<A>) {
    return Slot(frame, term.data);
  } else {
    Slot slot(frame);
    Compute(slot, term, slot);
    return slot;
  }
}

// sum += a * b
template <typename A, typename B>
__aicore__ inline void AddProduct(const Tile& sum, const A& a, const B& b) {
  Frame& frame = *sum.frame;
  if constexpr (kIsFloat<A>) {
    AddProduct(sum, b, a);
  } else if constexpr (kIsFloat<B>) {
    Slot first = Held(frame, a);
    InOrder();
    AscendC::Axpy(sum.data, first.data, b, frame.Count());
  } else {
    Slot first = Held(frame, a), second = Held(frame, b);
    InOrder();
    AscendC::MulAddDst(sum.data, first.data, second.data, frame.Count());
  }
}

template <typename Op, typename A>
__aicore__ inline void Compute(const Tile& dst, const Node<Op, A>& node, const Tile& spare) {
  Tile a = PlacedIn(spare, node.a);
  InOrder();
  Op::Run(dst.data, a.data, dst.frame->Count());
}

template <typename T, typename A>
__aicore__ inline void Compute(const Tile& dst, const Node<op::Rounding<T>, A>& node,
                               const Tile& spare) {
  const Tile a = PlacedIn(spare, node.a);
  const Slot room(*dst.frame);
  InOrder();
  Narrow(room.data.ReinterpretCast<T>(), a.data, dst.frame->Count());
  InOrder();
  Widen(dst.data, room.data.ReinterpretCast<T>(), dst.frame->Count());
}

template <typename Op, typename A, typename B>
__aicore__ inline void Compute(const Tile& dst, const Node<Op, A, B>& node, const Tile& spare) {
  constexpr bool kAdds = AscendC::IsSameType<Op, op::Plus>::value;
  if constexpr (kAdds && kFuses<B>) {
    Compute(spare, node.a, spare);
    AddProduct(spare, node.b.a, node.b.b);
    if (&spare != &dst) Compute(dst, spare, dst);
  } else if constexpr ((kAdds && kFuses<A>) ||
                       (Op::kCommutes && kIsSpread<A> && !kIsSpread<B> && !(kAdds && kFuses<B>))) {
    Compute(dst, Node<Op, B, A>(node.b, node.a), spare);
  } else if constexpr (kIsSpread<B> && (Op::kTakesScalar || !kIsFloat<B>)) {
    ComputeWith(Op(), dst, PlacedIn(spare, node.a), node.b);
  } else if constexpr (kIsTile<A>) {
    Tile b = PlacedIn(spare, node.b);
    InOrder();
    Op::Run(dst.data, node.a.data, b.data, dst.frame->Count());
  } else {
    Tile a = PlacedIn(spare, node.a);
    Slot b = Held(*dst.frame, node.b);
    InOrder();
    Op::Run(dst.data, a.data, b.data, dst.frame->Count());
  }
}

template <typename A>
__aicore__ inline void Compute(const Tile& dst, const Node<op::Fading, A, float>& node,
                               const Tile& spare) {
  Tile state = PlacedIn(spare, node.a);
  // On every back end, so that the checker counts it.
  Slot mask = &spare == &dst ? Slot(*dst.frame) : Slot(*dst.frame, spare.data);
  if constexpr (kJoinsSteps) {
    const int32_t count = dst.frame->Count();
    if (IsJoined(count)) {  // A mask costs less there than a branch.
      auto bits = dst.data.ReinterpretCast<int32_t>(), kept = mask.data.ReinterpretCast<int32_t>();
      ComputeWith(op::Times(), dst, state, node.b);
      AscendC::Duplicate(kept, node.b == 0.0f ? 0 : -1, count);
      InOrder();
      return AscendC::And(bits, bits, kept, count);
    }
  }
  if (node.b == 0.0f) {
    Compute(dst, 0.0f, dst);
  } else {
    ComputeWith(op::Times(), dst, state, node.b);
  }
}

template <AscendC::CMPMODE kMode, typename A, typename B>
__aicore__ inline void Compute(const Tile&, const Node<op::Comparison<kMode>, A, B>&, const Tile&) {
  static_assert(sizeof(A) == 0, "a comparison is no number: use it as Where(a < b, c, d)");
}

enum class Stepping { kNotJoined, kInOrder, kDealt };

// The answers of a comparison: bits, or in a joined step whole lanes. `b` is floats or a number.
class Marks {
 public:
  __aicore__ inline explicit Marks(Frame& frame)
      : room_(frame), bits_(room_.data.ReinterpretCast<uint8_t>()) {
    if constexpr (kJoinsSteps) in_lanes_ = FitsLanes(frame.Count());
  }

  // Those of an array.
  __aicore__ inline Marks(Frame& frame, const LocalTensor<uint8_t>& bits, Stepping stepping)
      : room_(frame), bits_(bits), in_lanes_(stepping != Stepping::kNotJoined) {
    if constexpr (kJoinsSteps) {
      if (in_lanes_) SpreadBits(room_.data, bits, stepping == Stepping::kDealt, frame.Count());
    }
  }

  template <typename B>
  __aicore__ inline void Compare(AscendC::CMPMODE mode, const Tile& a, const B& b) const {
    const int32_t count = room_.frame->Count();
    if constexpr (kJoinsSteps) {
      if (in_lanes_) return MarkLanes(room_.data, a.data, b, mode, count);
    }
    InOrder();
    if constexpr (kIsFloat<B>) {
      AscendC::CompareScalar(bits_, a.data, b, mode, WholeRepeats(count));
    } else {
      AscendC::Compare(bits_, a.data, b, mode, WholeRepeats(count));
    }
  }

  template <typename B>
  __aicore__ inline void Select(const Tile& dst, const Tile& a, const B& b) const {
    using AscendC::SELMODE;
    constexpr SELMODE kMode =
        kIsFloat<B> ? SELMODE::VSEL_TENSOR_SCALAR_MODE : SELMODE::VSEL_TENSOR_TENSOR_MODE;
    const int32_t count = room_.frame->Count();
    if constexpr (kJoinsSteps) {
      if (in_lanes_) return SelectLanes(dst.data, room_.data, a.data, b, count);
    }
    InOrder();
    AscendC::Select(dst.data, bits_, a.data, b, kMode, count);
  }

 private:
  Slot room_;
  LocalTensor<uint8_t> bits_;
  bool in_lanes_ = false;  // Asked once, since FitsLanes may answer otherwise in another function.
};

template <AscendC::CMPMODE kMode, typename A, typename B>
__aicore__ inline void Compare(const Marks& marks, const Node<op::Comparison<kMode>, A, B>& node,
                               const Tile& spare) {
  Tile a = PlacedIn(spare, node.a);
  if constexpr (kIsFloat<B>) {
    marks.Compare(kMode, a, node.b);
  } else {
    Slot b = Held(*spare.frame, node.b);
    marks.Compare(kMode, a, b.data);
  }
}

template <typename Holds, typename Then, typename Otherwise>
__aicore__ inline void Compute(const Tile& dst,
                               const Node<op::Choice, Holds, Then, Otherwise>& node,
                               const Tile& spare) {
  Marks marks(*dst.frame);
  Compare(marks, node.a, spare);
  Tile then = PlacedIn(spare, node.b);
  if constexpr (kIsFloat<Otherwise>) {
    marks.Select(dst, then, node.c);
  } else {
    Slot otherwise = Held(*dst.frame, node.c);
    marks.Select(dst, then, otherwise.data);
  }
}

// dst = Op(dst, term), which the term may read.
template <typename Op, typename A>
__aicore__ inline void Update(const Tile& dst, const A& term) {
  if constexpr (AscendC::IsSameType<Op, op::Plus>::value && kFuses<A>) {
    AddProduct(dst, term.a, term.b);
  } else if constexpr (kIsTile<A> || (kIsSpread<A> && Op::kTakesScalar)) {
    Compute(dst, Node<Op, Tile, A>(dst, term), dst);  // Neither touches the spare.
  } else {
    Slot spare(*dst.frame);
    Compute(dst, Node<Op, Tile, A>(dst, term), spare);
  }
}

}  // namespace ascops
