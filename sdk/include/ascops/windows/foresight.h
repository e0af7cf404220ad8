// A chip copies while it computes. A CPU does so only if the arithmetic asks, a little at a time,
// for what will be copied next.
#pragma once

#include "ascops/windows/images.h"

namespace ascops::windows {

// How often a CPU's steps over an item advance a Foresight, at least.
__aicore__ inline int32_t StepsOver(const Item& item) {
  const int32_t in_a_row = CeilDiv(item.tile.columns, kWindowStepPixels);
  return item.tile.rows * in_a_row * CeilDiv(item.lanes.count, kWindowLanes);
}

class Foresight {
 public:
  // Those channels of that part of an image, over so many calls of Advance.
  template <typename T>
  __aicore__ inline void Expect(const Images<T>& images, int64_t image, const Rectangle& part,
                                const Lanes& lanes, int32_t calls) {
    const int64_t corner = images.Corner(image, part) + lanes.Channel(0) * images.channel;
    const Level rows{part.rows, images.row};
    if (images.channel == 1) {
      Walk(corner, lanes.Span(), {part.columns, images.column}, rows, calls, sizeof(T));
    } else {
      Walk(corner, part.columns, rows, {lanes.Span(), images.channel}, calls, sizeof(T));
    }
    image_ = (GM_ADDR)images.data.GetPhyAddr();
  }

  __aicore__ inline void Advance() {
    for (int64_t wanted = each_; wanted > 0 && outer_.count > 0;) {
      const int64_t end = start_ + run_, stop = Lesser(at_ + wanted, end);
      for (int64_t at = at_; at < stop; at += kUnit) Foresee<half>(image_ + at, 0);
      wanted -= stop - at_, at_ = stop;
      if (stop < end) return;
      start_ += inner_.pitch;
      if (--inner_left_ == 0) {
        start_ += outer_.pitch - inner_.count * inner_.pitch;
        inner_left_ = inner_.count, --outer_.count;
      }
      at_ = start_;
    }
  }

 private:
  static constexpr int64_t kUnit = kJoinedStep * sizeof(half);

  struct Level {
    int64_t count, pitch;
  };

  __attribute__((noinline)) __aicore__ void Walk(int64_t corner, int64_t run, Level inner,
                                                 Level outer, int32_t calls, int64_t bytes) {
    if (inner.count <= 0 || outer.count <= 0 || run <= 0) return void(outer_.count = 0);
    if (inner.pitch == run) run *= inner.count, inner.count = 1;
    at_ = start_ = corner * bytes;
    run_ = CeilDiv(run * bytes, kUnit) * kUnit;
    inner_ = {inner.count, inner.pitch * bytes}, outer_ = {outer.count, outer.pitch * bytes};
    inner_left_ = inner.count;
    each_ = CeilDiv<int64_t>(run_ / kUnit * inner.count * outer.count, calls) * kUnit;
  }

  GM_ADDR image_ = nullptr;
  int64_t at_ = 0, start_ = 0, run_ = 0, each_ = 0, inner_left_ = 0;  // All but the last in bytes.
  Level inner_{}, outer_{};
};

}  // namespace ascops::windows
