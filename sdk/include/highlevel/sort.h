// Sorting, and the greatest or least of each row.
//
// Calls: Sort Concat Extract TopK
// Names: GetSort(Len|Offset) TopKInfo
#pragma once

#include "highlevel/order.h"
#include "highlevel/tilings.h"

namespace AscendC {

struct TopKInfo {
  int32_t outter = 1;
  int32_t inner, n;
};

// A sorted record has 8 bytes: the score, then its index. These count elements of T.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (8 / sizeof(T));
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t record) {
  return GetSortLen<T>(record);
}

}  // namespace AscendC

namespace ascops::highlevel {

constexpr uint32_t kRecordsInRepeat = 32;

// Kernels also give SetSize a tensor's number of records. Its buffer must still hold them.
template <typename T>
LocalTensor<T> Records(LocalTensor<T> tensor, int32_t repeats) {
  const uint32_t count = repeats * kRecordsInRepeat;
  if (tensor.GetSize() >= count) tensor.SetSize(AscendC::GetSortLen<T>(count));
  return tensor;
}

template <typename T, typename Word, typename Index = int32_t>
void SortIntoRecords(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                     const LocalTensor<Word>& indices, const LocalTensor<T>& temporary,
                     int32_t repeats, bool whole) {
  RequireWithin("repeatTime", repeats, 0, 255);
  const uint32_t count = repeats * kRecordsInRepeat, run = whole ? count : kRecordsInRepeat;
  const uint32_t size = AscendC::GetSortLen<T>(count);
  // Runs are merged from one tensor of records into another.
  const Argument merged{"temporary space", Argument::kScratch, temporary.View(),
                        run > kRecordsInRepeat ? 8 * count : 0};
  Call<T> call(kSortOfRecords, Stack(), 0,
               {Result("destination", dst, size), Source("scores", scores, count),
                Source("indices", indices, count), merged});
  if constexpr (Takes<kSortOfRecords, T>()) {
    const auto words = dst.template ReinterpretCast<Word>();
    for (uint32_t start = 0; start < count; start += run) {
      InOrder(call, scores, start, run, run, Order::kAsSort32,
              [&](uint32_t at, const auto& places, const auto& taken) {
                const auto to = Counting<Index>(call, start + at, places.lanes()) * 2;
                Put(words, to, As<Word>(taken(scores, start)));
                Put(words, to + 1, taken(indices, start));
              });
    }
  }
}

template <typename T, typename Word, typename Index = int32_t>
void SplitRecords(const LocalTensor<T>& scores, const LocalTensor<Word>& indices,
                  const LocalTensor<T>& records, int32_t repeats) {
  RequireWithin("repeatTime", repeats, 0, 255);
  const uint32_t count = repeats * kRecordsInRepeat;
  Call<T> call(kExtract, Stack(), 0,
               {Result("scores", scores, count, true), Result("indices", indices, count, true),
                Source("records", records, AscendC::GetSortLen<T>(count))});
  EachPiece(count, [&](uint32_t at, uint32_t lanes) {
    const auto record = Counting<Index>(call, at, lanes);
    const auto second = Picked(records.template ReinterpretCast<Word>(), record * 2 + 1);
    Store(RawOf(scores), at, Picked(RawOf(records), record * (8 / sizeof(T))));
    Store(indices, at, second);
  });
}

// Either tensor of indices may be absent.
template <ascops::Fixed<AscendC::SortConfig> config, typename T, typename U>
void SortValues(const LocalTensor<T>& dst, const LocalTensor<U>* dst_indices,
                const LocalTensor<T>& src, const LocalTensor<U>* src_indices,
                const Temporary& temporary, uint32_t count, bool spoils) {
  constexpr bool kMerges = config.type == AscendC::SortType::MERGE_SORT;
  constexpr const Contract& kContract = kMerges ? kSortByMerging : kSortByRadix;
  if (kMerges) RequireWithin("under MERGE_SORT, the count modulo 32", count % 32, 0, 0);
  const LocalTensor<U> none;
  Call<T> call(
      kContract, temporary, kFewElements,
      {Result("destination", dst, count),
       Result("indices", dst_indices ? *dst_indices : none, dst_indices ? count : 0),
       Source("source", src, count, spoils),
       Source("source's indices", src_indices ? *src_indices : none, src_indices ? count : 0)});
  if constexpr (Takes<kContract, T>()) {
    InOrder(call, src, 0, count, count, config.isDescend ? Order::kDescending : Order::kAscending,
            [&](uint32_t at, const auto& places, const auto& taken) {
              Store(RawOf(dst), at, taken(src, 0));
              if (src_indices) {
                Store(RawOf(*dst_indices), at, taken(*src_indices, 0));
              } else if constexpr (sizeof(U) == 4) {
                if (dst_indices) Store(RawOf(*dst_indices), at, places.template Bits<Raw<U>>());
              }
            });
  }
}

template <typename T>
struct TopKTensors {
  LocalTensor<T> dst;
  LocalTensor<int32_t> dst_indices;
  LocalTensor<T> src;
  LocalTensor<int32_t> src_indices;
  LocalTensor<bool> finished;
};

template <bool indexed, bool finishes, bool small, ascops::Fixed<AscendC::TopKConfig> config,
          typename T>
void TopOfRows(const TopKTensors<T>& given, const Temporary& temporary, int32_t k,
               const AscendC::TopKInfo& info, bool largest, bool spoils) {
  constexpr bool kMerges = config.algo == AscendC::TopKAlgo::MERGE_SORT;
  constexpr const Contract& kContract = kMerges ? kTopKByMerging : kTopKByRadix;
  if (config.order != AscendC::TopKOrder::UNSET)
    largest = config.order == AscendC::TopKOrder::LARGEST;
  RequireWithin("outter", info.outter, 0, INT32_MAX);
  RequireWithin("inner", info.inner, 32, small ? 32 : kMerges ? 4096 : INT32_MAX);
  RequireWithin("inner modulo 32", info.inner % 32, 0, 0);
  RequireWithin("n", info.n, 1, info.inner);
  RequireWithin("k", k, 1, info.n);
  const uint32_t rows = info.outter, wanted = k;
  const Matrix from{rows, uint32_t(info.n), uint32_t(info.inner)},
      values{rows, wanted, small ? wanted : Padded<T>(wanted)},
      indices{rows, wanted, small ? wanted : Padded<int32_t>(wanted)};
  Call<T> call(kContract, temporary, kFewElements,
               {Result("values", given.dst, values.Extent()),
                Result("indices", given.dst_indices, indices.Extent()),
                Source("source", given.src, from.Extent(), spoils && Arch() == 3510),
                Source("source's indices", given.src_indices,
                       !indexed ? 0
                       : small  ? from.Extent()
                                : from.columns),
                Source("finishLocal", given.finished, finishes ? rows : 0)});
  if constexpr (Takes<kContract, T>()) {
    for (uint32_t row = 0; row < rows; ++row) {
      const uint32_t start = row * from.pitch;
      InOrder(call, given.src, start, from.columns, wanted,
              largest ? Order::kDescending : Order::kAscendingAfterNans,
              [&](uint32_t at, auto places, const auto& taken) {
                Store(RawOf(given.dst), row * values.pitch + at, taken(given.src, start));
                if constexpr (indexed) {
                  places = taken(given.src_indices, small ? start : 0).template Bits<int32_t>();
                }
                if constexpr (finishes) {
                  places = If(Load(call, given.finished, row, 1).Spread(places.lanes()) != 0,
                              info.n, places);
                }
                Store(given.dst_indices, row * indices.pitch + at, places);
              });
    }
  }
}

}  // namespace ascops::highlevel

namespace AscendC {

// These chips sort scores as they lie, so the result is the source itself.
template <typename T>
inline void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>&,
                   checker::Amount<int32_t>) {
  concat = src;
}

template <typename T, bool whole>
inline void Sort(ASCOPS_OF(T, dst), ASCOPS_OF(T, scores), ASCOPS_OF(uint32_t, indices),
                 ASCOPS_OF(T, tmp), checker::Amount<int32_t> repeats) {
  highlevel::SortIntoRecords(highlevel::Records(dst, repeats), scores, indices,
                             highlevel::Records(tmp, repeats), repeats, whole);
}

template <typename T>
inline void Extract(ASCOPS_OF(T, scores), ASCOPS_OF(uint32_t, indices), ASCOPS_OF(T, records),
                    checker::Amount<int32_t> repeats) {
  highlevel::SplitRecords(scores, indices, highlevel::Records(records, repeats), repeats);
}

#define ASCOPS_SORT(types, U, dst_indices, src_indices, ...)               \
  ASCOPS_FORMS(                                                            \
      Sort,                                                                \
      (ASCOPS_BARE types, bool reuse = false,                              \
       ascops::Fixed<SortConfig> config = DEFAULT_SORT_CONFIG),            \
      (ASCOPS_OF(T, dst), __VA_ARGS__), (checker::Amount<uint32_t> count), \
      highlevel::SortValues<config, T, U>(dst, dst_indices, src, src_indices, tmp, count, reuse))
ASCOPS_SORT((typename T), uint32_t, nullptr, nullptr, ASCOPS_OF(T, src))
ASCOPS_SORT((typename T), uint32_t, &order, nullptr, ASCOPS_OF(uint32_t, order), ASCOPS_OF(T, src))
ASCOPS_SORT((typename T, typename U), U, &order, &indices, ASCOPS_OF(U, order), ASCOPS_OF(T, src),
            ASCOPS_OF(U, indices))
#undef ASCOPS_SORT

// The results are sorted even where the config does not ask for that.
ASCOPS_FORMS(TopK,
             (typename T, bool indexed = false, bool finishes = false, bool reuse = false,
              TopKMode mode = TopKMode::TOPK_NORMAL,
              ascops::Fixed<TopKConfig> config = defaultTopKConfig),
             (ASCOPS_OF(T, dst), ASCOPS_OF(int32_t, dst_indices), ASCOPS_OF(T, src),
              ASCOPS_OF(int32_t, src_indices), ASCOPS_OF(bool, finished)),
             (int32_t k, const tiling::TopkTiling&, const TopKInfo& info, bool largest = true),
             highlevel::TopOfRows<indexed, finishes, mode == TopKMode::TOPK_NSMALL, config, T>(
                 {dst, dst_indices, src, src_indices, finished}, tmp, k, info, largest,
                 reuse&& Std::is_same_v<T, float>))

}  // namespace AscendC
