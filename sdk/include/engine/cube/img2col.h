// img2col: the windows of an image in L1 become the rows of an operand.
#pragma once

#include "engine/cube/load.h"

namespace ascops::engine::cube {

// How a filter moves along the height or the width.
struct Axis {
  bool IsEmpty() const { return size == 0 || taps == 0; }
  int32_t Outputs() const {
    return (size + before + after - dilation * (taps - 1) - 1) / stride + 1;
  }

  // The first output whose `tap` lies at `place` or beyond.
  int32_t Reaching(int32_t place, int32_t tap) const {
    const int32_t distance = place + before - tap * dilation;
    return distance <= 0 ? 0 : stride == 1 ? distance : (distance + stride - 1) / stride;
  }

  int32_t size, before, after, taps, stride, dilation;
};

// An image as a matrix, with a row for each output pixel and a strip for each (c1, kh, kw).
template <typename T>
struct Windows {
  const T* image;
  Axis down, across;
  T padding;
};

// Which part of that matrix.
struct Extent {
  int32_t first_row, rows, first_strip, strips;
};

// Walks along the strips of some rows. In each, an output row is a run of the image's pixels.
template <typename T>
class StripWalker {
 public:
  StripWalker(const Windows<T>& windows, int32_t first_row, int32_t first_strip)
      : down_(windows.down), across_(windows.across), width_(across_.Outputs()) {
    top_ = first_row / width_, left_ = first_row % width_;
    kw_ = first_strip % across_.taps, kh_ = first_strip / across_.taps % down_.taps;
    plane_ = windows.image + first_strip / (across_.taps * down_.taps) * Plane();
    for (T& each : padding_) each = windows.padding;
  }

  // Calls `put(row, source)` for each row of this strip, and moves on to the next strip.
  template <typename Put>
  __attribute__((always_inline)) void Next(int64_t rows, Put put) {
    const int64_t enters = across_.Reaching(0, kw_), leaves = across_.Reaching(across_.size, kw_);
    const int64_t shift = kw_ * across_.dilation - across_.before, stride = across_.stride;
    int64_t h = top_ * down_.stride - down_.before + kh_ * down_.dilation;
    // `start` is the row at which an output row begins, or would.
    for (int64_t row = 0, start = -left_; row < rows; start += width_, h += down_.stride) {
      const int64_t end = Least(rows, start + width_);
      if (h >= 0 && h < down_.size) {
        const int64_t inside = Least(end, start + enters);
#pragma GCC unroll 1
        for (; row < inside; ++row) put(row, padding_);
        int64_t at = (h * across_.size + (row - start) * stride + shift) * kC0<T>;
#pragma GCC unroll 2
        for (const int64_t stop = Least(end, start + leaves); row < stop; ++row) {
          put(row, plane_ + at);
          at += stride * kC0<T>;
        }
      }
#pragma GCC unroll 1
      for (; row < end; ++row) put(row, padding_);
    }
    if (++kw_ < across_.taps) return;
    kw_ = 0;
    if (++kh_ < down_.taps) return;
    kh_ = 0, plane_ += Plane();
  }

 private:
  int64_t Plane() const { return int64_t{down_.size} * across_.size * kC0<T>; }

  const Axis down_, across_;
  const int32_t width_;
  int32_t top_, left_, kh_, kw_;
  const T* plane_;
  T padding_[kC0<T>];
};

// To L0A, with the pixels along m. `pitch` is as for LoadA.
template <typename T>
__attribute__((noinline)) void LoadWindows(Operand to, int64_t pitch, const Windows<T>& windows,
                                           Extent part) {
  StripWalker<T> walker(windows, part.first_row, part.first_strip);
  for (int32_t strip = 0; strip < part.strips; ++strip, to.data += pitch) {
    walker.Next(part.rows,
                [to](int64_t row, const T* from) { Widen(to.data + row * kDepth, to.twin, from); });
  }
}

// With the pixels along k. `load` is LoadTurnedA or LoadTurnedB, and is given 16 columns at a time,
// so that it writes whole fractals.
template <typename T>
__attribute__((noinline)) void LoadTurnedWindows(Operand to, int64_t pitch,
                                                 const Windows<T>& windows, Extent part,
                                                 void (*load)(Operand, int64_t, Block<T>)) {
  constexpr int32_t kRows = 128, kStrips = kSide / kC0<T>;
  alignas(64) T staged[kStrips][kRows * kC0<T>] = {};
  for (int32_t first = 0; first < part.rows; first += kRows) {
    const int64_t rows = Least(kRows, part.rows - first);
    StripWalker<T> walker(windows, part.first_row + first, part.first_strip);
    for (int32_t strip = 0; strip < part.strips; strip += kStrips) {
      const int64_t count = Least(kStrips, part.strips - strip);
#pragma GCC unroll 1
      for (int64_t i = 0; i < count; ++i) {
        walker.Next(rows, [&](int64_t row, const T* from) {
          simd::Write(staged[i] + row * kC0<T>, simd::Read<Vec<float, kDepth>>(from));
        });
      }
      load(to + (first / kC0<T> * pitch + strip / kStrips * kFractal), pitch,
           {staged[0], kRows * kC0<T>, rows, count});
    }
  }
}

}  // namespace ascops::engine::cube
