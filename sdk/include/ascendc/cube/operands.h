// How the cube's calls reach the checker, or the cpu back end's loops.
#pragma once

#include "ascendc/copy.h"
#include "ascendc/cube/params.h"
#include "model/cube.h"

#ifndef ASCOPS_CHECKED
#include "ascendc/cpu/cube.h"
#endif

namespace ascops::checker {

#ifdef ASCOPS_CHECKED
ASCOPS_UNWATCHED inline CubeModel& cube() { return *link.cube; }
#else
CubeModel& cube();
#endif

}  // namespace ascops::checker

namespace AscendC::detail {

template <bool>
struct Enabled {};
template <>
struct Enabled<true> {
  using type = bool;
};
// Takes a template out of overload resolution unless the condition holds.
template <bool condition>
using When = typename Enabled<condition>::type;

template <typename T>
inline checker::Tensor Anywhere(const LocalTensor<T>& tensor) {
  return {checker::kTypeOf<T>, sizeof(T), false, tensor.View(), {}};
}

template <typename T>
inline checker::Tensor Anywhere(const GlobalTensor<T>& tensor) {
  return {checker::kTypeOf<T>, sizeof(T), true, {}, tensor.View()};
}

template <typename T>
inline uint64_t BitsOf(T value) {
  return Describe(Scalar<T>{value}).bits;
}

}  // namespace AscendC::detail
