// Atomic updates of UB or global memory. Each returns the old value.
#pragma once

#include "ascendc/simt/threads.h"
#include "engine/lanes.h"
#include "simt_api/vector_functions.h"

// The pointer alone decides the type.
#define ASCOPS_ATOMIC(name, Allowed, formula)                                                  \
  template <typename T>                                                                        \
  inline T asc_atomic_##name(T* address, ascops::engine::Given<T> value) {                     \
    static_assert(Allowed, "asc_atomic_" #name " does not take this type");                    \
    return ascops::engine::AtomicUpdate(address,                                               \
                                        [=]([[maybe_unused]] T old) -> T { return formula; }); \
  }

namespace ascops::engine {

template <typename T>
constexpr bool kIsWord = sizeof(T) >= 4 && checker::kTypeOf<T> <= checker::Type::kUint64;
template <typename T>
constexpr bool kIsUnsignedWord = kIsWord<T> && int(checker::kTypeOf<T>) % 2 == 1;
// A word, a float, or a pair of 16-bit floats.
template <typename T>
constexpr bool kIsAtomic = kIsWord<T> || sizeof(T) == 4;
template <typename T>
constexpr bool kIsAtomicNumber = kIsAtomic<T> || kIsFloat16<T>;

// Integers wrap, where a signed overflow would be undefined.
template <typename T>
inline T SumOf(T a, T b) {
  if constexpr (kIsWord<T>)
    return uint64_t(a) + uint64_t(b);
  else
    return a + b;
}

template <typename T>
inline T Difference(T a, T b) {
  if constexpr (kIsWord<T>)
    return uint64_t(a) - uint64_t(b);
  else
    return a - b;
}

template <bool greatest, typename T>
inline T Extreme(T a, T b) {
  return a != a || (greatest ? b > a : b < a) ? b : a;
}

template <bool greatest, typename T>
inline Two<T> Extreme(Two<T> a, Two<T> b) {
  return {Extreme<greatest>(a.x, b.x), Extreme<greatest>(a.y, b.y)};
}

}  // namespace ascops::engine

ASCOPS_ATOMIC(add, ascops::engine::kIsAtomicNumber<T>, ascops::engine::SumOf(old, value))
ASCOPS_ATOMIC(sub, ascops::engine::kIsAtomic<T>, ascops::engine::Difference(old, value))
ASCOPS_ATOMIC(max, ascops::engine::kIsAtomicNumber<T>, ascops::engine::Extreme<true>(old, value))
ASCOPS_ATOMIC(min, ascops::engine::kIsAtomicNumber<T>, ascops::engine::Extreme<false>(old, value))
ASCOPS_ATOMIC(exch, ascops::engine::kIsAtomic<T>, value)
ASCOPS_ATOMIC(and, ascops::engine::kIsWord<T>, old& value)
ASCOPS_ATOMIC(or, ascops::engine::kIsWord<T>, old | value)
ASCOPS_ATOMIC(xor, ascops::engine::kIsWord<T>, old ^ value)
ASCOPS_ATOMIC(inc, ascops::engine::kIsUnsignedWord<T>, old >= value ? 0 : old + 1)
ASCOPS_ATOMIC(dec, ascops::engine::kIsUnsignedWord<T>, old == 0 || old > value ? value : old - 1)
#undef ASCOPS_ATOMIC

// Compares bits, so that a loop around it ends on a NaN too.
template <typename T>
inline T asc_atomic_cas(T* address, ascops::engine::Given<T> expected,
                        ascops::engine::Given<T> value) {
  static_assert(ascops::engine::kIsAtomic<T>, "asc_atomic_cas does not take this type");
  using Bits = AscendC::Std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  return ascops::engine::AtomicUpdate(address, [=](T old) -> T {
    return ascops::simd::BitCast<Bits>(old) == ascops::simd::BitCast<Bits>(expected) ? value : old;
  });
}
