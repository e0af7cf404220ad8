// The order of a tensor's elements, which every sorting call starts from.
#pragma once

#include "highlevel/folds.h"
#include "highlevel/map.h"

namespace ascops::highlevel {

enum class Order { kAscending, kDescending, kAscendingAfterNans, kAsSort32 };

// An integer that orders elements as numbers. The zeros are equal, and a NaN is the greatest.
template <typename T>
uint64_t Rank(T x, Order order) {
  uint64_t rank;
  if constexpr (kIsFloat<T>) {
    const uint32_t bits = simd::BitCast<uint32_t>(float(x) + 0.0f);
    rank = bits >> 31 ? ~bits : bits | 1u << 31;
    const bool is_least =
        order == Order::kAscendingAfterNans || (order == Order::kAsSort32 && bits >> 31);
    if (x != x) rank = is_least ? 0 : UINT32_MAX;
  } else {
    rank = uint64_t(x) ^ uint64_t { T(-1) < 0 } << 63;
  }
  return order == Order::kDescending || order == Order::kAsSort32 ? ~rank : rank;
}

// The least of the elements that are offered to it, up to a number, with the greatest on top.
class Heap {
 public:
  struct Entry {
    bool operator<(const Entry& other) const {
      return rank != other.rank ? rank < other.rank : place < other.place;
    }

    uint64_t rank;
    int32_t place;
  };

  explicit Heap(uint32_t most) : most_(most) {}

  void Offer(Entry entry) {
    if (size_ == most_) return entry < entries_[0] ? Sink(entry) : void();
    uint32_t at = size_++;
    for (; at > 0 && entries_[(at - 1) / 2] < entry; at = (at - 1) / 2) {
      entries_[at] = entries_[(at - 1) / 2];
    }
    entries_[at] = entry;
  }

  Entry Top() const { return entries_[0]; }
  void Pop() { Sink(entries_[--size_]); }

 private:
  void Sink(Entry entry) {
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < size_; at = child) {
      if (child + 1 < size_ && entries_[child] < entries_[child + 1]) ++child;
      if (!(entry < entries_[child])) break;
      entries_[at] = entries_[child];
    }
    entries_[at] = entry;
  }

  Entry entries_[kLanes];
  uint32_t size_ = 0, most_;
};

// Calls visit(at, places, taken) for each piece of the first `wanted` of `count` elements from
// `start`, in a stable order. taken(tensor, first) picks those places from a tensor.
//
// The places are found by scalar code: the basic sorting calls take only half and float, in one
// direction, and the cpu back end has none.
template <typename T, typename Visit, typename Index = int32_t>
void InOrder(Slots& slots, const LocalTensor<T>& src, uint32_t start, uint32_t count,
             uint32_t wanted, Order order, Visit visit) {
  if (wanted == 0) return;
  // One undefined element leaves the whole order undefined.
  const auto witness = Along<Fold::kMax>(
      count, [&](uint32_t at, uint32_t lanes) { return Load(slots, src, start + at, lanes); });
  Heap::Entry last{0, -1};
  EachPiece(wanted, [&](uint32_t at, uint32_t lanes) {
    const auto places = Filled<Index>(slots, 0, lanes);
    Index* const list = (*places).Data();
    {
      const checker::Allowed allowed;
      Heap heap(lanes);
      for (uint32_t i = 0; i < count; ++i) {
        const Heap::Entry entry{Rank(src.Data()[start + i], order), int32_t(i)};
        if (last < entry) heap.Offer(entry);
      }
      last = heap.Top();
      for (uint32_t i = lanes; i > 0; heap.Pop()) list[--i] = heap.Top().place;
    }
    const auto tainted = [&](const auto& x) { return Inherit(x, witness.Spread(lanes)), x; };
    visit(at, tainted(places + 0), [&](const auto& tensor, uint32_t first) {
      return tainted(Picked(RawOf(tensor), places + first));
    });
  });
}

}  // namespace ascops::highlevel
