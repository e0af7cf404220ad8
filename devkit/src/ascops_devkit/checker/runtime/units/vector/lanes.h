// Which lanes a vector call works on, and where they lie in an operand.
#pragma once

#include "core.h"

namespace ascops::checker {

inline int64_t BlockOffset(const Operand& operand, int64_t repeat, int64_t block) {
  return (repeat * operand.repeat_stride + block * operand.block_stride) * kBlock;
}

inline int64_t LaneOffset(const Operand& operand, int64_t repeat, int64_t lane) {
  const int64_t byte = lane * operand.element_bytes;
  return BlockOffset(operand, repeat, byte / kBlock) + byte % kBlock;
}

struct Lanes {
  static Lanes Counted(int64_t count, int64_t width) {
    return {width, (count + width - 1) / width, width, count};
  }

  bool empty() const { return repeats == 0 || (leading == 0 && mask.none()); }

  // The lanes that lie side by side in this operand.
  int64_t Together(const Operand& operand) const {
    const bool split = operand.kind == Operand::kTensor && operand.block_stride != 1;
    return split ? kBlock / operand.element_bytes : width;
  }

  // Calls visit(lane, lanes) for each run of one repeat's lanes, cut at multiples of `cut`.
  template <typename Visit>
  void EachRun(int64_t repeat, int64_t cut, Visit visit) const {
    const int64_t end = count < 0 ? leading : std::min(width, count - repeat * width);
    for (int64_t lane = 0; lane < end; lane += cut) visit(lane, std::min(cut, end - lane));
    for (int64_t lane = 0, next; leading == 0 && lane < width; lane = next) {
      next = lane + 1;
      if (!mask[lane]) continue;
      while (next % cut != 0 && next < width && mask[next]) ++next;
      visit(lane, next - lane);
    }
  }

  // Calls visit(repeat, lane) for each lane.
  template <typename Visit>
  void Each(Visit visit) const {
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
      EachRun(repeat, width, [&](int64_t first, int64_t lanes) {
        for (int64_t lane = first; lane < first + lanes; ++lane) visit(repeat, lane);
      });
    }
  }

  // The bytes from the operand's start to the end of its furthest lane.
  int64_t Extent(const Operand& operand) const {
    int64_t extent = 0;
    // No stride is negative, but the last repeat may be short.
    for (int64_t repeat = std::max<int64_t>(repeats - 2, 0); repeat < repeats; ++repeat) {
      EachRun(repeat, Together(operand), [&](int64_t lane, int64_t lanes) {
        extent =
            std::max(extent, LaneOffset(operand, repeat, lane) + lanes * operand.element_bytes);
      });
    }
    return extent;
  }

  int64_t width;  // The lanes in a repeat.
  int64_t repeats;
  int64_t leading;     // Each repeat has this many first lanes; if 0, it has those of `mask`.
  int64_t count = -1;  // In counter mode, the lanes of all repeats together.
  Mask mask = {};
};

// An operand whose bytes have been checked. A scalar's are its own.
struct Located {
  int64_t Offset(int64_t repeat, int64_t lane) const {
    return operand.kind == Operand::kTensor ? LaneOffset(operand, repeat, lane) : 0;
  }

  uint8_t* Data(int64_t repeat, int64_t lane) {
    if (operand.kind != Operand::kTensor) return reinterpret_cast<uint8_t*>(&operand.bits);
    return place.data + Offset(repeat, lane);
  }

  Origin OriginAt(int64_t repeat, int64_t lane, int64_t lanes = 1) const {
    if (operand.kind != Operand::kTensor) return origin;
    return FirstOrigin(place.origins + Offset(repeat, lane), lanes * operand.element_bytes);
  }

  void SetOrigin(int64_t repeat, int64_t lane, int64_t lanes, Origin value) const {
    std::memset(place.origins + Offset(repeat, lane), value, lanes * operand.element_bytes);
  }

  Operand operand;
  Place place = {};
  Origin origin = 0;  // A scalar's.
};

}  // namespace ascops::checker
