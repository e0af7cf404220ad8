// Rectangles of an image, between global memory and UB. In UB an image is floats in the order
// [row, column, lane], whatever its layout and type outside.
#pragma once

#include "ascops/tiles.h"
#include "ascops/windows/tiles.h"

namespace ascops::windows {

// Images in global memory, with the elements from one channel, column, row or image to the next.
// Those of a column are 1, unless those of a channel are.
template <typename T>
struct Images {
  __aicore__ inline Images(GM_ADDR address, bool planes, int64_t channels, const int32_t (&size)[2])
      : data(Global<T>(address)),
        channel(planes ? int64_t{size[0]} * size[1] : 1),
        column(planes ? 1 : channels),
        row(column * size[1]),
        image(channels * size[0] * size[1]) {}

  // Where that part of an image begins in its first channel.
  __aicore__ inline int64_t Corner(int64_t number, const Rectangle& part) const {
    return number * image + part.top * row + part.left * column;
  }

  // Whether a plane's part is one run, and the 910B's 32 bits hold the gap of `step` planes.
  __aicore__ inline bool IsOneRun(int32_t columns, int32_t step = 1) const {
    return columns == row && channel * step <= 1 << 30;
  }

  GlobalTensor<T> data;
  int64_t channel, column, row, image;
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
    LocalTensor<T> to[kWindowLanes], from[kWindowLanes];
    ASCOPS_UNROLLED
    for (int32_t i = 0; i < kWindowLanes; ++i) {
      from[i] = i == 0 ? src : from[i - 1][src_pitch];
      constexpr int32_t kHalves = kWindowLanes / kBlock;  // The blocks of a row of 16.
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

template <typename T>
class ImageReader {
 public:
  __aicore__ inline ImageReader(AscendC::TPipe& pipe, const WindowsTiling& t)
      : t_(t), turned_(Scratch<T>(pipe, t.staged)), picks_(Scratch<uint32_t>(pipe, t.lanes)) {
    pipe.InitBuffer(queue_, t.buffers, t.staged * sizeof(T));
  }

  // Rows go `pitch` floats apart. It follows all earlier vector work, and counts as some.
  __attribute__((noinline)) __aicore__ void Load(LocalTensor<float> dst, int32_t pitch,
                                                 const Images<T>& images, int64_t image,
                                                 const Rectangle& part, const Lanes& lanes) {
    const int32_t columns = part.columns;
    const GlobalTensor<T> corner = images.data[images.Corner(image, part)];
    const bool planes = images.channel != 1;
    if constexpr (kIsFloat<T>) {
      if (t_.joined && !planes && lanes.InARow()) {
        Order<HardEvent::V_MTE2>();
        const Runs<T> pixels{columns, lanes.count, images.column, t_.lanes};
        for (int32_t row = 0; row < part.rows; ++row) {
          pixels.In(dst[row * pitch], corner[row * images.row + lanes.first]);
        }
        return Order<HardEvent::MTE2_V>();
      }
    }
    const int32_t most =
        t_.staged / (t_.lanes * (planes ? Pitch<T>(columns) : columns * lanes.step));
    for (int32_t top = 0; top < part.rows; top += most) {
      const int32_t rows = Lesser(most, part.rows - top);
      if (planes) {
        FromPlanes(dst[top * pitch], pitch, corner[top * images.row], images, rows, columns, lanes);
      } else {
        FromPixels(dst[top * pitch], pitch, corner[top * images.row], images, rows, columns, lanes);
      }
    }
  }

 private:
  __aicore__ inline void FromPlanes(const LocalTensor<float>& dst, int32_t pitch,
                                    const GlobalTensor<T>& corner, const Images<T>& images,
                                    int32_t rows, int32_t columns, const Lanes& lanes) {
    constexpr int32_t kBlock = 32 / sizeof(T);
    const bool one_run = lanes.repeat == 1 && images.IsOneRun(columns, lanes.step);
    const int32_t line = one_run ? columns : Pitch<T>(columns), plane = Pitch<T>(rows * line);
    const int32_t width = t_.lanes;
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    if (one_run) {
      const Runs<T> planes{lanes.count, rows * columns, lanes.step * images.channel, plane};
      planes.In(staged, corner[lanes.first * images.channel]);
    } else {
      const Runs<T> lines{rows, columns, images.row, line};
      for (int32_t lane = 0; lane < lanes.count; ++lane) {
        lines.In(staged[lane * plane], corner[lanes.Channel(lane) * images.channel]);
      }
    }
    queue_.EnQue(staged);
    staged = queue_.template DeQue<T>();
    AscendC::PipeBarrier<PIPE_V>();
    for (int32_t lane = 0; lane < lanes.count; lane += kWindowLanes) {
      Turn(turned_[lane], width, kBlock * width, staged[lane * plane], plane, kBlock,
           plane / kBlock);
    }
    queue_.FreeTensor(staged);
    Place(dst, pitch, turned_, line, rows, columns);
  }

  __aicore__ inline void FromPixels(const LocalTensor<float>& dst, int32_t pitch,
                                    const GlobalTensor<T>& corner, const Images<T>& images,
                                    int32_t rows, int32_t columns, const Lanes& lanes) {
    const int32_t width = t_.lanes * lanes.step;
    const Runs<T> pixels{columns, lanes.Span(), images.column, width};
    const GlobalTensor<T> first = corner[lanes.Channel(0)];
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    for (int32_t row = 0; row < rows; ++row) {
      pixels.In(staged[row * columns * width], first[row * images.row]);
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

  const WindowsTiling& t_;
  const LocalTensor<T> turned_;
  const LocalTensor<uint32_t> picks_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
};

template <typename T>
class ImageWriter {
 public:
  __aicore__ inline ImageWriter(AscendC::TPipe& pipe, const WindowsTiling& t,
                                const Images<T>& images)
      : t_(t), images_(images) {
    pipe.InitBuffer(queue_, t.buffers, t.staged * sizeof(T));
    if constexpr (!kIsFloat<T>) rounded_ = Scratch<T>(pipe, t.staged);
  }

  // The pixels from one row of a source to the next.
  __aicore__ inline int32_t Line(int32_t columns) const {
    return images_.channel == 1 || images_.IsOneRun(columns) ? columns : Pitch<T>(columns);
  }

  // Rounds and copies out lanes that are in a row, after all earlier vector work.
  __aicore__ inline void Store(int64_t image, const Rectangle& part, const Lanes& lanes,
                               const LocalTensor<float>& src) {
    const GlobalTensor<T> corner =
        images_.data[images_.Corner(image, part) + lanes.first * images_.channel];
    if (images_.channel != 1) return ToPlanes(corner, part, lanes.count, src);
    if constexpr (kIsFloat<T>) {
      if (t_.joined) {
        Order<HardEvent::V_MTE3>();
        SendPixels(corner, part, lanes.count, src);
        return Order<HardEvent::MTE3_V>();
      }
    }
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    AscendC::PipeBarrier<PIPE_V>();
    Narrow(staged, src, part.rows * part.columns * t_.lanes);
    queue_.EnQue(staged);
    staged = queue_.template DeQue<T>();
    SendPixels(corner, part, lanes.count, staged);
    queue_.FreeTensor(staged);
  }

 private:
  __aicore__ inline void SendPixels(const GlobalTensor<T>& corner, const Rectangle& part,
                                    int32_t count, const LocalTensor<T>& src) const {
    const Runs<T> pixels{part.columns, count, images_.column, t_.lanes};
    for (int32_t row = 0; row < part.rows; ++row) {
      pixels.Out(corner[row * images_.row], src[row * part.columns * t_.lanes]);
    }
  }

  __aicore__ inline void ToPlanes(const GlobalTensor<T>& corner, const Rectangle& part,
                                  int32_t count, const LocalTensor<float>& src) {
    const int32_t line = Line(part.columns), groups = CeilDiv(part.rows * line, kWindowLanes);
    const int32_t plane = groups * kWindowLanes, width = t_.lanes;
    const LocalTensor<T> pixels = Rounded(src, part.rows * line * width);
    LocalTensor<T> staged = queue_.template AllocTensor<T>();
    AscendC::PipeBarrier<PIPE_V>();
    for (int32_t lane = 0; lane < count; lane += 32 / sizeof(T)) {
      Turn(staged[lane * plane], plane, kWindowLanes, pixels[lane], width, kWindowLanes * width,
           groups);
    }
    queue_.EnQue(staged);
    staged = queue_.template DeQue<T>();
    if (images_.IsOneRun(part.columns)) {
      Runs<T>{count, part.rows * line, images_.channel, plane}.Out(corner, staged);
    } else {
      const Runs<T> lines{part.rows, part.columns, images_.row, line};
      for (int32_t lane = 0; lane < count; ++lane) {
        lines.Out(corner[lane * images_.channel], staged[lane * plane]);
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

  const WindowsTiling& t_;
  const Images<T> images_;
  LocalTensor<T> rounded_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue_;
};

// A tile's patch, with `padding` for the pixels outside the image.
class Patch {
 public:
  __aicore__ inline Patch(AscendC::TPipe& pipe, const WindowsTiling& t, float padding)
      : t_(t), floats_(Scratch<float>(pipe, t.patch)), padding_(padding) {}

  // It counts as vector work. A barrier must have come since the last patch was read, as one does
  // before its results are used.
  template <typename T>
  __aicore__ inline const LocalTensor<float>& Load(ImageReader<T>& reader, const Images<T>& x,
                                                   const Item& item, int32_t pass = 0) {
    const Rectangle &wanted = item.patch, real = wanted.Within(t_.x_size);
    const Rectangle inside{real.top - wanted.top, real.left - wanted.left, real.rows, real.columns};
    Surround(inside, wanted.rows, wanted.columns);
    if (real.rows > 0 && real.columns > 0) {
      const int32_t pitch = wanted.columns * t_.lanes;
      reader.Load(floats_[inside.top * pitch + inside.left * t_.lanes], pitch, x, item.image, real,
                  item.Sources(t_, pass));
    }
    return floats_;
  }

 private:
  // The padding stays for as long as the image's part keeps its place.
  __aicore__ inline void Surround(const Rectangle& inside, int32_t rows, int32_t columns) {
    if (inside.top == inside_.top && inside.left == inside_.left && inside.rows == inside_.rows &&
        inside.columns == inside_.columns && rows == rows_ && columns == columns_) {
      return;
    }
    inside_ = inside, rows_ = rows, columns_ = columns;
    int32_t done = 0;
    for (int32_t row = 0; inside.columns > 0 && row < inside.rows; ++row) {
      const int32_t start = (inside.top + row) * columns + inside.left;
      Pad(done, start);
      done = start + inside.columns;
    }
    Pad(done, rows * columns);
  }

  __aicore__ inline void Pad(int32_t begin, int32_t end) const {
    if (begin >= end) return;
    AscendC::Duplicate(floats_[begin * t_.lanes], padding_, (end - begin) * t_.lanes);
  }

  const WindowsTiling& t_;
  const LocalTensor<float> floats_;
  const float padding_;
  Rectangle inside_{};
  int32_t rows_ = 0, columns_ = 0;
};

}  // namespace ascops::windows
