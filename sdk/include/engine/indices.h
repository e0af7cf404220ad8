// A source of element-wise loops that counts upwards.
#pragma once

#include "engine/lanes.h"

namespace ascops::engine {

template <typename T>
struct Indices {
  Indices operator+(int64_t lanes) const { return {first, place + int32_t(lanes)}; }
  Indices At(int64_t repeat, uint32_t lane) const {
    return *this + (repeat * (256 / sizeof(T)) + lane);
  }

  Computed<T> first;
  int32_t place = 0;  // Kept apart from `first`, so that a float rounds once.
};

template <int N = kLanes, typename T>
inline Vec<Computed<T>, N> Load(Indices<T> indices) {
  Vec<int32_t, N> lane{};
  for (int i = 0; i < N; ++i) lane[i] = i;
  return __builtin_convertvector(lane + indices.place, Vec<Computed<T>, N>) + indices.first;
}

}  // namespace ascops::engine
