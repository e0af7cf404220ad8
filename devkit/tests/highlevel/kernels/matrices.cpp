#include "rig.h"

#define REDUCE(name)                                               \
  CASE(name##AR) name<T, Pattern::Reduce::AR>(y, a, tmp, n, n[2]); \
  CASE(name##RA) name<T, Pattern::Reduce::RA>(y, a, n, n[2]);

constexpr CumSumConfig kDown{false, false, false};

template <typename T>
void Float(Rig& r) {
  TENSORS(T);
  REDUCE(ReduceSum)
  REDUCE(ReduceMean)
  REDUCE(ReduceProd)
  REDUCE(ReduceMin)
  CASE(Along) CumSum(y, z, a, tmp, {n[0], n[1]});
  CASE(Down) CumSum<T, kDown>(y, z, a, {n[0], n[1]});
}

template <typename T>
void Half(Rig& r) {
  TENSORS(T);
  REDUCE(ReduceMax)
  CASE(Sum) Sum(y, a, {n[0], n[1], n[2]});
  CASE(Mean) Mean<T, float>(y, a, tmp, {n[0], n[1], n[2]});
}

template <typename T>
void Truths(Rig& r) {
  TENSORS(T);
  REDUCE(ReduceAny)
  REDUCE(ReduceAll)
}

template <typename T>
void Long(Rig& r) {
  TENSORS(T);
  REDUCE(ReduceSum)
}

template <typename T>
void Stretched(Rig& r) {
  TENSORS(T);
  CASE(Rows) Broadcast<T, 2, 0>(y, a, n, n + 2, tmp);
  CASE(Columns) BroadCast<T, 2, 1>(y, a, n, n + 2);
  CASE(Tiled) {
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<T>(n[0], n + 1, n + 1 + n[0], false, tiling);
    Broadcast<T>(y, a, n + 1, n + 1 + n[0], &tiling);
  }
}

template <typename T>
void Counted(Rig& r) {
  TENSORS(T);
  CASE(Arange) Arange<T>(y, -5, r.number, n[0]);
  CASE(ArithProgression) ArithProgression(y, T(-5), T(r.number), n[0]);
  if constexpr (Std::is_same_v<T, int16_t>) CASE(ReduceXorSum) ReduceXorSum(y, a, b, n[0]);
}

void Run(Rig& r) {
  WITH(float, Float);
  WITH(half, Half);
  WITH(uint8_t, Truths);
  WITH(int64_t, Long);
  WITH(half, Stretched);
  WITH(uint8_t, Stretched);
  WITH(int64_t, Stretched);
  WITH(half, Counted);
  WITH(int16_t, Counted);
}
