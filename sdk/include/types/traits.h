// Device code has no standard library; these are the traits that AscendC offers in its place.
#pragma once

namespace ascops {

// A template's parameter for a constant struct. g++ 12 crashes if a call whose other arguments are
// all known is given a template's own static, so _compiler.py may make this the struct itself.
template <typename T>
using Fixed = const T&;

}  // namespace ascops

namespace AscendC::Std {

template <typename A, typename B>
struct is_same {
  static constexpr bool value = false;
};
template <typename A>
struct is_same<A, A> {
  static constexpr bool value = true;
};
template <typename A, typename B>
constexpr bool is_same_v = is_same<A, B>::value;

template <bool condition, typename Then, typename Else>
struct conditional {
  using type = Then;
};
template <typename Then, typename Else>
struct conditional<false, Then, Else> {
  using type = Else;
};
template <bool condition, typename Then, typename Else>
using conditional_t = typename conditional<condition, Then, Else>::type;

}  // namespace AscendC::Std

namespace AscendC {

template <typename A, typename B>
using IsSameType = Std::is_same<A, B>;

}  // namespace AscendC
