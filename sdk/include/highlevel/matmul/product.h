// The ways to walk a product: tile by tile, all at once, ahead of the kernel, and in batches.
#pragma once

#include "highlevel/matmul/batch.h"
#include "highlevel/matmul/station.h"

namespace ascops::highlevel::product {

// Objects that differ only in positions, formats and options share this code.
template <typename T, typename Bias, typename Dst>
class Product : public Station {
 protected:
  using Station::Station;
  using Unit = Cube<T, Bias, Dst>;

  void Start(const char* call, const TCubeTiling* tiling, TPipe* pipe) {
    plan_.Adopt(tiling);
    if (Works(call)) CheckTiling(plan_, call);
    TakeFrom(pipe ? pipe : GetTPipePtr());
    Rewind();
  }

  // The next Iterate is the first.
  void Rewind() { next_tile_ = 0, runs_ahead_ = false; }

  // Computes the next tile into `sums` or, without them, into the object's own L0C.
  ASCOPS_CALL bool Step(const char* call, bool adds, bool waits, LocalView sums = {}) {
    if (!Works(call)) return false;
    if (next_tile_ == 0) factors_ = Prepare(call, waits);
    if (!Advance()) return false;
    ExpectUse(!adds || plan_.Tiles() == plan_.Slices(), call,
              "enPartialSum adds to one tile, and the share has several",
              "make baseM and baseN cover the share");
    rows_ = Unit::Rows(factors_.a, tile_);
    Enter(call);
    unit().Multiply(sums.data ? sums : memory_.c, factors_, tile_, adds);
    Leave(waits);
    return true;
  }

  // An asynchronous Iterate has every tile computed into the workspace. A C in global memory needs
  // none: its tiles are computed as GetTensorC gives their places.
  ASCOPS_CALL bool RunAhead(const char* call, bool adds) {
    if (!Works(call)) return false;
    if (adds || !Borrows()) return Step(call, adds, false);
    if (runs_ahead_) return ++iterations_ < plan_.Tiles();
    Rewind();
    factors_ = Prepare(call, false);
    runs_ahead_ = true, iterations_ = taken_ = 0;
    if (plan_.kind->c.position == TPosition::GM) return true;
    ExpectUse(workspace_, call, "an asynchronous Iterate has nowhere to keep its tiles",
              "call SetWorkspace first, with room for this core's share of C");
    ToUb(call, 0);
    Enter(call);
    EachTile(Target{workspace_}, true, 0);
    Leave(false);
    return true;
  }

  // Gives the last tile to global memory.
  ASCOPS_CALL void TakeTile(const char* call, uint8_t* data, uint8_t atomic, bool packs,
                            bool waits) {
    if (!Works(call)) return;
    ToGlobal(call, atomic);
    const bool is_due = runs_ahead_ && plan_.kind->c.position == TPosition::GM;
    if (is_due) NextAhead(call), rows_ = Unit::Rows(factors_.a, tile_);
    ExpectUse(rows_, call, "the Matmul object has no tile to give", "call Iterate first");
    const Target c = packs ? plan_.Aim(data, tile_.m, tile_.n) : plan_.InWhole(data);
    const int64_t offset = packs ? 0 : c.Offset(tile_.row, tile_.column);
    CheckTarget(call, c, offset, tile_.m, tile_.n);
    Enter(call);
    if (is_due) unit().Multiply(memory_.c, factors_, tile_, false);
    unit().Store(c, offset, tile_, tile_, rows_, atomic);
    Leave(waits || is_due);
  }

  // Or to UB.
  ASCOPS_CALL void TakeTile(const char* call, const LocalView& ub, uint8_t atomic, bool packs,
                            bool waits) {
    if (!Works(call)) return;
    ToUb(call, atomic);
    if (runs_ahead_) {
      uint8_t* const data = TakeAhead(call);
      const Tile half = Half(tile_);
      Deliver(call, ub, plan_.Aim(data, half.m, half.n), 0, half.m, half.n);
      if (waits) Order<HardEvent::MTE2_S>();
      return;
    }
    ExpectUse(rows_, call, "the Matmul object has no tile to give", "call Iterate first");
    const Tile half = Half(tile_);
    if (half.m < 1 || half.n < 1) return;
    Target c = packs ? plan_.Aim(nullptr, half.m, half.n) : InUb();
    const int64_t offset = packs ? 0 : OffsetOfHalf(c, tile_);
    c.data = result_.Of((offset + c.Span(half.m, half.n)) * sizeof(Dst) + 32);
    Enter(call);
    unit().Store(c, offset, tile_, half, rows_, 0);
    Leave(true);
    Deliver(call, ub, c, offset, half.m, half.n);
    Order<HardEvent::MTE2_S>();
  }

  // Where the next tile lies in the workspace, once it is there.
  uint8_t* TakeAhead(const char* call) {
    ExpectUse(runs_ahead_, call, "no tiles are in the workspace", "call Iterate<false> first");
    NextAhead(call);
    Collect(ticket_);
    uint8_t* const data = workspace_ + taken_ * sizeof(Dst);
    taken_ += plan_.Packed(Half(tile_));
    return data;
  }

  ASCOPS_CALL void All(const char* call, uint8_t* data, uint8_t atomic, bool packs, bool waits) {
    if (!Works(call)) return;
    ToGlobal(call, atomic);
    factors_ = Prepare(call, waits);
    const Target c = plan_.InWhole(data);
    if (!packs) CheckTarget(call, c, 0, plan_.m, plan_.n);
    Enter(call);
    EachTile(c, packs, atomic);
    Leave(waits);
  }

  ASCOPS_CALL void All(const char* call, const LocalView& ub, uint8_t atomic) {
    if (!Works(call)) return;
    ToUb(call, atomic);
    factors_ = Prepare(call, true);
    Target c = InUb();
    c.data = result_.Of(c.Span(plan_.m, plan_.n) * sizeof(Dst) + 32);
    Enter(call);
    EachTile(c, false, 0);
    Leave(true);
    const Tile last = plan_.TileAt(plan_.Tiles() - 1), half = Half(last);
    const int64_t m = last.row / (split_ == Part::kHalfOfRows ? 2 : 1) + half.m;
    const int64_t n = last.column / (split_ == Part::kHalfOfColumns ? 2 : 1) + half.n;
    if (m > 0 && n > 0) Deliver(call, ub, c, 0, m, n);
    Order<HardEvent::MTE2_S>();
  }

  // To `data`, or else to UB.
  ASCOPS_CALL void Batches(const char* call, const Batch& batch, uint8_t* data, const LocalView& ub,
                           bool waits) {
    if (!Works(call)) return;
    ub.data ? ToUb(call, batch.atomic) : ToGlobal(call, batch.atomic);
    CheckReady(plan_, call);
    Occupy(call, waits);
    const int64_t each = Most(batch.a, batch.b), summed = Least(Summed(plan_), each);
    ExpectUse(plan_.kind->a.layout != LayoutMode::NONE, call, "A's MatmulType has no LayoutMode",
              "give A, B and C theirs");
    Expect(
        batch.a > 0 && batch.b > 0 && each % batch.a == 0 && each % batch.b == 0,
        {Grade::kStop, "matmul", call, "batchA is %d and batchB is %d: one must divide the other",
         "broadcast the smaller batch a whole number of times"},
        batch.a, batch.b);
    const int64_t results = batch.loops * each / summed;
    if (results == 0) return;
    Factors all{plan_.A(), plan_.B(), plan_.bias};
    Target c{data};
    const Series as = Arrange(plan_, true, all.a, batch.stride_a);
    const Series bs = Arrange(plan_, false, all.b, batch.stride_b),
                 cs = Arrange(plan_, c, batch.dense);
    const int64_t bias_step = plan_.config().isBiasBatch ? plan_.n * sizeof(Bias) : 0;
    Gather(call, all, as.Offset(batch.loops * batch.a - 1) * sizeof(T),
           bs.Offset(batch.loops * batch.b - 1) * sizeof(T), (results - 1) * bias_step);
    const int64_t last = cs.Offset(results - 1);
    if (ub.data) c.data = result_.Of((last + c.Span(plan_.m, plan_.n)) * sizeof(Dst) + 32);
    CheckTarget(call, c, last, plan_.m, plan_.n);

    Enter(call);
    for (int64_t result = 0; result < results; ++result) {
      for (next_tile_ = 0; Advance();) {
        for (int64_t at = result * summed; at < (result + 1) * summed; ++at) {
          Factors one = all;
          one.a.at = Past(all.a.at, as.Offset(at * batch.a / each) * sizeof(T));
          one.b.at = Past(all.b.at, bs.Offset(at * batch.b / each) * sizeof(T));
          one.bias = Past(all.bias, result * bias_step);
          unit().Multiply(memory_.c, one, tile_, batch.adds || at > result * summed);
        }
        unit().Store(c, cs.Offset(result) + c.Offset(tile_.row, tile_.column), tile_, tile_,
                     Unit::Rows(all.a, tile_), batch.atomic);
      }
    }
    Leave(waits || ub.data);
    for (int64_t result = 0; ub.data && result < results; ++result) {
      Deliver(call, ub, c, cs.Offset(result), plan_.m, plan_.n);
    }
    if (ub.data) Order<HardEvent::MTE2_S>();
    taken_ = 0;
  }

  uint8_t* workspace_ = nullptr;
  int64_t taken_ = 0;  // Elements of the workspace.

 private:
  Unit unit() const { return Unit(plan_, memory_); }

  Factors Prepare(const char* call, bool waits) {
    CheckReady(plan_, call);
    Occupy(call, waits);
    Factors x{plan_.A(), plan_.B(), plan_.bias};
    Gather(call, x, 0, 0, 0);
    return x;
  }

  // Checks the operands, whose last matrices start that many bytes in, and hands them over.
  void Gather(const char* call, Factors& x, int64_t last_a, int64_t last_b, int64_t last_bias) {
    const Kind& kind = *plan_.kind;
    if (!kind.fetch_a) CheckStored(plan_, call, "A", x.a, last_a);
    if (!kind.fetch_b) CheckStored(plan_, call, "B", x.b, last_b);
    x.a.at = Hand(call, kind.a.position, x.a.at, last_a + x.a.Bytes(), spares_[0]);
    x.b.at = Hand(call, kind.b.position, x.b.at, last_b + x.b.Bytes(), spares_[1]);
    if (!x.bias.IsSet()) return;
    const int64_t bytes = last_bias + plan_.n * sizeof(Bias);
    CheckReach(call, "the bias", x.bias, 1, plan_.n, bytes);
    x.bias = Hand(call, kind.bias.position, x.bias, bytes, spares_[2]);
  }

  // False after the last tile, and then the walk starts again.
  bool Advance() {
    while (next_tile_ < plan_.Tiles()) {
      tile_ = plan_.TileAt(next_tile_++);
      if (!plan_.Skips(tile_)) return true;
    }
    next_tile_ = 0;
    return false;
  }

  void NextAhead(const char* call) {
    ExpectUse(Advance(), call, "every tile of the share has been taken",
              "call GetTensorC once for each baseM x baseN tile");
  }

  void EachTile(const Target& c, bool packs, uint8_t atomic) {
    int64_t packed = 0;
    for (next_tile_ = 0; Advance();) {
      const Tile half = Half(tile_);
      if (half.m < 1 || half.n < 1) continue;
      unit().Multiply(memory_.c, factors_, tile_, false);
      unit().Store(packs ? plan_.Aim(c.data, half.m, half.n) : c,
                   packs ? packed : OffsetOfHalf(c, tile_), tile_, half,
                   Unit::Rows(factors_.a, tile_), atomic);
      packed += plan_.Packed(half);
    }
    rows_ = 0;
  }

  // The part of a tile that goes to this vector core.
  Tile Half(Tile tile) const {
    if (split_ != Part::kHalfOfRows && split_ != Part::kHalfOfColumns) return tile;
    const bool of_rows = split_ == Part::kHalfOfRows;
    int64_t &start = of_rows ? tile.row : tile.column, &size = of_rows ? tile.m : tile.n;
    const int64_t first = Least(size, Up(Parts(size, 2), of_rows ? 1 : 16));
    if (sub_block_) start += first;
    size = sub_block_ ? size - first : first;
    return tile;
  }

  int64_t OffsetOfHalf(const Target& c, const Tile& tile) const {
    return c.Offset(tile.row / (split_ == Part::kHalfOfRows ? 2 : 1),
                    tile.column / (split_ == Part::kHalfOfColumns ? 2 : 1));
  }

  Target InUb() const {
    if (split_ == Part::kHalfOfRows) return plan_.Aim(nullptr, Parts(plan_.m, 2), plan_.n);
    if (split_ == Part::kHalfOfColumns) return plan_.Aim(nullptr, plan_.m, Parts(plan_.n, 2));
    return plan_.InShare(nullptr);
  }

  // These two begin a call that gives C, and check it.
  void ToGlobal(const char* call, uint8_t atomic) {
    split_ = plan_.kind->part;
    Expect(atomic <= 3,
           {Grade::kStop, "parameter", call, "enAtomic must be from 0 to 3: it is %d",
            "give 1 to add, 2 for the maximum or 3 for the minimum"},
           atomic);
    ExpectUse(!Unit::kScaled || plan_.has_scale || plan_.scales.IsSet(), call,
              "C's type needs a scale", "call SetQuantScalar or SetQuantVector first");
  }

  // On the 950, vector cores that share both operands get half of the rows each.
  void ToUb(const char* call, uint8_t atomic) {
    ToGlobal(call, atomic);
    const Kind& kind = *plan_.kind;
    if (kind.a.shared && kind.b.shared && split_ == Part::kAll && !On910B())
      split_ = Part::kHalfOfRows;
    ExpectUse(Borrows(), call, "an object that runs on the cube core has no UB for C",
              "write C to global memory, or leave ASCENDC_CUBE_ONLY undefined");
    ExpectUse(!atomic, call, "enAtomic is for a C in global memory", "give 0");
  }

  void CheckTarget(const char* call, const Target& c, int64_t offset, int64_t m, int64_t n) const {
    ExpectUse(c.data, call, "C has no address", "call SetGlobalBuffer first");
    if (plan_.kind->store) return;
    Expect(c.format != CubeFormat::ND || n <= c.pitch || m == 1,
           {Grade::kStop, "matmul", call,
            "this core's share of C has %d columns, and the whole matrix only %d",
            "give the whole matrices' sizes to SetOrgShape"},
           n, c.pitch);
    CheckReach(call, "C", {c.data}, m, n, (offset + c.Span(m, n)) * sizeof(Dst));
  }

  Factors factors_ = {};
  Tile tile_ = {};
  int64_t rows_ = 0;  // Of the tile in L0C; 0 if there is none.
  int64_t next_tile_ = 0, iterations_ = 0;
  bool runs_ahead_ = false;
  Part split_ = Part::kAll;
  Spare spares_[3], result_;
};

}  // namespace ascops::highlevel::product
