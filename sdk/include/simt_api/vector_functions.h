// Short vectors, such as float4.
#pragma once

namespace ascops::engine {

template <typename T>
struct alignas(2 * sizeof(T)) Two {
  T x, y;
};

template <typename T>
struct alignas(4 * sizeof(T)) Four {
  T x, y, z, w;
};

}  // namespace ascops::engine

#define ASCOPS_SHORT_VECTORS(name, T)                           \
  using name##2 = ascops::engine::Two<T>;                       \
  using name##4 = ascops::engine::Four<T>;                      \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

ASCOPS_SHORT_VECTORS(char, signed char)
ASCOPS_SHORT_VECTORS(uchar, unsigned char)
ASCOPS_SHORT_VECTORS(short, short)
ASCOPS_SHORT_VECTORS(ushort, unsigned short)
ASCOPS_SHORT_VECTORS(int, int)
ASCOPS_SHORT_VECTORS(uint, unsigned int)
ASCOPS_SHORT_VECTORS(long, long)
ASCOPS_SHORT_VECTORS(ulong, unsigned long)
ASCOPS_SHORT_VECTORS(longlong, long long)
ASCOPS_SHORT_VECTORS(ulonglong, unsigned long long)
ASCOPS_SHORT_VECTORS(float, float)
#undef ASCOPS_SHORT_VECTORS
