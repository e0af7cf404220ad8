#include "rig.h"

constexpr SortConfig kDown{SortType::RADIX_SORT, true};
constexpr TopKConfig kLeast{TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST};

template <typename T>
void Half(Rig& r) {
  TENSORS(T);
  const auto indices = r.At<uint32_t>(1), order = r.At<uint32_t>(5);
  LocalTensor<T> scores;
  Concat(scores, a, {}, n[0] / 16);
  CASE(Whole) Sort<T, true>(w, scores, indices, r.At<T>(7), n[0] / 32);
  CASE(Runs) w.SetSize(n[0]), Sort<T, false>(w, scores, indices, {}, n[0] / 32);
  CASE(Overrun) Sort<T, false>(r.At<T>(7), scores, indices, {}, n[0] / 32);
  CASE(Extract) Extract(y, order, w[GetSortOffset<T>(32)], n[0] / 32 - 1);

  const TopKInfo info{int32_t(n[0]), int32_t(n[2]), int32_t(n[1])};
  const auto given = r.At<int32_t>(1), found = r.At<int32_t>(5);
  CASE(TopK) TopK<T, true, true>(y, found, a, given, r.At<bool>(2), tmp, n[3], {}, info, n[4]);
  CASE(Small)
  TopK<T, false, false, false, TopKMode::TOPK_NSMALL>(y, found, a, {}, {}, n[3], {}, info);
}

template <typename T>
void Values(Rig& r) {
  TENSORS(T);
  CASE(Up) Sort(y, a, n[0]);
  CASE(Down) Sort<T, false, kDown>(y, r.At<uint32_t>(5), a, tmp, n[0]);
}

template <typename T>
void Long(Rig& r) {
  TENSORS(T);
  CASE(Indexed) Sort(y, z, a, b, n[0]);
  CASE(Least)
  TopK<T, false, false, false, TopKMode::TOPK_NORMAL, kLeast>(
      y, r.At<int32_t>(5), a, {}, {}, n[1], {}, {1, int32_t(n[0]), int32_t(n[0])});
}

void Run(Rig& r) {
  WITH(half, Half);
  WITH(half, Values);
  WITH(uint8_t, Values);
  WITH(int64_t, Long);
}
