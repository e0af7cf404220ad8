// Printing and assertions. Text goes to the process's standard output.
#pragma once

#include "ascendc/operands.h"

#ifdef ASCOPS_HOST_SIDE
#include <stdio.h>
#endif

namespace AscendC {

#ifdef ASCOPS_HOST_SIDE
using ::printf;
#else
// Each argument is printed by its own type, so %d suits any integer and %f any float.
template <typename... Argument>
ASCOPS_CALL void printf(const char* format, Argument... argument) {
  ASCOPS_CHECKED_ONLY("printf", sizeof...(Argument));
  const checker::Operand arguments[] = {detail::Describe(detail::Scalar<Argument>{argument})...,
                                        {}};
  checker::printer().Print(format, arguments);
}
#endif

template <typename... Argument>
inline void PRINTF(const char* format, Argument... argument) {
  AscendC::printf(format, argument...);
}

template <typename T>
inline void DumpTensor(const LocalTensor<T>& tensor, uint32_t label, uint32_t count) {
  ASCOPS_CHECKED_ONLY("DumpTensor", sizeof(T));
  checker::printer().Dump(detail::Describe(tensor), nullptr, label, count);
}

template <typename T>
inline void DumpTensor(const GlobalTensor<T>& tensor, uint32_t label, uint32_t count) {
  ASCOPS_CHECKED_ONLY("DumpTensor", sizeof(T));
  checker::printer().Dump(detail::Describe(LocalTensor<T>()), &tensor.View(), label, count);
}

template <typename Tensor>
inline void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t offset, uint32_t count) {
  DumpTensor(tensor[offset], label, count);
}

namespace detail {

template <typename... Argument>
ASCOPS_CALL void Abort(const char* what, const char* format = "", Argument... argument) {
  ASCOPS_CHECKED_ONLY("assertions: check the arguments in the tiling", sizeof...(Argument));
  const checker::Operand arguments[] = {Describe(Scalar<Argument>{argument})..., {}};
  checker::printer().Abort(what, format, arguments);
}

}  // namespace detail

template <typename... None>
inline void Trap(None... none) {
  detail::Abort("the kernel calls Trap", "", none...);
}

// These only steer the vendor's profiler and the chip's prefetching.
inline void PrintTimeStamp(uint32_t) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
inline void ICachePreLoad(int64_t) {}
template <typename T>
inline void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}

}  // namespace AscendC

#define ascendc_assert(condition, ...) \
  ((condition) ? void()                \
               : AscendC::detail::Abort("the assertion " #condition " fails", ##__VA_ARGS__))
