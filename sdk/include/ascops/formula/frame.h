// Room in UB for the values of one step of a formula.
#pragma once

#include "ascops/formula/terms.h"

namespace ascops {

// A value starts on a whole repeat, which a comparison reads to its end.
__aicore__ inline int32_t WholeRepeats(int32_t count) {
  return (count + kRepeatFloats - 1) & -kRepeatFloats;
}

// The slots of a buffer. A frame lasts for one step, so a compiler knows each slot's address.
class Frame {
 public:
  __aicore__ inline Frame(const LocalTensor<float>& room, int32_t slots, int32_t count,
                          int64_t start = 0)
      : room_(room), slots_(slots), count_(count), start_(start) {}
  Frame(const Frame&) = delete;

  // The elements of each value.
  __aicore__ inline int32_t Count() const { return count_; }
  // Where the first of them lies in what the driver walks.
  __aicore__ inline int64_t Start() const { return start_; }

  __aicore__ inline int32_t Take() {
    const int32_t slot = AscendC::ScalarGetSFFValue<0>(taken_);
    ASCOPS_EXPECT(slot < slots_,
                  "this formula holds more values at once than its driver has room for");
    taken_ |= uint64_t{1} << slot;
    return slot;
  }

  __aicore__ inline LocalTensor<float> At(int32_t slot) const {
    return room_[slot * WholeRepeats(count_)];
  }

  __aicore__ inline void Drop(int32_t slot) {
    taken_ &= ~(uint64_t{1} << slot);
    ForgetStart<kRepeatFloats * sizeof(float)>(At(slot));
  }

 private:
  LocalTensor<float> room_;
  int32_t slots_, count_;
  int64_t start_;
  uint64_t taken_ = 0;
};

// A tile that gives its slot back when it ends, if it has one.
class Slot : public Tile {
 public:
  __aicore__ inline explicit Slot(Frame& owner) : Slot(owner, owner.Take()) {}
  __aicore__ inline Slot(Frame& owner, const LocalTensor<float>& lent)
      : Tile(owner, lent), slot_(kLent) {}
  __aicore__ inline Slot(Slot&& other) : Tile(other), slot_(other.slot_) { other.slot_ = kLent; }
  __aicore__ inline ~Slot() {
    if (slot_ != kLent) frame->Drop(slot_);
  }

 private:
  static constexpr int32_t kLent = -1;

  __aicore__ inline Slot(Frame& owner, int32_t slot) : Tile(owner, owner.At(slot)), slot_(slot) {}

  int32_t slot_;
};

}  // namespace ascops
