// A vector call starts on a 32-byte block, so rows that are packed end to end are reached by
// Gather.
#pragma once

#include "ascops/formula/value.h"

namespace ascops {

// Places in a tensor: `groups` runs of `run` neighbours, whose starts lie `pitch` apart, with each
// run given `copies` times. It takes two floats of UB for each place.
class Pattern {
 public:
  __aicore__ inline Pattern(AscendC::TPipe& pipe, int32_t groups, int32_t pitch, int32_t run,
                            int32_t copies = 1) {
    if (groups == 0) return;
    offsets_ = Scratch<uint32_t>(pipe, groups * copies * run);
    picked_ = Scratch<float>(pipe, groups * copies * run);
    for (int32_t group = 0, at = 0; group < groups; ++group) {
      for (int32_t i = 0, place = 0; i < copies * run; ++i) {
        offsets_.SetValue(at++, (group * pitch + place) * sizeof(float));
        place = place + 1 < run ? place + 1 : 0;
      }
    }
    Order<HardEvent::S_V>();
  }

  // The elements at the first `count` places, counted from src[start]; until the next call.
  __aicore__ inline View Pick(const LocalTensor<float>& src, int32_t start, int32_t count) const {
    return PickInto(picked_, src, start, count);
  }

  // dst[i] = the sum of `terms` elements of `src`, `stride` apart, the first of them at place i.
  __aicore__ inline void Sum(const LocalTensor<float>& dst, const LocalTensor<float>& src,
                             int32_t count, int32_t terms, int32_t stride = 1) const {
    View sums = PickInto(dst, src, 0, count);
    for (int32_t i = 1; i < terms; ++i) sums += Pick(src, i * stride, count);
  }

 private:
  __aicore__ inline View PickInto(const LocalTensor<float>& dst, const LocalTensor<float>& src,
                                  int32_t start, int32_t count) const {
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Gather(dst, src, offsets_, start * sizeof(float), count);
    return {dst, count};
  }

  LocalTensor<uint32_t> offsets_;
  LocalTensor<float> picked_;
};

}  // namespace ascops
