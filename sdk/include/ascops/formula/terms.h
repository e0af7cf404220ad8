// The terms of a formula. An operator only records what to compute; compute.h makes the calls.
#pragma once

#include "ascops/kernel.h"

namespace ascops {

class Frame;

// What the operators below take, beside a float.
template <typename Self>
struct Term {
  __aicore__ inline const Self& self() const { return static_cast<const Self&>(*this); }
};

// Floats in UB, as many as their frame says.
struct Tile : Term<Tile> {
  __aicore__ inline Tile(Frame& owner, const LocalTensor<float>& floats)
      : frame(&owner), data(floats) {}

  Frame* frame;
  LocalTensor<float> data;
};

struct Nothing {};

template <typename Op, typename A, typename B = Nothing, typename C = Nothing>
struct Node : Term<Node<Op, A, B, C>> {
  __aicore__ inline Node(const A& first, const B& second = {}, const C& third = {})
      : a(first), b(second), c(third) {}

  A a;
  B b;
  C c;
};

// Each has the vector call that does it, and a binary one the call that takes a scalar, if any.
namespace op {

using Floats = LocalTensor<float>;

struct Magnitude {
  __aicore__ inline static void Run(const Floats& dst, const Floats& a, int32_t count) {
    AscendC::Abs(dst, a, count);
  }
};

struct Root {
  __aicore__ inline static void Run(const Floats& dst, const Floats& a, int32_t count) {
    AscendC::Sqrt(dst, a, count);
  }
};

struct Exponential {
  __aicore__ inline static void Run(const Floats& dst, const Floats& a, int32_t count) {
    AscendC::Exp(dst, a, count);
  }
};

struct Logarithm {
  __aicore__ inline static void Run(const Floats& dst, const Floats& a, int32_t count) {
    AscendC::Ln(dst, a, count);
  }
};

struct Plus {
  static constexpr bool kCommutes = true, kTakesScalar = true;
  template <typename... Argument>
  __aicore__ inline static void Run(const Argument&... arguments) {
    AscendC::Add(arguments...);
  }
  __aicore__ inline static void RunWith(const Floats& dst, const Floats& a, float b,
                                        int32_t count) {
    AscendC::Adds(dst, a, b, count);
  }
};

struct Minus {
  static constexpr bool kCommutes = false, kTakesScalar = true;
  template <typename... Argument>
  __aicore__ inline static void Run(const Argument&... arguments) {
    AscendC::Sub(arguments...);
  }
  __aicore__ inline static void RunWith(const Floats& dst, const Floats& a, float b,
                                        int32_t count) {
    AscendC::Adds(dst, a, -b, count);
  }
};

struct Times {
  static constexpr bool kCommutes = true, kTakesScalar = true;
  template <typename... Argument>
  __aicore__ inline static void Run(const Argument&... arguments) {
    AscendC::Mul(arguments...);
  }
  __aicore__ inline static void RunWith(const Floats& dst, const Floats& a, float b,
                                        int32_t count) {
    AscendC::Muls(dst, a, b, count);
  }
};

struct Over {
  static constexpr bool kCommutes = false, kTakesScalar = false;
  template <typename... Argument>
  __aicore__ inline static void Run(const Argument&... arguments) {
    AscendC::Div(arguments...);
  }
};

struct Greatest {
  static constexpr bool kCommutes = true, kTakesScalar = true;
  template <typename... Argument>
  __aicore__ inline static void Run(const Argument&... arguments) {
    AscendC::Max(arguments...);
  }
  __aicore__ inline static void RunWith(const Floats& dst, const Floats& a, float b,
                                        int32_t count) {
    AscendC::Maxs(dst, a, b, count);
  }
};

struct Least {
  static constexpr bool kCommutes = true, kTakesScalar = true;
  template <typename... Argument>
  __aicore__ inline static void Run(const Argument&... arguments) {
    AscendC::Min(arguments...);
  }
  __aicore__ inline static void RunWith(const Floats& dst, const Floats& a, float b,
                                        int32_t count) {
    AscendC::Mins(dst, a, b, count);
  }
};

template <typename T>
struct Rounding {};

struct Fading {};

// It gives bits, which only a Choice takes.
template <AscendC::CMPMODE kMode>
struct Comparison {};
struct Choice {};

using Below = Comparison<AscendC::CMPMODE::LT>;
using AtMost = Comparison<AscendC::CMPMODE::LE>;
using Above = Comparison<AscendC::CMPMODE::GT>;
using AtLeast = Comparison<AscendC::CMPMODE::GE>;
using Equal = Comparison<AscendC::CMPMODE::EQ>;

}  // namespace op

#define UNARY_TERM(function, Op)                                 \
  template <typename A>                                          \
  __aicore__ inline Node<op::Op, A> function(const Term<A>& a) { \
    return {a.self()};                                           \
  }

#define BINARY_TERM(function, Op)                                                     \
  template <typename A, typename B>                                                   \
  __aicore__ inline Node<op::Op, A, B> function(const Term<A>& a, const Term<B>& b) { \
    return {a.self(), b.self()};                                                      \
  }                                                                                   \
  template <typename A>                                                               \
  __aicore__ inline Node<op::Op, A, float> function(const Term<A>& a, float b) {      \
    return {a.self(), b};                                                             \
  }                                                                                   \
  template <typename B>                                                               \
  __aicore__ inline Node<op::Op, float, B> function(float a, const Term<B>& b) {      \
    return {a, b.self()};                                                             \
  }

UNARY_TERM(Abs, Magnitude)
UNARY_TERM(Sqrt, Root)
UNARY_TERM(Exp, Exponential)
UNARY_TERM(Ln, Logarithm)
BINARY_TERM(operator+, Plus)
BINARY_TERM(operator-, Minus)
BINARY_TERM(operator*, Times)
BINARY_TERM(operator/, Over)
BINARY_TERM(Max, Greatest)
BINARY_TERM(Min, Least)
BINARY_TERM(operator<, Below)
BINARY_TERM(operator<=, AtMost)
BINARY_TERM(operator>, Above)
BINARY_TERM(operator>=, AtLeast)
BINARY_TERM(operator==, Equal)
#undef UNARY_TERM
#undef BINARY_TERM

template <typename A>
__aicore__ inline auto operator-(const Term<A>& a) {
  return a * -1.0f;
}

// A multiple is subtracted by adding the opposite one, which is one call.
template <typename A, typename B>
__aicore__ inline auto operator-(const Term<A>& a, const Node<op::Times, float, B>& multiple) {
  return a + -multiple.a * multiple.b;
}

// keep * state. A `keep` of 0 gives 0 even for an infinity or a NaN, which would else stay for good
// in a state that is meant to have no memory.
template <typename A>
__aicore__ inline Node<op::Fading, A, float> Faded(float keep, const Term<A>& state) {
  return {state.self(), keep};
}

// The term as an array of T would hold it.
template <typename T, typename A>
__aicore__ inline auto Rounded(const Term<A>& a) {
  if constexpr (kIsFloat<T>) {
    return a.self();
  } else {
    return Node<op::Rounding<T>, A>(a.self());
  }
}

__aicore__ inline float AsTerm(float number) { return number; }

template <typename A>
__aicore__ inline A AsTerm(const Term<A>& term) {
  return term.self();
}

// `then` where the comparison holds, and `otherwise` elsewhere, as at a NaN. Both are computed.
template <AscendC::CMPMODE kMode, typename A, typename B, typename Then, typename Otherwise>
__aicore__ inline auto Where(const Node<op::Comparison<kMode>, A, B>& holds, const Then& then,
                             const Otherwise& otherwise) {
  return Node<op::Choice, Node<op::Comparison<kMode>, A, B>, decltype(AsTerm(then)),
              decltype(AsTerm(otherwise))>(holds, AsTerm(then), AsTerm(otherwise));
}

// The same term, with each leaf replaced by what `leaves.Of` gives for it.
template <typename Leaves, typename Leaf>
__aicore__ inline auto Rebound(const Leaves& leaves, const Leaf& leaf) {
  return leaves.Of(leaf);
}

template <typename Leaves, typename Op, typename A, typename B, typename C>
__aicore__ inline auto Rebound(const Leaves& leaves, const Node<Op, A, B, C>& node) {
  return Node<Op, decltype(Rebound(leaves, node.a)), decltype(Rebound(leaves, node.b)),
              decltype(Rebound(leaves, node.c))>(Rebound(leaves, node.a), Rebound(leaves, node.b),
                                                 Rebound(leaves, node.c));
}

// The frame of a term's first tile.
template <typename Leaf>
__aicore__ inline Frame* FrameOf(const Leaf&) {
  return nullptr;
}

__aicore__ inline Frame* FrameOf(const Tile& tile) { return tile.frame; }

template <typename Op, typename A, typename B, typename C>
__aicore__ inline Frame* FrameOf(const Node<Op, A, B, C>& node) {
  return AscendC::IsSameType<A, float>::value ? FrameOf(node.b) : FrameOf(node.a);
}

}  // namespace ascops
