// The numbers that a kept row has one of: its reductions, their parts, and its own elements of
// arrays.
#pragma once

#include "ascops/rows/statements.h"

namespace ascops {

constexpr int32_t kRunTiles = 128;  // Each lane of a reduction takes this many terms one by one.

// What a pass folds a row into. Only SumBoth has a second.
struct Folded {
  float first, second;
};

// `room` has two tiles.
template <typename Fold>
__aicore__ inline float FoldLanes(const LocalTensor<float>& lanes, const LocalTensor<float>& room,
                                  int32_t tile) {
  InOrder();
  Fold::Into(room, lanes, room[tile], tile);
  return ReadScalar(room);
}

// The segments' parts of the reductions of split rows: floats of [reduction, 2, row, segment].
class Parts {
 public:
  // `room` has three tiles.
  __aicore__ inline Parts(AscendC::TPipe& pipe, const RowsTiling& t, GM_ADDR floats,
                          const LocalTensor<float>& room)
      : segments(CeilDiv(t.cols, t.segment)),
        rows_(t.rows),
        stage_(t.stage),
        tile_(WalkedTile(t.tile)),
        floats_(Global<float>(floats)),
        room_(room),
        in_(pipe, floats, tile_, 1),
        out_(pipe, floats, 1, 1) {}

  // Does this stage's share for a segment's `part`. In later stages it gives the whole row's
  // result.
  template <typename Fold>
  __attribute__((noinline)) __aicore__ float Meet(int32_t reduction, bool second, int64_t row,
                                                  int64_t segment, float part) {
    const int64_t first = ((2 * reduction + second) * rows_ + row) * segments;
    if (stage_ > 2 * reduction + 1) return floats_.GetValue(first);
    if (stage_ % 2 == 0) {
      Put(first + segment, part);
    } else {
      Put(first, FoldAll<Fold>(first));
    }
    return part;
  }

  const int64_t segments;

 private:
  __attribute__((noinline)) __aicore__ void Put(int64_t index, float part) {
    AscendC::Duplicate(out_.Begin(), part, 1);
    out_.Store(index, 1);
  }

  template <typename Fold>
  __aicore__ inline float FoldAll(int64_t first) {
    float result = Fold::Start();
    for (int64_t run = 0; run < segments; run += kRunTiles * tile_) {
      InOrder();
      AscendC::Duplicate(room_, Fold::Start(), tile_);
      for (int64_t at = run; at < segments && at < run + kRunTiles * tile_; at += tile_) {
        Frame frame(room_, 0, Lesser<int64_t>(tile_, segments - at));
        Update<typename Fold::Op>(Tile(frame, room_),
                                  Tile(frame, in_.Load(first + at, frame.Count())));
        in_.Release();
      }
      result = Fold::Both(result, FoldLanes<Fold>(room_, room_[tile_], tile_));
    }
    return result;
  }

  int64_t rows_;
  int32_t stage_, tile_;
  GlobalTensor<float> floats_;
  LocalTensor<float> room_;
  TileReader<float> in_;
  TileWriter<float> out_;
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
