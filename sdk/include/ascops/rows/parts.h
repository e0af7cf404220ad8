// The numbers that a kept row has one of: its reductions, their parts, and its own elements of
// arrays.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

constexpr int32_t kRunTiles = 128;  // Each lane of a reduction takes this many terms one by one.

// The lanes are the first tile of `room`.
template <typename Fold>
__aicore__ inline void StartLanes(const LocalTensor<float>& room, int32_t tile) {
  InOrder();
  AscendC::Duplicate(room, Fold::Start(), tile);
}

template <typename Fold>
__aicore__ inline float FoldLanes(const LocalTensor<float>& room, int32_t tile) {
  InOrder();
  Fold::Into(room[tile], room, room[2 * tile], tile);
  return ReadScalar(room[tile]);
}

// The segments' parts of the reductions of split rows, in the workspace.
class Parts {
 public:
  __aicore__ inline Parts(AscendC::TPipe& pipe, GM_ADDR workspace, int32_t tile)
      : floats_(Global<float>(workspace)),
        in_(pipe, workspace, tile, 1),
        out_(pipe, workspace, 1, 1),
        tile_(tile) {}

  __aicore__ inline float At(int64_t index) const { return floats_.GetValue(index); }

  __attribute__((noinline)) __aicore__ void Put(int64_t index, float part) {
    AscendC::Duplicate(out_.Begin(), part, 1);
    out_.Store(index, 1);
  }

  template <typename Fold>
  __attribute__((noinline)) __aicore__ void FoldIntoFirst(int64_t first, int64_t count,
                                                          const LocalTensor<float>& room) {
    float result = Fold::Start();
    for (int64_t run = 0; run < count; run += kRunTiles * tile_) {
      StartLanes<Fold>(room, tile_);
      for (int64_t at = run; at < count && at < run + kRunTiles * tile_; at += tile_) {
        Frame frame(room, 0, Lesser<int64_t>(tile_, count - at));
        Update<typename Fold::Op>(Tile(frame, room),
                                  Tile(frame, in_.Load(first + at, frame.Count())));
        in_.Release();
      }
      result = Fold::Both(result, FoldLanes<Fold>(room, tile_));
    }
    Put(first, result);
  }

 private:
  GlobalTensor<float> floats_;
  TileReader<float> in_;
  TileWriter<float> out_;
  int32_t tile_;
};

// For FetchAll: one row's element of each array that has a number for each row.
template <typename Arrays>
struct RowNumbers {
  template <int32_t kIndex>
  __aicore__ inline Value Fetch(Frame& frame) const {
    using T = typename Arrays::template At<kIndex>::Element;
    Value number(frame);
    if (Has(Arrays::kRead, kIndex) && arrays.template Present<kIndex>()) {
      number = ScalarAt<T>(arrays.address[kIndex] + row * sizeof(T));
    }
    return number;
  }

  const Arrays& arrays;
  int64_t row;
};

// For Rebound: a Value of one row is one number.
struct ScalarLeaves : SameLeaves {
  using SameLeaves::Of;
  __aicore__ inline float Of(const Tile& value) const { return ReadScalar(value.data); }
};

template <typename A>
__aicore__ inline auto Scalars(const A& term) {
  return Rebound(ScalarLeaves(), term);
}

}  // namespace ascops
