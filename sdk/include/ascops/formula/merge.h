// Adds up what the cores of an earlier launch left in the workspace.
#pragma once

#include "ascops/formula/queues.h"
#include "ascops/tilings.h"

namespace ascops {

// total[i] = the sum over p of parts[p, i]. `total` may be the first part.
template <typename T>
__attribute__((noinline)) __aicore__ void Merge(MergeTiling t, GM_ADDR parts, GM_ADDR total) {
  AscendC::TPipe pipe;
  TileReader<float> parts_in(pipe, parts, t.batch * t.tile, t.buffers);
  TileWriter<T> total_out(pipe, total, t.tile, t.buffers);
  Totals sums(pipe, t.tile);
  const Range share = ShareOf(t.length, t.tile);
  for (int64_t at = share.begin; at < share.end; at += t.tile) {
    const int32_t count = Lesser<int64_t>(t.tile, share.end - at);
    InOrder();
    sums.Start(count);
    for (int64_t part = 0; part < t.parts; part += t.batch) {
      const int32_t rows = Lesser<int64_t>(t.batch, t.parts - part);
      const int64_t gap = rows > 1 ? t.length - count : 0;
      const auto fetched = parts_in.Load(part * t.length + at, count, rows, gap);
      for (int32_t row = 0; row < rows; ++row) sums.AddTerm(fetched[row * Pitch<float>(count)]);
      parts_in.Release();
    }
    total_out.StoreFrom(sums.Finish(), at, count);
  }
}

// Copies out a result of the vector pipe, which may then reuse the buffer.
template <typename T>
__aicore__ inline void SendSums(GM_ADDR to, int64_t offset, const LocalTensor<T>& sums,
                                int32_t count, bool stream = false) {
  auto global = Global<T>(to);
  if (stream) global.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
  Order<HardEvent::V_MTE3>();
  CopyOut(global[offset], sums, count);
  Order<HardEvent::MTE3_V>();
}

// The sums of a kernel's summed arrays: a Totals for each.
template <int32_t kCount>
struct SumsOf : SumsOf<kCount - 1> {
  __aicore__ inline SumsOf(AscendC::TPipe& pipe, int32_t most)
      : SumsOf<kCount - 1>(pipe, most), last(pipe, most) {}

  template <int32_t kRank>
  __aicore__ inline Totals& At() {
    return static_cast<SumsOf<kRank + 1>&>(*this).last;
  }

  template <int32_t kRank>
  __aicore__ inline const Totals& At() const {
    return static_cast<const SumsOf<kRank + 1>&>(*this).last;
  }

  __aicore__ inline void Start(int32_t count) {
    SumsOf<kCount - 1>::Start(count);
    InOrder();
    last.Start(count);
  }

  __aicore__ inline void Count() {
    SumsOf<kCount - 1>::Count();
    last.Count();
  }

  Totals last;
};

template <>
struct SumsOf<0> {
  __aicore__ inline SumsOf(AscendC::TPipe&, int32_t) {}
  __aicore__ inline void Start(int32_t) {}
  __aicore__ inline void Count() {}
};

template <int32_t kIndex, typename Arrays>
__aicore__ inline void MergeIfSummed(const MergeTiling& t, GM_ADDR workspace,
                                     const Arrays& arrays) {
  if constexpr (Has(Arrays::kSummed, kIndex)) {
    const int64_t before = RankIn(Arrays::kSummed, kIndex) * t.parts * t.length;
    if (!arrays.template Present<kIndex>()) return;
    Merge<typename Arrays::template At<kIndex>::Element>(t, workspace + before * sizeof(float),
                                                         arrays.address[kIndex]);
  }
}

// The last launch of a driver whose formula has sums. The workspace is [array, part, element].
template <typename Arrays, int32_t... kIndex>
__aicore__ inline void MergeSummed(const MergeTiling& t, GM_ADDR workspace, const Arrays& arrays,
                                   Indices<kIndex...>) {
  (MergeIfSummed<kIndex>(t, workspace, arrays), ...);
}

}  // namespace ascops
