// What the vendor's compiler and headers put in every kernel's reach, unasked.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/debug.h"
#include "ascendc/sync.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define __forceinline__ inline

#ifdef ASCOPS_CHECKED
#undef assert
#define assert ascendc_assert
#define ASSERT(condition) ascendc_assert(condition)
#define ASCENDC_ASSERT(condition, ...) ascendc_assert(condition)

using AscendC::printf;
using AscendC::PRINTF;
#endif

inline void pipe_barrier([[maybe_unused]] pipe_t pipe) {
  if constexpr (ascops::checker::kOn) ascops::checker::sync().PipeBarrier(pipe);
}

inline void set_flag([[maybe_unused]] pipe_t from, [[maybe_unused]] pipe_t to,
                     [[maybe_unused]] int32_t id) {
  if constexpr (ascops::checker::kOn) {
    ascops::checker::sync().SetFlag(AscendC::detail::EventOf(from, to), id);
  }
}

inline void wait_flag([[maybe_unused]] pipe_t from, [[maybe_unused]] pipe_t to,
                      [[maybe_unused]] int32_t id) {
  if constexpr (ascops::checker::kOn) {
    ascops::checker::sync().WaitFlag(AscendC::detail::EventOf(from, to), id);
  }
}

inline int64_t get_block_idx() { return AscendC::GetBlockIdx(); }
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }

// The parameter packs make these lose to a kernel's own functions of the same names.
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> min(A a, B b, None...) {
  return b < a ? b : a;
}

template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> max(A a, B b, None...) {
  return a < b ? b : a;
}

template <typename T, typename... None>
constexpr std::enable_if_t<std::is_arithmetic_v<T>, T> abs(T x, None...) {
  return x <= 0 ? 0 - x : x;
}

template <typename T, typename... None>
inline std::enable_if_t<std::is_floating_point_v<T>, T> sqrt(T x, None...) {
  return __builtin_sqrt(x);
}

namespace AscendC {

template <typename T>
using PrimT = T;

template <bool condition, typename Then, typename Else>
using Conditional = Std::conditional<condition, Then, Else>;

template <typename T, typename... Listed>
constexpr bool SupportType() {
  return (Std::is_same_v<T, Listed> || ...);
}

namespace Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::bool_constant,
    std::enable_if, std::enable_if_t, std::false_type, std::integral_constant, std::is_array,
    std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v,
    std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v,
    std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_void,
    std::is_void_v, std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t,
    std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t,
    std::remove_volatile, std::remove_volatile_t, std::true_type;

template <typename T>
constexpr bool is_floating_point_v =
    std::is_floating_point_v<T> || detail::kIsFloat<remove_cv_t<T>>;
template <typename T>
using is_floating_point = bool_constant<is_floating_point_v<T>>;

using ::abs, ::max, ::min, ::sqrt;

}  // namespace Std
}  // namespace AscendC
