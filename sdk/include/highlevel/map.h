// Element-wise calls: from a formula on pieces to the documented forms.
#pragma once

#include "highlevel/call.h"

namespace ascops::highlevel {

using AscendC::detail::Element;
using AscendC::detail::Scalar;

// A source may be a tensor, a number, or the first element of a tensor.
template <typename T, typename Given>
auto TensorOrNumber(const Given& given) {
  if constexpr (kIsTensor<Given>) {
    return LocalTensor<T>(given);
  } else {
    return Scalar<T>{T(given)};
  }
}

template <typename T>
Argument Source(const char* name, Scalar<T>, int64_t, bool = false) {
  return {name, Argument::kSource, {}, 0};
}

template <typename T>
Argument Source(const char* name, const Element<T>& element, int64_t, bool = false) {
  return {name, Argument::kSource, element.tensor.View(), sizeof(T), sizeof(T)};
}

template <typename T>
Piece<Wide<T>> Load(Slots& slots, Scalar<T> scalar, uint32_t, uint32_t lanes) {
  return Filled<Wide<T>>(slots, scalar.value, lanes);
}

template <typename T>
Piece<Wide<T>> Load(Slots& slots, const Element<T>& element, uint32_t, uint32_t lanes) {
  const Piece<Raw<T>> raw(slots, lanes);
  AscendC::Duplicate(*raw, RawOf(element.tensor), lanes);
  return As<Wide<T>>(raw.template Bits<conditional_t<kIsFloat<T>, T, Wide<T>>>());
}

template <typename R, typename T>
const Piece<T>& Numbers(const Piece<T>& y) {
  return y;
}

template <typename R, typename Byte>
Piece<Wide<R>> Numbers(const Truths<Byte>& truths) {
  return If(truths, Filled<Wide<R>>(truths.bits.slots(), 1, truths.lanes), 0);
}

// A formula that chooses among constants would hide from the checker that `x` was undefined.
template <typename T, typename U>
ASCOPS_STEP void Inherit([[maybe_unused]] const Piece<T>& y, [[maybe_unused]] const Piece<U>& x) {
  if constexpr (checker::kOn) {
    using AscendC::detail::Describe;
    checker::high_level().Inherit(Describe(*y), Describe(*x), y.lanes());
  }
}

// What a call's template arguments ask for.
struct Options {
  bool spoils = false;      // Its source.
  bool configured = false;  // It is given a config, which only the 950 takes.
};

template <const Contract& contract, typename T, typename Formula, typename R, typename... Operand>
void Map(Formula formula, Options options, const Temporary& temporary, Count given,
         const LocalTensor<R>& dst, const Operand&... src) {
  const uint32_t count = given.Of(src...);
  Call<T> call(contract, temporary, count,
               {Result("destination", dst, count, contract.in_place),
                Source("source", src, count, options.spoils)...});
  if (options.configured) call.Needs950("config for this call");
  if constexpr (Takes<contract, T>()) {
    EachPiece(count, [&](uint32_t at, uint32_t lanes) {
      [&](const auto&... x) {
        const auto y = Numbers<R>(formula(x...));
        (Inherit(y, x), ...);
        Store(dst, at, y);
      }(Load(call, src, at, lanes)...);
    });
  }
}

}  // namespace ascops::highlevel

namespace AscendC {
namespace highlevel = ascops::highlevel;
}

#define ASCOPS_BARE(...) __VA_ARGS__

// Defines a call with temporary space and without. `head` is its template's parameters, `before`
// and `after` are its own on either side of that space, and the rest is its body, which knows the
// space as `tmp`.
#define ASCOPS_FORMS(Name, head, before, after, ...)                                         \
  template <ASCOPS_BARE head>                                                                \
  inline void Name(ASCOPS_BARE before, const LocalTensor<uint8_t>& tmp, ASCOPS_BARE after) { \
    __VA_ARGS__;                                                                             \
  }                                                                                          \
  template <ASCOPS_BARE head>                                                                \
  inline void Name(ASCOPS_BARE before, ASCOPS_BARE after) {                                  \
    const LocalTensor<uint8_t> tmp = highlevel::Stack();                                     \
    __VA_ARGS__;                                                                             \
  }

// The four forms of an element-wise call: those two, with a count and without. The rest are
// the sources, which go to the ASCOPS_FORMULA of that name.
#define ASCOPS_MAP(Name, head, parameters, options, ...)                                           \
  ASCOPS_FORMS(Name, head, parameters, (highlevel::Count count = {}),                              \
               highlevel::Map<highlevel::k##Name, T>(highlevel::Name##Of{}, {ASCOPS_BARE options}, \
                                                     tmp, count, dst, __VA_ARGS__))

#define ASCOPS_PLAIN (typename T, bool = false)
#define ASCOPS_OF(T, name) const LocalTensor<T>& name
#define ASCOPS_ONE_SOURCE (const LocalTensor<T>& dst, const LocalTensor<T>& src)
#define ASCOPS_TWO_SOURCES \
  (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1)

// A formula, in `ascops::highlevel`, for the call of that name. The rest is its result.
#define ASCOPS_FORMULA(Name, parameters, ...) \
  struct Name##Of {                           \
    template <typename V>                     \
    auto operator() parameters const {        \
      return __VA_ARGS__;                     \
    }                                         \
  };
#define ASCOPS_OF_X(Name, ...) ASCOPS_FORMULA(Name, (const V& x), __VA_ARGS__)
#define ASCOPS_OF_XY(Name, ...) ASCOPS_FORMULA(Name, (const V& x, const V& y), __VA_ARGS__)
