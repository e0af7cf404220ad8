// Convolution with one input channel in each group, and its two gradients. The cube would use one
// row of each fractal, so the vector cores take them, with a channel in each lane.
//
// Build: depthwise_{convolve|correlate}<FLOATS>
// Build: depthwise_convolve_in_place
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
  bool foresees;  // Whether a CPU asks for the next window while it computes.
  bool stream;    // Whether y goes past the cache.
};

namespace depthwise {
namespace {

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

// A tile of `count` channels of y from `first` on, and the window of x that it reads.
struct Item {
  int64_t image;
  int32_t first, count;
  Rectangle tile, window;
};

__aicore__ inline int64_t TilesInAnImage(const DepthwiseTiling& t) {
  return int64_t{CeilDiv(t.y_size[0], t.tile[0])} * CeilDiv(t.y_size[1], t.tile[1]);
}

__attribute__((noinline)) __aicore__ Item ItemAt(const DepthwiseTiling& t, int32_t block,
                                                 int64_t image, int64_t tile) {
  const int32_t first = block * t.staging.lanes, in_a_row = CeilDiv(t.y_size[1], t.tile[1]);
  const int32_t top = tile / in_a_row * t.tile[0], left = tile % in_a_row * t.tile[1];
  const int32_t bottom = Lesser(top + t.tile[0], t.y_size[0]),
                right = Lesser(left + t.tile[1], t.y_size[1]);
  const Axis down(t, 0), across(t, 1);
  const int32_t row = down.Begin(top), column = across.Begin(left);
  return {image,
          first,
          Lesser(t.staging.lanes, t.y_channels - first),
          {top, left, bottom - top, right - left},
          {row, column, down.End(bottom) - row, across.End(right) - column}};
}

__aicore__ inline Item ItemAt(const DepthwiseTiling& t, int64_t index) {
  const int64_t each = TilesInAnImage(t), blocks = CeilDiv(t.y_channels, t.staging.lanes),
                i = index / each;
  // Planes keep their weights for longer so, and pixels their cache lines the other way.
  if (t.planes) return ItemAt(t, i / t.images, i % t.images, index % each);
  return ItemAt(t, i % blocks, i / blocks, index % each);
}

template <typename T>
__aicore__ inline GlobalTensor<T> Result(const DepthwiseTiling& t, GM_ADDR y) {
  GlobalTensor<T> tensor = Global<T>(y);
  if (t.stream) tensor.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
  return tensor;
}

// What a convolution keeps in UB as floats, beside the window.
class Sums {
 public:
  __aicore__ inline Sums(AscendC::TPipe& pipe, const DepthwiseTiling& t)
      : weights(Scratch<float>(pipe, t.taps[0] * t.taps[1] * t.staging.lanes)),
        bias(Scratch<float>(pipe, t.staging.lanes)),
        y(Scratch<float>(pipe, t.staging.staged)),
        convolver(pipe, t.staging.joined),
        t_(t) {}

  // The weights of those filters, and the bias of the channels of y from `first` on.
  template <typename T>
  __aicore__ inline void Load(ImageReader<T>& reader, const GlobalTensor<T>& filter, GM_ADDR biases,
                              const Lanes& filters, int32_t first) {
    if (held_ == filters.first) return;
    if (held_ < 0 && !biases) AscendC::Duplicate(bias, 0.0f, t_.staging.lanes);
    held_ = filters.first;
    const int32_t taps = t_.taps[0] * t_.taps[1];
    const Layout layout(t_.filter_planes, t_.y_channels * filters.step, 1, taps);
    reader.Load(weights, 0, filter, layout, {0, 0, 1, taps}, filters);
    if (!biases) return;
    reader.Load(bias, 0, Global<T>(biases), Layout(false, t_.y_channels, 1, 1), {0, 0, 1, 1},
                {first, filters.count});
  }

  // Computes those outputs into y, with `line` pixels in a row.
  __attribute__((noinline)) __aicore__ void Compute(const Rectangle& outputs, int32_t line,
                                                    const LocalTensor<float>& x,
                                                    const Rectangle& window, int32_t count,
                                                    bool continues) {
    const Axis rows(t_, 0), columns(t_, 1);
    const int32_t lanes = t_.staging.lanes;
    for (int32_t i = 0; i < rows.Phases(outputs.rows); ++i) {
      const Phase down = rows.At(i, outputs.top, outputs.rows, window.top, line * lanes,
                                 window.columns * lanes, t_.taps[1] * lanes);
      for (int32_t j = 0; j < columns.Phases(outputs.columns); ++j) {
        const Phase across =
            columns.At(j, outputs.left, outputs.columns, window.left, lanes, lanes, lanes);
        convolver.Run(Convolver::InUb{y, x, bias, weights, count, continues}, down, across);
      }
    }
  }

  const LocalTensor<float> weights, bias, y;
  Convolver convolver;

 private:
  const DepthwiseTiling& t_;
  int32_t held_ = -1;  // The first filter of the weights.
};

// A lane is a channel of y. With a multiplier, several lanes of the convolution read one channel of
// x, and a lane of the input gradient adds up several, one in each pass.
template <typename T>
__aicore__ inline void Convolve(const DepthwiseTiling& t, const GlobalTensor<T>& x,
                                const GlobalTensor<T>& filter, GM_ADDR bias,
                                const GlobalTensor<T>& y) {
  const int32_t lanes = t.staging.lanes;
  const int32_t passes = t.backward ? t.x_channels / t.y_channels : 1;
  const int32_t repeat = t.backward ? 1 : t.y_channels / t.x_channels;
  const Layout x_layout(t.planes, t.x_channels, t.x_size[0], t.x_size[1]);
  const Layout y_layout(t.planes, t.y_channels, t.y_size[0], t.y_size[1]);
  AscendC::TPipe pipe;
  ImageReader<T> reader(pipe, t.staging);
  ImageWriter<T> writer(pipe, t.staging, y_layout);
  Window window(pipe, t.window, lanes, t.x_size);
  Sums sums(pipe, t);

  const int64_t each = TilesInAnImage(t), blocks = CeilDiv(t.y_channels, lanes);
  const Range share = ShareOf(t.images * blocks * each);
  Item next = ItemAt(t, share.begin);
  for (int64_t i = share.begin + 1; i <= share.end; ++i) {
    const auto [image, first, count, tile, wanted] = next;
    next = ItemAt(t, i);
    if (t.foresees && i < share.end) {
      sums.convolver.input.Expect(
          x[next.image * x_layout.image], x_layout, next.window.Within(t.x_size),
          {next.first * passes, next.count, passes, repeat}, Convolver::Calls(tile, count));
    }
    const int32_t line = writer.Line(tile.columns);
    for (int32_t pass = 0; pass < passes; ++pass) {
      const Lanes filters{first * passes + pass, count, passes};
      sums.Load(reader, filter, bias, filters, first);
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

// For a CPU and float pixels, of which all channels are lanes: each step copies what it needs, and
// its copies join its arithmetic. With no window to hold zeros, the borders leave out taps.
__aicore__ inline void ConvolveInPlace(const DepthwiseTiling& t, const GlobalTensor<float>& x,
                                       const GlobalTensor<float>& filter, GM_ADDR bias,
                                       const GlobalTensor<float>& y) {
  const int32_t lanes = t.y_channels;
  const Layout layout(false, lanes, t.x_size[0], t.x_size[1]);
  const int32_t x_row = layout.row, y_row = t.y_size[1] * lanes;
  AscendC::TPipe pipe;
  ImageReader<float> reader(pipe, t.staging);
  Sums sums(pipe, t);
  sums.Load(reader, filter, bias, {0, lanes}, 0);

  const Axis rows(t, 0), columns(t, 1);
  const Range share = ShareOf(t.images * TilesInAnImage(t));
  for (int64_t index = share.begin; index < share.end; ++index) {
    const Item item = ItemAt(t, index);
    const Rectangle& tile = item.tile;
    if (t.foresees && index + 1 < share.end) {
      const Item next = ItemAt(t, index + 1);
      sums.convolver.input.Expect(x[next.image * layout.image], layout,
                                  next.window.Within(t.x_size), {0, lanes},
                                  Convolver::Calls(tile, lanes));
    }
    const Convolver::InPlace operands{
        y[(item.image * t.y_size[0] + tile.top) * y_row + tile.left * lanes],
        x[item.image * layout.image],
        sums.bias,
        sums.weights,
        lanes,
        false};
    for (int32_t i = 0; i < rows.Phases(tile.rows); ++i) {
      Phase below = rows.At(i, tile.top, tile.rows, 0, y_row, x_row, t.taps[1] * lanes);
      while (below.outputs > 0) {
        const Phase down = below.TakeWithin(t.x_size[0] * x_row);
        for (int32_t j = 0; j < columns.Phases(tile.columns); ++j) {
          Phase beyond = columns.At(j, tile.left, tile.columns, 0, lanes, lanes, lanes);
          while (beyond.outputs > 0) sums.convolver.Run(operands, down, beyond.TakeWithin(x_row));
        }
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
  Correlator correlator(pipe, lanes, t.tile[1], t.staging.joined);
  Totals sums(pipe, taps * lanes);

  const Axis rows(t, 0), columns(t, 1);
  const int64_t each = TilesInAnImage(t), blocks = CeilDiv(t.y_channels, lanes);
  const Range share = ShareOf(t.parts * blocks);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const Range part = PartOf(t.images * each, item / blocks, t.parts);
    sums.Start(taps * lanes);
    Item next = ItemAt(t, item % blocks, part.begin / each, part.begin % each);
    for (int64_t i = part.begin + 1; i <= part.end; ++i) {
      const auto [image, first, count, tile, wanted] = next;
      const Lanes filters{first, count}, channels{first, count, 1, t.y_channels / t.x_channels};
      next = ItemAt(t, item % blocks, i / each, i % each);
      if (t.foresees && i < part.end) {
        const int32_t calls = Correlator::Calls(tile, count, taps);
        correlator.input.Expect(x[next.image * x_layout.image], x_layout,
                                next.window.Within(t.x_size), channels, calls);
        correlator.gradient.Expect(y[next.image * y_layout.image], y_layout, next.tile, filters,
                                   calls);
      }
      const int32_t pitch = tile.columns * lanes;
      const auto pixels =
          window.Load(reader, x[image * x_layout.image], x_layout, wanted, channels);
      reader.Load(gradient, pitch, y[image * y_layout.image], y_layout, tile, filters);
      correlator.Run(sums.Recent(), pixels, gradient, count,
                     rows.At(0, tile.top, tile.rows, wanted.top, pitch, wanted.columns * lanes, 0),
                     columns.At(0, tile.left, tile.columns, wanted.left, lanes, lanes, 0));
      sums.Count();
    }
    const LocalTensor<float> total = sums.Finish();
    Order<HardEvent::V_MTE3>();
    Runs<float>{taps, next.count, lanes, lanes}.Out(parts[item * taps * lanes], total);
    Order<HardEvent::MTE3_V>();
  }
}

}  // namespace
}  // namespace depthwise

// The convolution, or its input gradient.
template <typename T>
__global__ __vector__ void depthwise_convolve(GM_ADDR x, GM_ADDR filter, GM_ADDR bias, GM_ADDR y,
                                              DepthwiseTiling t) {
  depthwise::Convolve(t, Global<T>(x), Global<T>(filter), bias, depthwise::Result<T>(t, y));
}

__global__ __vector__ void depthwise_convolve_in_place(GM_ADDR x, GM_ADDR filter, GM_ADDR bias,
                                                       GM_ADDR y, DepthwiseTiling t) {
  depthwise::ConvolveInPlace(t, Global<float>(x), Global<float>(filter), bias,
                             depthwise::Result<float>(t, y));
}

// Parts of the filter gradient.
template <typename T>
__global__ __vector__ void depthwise_correlate(GM_ADDR x, GM_ADDR out_backprop, GM_ADDR workspace,
                                               DepthwiseTiling t) {
  depthwise::Correlate(t, Global<T>(x), Global<T>(out_backprop), Global<float>(workspace));
}

}  // namespace ascops
