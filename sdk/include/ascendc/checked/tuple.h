// Std's tuples and sequences. <tuple> would add a tenth to the time that any kernel takes to
// compile.
#pragma once

#include <utility>

#include "ascendc/builtins.h"

namespace AscendC::Std {

using std::decay, std::decay_t, std::declval, std::forward, std::index_sequence,
    std::make_index_sequence, std::move;

template <typename A, typename B>
using IsSame = is_same<A, B>;

template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;

template <size_t value>
using Int = integral_constant<size_t, value>;

template <typename... T>
class tuple {};

template <typename Head, typename... Tail>
class tuple<Head, Tail...> {
 public:
  constexpr tuple() : head(), tail() {}
  constexpr tuple(const Head& first, const Tail&... rest) : head(first), tail(rest...) {}

  template <typename First, typename... Rest>
  constexpr tuple(const tuple<First, Rest...>& other) : head(other.head), tail(other.tail) {}

  template <typename First, typename... Rest>
  constexpr tuple& operator=(const tuple<First, Rest...>& other) {
    head = other.head;
    tail = other.tail;
    return *this;
  }

  // Not part of AscendC.
  Head head;
  tuple<Tail...> tail;
};

template <typename Tuple>
struct tuple_size;
template <typename... T>
struct tuple_size<tuple<T...>> : Int<sizeof...(T)> {};
template <typename Tuple>
struct tuple_size<const Tuple> : tuple_size<Tuple> {};
template <typename Tuple>
constexpr size_t tuple_size_v = tuple_size<Tuple>::value;

template <size_t index, typename Tuple>
struct tuple_element;
template <typename Head, typename... Tail>
struct tuple_element<0, tuple<Head, Tail...>> {
  using type = Head;
};
template <size_t index, typename Head, typename... Tail>
struct tuple_element<index, tuple<Head, Tail...>> : tuple_element<index - 1, tuple<Tail...>> {};
template <size_t index, typename Tuple>
struct tuple_element<index, const Tuple> : add_const<typename tuple_element<index, Tuple>::type> {};

template <size_t index, typename Tuple, size_t size = tuple_size<remove_reference_t<Tuple>>::value>
constexpr auto& get(Tuple&& all) {
  static_assert(index < size, "the index lies past the tuple's end");
  if constexpr (index == 0) {
    return all.head;
  } else {
    return Std::get<index - 1>(all.tail);
  }
}

template <typename... T>
constexpr tuple<decay_t<T>...> make_tuple(T&&... values) {
  return {values...};
}

template <typename... T>
constexpr tuple<T&...> tie(T&... variables) {
  return {variables...};
}

}  // namespace AscendC::Std
