// A chip copies while it computes. A CPU does so only if the arithmetic asks, a little at a time,
// for what will be copied next.
#pragma once

#include "ascops/windows/images.h"

namespace ascops::windows {

// An item's pixels of 16 lanes.
__aicore__ inline int64_t PixelsOf(const Item& item) {
  return int64_t{item.tile.rows} * item.tile.columns * CeilDiv(item.lanes.count, kWindowLanes);
}

class Foresight {
 public:
  // Those channels of that part of an image, while so much work is done.
  template <typename T>
  __aicore__ inline void Expect(const Images<T>& images, int64_t image, const Rectangle& part,
                                const Lanes& lanes, int64_t work) {
    const int64_t corner = images.Corner(image, part) + lanes.Channel(0) * images.channel;
    const Level rows{part.rows, images.row};
    at_ = (GM_ADDR)images.data.GetPhyAddr() + corner * sizeof(T);
    if (images.channel == 1) {
      Walk(lanes.Span(), {part.columns, images.column}, rows, work, sizeof(T));
    } else {
      Walk(part.columns, rows, {lanes.Span(), images.channel}, work, sizeof(T));
    }
  }

  __aicore__ inline void Advance(int32_t work) {
    GM_ADDR at = at_;
    // Rounded up and not carried over, since a count that varies is mispredicted.
    for (int64_t left = work * pace_; left > 0; left -= kWhole) {
      Foresee<half>(at, 0);
      Foresee<half>(at + twin_, 0);
      if ((at += kUnit) != end_) continue;
      at += inner_.pitch - run_;
      if (--inner_left_ == 0) {
        at += outer_.pitch - inner_.count * inner_.pitch;
        inner_left_ = inner_.count;
        if (--outer_.count == 0) left = pace_ = 0;
      }
      end_ = at + run_;
    }
    at_ = at;
  }

 private:
  static constexpr int64_t kUnit = kJoinedStep * sizeof(half), kWhole = 256;

  struct Level {
    int64_t count, pitch;
  };

  __attribute__((noinline)) __aicore__ void Walk(int64_t run, Level inner, Level outer,
                                                 int64_t work, int64_t bytes) {
    if (inner.count <= 0 || outer.count <= 0 || run <= 0) return void(pace_ = 0);
    if (inner.pitch == run) run *= inner.count, inner.count = 1;
    twin_ = outer.count / 2 * outer.pitch * bytes;
    outer.count -= outer.count / 2;
    run_ = CeilDiv(run * bytes, kUnit) * kUnit, end_ = at_ + run_;
    inner_ = {inner.count, inner.pitch * bytes}, outer_ = {outer.count, outer.pitch * bytes};
    inner_left_ = inner.count;
    pace_ = run_ / kUnit * inner.count * outer.count * kWhole / work;
  }

  GM_ADDR at_ = nullptr;
  GM_ADDR end_ = nullptr;  // Of the run in hand.
  int64_t pace_ = 0;       // The units to ask for during kWhole of work.
  int64_t twin_ = 0;       // Two halves go side by side, since memory serves two streams faster.
  int64_t run_ = 0, inner_left_ = 0;
  Level inner_{}, outer_{};  // Their pitches count bytes, as run_ does.
};

}  // namespace ascops::windows
