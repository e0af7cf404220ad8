// Adds up the parts of a filter gradient, and lays the sum out as the filter is.
#pragma once

#include "ascops/sums.h"
#include "ascops/tiles.h"

namespace ascops {

// The parts are [part, filter, strip of channels, tap, channel]. Triples are for the filters, the
// channels and the taps. A tile has whole strips, and only one unless it has all the taps.
struct RelayTiling {
  int64_t pitch[3];  // In the result.
  int64_t filter_floats;
  int32_t size[3];
  int32_t tile[3];
  int32_t order[3];  // The result's axes, from the outermost, which is not the channels.
  int32_t parts;
  int32_t strip;
  // If not 0, a filter is [channel, column tap, row tap] with so many column taps, and a strip of
  // row taps for each. A tile then has whole filters.
  int32_t folded;
  int32_t buffers;
};

// Gives the sums of one tile at a time.
class PartSums {
 public:
  __aicore__ inline PartSums(AscendC::TPipe& pipe, const RelayTiling& t, GM_ADDR parts)
      : t_(t),
        parts_(Global<float>(parts)),
        row_(t.tile[1] * (t.folded ? t.folded * t.strip : t.tile[2])),
        sums_(pipe, t.parts == 1 ? 8 : t.tile[0] * row_) {
    pipe.InitBuffer(queue_, t.buffers, t.tile[0] * row_ * sizeof(float));
  }

  // Where element `index` along an axis lies in a tile.
  __aicore__ inline int32_t Offset(int32_t axis, int32_t index) const {
    if (axis == 0) return index * row_;
    if (t_.folded) {
      return axis == 1 ? index * t_.folded * t_.strip
                       : index % t_.folded * t_.strip + index / t_.folded;
    }
    if (axis == 2) return index * t_.strip;
    return index / t_.strip * t_.tile[2] * t_.strip + index % t_.strip;
  }

  // They are ready for vector calls, until Release.
  __attribute__((noinline)) __aicore__ LocalTensor<float> Take(const int32_t (&first)[3],
                                                               const int32_t (&count)[3]) {
    if (t_.parts == 1) return fetched_ = Fetch(0, first, count);
    AscendC::PipeBarrier<PIPE_V>();
    sums_.Start(count[0] * row_);
    for (int32_t part = 0; part < t_.parts; ++part) {
      LocalTensor<float> term = Fetch(part, first, count);
      sums_.AddTerm(term);
      queue_.FreeTensor(term);
    }
    const LocalTensor<float> sums = sums_.Finish();
    AscendC::PipeBarrier<PIPE_V>();
    return sums;
  }

  __aicore__ inline void Release() {
    if (t_.parts == 1) queue_.FreeTensor(fetched_);
  }

 private:
  __aicore__ inline LocalTensor<float> Fetch(int64_t part, const int32_t (&first)[3],
                                             const int32_t (&count)[3]) {
    const int64_t taps = t_.size[2], filter = t_.filter_floats;
    const int32_t run = t_.folded ? row_ : CeilDiv(count[1], t_.strip) * count[2] * t_.strip;
    const int64_t start = (part * t_.size[0] + first[0]) * filter + first[1] * taps;
    const int64_t gap = count[0] > 1 ? filter - run : 0;
    const AscendC::DataCopyExtParams params(count[0], run * sizeof(float), gap * sizeof(float),
                                            (row_ - run) / 8, 0);
    const LocalTensor<float> tile = queue_.AllocTensor<float>();
    AscendC::DataCopyPad(tile, parts_[start + first[2] * t_.strip], params,
                         AscendC::DataCopyPadExtParams<float>());
    queue_.EnQue(tile);
    return queue_.DeQue<float>();
  }

  const RelayTiling& t_;
  const GlobalTensor<float> parts_;
  const int32_t row_;
  Totals sums_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
  LocalTensor<float> fetched_;
};

// For each place along the outermost axis, one Gather picks the tile's lines along the innermost.
template <typename T>
__aicore__ inline void Relay(const RelayTiling& t, GM_ADDR parts, GM_ADDR y) {
  const int32_t outer = t.order[0], middle = t.order[1], inner = t.order[2];
  const bool whole = t.tile[inner] >= t.size[inner];  // Then the lines leave as one.
  const int32_t line = whole ? t.size[inner] : Pitch<T>(t.tile[inner]);
  AscendC::TPipe pipe;
  PartSums sums(pipe, t, parts);
  TileWriter<T> writer(pipe, y, t.tile[middle] * line, t.buffers);
  const LocalTensor<uint32_t> picks = Scratch<uint32_t>(pipe, t.tile[middle] * line);
  for (int32_t j = 0; j < line; ++j) {
    picks.SetValue(j, j < t.tile[inner] ? sums.Offset(inner, j) * sizeof(float) : 0);
  }
  for (int32_t i = 1; i < t.tile[middle]; ++i) {
    const uint32_t start = sums.Offset(middle, i) * sizeof(float);
    for (int32_t j = 0; j < line; ++j) picks.SetValue(i * line + j, start + picks.GetValue(j));
  }
  Order<HardEvent::S_V>();

  int64_t tiles[3];
  for (int32_t axis = 0; axis < 3; ++axis) tiles[axis] = CeilDiv(t.size[axis], t.tile[axis]);
  const Range share = ShareOf(tiles[0] * tiles[1] * tiles[2]);
  for (int64_t item = share.begin; item < share.end; ++item) {
    int32_t first[3], count[3];
    int64_t start = 0;
    for (int64_t axis = 2, rest = item; axis >= 0; rest /= tiles[axis--]) {
      first[axis] = rest % tiles[axis] * t.tile[axis];
      count[axis] = Lesser(t.tile[axis], t.size[axis] - first[axis]);
      start += first[axis] * t.pitch[axis];
    }
    const LocalTensor<float> tile = sums.Take(first, count);
    // Lines that are shorter than the others lie closer in UB, so each then goes by itself.
    const bool together = whole || Pitch<T>(count[inner]) == line;
    const int32_t lines = together ? count[middle] : 1, picked = (lines - 1) * line + count[inner];
    for (int32_t i = 0; i < count[outer]; ++i) {
      for (int32_t j = 0; j < count[middle]; j += lines) {
        AscendC::Gather(writer.Begin(), tile, picks[j * line],
                        sums.Offset(outer, i) * sizeof(float), picked);
        const int64_t at = start + i * t.pitch[outer] + j * t.pitch[middle];
        if (whole) {
          writer.Store(at, picked);
        } else {
          writer.Store(at, count[inner], lines, t.pitch[middle] - count[inner]);
        }
      }
    }
    sums.Release();
  }
}

}  // namespace ascops
