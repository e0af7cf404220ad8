// Rectangles of an image, between global memory and UB. In UB an image is floats in the order
// [row, column, lane], whatever its layout and type outside, and a lane is a channel.
#pragma once

#include "ascops/tiles.h"

namespace ascops::depthwise {

constexpr int32_t kGroup =
    16;  // TransDataTo5HD takes this many rows, so lanes come in such groups.

// The elements from one to the next. Those of a column are 1, unless those of a channel are.
struct Layout {
  __aicore__ inline Layout(bool planes, int64_t channels, int64_t height, int64_t width)
      : channel(planes ? height * width : 1),
        column(planes ? 1 : channels),
        row(column * width),
        image(channels * height * width) {}

  int64_t channel, column, row, image;
};

struct Rectangle {
  // Its part in an image of that size. The rows or the columns may be 0 or fewer.
  __aicore__ inline Rectangle Within(const int32_t (&size)[2]) const {
    const int32_t row = top < 0 ? 0 : top, column = left < 0 ? 0 : left;
    return {row, column, Lesser(top + rows, size[0]) - row,
            Lesser(left + columns, size[1]) - column};
  }

  int32_t top, left, rows, columns;
};

// Which channels are in UB. The lanes from `count` on hold nothing of use.
struct Lanes {
  __aicore__ inline int64_t Channel(int32_t lane) const { return (first + lane * step) / repeat; }
  __aicore__ inline bool InARow() const { return step == 1 && repeat == 1; }

  int32_t first, count, step = 1, repeat = 1;
};

struct StagingTiling {
  int32_t lanes;   // Of a pixel in UB.
  int32_t staged;  // The elements of each buffer on the way.
  int32_t buffers;
  bool joined;  // For a CPU, where nothing is gained by a copy beside a vector call.
};

// Each repeat turns 16 rows of one block into rows of 16. Pitches and steps count elements.
template <typename T>
__attribute__((noinline, flatten)) __aicore__ void Turn(LocalTensor<T> dst, int32_t dst_pitch,
                                                        int32_t dst_step, LocalTensor<T> src,
                                                        int32_t src_pitch, int32_t src_step,
                                                        int32_t repeats) {
  if constexpr (!kIsFloat<T> && !kIsHalf<T>) {  // The 910B's call takes no bfloat16.
    Turn(dst.template ReinterpretCast<half>(), dst_pitch, dst_step,
         src.template ReinterpretCast<half>(), src_pitch, src_step, repeats);
  } else {
    constexpr int32_t kBlock = 32 / sizeof(T);
    LocalTensor<T> to[kGroup], from[kGroup];
    ASCOPS_UNROLLED
    for (int32_t i = 0; i < kGroup; ++i) {
      from[i] = i == 0 ? src : from[i - 1][src_pitch];
      constexpr int32_t kHalves = kGroup / kBlock;  // The blocks of a row of 16.
      to[i] = i < kHalves ? dst[i * kBlock] : to[i - kHalves][dst_pitch];
    }
    const bool steps = repeats > 1;  // A single repeat would begin one step on.
    const AscendC::TransDataTo5HDParams params(false, false, repeats, steps * dst_step / kBlock,
                                               steps * src_step / kBlock);
    AscendC::TransDataTo5HD(to, from, params);
  }
}

// Runs of `count` elements, with the elements from one's start to the next's on each side.
template <typename T>
struct Runs {
  __aicore__ inline void In(const LocalTensor<T>& dst, const GlobalTensor<T>& src) const {
    const AscendC::DataCopyExtParams params(runs, count * sizeof(T), GlobalGap(), UbGap(), 0);
    AscendC::DataCopyPad(dst, src, params, AscendC::DataCopyPadExtParams<T>());
  }

  __aicore__ inline void Out(const GlobalTensor<T>& dst, const LocalTensor<T>& src) const {
    const AscendC::DataCopyExtParams params(runs, count * sizeof(T), UbGap(), GlobalGap(), 0);
    AscendC::DataCopyPad(dst, src, params);
  }

  __aicore__ inline int64_t GlobalGap() const { return (global_pitch - count) * sizeof(T); }
  __aicore__ inline int32_t UbGap() const { return (ub_pitch - count) * sizeof(T) / 32; }

  int32_t runs, count;
  int64_t global_pitch;
  int32_t ub_pitch;
};

// Whether a plane's part of the rectangle is one run, and the 910B's 32 bits hold the next gap.
__aicore__ inline bool IsOneRun(const Layout& layout, int32_t columns, int32_t step = 1) {
  return columns == layout.row && layout.channel * step <= 1 << 30;
}

template <typename T>
class ImageReader {
 public:
  __aicore__ inline ImageReader(AscendC::TPipe& pipe, const StagingTiling& t)
      : t_(t), turned_(Scratch<T>(pipe, t.staged)), picks_(Scratch<uint32_t>(pipe, t.lanes)) {
    pipe.InitBuffer(queue_, t.buffers, t.staged * sizeof(T));
  }

  // Rows go `pitch` floats apart. It follows all earlier vector work, and counts as some.
  __attribute__((noinline)) __aicore__ void Load(LocalTensor<float> dst, int32_t pitch,
                                                 GlobalTensor<T> image, const Layout& layout,
                                                 const Rectangle& part, const Lanes& lanes) {
    const int32_t columns = part.columns;
    const GlobalTensor<T> corner = image[part.top * layout.row + part.left * layout.column];
    const bool planes = layout.channel != 1;
    if constexpr (kIsFloat<T>) {
      if (t_.joined && !planes && lanes.InARow()) {
        Order<HardEvent::V_MTE2>();
        const Runs<T> pixels{columns, lanes.count, layout.column, t_.lanes};
        for (int32_t row = 0; row < part.rows; ++row) {
          pixels.In(dst[row * pitch], corner[row * layout.row + lanes.first]);
        }
        return Order<HardEvent::MTE2_V>();
      }
    }
    const int32_t most =
        t_.staged / (t_.lanes * (planes ? Pitch<T>(columns) : columns * lanes.step));
    for (int32_t top = 0; top < part.rows; top += most) {
      const int32_t rows = Lesser(most, part.rows - top);
      if (planes) {
        FromPlanes(dst[top * pitch], pitch, corner[top * layout.row], layout, rows, columns, lanes);
      } else {
        FromPixels(dst[top * pitch], pitch, corner[top * layout.row], layout, rows, columns, lanes);
      }
    }
  }

 private:
  __aicore__ inline void FromPlanes(const LocalTensor<float>& dst, int32_t pitch,
                                    const GlobalTensor<T>& corner, const Layout& layout,
                                    int32_t rows, int32_t columns, const Lanes& lanes) {
    constexpr int32_t kBlock = 32 / sizeof(T);
    const bool one_run = lanes.repeat == 1 && IsOneRun(layout, columns, lanes.step);
    const int32_t line = one_run ? columns : Pitch<T>(columns), plane = Pitch<T>(rows * line);
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    if (one_run) {
      const Runs<T> planes{lanes.count, rows * columns, lanes.step * layout.channel, plane};
      planes.In(staged, corner[lanes.first * layout.channel]);
    } else {
      const Runs<T> lines{rows, columns, layout.row, line};
      for (int32_t lane = 0; lane < lanes.count; ++lane) {
        lines.In(staged[lane * plane], corner[lanes.Channel(lane) * layout.channel]);
      }
    }
    queue_.EnQue(staged);
    staged = queue_.template DeQue<T>();
    AscendC::PipeBarrier<PIPE_V>();
    for (int32_t lane = 0; lane < lanes.count; lane += kGroup) {
      Turn(turned_[lane], t_.lanes, kBlock * t_.lanes, staged[lane * plane], plane, kBlock,
           plane / kBlock);
    }
    queue_.FreeTensor(staged);
    Place(dst, pitch, turned_, line, rows, columns);
  }

  __aicore__ inline void FromPixels(const LocalTensor<float>& dst, int32_t pitch,
                                    const GlobalTensor<T>& corner, const Layout& layout,
                                    int32_t rows, int32_t columns, const Lanes& lanes) {
    const int64_t first = lanes.Channel(0);
    const int32_t width = t_.lanes * lanes.step;
    const Runs<T> pixels{columns, int32_t(lanes.Channel(lanes.count - 1) - first + 1),
                         layout.column, width};
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    for (int32_t row = 0; row < rows; ++row) {
      pixels.In(staged[row * columns * width], corner[row * layout.row + first]);
    }
    queue_.EnQue(staged);
    staged = queue_.template DeQue<T>();
    if (!lanes.InARow()) Pick(staged, rows * columns, lanes);
    Place(dst, pitch, lanes.InARow() ? staged : turned_, columns, rows, columns);
    queue_.FreeTensor(staged);
  }

  // Gives each lane its channel, out of those that follow the first lane's.
  __aicore__ inline void Pick(const LocalTensor<T>& staged, int32_t pixels, const Lanes& lanes) {
    Order<HardEvent::V_S>();
    for (int32_t lane = 0; lane < lanes.count; ++lane) {
      picks_.SetValue(lane, (lanes.Channel(lane) - lanes.Channel(0)) * sizeof(T));
    }
    Order<HardEvent::S_V>();
    for (int32_t i = 0; i < pixels; ++i) {
      AscendC::Gather(turned_[i * t_.lanes], staged[i * t_.lanes * lanes.step], picks_, 0,
                      lanes.count);
    }
  }

  __aicore__ inline void Place(const LocalTensor<float>& dst, int32_t pitch,
                               const LocalTensor<T>& src, int32_t line, int32_t rows,
                               int32_t columns) {
    AscendC::PipeBarrier<PIPE_V>();
    for (int32_t row = 0; row < rows; ++row) {
      Widen(dst[row * pitch], src[row * line * t_.lanes], columns * t_.lanes);
    }
  }

  const StagingTiling t_;
  const LocalTensor<T> turned_;
  const LocalTensor<uint32_t> picks_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
};

template <typename T>
class ImageWriter {
 public:
  __aicore__ inline ImageWriter(AscendC::TPipe& pipe, const StagingTiling& t, const Layout& layout)
      : t_(t), layout_(layout) {
    pipe.InitBuffer(queue_, t.buffers, t.staged * sizeof(T));
    if constexpr (!kIsFloat<T>) rounded_ = Scratch<T>(pipe, t.staged);
  }

  // The pixels from one row of a source to the next.
  __aicore__ inline int32_t Line(int32_t columns) const {
    return layout_.channel == 1 || IsOneRun(layout_, columns) ? columns : Pitch<T>(columns);
  }

  // Rounds and copies out `count` channels from `first` on, after all earlier vector work.
  __aicore__ inline void Store(const GlobalTensor<T>& image, const Rectangle& part, int32_t first,
                               int32_t count, const LocalTensor<float>& src) {
    const GlobalTensor<T> corner =
        image[first * layout_.channel + part.top * layout_.row + part.left * layout_.column];
    if (layout_.channel != 1) return ToPlanes(corner, part, count, src);
    if constexpr (kIsFloat<T>) {
      if (t_.joined) {
        Order<HardEvent::V_MTE3>();
        SendPixels(corner, part, count, src);
        return Order<HardEvent::MTE3_V>();
      }
    }
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    AscendC::PipeBarrier<PIPE_V>();
    Narrow(staged, src, part.rows * part.columns * t_.lanes);
    queue_.EnQue(staged);
    staged = queue_.template DeQue<T>();
    SendPixels(corner, part, count, staged);
    queue_.FreeTensor(staged);
  }

 private:
  __aicore__ inline void SendPixels(const GlobalTensor<T>& corner, const Rectangle& part,
                                    int32_t count, const LocalTensor<T>& src) const {
    const Runs<T> pixels{part.columns, count, layout_.column, t_.lanes};
    for (int32_t row = 0; row < part.rows; ++row) {
      pixels.Out(corner[row * layout_.row], src[row * part.columns * t_.lanes]);
    }
  }

  __aicore__ inline void ToPlanes(const GlobalTensor<T>& corner, const Rectangle& part,
                                  int32_t count, const LocalTensor<float>& src) {
    const int32_t line = Line(part.columns), groups = CeilDiv(part.rows * line, kGroup);
    const int32_t plane = groups * kGroup;
    const LocalTensor<T> pixels = Rounded(src, part.rows * line * t_.lanes);
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    AscendC::PipeBarrier<PIPE_V>();
    for (int32_t lane = 0; lane < count; lane += 32 / sizeof(T)) {
      Turn(staged[lane * plane], plane, kGroup, pixels[lane], t_.lanes, kGroup * t_.lanes, groups);
    }
    queue_.EnQue(staged);
    staged = queue_.template DeQue<T>();
    if (IsOneRun(layout_, part.columns)) {
      Runs<T>{count, part.rows * line, layout_.channel, plane}.Out(corner, staged);
    } else {
      const Runs<T> lines{part.rows, part.columns, layout_.row, line};
      for (int32_t lane = 0; lane < count; ++lane) {
        lines.Out(corner[lane * layout_.channel], staged[lane * plane]);
      }
    }
    queue_.FreeTensor(staged);
  }

  __aicore__ inline LocalTensor<T> Rounded(const LocalTensor<float>& src, int32_t count) const {
    if constexpr (kIsFloat<T>) {
      return src;
    } else {
      AscendC::PipeBarrier<PIPE_V>();
      Narrow(rounded_, src, count);
      return rounded_;
    }
  }

  const StagingTiling t_;
  const Layout layout_;
  LocalTensor<T> rounded_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue_;
};

// The pixels that some outputs read, with zeros for those outside the image.
class Window {
 public:
  __aicore__ inline Window(AscendC::TPipe& pipe, int32_t floats, int32_t lanes,
                           const int32_t (&size)[2])
      : floats_(Scratch<float>(pipe, floats)), lanes_(lanes), size_{size[0], size[1]} {}

  // It counts as vector work. Rows have `wanted.columns` pixels. A barrier must have come since the
  // last window was read, as one does before its sums are used.
  template <typename T>
  __aicore__ inline const LocalTensor<float>& Load(ImageReader<T>& reader,
                                                   const GlobalTensor<T>& image,
                                                   const Layout& layout, const Rectangle& wanted,
                                                   const Lanes& lanes) {
    const Rectangle real = wanted.Within(size_);
    const Rectangle inside{real.top - wanted.top, real.left - wanted.left, real.rows, real.columns};
    Surround(inside, wanted.rows, wanted.columns);
    if (real.rows > 0 && real.columns > 0) {
      const int32_t pitch = wanted.columns * lanes_;
      reader.Load(floats_[inside.top * pitch + inside.left * lanes_], pitch, image, layout, real,
                  lanes);
    }
    return floats_;
  }

 private:
  // The zeros stay for as long as the image's part keeps its place.
  __aicore__ inline void Surround(const Rectangle& inside, int32_t rows, int32_t columns) {
    if (inside.top == inside_.top && inside.left == inside_.left && inside.rows == inside_.rows &&
        inside.columns == inside_.columns && rows == rows_ && columns == columns_) {
      return;
    }
    inside_ = inside, rows_ = rows, columns_ = columns;
    int32_t done = 0;
    for (int32_t row = 0; inside.columns > 0 && row < inside.rows; ++row) {
      const int32_t start = (inside.top + row) * columns + inside.left;
      Clear(done, start);
      done = start + inside.columns;
    }
    Clear(done, rows * columns);
  }

  __aicore__ inline void Clear(int32_t begin, int32_t end) const {
    if (begin < end) AscendC::Duplicate(floats_[begin * lanes_], 0.0f, (end - begin) * lanes_);
  }

  const LocalTensor<float> floats_;
  const int32_t lanes_, size_[2];
  Rectangle inside_{};
  int32_t rows_ = 0, columns_ = 0;
};

}  // namespace ascops::depthwise
