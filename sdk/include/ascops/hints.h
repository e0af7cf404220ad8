// What AscendC has no call for, and a CPU's compiler gains from knowing. On a chip it is nothing.
#pragma once

#include "kernel_operator.h"

#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
#include "engine/turn.h"
#endif

namespace ascops {

// Whether the compiler joins the calls of a small step into one pass through registers.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
constexpr bool kJoinsSteps = true;
// Four vectors, so that a step's values seldom outnumber the registers; and whole cache lines.
constexpr int32_t kJoinedStep = simd::kLanes < 16 ? 32 : 64;
constexpr int32_t kShortStep = kJoinedStep / 2;  // For a step that holds more than that allows.
#else
constexpr bool kJoinsSteps = false;
constexpr int32_t kJoinedStep = 64, kShortStep = 32;
#endif

#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
// Whether calls of this count are part of a joined step. What follows is only for those.
inline bool IsJoined(int32_t count) {
  return __builtin_constant_p(count) && count % simd::kLanes == 0;
}

// Whether floats all stand in a relation to a number. A chip has to reduce them and wait.
inline bool AllRelate(AscendC::CMPMODE mode, const AscendC::LocalTensor<float>& floats,
                      int32_t count, float number) {
  bool all = false;
  engine::WithRelation(mode, [&](auto relation) {
    all = engine::AllRelate(relation, floats.Data(), count, number);
  });
  return all;
}

// Stands for a copy of these floats into UB, which is only to be read. A real one would also ask
// for the lines ahead, however often they had been asked for.
inline AscendC::LocalTensor<float> WhereTheyLie(const AscendC::GlobalTensor<float>& floats,
                                                uint32_t count) {
  return AscendC::LocalTensor<float>({floats.View().data, count * uint32_t{sizeof(float)}});
}

// Casts that leave the floats in an order of their own, and take them from it.
inline void CastDealt(const AscendC::LocalTensor<float>& dst,
                      const AscendC::LocalTensor<bfloat16_t>& src, int32_t count) {
  engine::WidenDealt(dst.Data(), src.Data(), count);
}

inline void CastDealt(const AscendC::LocalTensor<bfloat16_t>& dst,
                      const AscendC::LocalTensor<float>& src, int32_t count) {
  engine::NarrowDealt(dst.Data(), src.Data(), count);
}

inline void CastDealt(const AscendC::LocalTensor<float>& dst,
                      const AscendC::LocalTensor<float>& src, int32_t count) {
  engine::Deal<false>(dst.Data(), src.Data(), count);
}

// Gives such floats their elements' order again.
inline void Undeal(const AscendC::LocalTensor<float>& floats, int32_t count) {
  engine::Deal<true>(floats.Data(), floats.Data(), count);
}

inline const float* LanesOf(const AscendC::LocalTensor<float>& floats) { return floats.Data(); }
inline engine::Scalar<float> LanesOf(float number) { return engine::Scalar<float>(number); }

// Compare and Select, with a whole lane for each answer. A CPU has no quick way to and from bits.
// They serve for a single float too.
inline bool FitsLanes(int32_t count) {
  return IsJoined(count) || (__builtin_constant_p(count) && count == 1);
}

template <typename B>
inline void MarkLanes(const AscendC::LocalTensor<float>& marks,
                      const AscendC::LocalTensor<float>& a, const B& b, AscendC::CMPMODE mode,
                      int32_t count) {
  engine::WithRelation(mode, [&](auto relation) {
    const auto mark = [=](auto p, auto q) { return simd::BitCast<simd::Floats>(relation(p, q)); };
    engine::Map(mark, count, marks.Data(), LanesOf(a), LanesOf(b));
  });
}

// The same marks from a bit for each element, in order or as CastDealt leaves them.
inline void SpreadBits(const AscendC::LocalTensor<float>& marks,
                       const AscendC::LocalTensor<uint8_t>& bits, bool dealt, int32_t count) {
  engine::SpreadBits(marks.Data(), bits.Data(), dealt, count);
}

template <typename B>
inline void SelectLanes(const AscendC::LocalTensor<float>& dst,
                        const AscendC::LocalTensor<float>& marks,
                        const AscendC::LocalTensor<float>& a, const B& b, int32_t count) {
  const auto choose = [](auto mark, auto p, auto q) {
    return simd::BitCast<simd::Vec<int32_t, simd::kLanes>>(mark) < 0 ? p : q;
  };
  engine::Map(choose, count, dst.Data(), LanesOf(marks), LanesOf(a), LanesOf(b));
}

// Stands for a copy of rows into UB, and a Gather of each of their columns into `turned`.
template <typename E>
inline void CopyTurned(const AscendC::LocalTensor<E>& turned, int32_t pitch,
                       const AscendC::GlobalTensor<E>& global, int64_t stride, int32_t rows,
                       int32_t cols) {
  engine::Turn<engine::Route::kIn>(turned.Data(), pitch, reinterpret_cast<E*>(global.View().data),
                                   stride, rows, cols);
}

// The same the other way. Only whole lines can go past the cache, so those rows meet in `room`.
template <typename E>
inline void CopyTurnedBack(const AscendC::GlobalTensor<E>& global,
                           const AscendC::LocalTensor<E>& turned, int32_t pitch, int32_t rows,
                           int32_t cols, const AscendC::LocalTensor<E>& room) {
  const auto to = global.View();
  engine::Turn<engine::Route::kOut>(turned.Data(), pitch,
                                    to.cached ? reinterpret_cast<E*>(to.data) : room.Data(), cols,
                                    rows, cols);
  if (!to.cached)
    AscendC::DataCopyPad(global, room, {1, rows * cols * uint32_t{sizeof(E)}, 0, 0, 0});
}
#else
template <typename... Argument>
__aicore__ void CopyTurned(const Argument&...);
template <typename... Argument>
__aicore__ void CopyTurnedBack(const Argument&...);
__aicore__ bool IsJoined(int32_t);
__aicore__ bool FitsLanes(int32_t);
__aicore__ AscendC::LocalTensor<float> WhereTheyLie(const AscendC::GlobalTensor<float>&, uint32_t);
template <typename... Argument>
__aicore__ bool AllRelate(const Argument&...);
template <typename... Argument>
__aicore__ void CastDealt(const Argument&...);
template <typename... Argument>
__aicore__ void Undeal(const Argument&...);
template <typename... Argument>
__aicore__ void MarkLanes(const Argument&...);
template <typename... Argument>
__aicore__ void SpreadBits(const Argument&...);
template <typename... Argument>
__aicore__ void SelectLanes(const Argument&...);
#endif

// Says that nothing will read the whole of a TBuf as it now is.
__aicore__ inline void Forget([[maybe_unused]] const AscendC::LocalTensor<float>& buffer) {
#ifdef ASCOPS_PER_CORE
  if constexpr (checker::kOn) {
    checker::buffers().Forget(buffer.View());
  } else {
    engine::Discard(buffer.Data());
  }
#endif
}

// The same for the first bytes of a part of any buffer.
template <int32_t kBytes, typename T>
__aicore__ inline void ForgetStart([[maybe_unused]] const AscendC::LocalTensor<T>& part) {
#ifdef ASCOPS_PER_CORE
  if constexpr (kJoinsSteps && kBytes > 0) engine::Discard<kBytes>(part.Data());
#endif
}

// Says that a joined step's worth of elements will be read later. They need not exist.
template <typename T>
__aicore__ inline void Foresee([[maybe_unused]] GM_ADDR array, [[maybe_unused]] int64_t offset) {
#ifdef ASCOPS_PER_CORE
  if constexpr (kJoinsSteps) engine::Prefetch<kJoinedStep * sizeof(T)>(array, offset * sizeof(T));
#endif
}

// Stands for the start of a buffer whose values matter to one function alone. On `cpu` it is that
// function's own memory, so a store that nothing reads is never made.
template <int32_t kBytes>
struct OwnRoom {
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
  template <typename T>
  AscendC::LocalTensor<T> For(const AscendC::LocalTensor<T>&) {
    return AscendC::LocalTensor<T>({bytes, kBytes});
  }

  alignas(64) uint8_t bytes[kBytes < engine::kDiscardBytes ? engine::kDiscardBytes : kBytes];
#else
  template <typename T>
  __aicore__ inline AscendC::LocalTensor<T> For(const AscendC::LocalTensor<T>& buffer) {
    return buffer;
  }
#endif
};

}  // namespace ascops

// A precondition, in words. The checker and a chip test it; `cpu` has no assertions.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
#define ASCOPS_EXPECT(condition, words) static_cast<void>(sizeof(condition))
#else
#define ASCOPS_EXPECT(condition, words) ascendc_assert(condition, words)
#endif

// On the function of a joined step. g++ gives up on a count that it has not found constant after
// one round of optimising, which is too few for a formula with branches. This gives it two.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
#define ASCOPS_JOINED __attribute__((flatten))
#else
#define ASCOPS_JOINED
#endif

// Before a loop of up to 16 rounds whose number is a constant, so that what it indexes can lie in
// registers.
#if defined(ASCOPS_PER_CORE) && !defined(ASCOPS_CHECKED)
#define ASCOPS_UNROLLED _Pragma("GCC unroll 16")
#else
#define ASCOPS_UNROLLED
#endif
