// Integers that let the checker see a value before it is cut to their size. In any other build they
// are the plain integers that AscendC documents.
#pragma once

#include "model/hooks.h"

namespace ascops::checker {

// No class can stand everywhere that an integer can, such as in both arguments of a template's
// Min(T, T). _compiler.py turns this off for a kernel that does not compile with it on.
constexpr bool kWatchesIntegers = kOn;

// Whether the compiler reports unsigned products that wrap, and implicit narrowing.
#if defined(ASCOPS_CHECKED) && defined(__clang__)
constexpr bool kSeesWraps = true;
#else
constexpr bool kSeesWraps = false;
#endif

template <typename U>
using Promoted = decltype(+*static_cast<U*>(nullptr));

template <typename T>
class WatchedMember {
 public:
  WatchedMember() = default;
  constexpr WatchedMember(T value) : value_(value) {}
  constexpr operator T&() { return value_; }
  constexpr operator const T&() const { return value_; }

  template <typename U, typename = Promoted<U>>
  constexpr WatchedMember& operator=(U value) {
    Check(+value);
    value_ = T(+value);
    return *this;
  }

#define ASCOPS_COMPOUND(op)                            \
  template <typename U>                                \
  constexpr WatchedMember& operator op## = (U value) { \
    return *this = int64_t{value_} op Signed(+value);  \
  }
  ASCOPS_COMPOUND(+)
  ASCOPS_COMPOUND(-)
  ASCOPS_COMPOUND(*)
  ASCOPS_COMPOUND(/)
  ASCOPS_COMPOUND(%)
  ASCOPS_COMPOUND(<<)
  ASCOPS_COMPOUND(>>)
  ASCOPS_COMPOUND(&)
  ASCOPS_COMPOUND(|)
  ASCOPS_COMPOUND(^)
#undef ASCOPS_COMPOUND
  constexpr WatchedMember& operator++() { return *this += 1; }
  constexpr WatchedMember& operator--() { return *this -= 1; }
  constexpr T operator++(int) { return ++*this - 1; }
  constexpr T operator--(int) { return --*this + 1; }

 private:
  template <typename U>
  static constexpr auto Signed(U value) {
    return AscendC::Std::conditional_t<(kTypeOf<U> < Type::kHalf), int64_t, U>(value);
  }

  static constexpr void Check(int64_t value) {
    if constexpr (sizeof(T) == sizeof(int64_t)) {
      // Only DataCopyExtParams' strides, which have 32 bits on some chips.
      if (value != uint32_t(value) && !__builtin_is_constant_evaluated()) copies().FitStride(value);
    } else if (value != T(value)) {
      Report({Grade::kStop, "parameter", "an assignment",
              "the field must be from 0 to %d: it is given %d",
              "split the work into calls that fit, or use a struct with wider fields"},
             T(-1), value);
    }
  }

  T value_;
};

// A field of a struct of parameters. A value that does not fit is a fault of the assignment.
template <typename T>
using Member = AscendC::Std::conditional_t<kWatchesIntegers, WatchedMember<T>, T>;

template <typename T>
class WatchedAmount {
 public:
  template <typename U, typename = decltype(T(Promoted<U>() * 1))>
  WatchedAmount(U value) : value_(T(+value)) {
    if constexpr (sizeof(+value) > sizeof(T)) {
      // A change of sign alone loses nothing, and the call's own limits judge the result.
      constexpr int64_t kValues = int64_t{1} << 8 * sizeof(T);
      if (int64_t(+value) < -kValues / 2 || int64_t(+value) >= kValues) {
        constexpr bool kUnsigned = kTypeOf<decltype(+value)> == Type::kUint64;
        model().Narrowed(+value, kUnsigned ? Type::kUint64 : Type::kInt64, value_, 8 * sizeof(T));
      }
    }
    if constexpr (kSeesWraps) model().Uses(value_);
  }
  operator T() const { return value_; }

 private:
  T value_;
};

// A call's count, size or stride.
template <typename T>
using Amount = AscendC::Std::conditional_t<kWatchesIntegers, WatchedAmount<T>, T>;

}  // namespace ascops::checker
