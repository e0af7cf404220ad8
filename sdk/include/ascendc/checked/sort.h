// Sorting. Its items are 8 bytes: a score, and in the upper half an index. The greatest comes
// first.
//
// Names: Sort32 MrgSort\w* GetMrgSortResult MRG_SORT_ELEMENT_LEN
#pragma once

#include "ascendc/operands.h"

namespace AscendC {

constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

// Sorts each 32 scores by themselves.
template <typename T>
inline void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                   const LocalTensor<uint32_t>& indices, checker::Amount<int32_t> repeats) {
  checker::vector().Sort(dst.View(), detail::Describe(scores), indices.View(), repeats);
}

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                 const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
  MrgSort4Info() = default;
  constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stops, uint16_t valid,
                         uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;  // Stop as soon as one list runs out.
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

template <typename T>
ASCOPS_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists,
                         const MrgSort4Info& params) {
  const detail::LocalView views[] = {lists.src1.View(), lists.src2.View(), lists.src3.View(),
                                     lists.src4.View()};
  checker::vector().Merge(detail::Describe(dst), views, params.elementLengths, params.validBit,
                          params.ifExhaustedSuspension, params.repeatTimes);
}

// How many items of each list the last MrgSort took before it stopped.
inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  const uint64_t taken = checker::vector().Merged();
  first = uint16_t(taken), second = uint16_t(taken >> 16);
  third = uint16_t(taken >> 32), fourth = uint16_t(taken >> 48);
}

template <typename T, bool stops = false>
inline void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists,
                    const uint16_t lengths[MRG_SORT_ELEMENT_LEN],
                    [[maybe_unused]] uint32_t taken[MRG_SORT_ELEMENT_LEN], uint16_t valid,
                    int32_t repeats) {
  checker::model().Limit("repeatTime", repeats, 1, UINT8_MAX);
  MrgSort(dst, lists, {lengths, stops, valid, uint16_t(repeats)});
  if constexpr (stops) {
    const uint64_t all = checker::vector().Merged();
    for (int i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) taken[i] = uint16_t(all >> 16 * i);
  }
}

}  // namespace AscendC
