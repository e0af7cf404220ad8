// Convolution with one input channel in each group, and its two gradients. The cube would use one
// row of each fractal, so the vector cores take them, with a channel in each lane.
//
// Build: depthwise_{convolve|correlate}<FLOATS>
#include "ascops/sums.h"
#include "images.h"
#include "products.h"

namespace ascops {

using depthwise::StagingTiling;

// Pairs are for the height and the width. For the input gradient, x is out_backprop.
struct DepthwiseTiling {
  StagingTiling staging;
  int64_t images;
  int32_t x_channels;
  int32_t y_channels;
  int32_t x_size[2];
  int32_t y_size[2];
  int32_t taps[2];
  int32_t stride[2];
  int32_t dilation[2];
  int32_t before[2];
  int32_t period[2];   // Of the input gradient: from a tap that reaches an output to the next.
  int32_t tile[2];     // The outputs that share a window.
  int32_t chunk_rows;  // Of those, the rows that are computed and then stored.
  int32_t window;      // Its floats.
  int32_t parts;       // Of the filter gradient's sums.
  bool planes;
  bool filter_planes;
  bool backward;
};

namespace depthwise {
namespace {

// The tiles of all images, in order.
class Tiles {
 public:
  __aicore__ inline explicit Tiles(const DepthwiseTiling& t)
      : t_(t), across_(CeilDiv(t.y_size[1], t.tile[1])) {}

  __aicore__ inline int64_t InAnImage() const {
    return across_ * CeilDiv(t_.y_size[0], t_.tile[0]);
  }

  __aicore__ inline Rectangle At(int64_t tile) const {
    const int32_t top = tile / across_ * t_.tile[0], left = tile % across_ * t_.tile[1];
    return {top, left, Lesser(t_.tile[0], t_.y_size[0] - top),
            Lesser(t_.tile[1], t_.y_size[1] - left)};
  }

 private:
  const DepthwiseTiling& t_;
  const int64_t across_;
};

// The height or the width.
class Axis {
 public:
  __aicore__ inline Axis(const DepthwiseTiling& t, int32_t axis)
      : taps_(t.taps[axis]),
        stride_(t.stride[axis]),
        dilation_(t.dilation[axis]),
        before_(t.before[axis]),
        period_(t.period[axis]),
        backward_(t.backward) {}

  // The first position of x that output `at` or a later one reads.
  __aicore__ inline int32_t Begin(int32_t at) const {
    if (!backward_) return at * stride_ - before_;
    const int32_t reach = at + before_ - (taps_ - 1) * dilation_;
    return reach > 0 ? CeilDiv(reach, stride_) : reach / stride_;
  }

  // The one after the last that those before output `at` read.
  __aicore__ inline int32_t End(int32_t at) const {
    if (backward_) return (at - 1 + before_) / stride_ + 1;
    return (at - 1) * stride_ - before_ + (taps_ - 1) * dilation_ + 1;
  }

  // In the input gradient, only outputs that lie a stride apart have the same taps. So no zeros
  // are put between the pixels of x, where they would meet the weights.
  __aicore__ inline int32_t Phases(int32_t outputs) const {
    return backward_ ? Lesser(stride_, outputs) : 1;
  }

  // Of the outputs from `first` on, in a window from `begin` on. The last three arguments are the
  // floats from one position to the next.
  __aicore__ inline Phase At(int32_t phase, int32_t first, int32_t outputs, int32_t begin,
                             int32_t y, int32_t x, int32_t weight) const {
    if (!backward_) {
      const int32_t start = Begin(first) - begin;
      return {outputs, 0, y, start * x, stride_ * x, taps_, dilation_ * x, 0, weight};
    }
    int32_t tap = 0, reach = first + phase + before_;
    for (; tap < taps_ && reach % stride_ != 0; ++tap) reach -= dilation_;
    return {CeilDiv(outputs - phase, stride_),
            phase * y,
            stride_ * y,
            (reach / stride_ - begin) * x,
            x,
            CeilDiv(taps_ - tap, period_),
            -(period_ * dilation_ / stride_) * x,
            tap * weight,
            period_ * weight};
  }

 private:
  const int32_t taps_, stride_, dilation_, before_, period_;
  const bool backward_;
};

__aicore__ inline Rectangle WindowOf(const DepthwiseTiling& t, const Rectangle& tile) {
  const Axis down(t, 0), across(t, 1);
  const int32_t top = down.Begin(tile.top), left = across.Begin(tile.left);
  return {top, left, down.End(tile.top + tile.rows) - top,
          across.End(tile.left + tile.columns) - left};
}

// What a convolution keeps in UB as floats, beside the window.
class Sums {
 public:
  __aicore__ inline Sums(AscendC::TPipe& pipe, const DepthwiseTiling& t)
      : weights(Scratch<float>(pipe, t.taps[0] * t.taps[1] * t.staging.lanes)),
        bias(Scratch<float>(pipe, t.staging.lanes)),
        y(Scratch<float>(pipe, t.staging.staged)),
        t_(t),
        convolver_(pipe, t.staging.joined) {}

  // Computes those outputs into y, with `line` pixels in a row.
  __attribute__((noinline)) __aicore__ void Compute(const Rectangle& outputs, int32_t line,
                                                    const LocalTensor<float>& x,
                                                    const Rectangle& window, int32_t count,
                                                    bool continues) const {
    const Axis rows(t_, 0), columns(t_, 1);
    const int32_t lanes = t_.staging.lanes;
    for (int32_t i = 0; i < rows.Phases(outputs.rows); ++i) {
      const Phase down = rows.At(i, outputs.top, outputs.rows, window.top, line * lanes,
                                 window.columns * lanes, t_.taps[1] * lanes);
      for (int32_t j = 0; j < columns.Phases(outputs.columns); ++j) {
        const Phase across =
            columns.At(j, outputs.left, outputs.columns, window.left, lanes, lanes, lanes);
        convolver_.Run(y, bias, continues, x, weights, count, down, across);
      }
    }
  }

  const LocalTensor<float> weights, bias, y;

 private:
  const DepthwiseTiling& t_;
  const Convolver convolver_;
};

// A lane is a channel of y. With a multiplier, several lanes of the convolution read one channel of
// x, and a lane of the input gradient adds up several, one in each pass.
template <typename T>
__aicore__ inline void Convolve(const DepthwiseTiling& t, const GlobalTensor<T>& x,
                                const GlobalTensor<T>& filter, GM_ADDR bias,
                                const GlobalTensor<T>& y) {
  const int32_t lanes = t.staging.lanes, taps = t.taps[0] * t.taps[1];
  const int32_t passes = t.backward ? t.x_channels / t.y_channels : 1;
  const int32_t repeat = t.backward ? 1 : t.y_channels / t.x_channels;
  const Layout x_layout(t.planes, t.x_channels, t.x_size[0], t.x_size[1]);
  const Layout y_layout(t.planes, t.y_channels, t.y_size[0], t.y_size[1]);
  const Layout filter_layout(t.filter_planes, t.y_channels * passes, 1, taps);
  AscendC::TPipe pipe;
  ImageReader<T> reader(pipe, t.staging);
  ImageWriter<T> writer(pipe, t.staging, y_layout);
  Window window(pipe, t.window, lanes, t.x_size);
  const Sums sums(pipe, t);
  if (!bias) AscendC::Duplicate(sums.bias, 0.0f, lanes);

  const Tiles tiles(t);
  const int64_t each = tiles.InAnImage(), blocks = CeilDiv(t.y_channels, lanes);
  const Range share = ShareOf(t.images * blocks * each);
  int32_t held = -1;  // The first filter of the weights in UB.
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t image = item / (blocks * each);
    const int32_t first = item / each % blocks * lanes, count = Lesser(lanes, t.y_channels - first);
    const Rectangle tile = tiles.At(item % each), wanted = WindowOf(t, tile);
    const int32_t line = writer.Line(tile.columns);
    for (int32_t pass = 0; pass < passes; ++pass) {
      const Lanes filters{first * passes + pass, count, passes};
      if (held != filters.first) {
        held = filters.first;
        reader.Load(sums.weights, 0, filter, filter_layout, {0, 0, 1, taps}, filters);
        if (bias && pass == 0) {
          const Layout one(false, t.y_channels, 1, 1);
          reader.Load(sums.bias, 0, Global<T>(bias), one, {0, 0, 1, 1}, {first, count});
        }
      }
      const auto pixels = window.Load(reader, x[image * x_layout.image], x_layout, wanted,
                                      {filters.first, count, passes, repeat});
      for (int32_t row = 0; row < tile.rows; row += t.chunk_rows) {
        const Rectangle chunk{tile.top + row, tile.left, Lesser(t.chunk_rows, tile.rows - row),
                              tile.columns};
        sums.Compute(chunk, line, pixels, wanted, count, pass > 0);
        if (pass == passes - 1)
          writer.Store(y[image * y_layout.image], chunk, first, count, sums.y);
      }
    }
  }
}

// A lane is a filter. `parts` is [part, block of lanes, tap, lane].
template <typename T>
__aicore__ inline void Correlate(const DepthwiseTiling& t, const GlobalTensor<T>& x,
                                 const GlobalTensor<T>& y, const GlobalTensor<float>& parts) {
  const int32_t lanes = t.staging.lanes, taps = t.taps[0] * t.taps[1];
  const Layout x_layout(t.planes, t.x_channels, t.x_size[0], t.x_size[1]);
  const Layout y_layout(t.planes, t.y_channels, t.y_size[0], t.y_size[1]);
  AscendC::TPipe pipe;
  ImageReader<T> reader(pipe, t.staging);
  Window window(pipe, t.window, lanes, t.x_size);
  const auto gradient = Scratch<float>(pipe, t.tile[0] * t.tile[1] * lanes);
  const Correlator correlator(pipe, lanes, t.tile[1], t.staging.joined);
  Totals sums(pipe, taps * lanes);

  const Tiles tiles(t);
  const Axis rows(t, 0), columns(t, 1);
  const int64_t each = tiles.InAnImage(), blocks = CeilDiv(t.y_channels, lanes);
  const Range share = ShareOf(t.parts * blocks);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int32_t first = item % blocks * lanes, count = Lesser(lanes, t.y_channels - first);
    const Range part = PartOf(t.images * each, item / blocks, t.parts);
    sums.Start(taps * lanes);
    for (int64_t i = part.begin; i < part.end; ++i) {
      const Rectangle tile = tiles.At(i % each), wanted = WindowOf(t, tile);
      const int32_t pitch = tile.columns * lanes;
      const auto pixels = window.Load(reader, x[i / each * x_layout.image], x_layout, wanted,
                                      {first, count, 1, t.y_channels / t.x_channels});
      reader.Load(gradient, pitch, y[i / each * y_layout.image], y_layout, tile, {first, count});
      correlator.Run(sums.Recent(), pixels, gradient, count,
                     rows.At(0, tile.top, tile.rows, wanted.top, pitch, wanted.columns * lanes, 0),
                     columns.At(0, tile.left, tile.columns, wanted.left, lanes, lanes, 0));
      sums.Count();
    }
    const LocalTensor<float> total = sums.Finish();
    Order<HardEvent::V_MTE3>();
    Runs<float>{taps, count, lanes, lanes}.Out(parts[item * taps * lanes], total);
    Order<HardEvent::MTE3_V>();
  }
}

}  // namespace
}  // namespace depthwise

// The convolution, or its input gradient.
template <typename T>
__global__ __vector__ void depthwise_convolve(GM_ADDR x, GM_ADDR filter, GM_ADDR bias, GM_ADDR y,
                                              DepthwiseTiling t) {
  depthwise::Convolve(t, Global<T>(x), Global<T>(filter), bias, Global<T>(y));
}

// Parts of the filter gradient.
template <typename T>
__global__ __vector__ void depthwise_correlate(GM_ADDR x, GM_ADDR out_backprop, GM_ADDR workspace,
                                               DepthwiseTiling t) {
  depthwise::Correlate(t, Global<T>(x), Global<T>(out_backprop), Global<float>(workspace));
}

}  // namespace ascops
