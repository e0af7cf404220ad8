// y = (x - mean) * factor + offset, with factor = scale / sqrt(variance + epsilon).
// The mean is not folded into the offset: that would cancel digits when it is large.
//
// Build: bn_infer_{channels_first|stepped_planes|channels_last}<FLOATS>
#include "channels.h"

namespace ascops {

using namespace AscendC;

// x is [outer, groups, rows, width], and an element's channel is group * width + column.
struct BNInferTiling {
  int64_t outer;
  int64_t groups;
  int64_t rows;
  int64_t width;
  int64_t channels;  // Those from here on are padding.
  int32_t span;      // The length of each parameter's buffer.
  int32_t step_rows;
  int32_t tile;
  int32_t buffers;
  float epsilon;
  bool stream;
};

namespace {

// Fills `buffer` up to `length` with copies of its first `width` elements.
__aicore__ inline void Repeat(const LocalTensor<uint32_t>& buffer, int32_t width, int32_t length) {
  int32_t filled = width;
  while (filled % 8 != 0 && filled < length) filled += width;
  if (filled > width) {  // The vector pipe can start only at a block.
    Order<HardEvent::V_S>();
    for (int32_t i = width; i < filled; ++i) buffer.SetValue(i, buffer.GetValue(i - width));
    Order<HardEvent::S_V>();
  }
  for (; filled < length; filled *= 2) {
    DataCopy(buffer[filled], buffer, Pitch<uint32_t>(Lesser(filled, length - filled)));
    PipeBarrier<PIPE_V>();
  }
}

// Elements of one channel.
template <typename T>
struct Plane {
  __aicore__ inline void Step(int64_t at, int32_t count) { Step(at, count, count); }

  __aicore__ inline void Step(int64_t at, int32_t count, int32_t stored, bool gained = false) {
    channel.Apply(y_out.Begin(), x_in, at, count, gained);
    y_out.Store(at, stored);
  }

  TileReader<T> x_in;
  TileWriter<T> y_out;
  Channel channel{};
};

template <typename T>
__aicore__ inline void Place(const LocalTensor<T>& ys, Temporary& result, const Channel& channel,
                             TileReader<T>& x_in, int64_t at, int32_t count, bool gained) {
  const auto wide = result.Take();
  PipeBarrier<PIPE_V>();
  channel.Apply(wide, x_in, at, count, gained);
  PipeBarrier<PIPE_V>();
  Narrow(ys, wide, count);
  result.Drop(wide);
}

// Elements from `start` on, in the order of the loaded parameters.
template <typename T>
struct Run {
  __aicore__ inline void Step(int64_t at, int32_t count) { Step(at, count, count); }

  __aicore__ inline void Step(int64_t at, int32_t count, int32_t stored, bool padded = false,
                              bool gained = false) {
    const auto xs = x_in.Load(start + at, count);
    if (gained) {
      Mul(xs, xs, loaded.gain[at], count);
      PipeBarrier<PIPE_V>();
    }
    const auto ys = y_out.Begin();
    Sub(ys, xs, loaded.mean[at], count);
    x_in.Release();
    PipeBarrier<PIPE_V>();
    FusedMulAdd(ys, loaded.factor[at], loaded.offset[at], count);
    if (padded) {  // By bits, since padding may hold NaN, which no arithmetic clears.
      const auto bits = ys.template ReinterpretCast<uint16_t>();
      PipeBarrier<PIPE_V>();
      And(bits, bits, loaded.spare[at].template ReinterpretCast<uint16_t>(), 2 * count);
    }
    y_out.Store(start + at, stored);
  }

  TileReader<T> x_in;
  TileWriter<T> y_out;
  Channels& loaded;
  int64_t start = 0;
};

}  // namespace

// Width is 1: each run of `rows` elements has one channel.
template <typename T>
__global__ __vector__ void bn_infer_channels_first(GM_ADDR x, GM_ADDR scale, GM_ADDR offset,
                                                   GM_ADDR mean, GM_ADDR variance, GM_ADDR y,
                                                   BNInferTiling t) {
  TPipe pipe;
  Channels loaded(pipe, scale, offset, mean, variance, t.span, t.epsilon);
  Plane<T> work{{pipe, x, t.tile, t.buffers}, {pipe, y, t.tile, t.buffers, t.stream}};
  Range window{0, 0};

  const Range share = ShareOf(t.outer * t.groups * t.rows, t.tile);
  int64_t plane = share.begin / t.rows, channel = plane % t.groups;
  for (int64_t at = share.begin; at < share.end; ++plane) {
    loaded.Reach(window, channel, t.channels);
    work.channel = loaded.At(channel - window.begin);
    const int64_t end = Lesser((plane + 1) * t.rows, share.end);
    if (loaded.gained) {
      for (; at < end; at += t.tile) {
        const int32_t count = Lesser<int64_t>(t.tile, end - at);
        work.Step(at, count, count, true);
      }
    } else {
      ForEachTile(work, at, end, t.tile, share.end);
    }
    at = end;
    channel = channel + 1 < t.groups ? channel + 1 : 0;
  }
}

// The same where planes are short, so that a copy of one would be mostly start-up. A tile is the
// planes of `span` channels, and each vector call takes 64 elements of every plane.
template <typename T>
__global__ __vector__ void bn_infer_short_planes(GM_ADDR x, GM_ADDR scale, GM_ADDR offset,
                                                 GM_ADDR mean, GM_ADDR variance, GM_ADDR y,
                                                 BNInferTiling t) {
  TPipe pipe;
  Channels loaded(pipe, scale, offset, mean, variance, t.span, t.epsilon);
  TileReader<T> x_in(pipe, x, t.tile, t.buffers);
  TileWriter<T> y_out(pipe, y, t.tile, t.buffers, t.stream);
  const int32_t plane = t.rows, blocks = 8 * Pitch<float>(t.span);
  const auto means = Scratch<float>(pipe, blocks), factors = Scratch<float>(pipe, blocks),
             offsets = Scratch<float>(pipe, blocks), gains = Scratch<float>(pipe, blocks);
  const uint8_t step = Pitch<T>(plane) / 8;

  const Range share = ShareOf(CeilDiv<int64_t>(t.channels, t.span) * t.outer);
  for (int64_t item = share.begin; item < share.end; ++item) {
    const int64_t first = item / t.outer * t.span, image = item % t.outer;
    const int32_t planes = Lesser<int64_t>(t.span, t.channels - first);
    if (item == share.begin || image == 0) {
      loaded.Load(first, planes);
      if (loaded.gained) Brcb(gains, loaded.gain, CeilDiv(planes, 8), {1, 8});
      Brcb(means, loaded.mean, CeilDiv(planes, 8), {1, 8});
      Brcb(factors, loaded.factor, CeilDiv(planes, 8), {1, 8});
      Brcb(offsets, loaded.offset, CeilDiv(planes, 8), {1, 8});
      PipeBarrier<PIPE_V>();
    }
    const int64_t start = (image * t.channels + first) * plane;
    const auto xs = x_in.Load(start, plane, planes);
    const auto ys = y_out.Begin();
    for (int32_t at = 0; at < plane; at += kRepeatFloats) {
      const int32_t lanes = Lesser(plane - at, kRepeatFloats);
      if (loaded.gained) {
        Mul(xs[at], xs[at], gains, lanes, planes, {1, 1, 0, step, step, 1});
        PipeBarrier<PIPE_V>();
      }
      Sub(ys[at], xs[at], means, lanes, planes, {1, 1, 0, step, step, 1});
      PipeBarrier<PIPE_V>();
      FusedMulAdd(ys[at], factors, offsets, lanes, planes, {1, 0, 0, step, 1, 1});
    }
    x_in.Release();
    y_out.Store(start, plane, planes);
  }
}

// Planes shorter than a repeat, on a CPU, where a whole step is the cheapest there is. Each runs on
// into the next plane, whose own step then replaces that part, and one copy takes `step_rows`
// planes out.
template <typename T>
__global__ __vector__ void bn_infer_stepped_planes(GM_ADDR x, GM_ADDR scale, GM_ADDR offset,
                                                   GM_ADDR mean, GM_ADDR variance, GM_ADDR y,
                                                   BNInferTiling t) {
  TPipe pipe;
  Channels loaded(pipe, scale, offset, mean, variance, t.span, t.epsilon);
  TileReader<T> x_in(pipe, x, kRepeatFloats, t.buffers);
  Temporary result;
  result.Init(pipe, kRepeatFloats);
  const auto ys = Scratch<T>(pipe, t.tile);
  const int32_t plane = t.rows, pitch = Pitch<T>(plane);

  const Range share = ShareOf(t.outer * t.channels);
  Range window{0, 0};
  for (int64_t next = share.begin, channel = next % t.channels; next < share.end;) {
    loaded.Reach(window, channel, t.channels);
    const int32_t planes =
        Lesser<int64_t>(t.step_rows, Lesser(window.end - channel, share.end - next));
    const int64_t start = next * plane;
    for (int32_t i = 0; i < planes; ++i) {
      const Channel each = loaded.At(channel + i - window.begin);
      const int64_t at = start + i * plane;
      if (!loaded.gained && at + kRepeatFloats <= share.end * plane) {
        Place(ys[i * pitch], result, each, x_in, at, kRepeatFloats, false);
      } else {
        Place(ys[i * pitch], result, each, x_in, at, plane, loaded.gained);
      }
    }
    Order<HardEvent::V_MTE3>();
    CopyOut(Global<T>(y)[start], ys, plane, planes);
    Order<HardEvent::MTE3_V>();
    next += planes;
    channel = channel + planes < t.channels ? channel + planes : 0;
  }
}

// A step is `step_rows` whole rows, taken as one against repeated parameters, or else `span`
// columns of one row. All the steps that use the same parameters come together.
template <typename T>
__global__ __vector__ void bn_infer_channels_last(GM_ADDR x, GM_ADDR scale, GM_ADDR offset,
                                                  GM_ADDR mean, GM_ADDR variance, GM_ADDR y,
                                                  BNInferTiling t) {
  TPipe pipe;
  Channels loaded(pipe, scale, offset, mean, variance, t.span, t.epsilon);
  Run<T> work{{pipe, x, t.tile, t.buffers}, {pipe, y, t.tile, t.buffers, t.stream}, loaded};
  int64_t loaded_first = -1;

  const int64_t parts = CeilDiv<int64_t>(t.width, t.span);
  const int64_t steps = CeilDiv<int64_t>(t.rows, t.step_rows);
  const Range share = ShareOf(t.groups * parts * t.outer * steps);
  for (int64_t step = share.begin; step < share.end;) {
    const int64_t block = step / steps, run = block / t.outer;
    const int64_t group = run / parts, column = run % parts * t.span;
    const int64_t first = group * t.width + column;
    const int32_t width = Lesser<int64_t>(t.span, t.width - column);
    const bool padded = first + width > t.channels;
    if (first != loaded_first) {
      const int32_t length = width * t.step_rows;
      if (padded) {
        loaded.LoadPadded(first, first < t.channels ? t.channels - first : 0, width);
        Repeat(loaded.spare.ReinterpretCast<uint32_t>(), width, length);
      } else {
        loaded.Load(first, width);
      }
      if (loaded.gained) Repeat(loaded.gain.ReinterpretCast<uint32_t>(), width, length);
      Repeat(loaded.mean.ReinterpretCast<uint32_t>(), width, length);
      Repeat(loaded.factor.ReinterpretCast<uint32_t>(), width, length);
      Repeat(loaded.offset.ReinterpretCast<uint32_t>(), width, length);
      loaded_first = first;
    }

    const int64_t origin = (block % t.outer * t.groups + group) * t.rows * t.width + column;
    for (const int64_t end = Lesser((block + 1) * steps, share.end); step < end; ++step) {
      const int64_t row = (step - block * steps) * t.step_rows;
      work.start = origin + row * t.width;
      const int64_t count = width * Lesser<int64_t>(t.step_rows, t.rows - row);
      if (padded || loaded.gained) {
        for (int64_t at = 0; at < count; at += t.tile) {
          const int32_t part = Lesser<int64_t>(t.tile, count - at);
          work.Step(at, part, part, padded, loaded.gained);
        }
      } else {
        const bool next_is_ours = parts == 1 && step + 1 < end && row + 2 * t.step_rows <= t.rows;
        ForEachTile(work, 0, count, t.tile, next_is_ours ? 2 * count : count);
      }
    }
  }
}

}  // namespace ascops
