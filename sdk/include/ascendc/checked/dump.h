// The debugging calls of utils/debug/, which take pointers and registers.
//
// Names: asc_dump\w* __trap asc_prof_(start|stop) asc_(time|mark)_stamp
#pragma once

#include "ascendc/debug.h"
#include "reg/types.h"

// The address tells which memory it is.
template <typename T>
inline void asc_dump(T* input, uint32_t label, uint32_t count) {
  const AscendC::detail::GlobalView view{(uint8_t*)input};
  using Tensor = AscendC::LocalTensor<AscendC::Std::remove_cv_t<T>>;
  ascops::checker::printer().Dump(AscendC::detail::Describe(Tensor()), &view, label, count);
}

template <typename T>
inline void asc_dump_gm(T* input, uint32_t label, uint32_t count) {
  asc_dump(input, label, count);
}

template <typename T>
inline void asc_dump_ubuf(T* input, uint32_t label, uint32_t count) {
  asc_dump(input, label, count);
}

template <typename T>
inline void asc_dump_l1buf(T* input, uint32_t label, uint32_t count) {
  asc_dump(input, label, count);
}

template <typename T>
inline void asc_dump_cbuf(T* input, uint32_t label, uint32_t count) {
  asc_dump(input, label, count);
}

template <typename T, typename U, typename = typename U::ActualT>
inline void asc_dump_reg(U& input, uint32_t label, uint32_t count) {
  static_assert(U::REG_NUM == 1, "ascops lacks asc_dump of a pair of registers");
  ascops::checker::model().Limit("dump_size", count, 0, AscendC::VECTOR_REG_WIDTH / sizeof(T));
  AscendC::printf("DumpTensor %u on core %d: [", label, AscendC::GetBlockIdx());
  for (uint32_t lane = 0; lane < count; ++lane) {
    T value;
    bool defined = input.reg->written;
    for (uint32_t i = 0; i < sizeof(T); ++i) {
      const auto& byte = input.reg->bytes[lane * sizeof(T) + i];
      reinterpret_cast<uint8_t*>(&value)[i] = byte.value;
      defined &= !byte.origin;
    }
    AscendC::printf(defined ? "%s%d" : "%s?", lane ? ", " : "", value);
  }
  AscendC::printf("]\n");
}

template <typename T, typename U, typename = typename U::ActualT>
inline void asc_dump(U& input, uint32_t label, uint32_t count) {
  asc_dump_reg<T>(input, label, count);
}

template <typename... None>
inline void __trap(None... none) {
  AscendC::detail::Abort("the kernel calls __trap", "", none...);
}

// These only steer the vendor's profiler.
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
inline void asc_time_stamp(uint32_t) {}
template <pipe_t pipe = PIPE_S>
inline void asc_mark_stamp(uint16_t) {}
template <pipe_t pipe, uint16_t index>
inline void asc_mark_stamp() {}
