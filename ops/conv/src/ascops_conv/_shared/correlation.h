// y[pixels, filters] = bias + img2col(x)[pixels, k] x weights[k, filters], on the cube. A
// convolution is one such correlation, and its input gradient is several.
//
// A tile is a rectangle of one image's outputs. A chunk is a part of k: some channels by a
// rectangle of taps. The sums of a run of tiles stay in L0C while the chunks pass, so each chunk of
// weights is loaded once for the run, and y is rounded once.
#pragma once

#include "window.h"

namespace ascops {

// Pairs are for the height and the width. Pitches count elements.
struct CorrelationTiling {
  CubeTiling cube;
  int64_t x_pitch[5];  // To the next row, column, channel, group and image.
  int64_t y_pitch[5];
  int64_t weight_pitch[5];  // To the next row, column, channel, group and filter.
  int64_t images;
  int32_t groups;
  int32_t channels;  // Of x, in a group.
  int32_t filters;   // The channels of y, in a group.
  int32_t x_size[2];
  int32_t y_size[2];
  int32_t taps[2];  // These four are the convolution's, in either direction.
  int32_t stride[2];
  int32_t dilation[2];
  int32_t before[2];
  int32_t tile[2];
  int32_t chunk_taps[2];
  int32_t chunk_channels;
  int32_t block_filters;  // In one product.
  int32_t run;            // Of tiles.
  int32_t staged_taps;    // A filter's taps, if they lie side by side and are loaded so. Else 0.
  int32_t folded_axis;    // Whose taps stand in for channels, or -1. See conv2d_v2.
  int32_t planes;         // What then stands in for its taps.
};

// Along one axis of the weights.
struct TapRange {
  int64_t start, pitch;
  int32_t count;
};

// The places of a rectangle of taps, row by row. It then starts again, `period` further on.
struct TapCursor {
  __aicore__ inline int64_t Next() {
    const int64_t place = rows.start + row * rows.pitch + columns.start + column * columns.pitch;
    if (++column == columns.count) column = 0, ++row;
    if (row == rows.count) row = 0, rows.start += period;
    return place;
  }

  TapRange rows, columns;
  int32_t period;
  int32_t row = 0, column = 0;
};

// A walk over x, with the places of its outputs in y and of its taps in the weights.
struct Side {
  __aicore__ inline TapRange Taps(int32_t first, int32_t most) const {
    return {weight_start + first * weight_pitch, weight_pitch, Lesser(most, walk.taps - first)};
  }

  Walk walk;
  int64_t y_start, y_pitch;
  int64_t weight_start, weight_pitch;
};

template <typename T>
class Correlation {
 public:
  __aicore__ inline Correlation(AscendC::TPipe& pipe, const CorrelationTiling& t, GM_ADDR x,
                                GM_ADDR weights, GM_ADDR bias, GM_ADDR y)
      : t_(t),
        cube_(pipe, t.cube),
        x_(Global<T>(x)),
        weights_(Global<T>(weights)),
        y_(Global<T>(y)),
        bias_(Global<float>(bias)) {}

  // Computes this core's share of these outputs. With no channels, they are the bias alone.
  __aicore__ inline void Compute(const Side& down, const Side& across, int32_t channels) {
    down_ = down;
    across_ = across;
    channels_ = channels;
    tiles_across_ = CeilDiv(across.walk.outputs, t_.tile[1]);
    image_tiles_ = int64_t{tiles_across_} * CeilDiv(down.walk.outputs, t_.tile[0]);
    const int64_t tiles = t_.images * image_tiles_;
    const int32_t blocks = CeilDiv(t_.filters, t_.block_filters);
    const Range share = ShareOf(tiles * blocks * t_.groups);
    for (int64_t at = share.begin; at < share.end;) {
      const int64_t block = at / tiles, end = Lesser(share.end, (block + 1) * tiles);
      group_ = block / blocks;
      filter_ = block % blocks * t_.block_filters;
      ComputeBlock({at - block * tiles, end - block * tiles});
      at = end;
    }
  }

 private:
  struct Tile {
    int64_t image;
    int32_t row, column;
  };

  struct Chunk {
    int32_t channel, row, column;  // The first channel and tap.
  };

  // Some tiles of one block of filters.
  __aicore__ inline void ComputeBlock(Range tiles) {
    n_ = Lesser(t_.block_filters, t_.filters - filter_);
    if (t_.cube.bias) cube_.SetBias(bias_[group_ * t_.filters + filter_], n_);
    const bool one_chunk = IsEnd(After(Chunk{0, 0, 0}));
    const int32_t run = one_chunk ? 1 : t_.run;
    const int32_t slot = WholeFractals(t_.tile[0] * t_.tile[1]) * WholeFractals(n_);
    for (int64_t first = tiles.begin; first < tiles.end; first += run) {
      const int32_t count = Lesser<int64_t>(run, tiles.end - first);
      cube_.Begin();
      Chunk chunk{0, 0, 0};
      do {
        if (!one_chunk || first == tiles.begin) LoadWeights(chunk);
        for (int32_t i = 0; i < count; ++i) Accumulate(TileAt(first + i), chunk, i * slot);
        chunk = After(chunk);
      } while (!IsEnd(chunk));
      const LocalTensor<float> sums = cube_.Sums();
      for (int32_t i = 0; i < count; ++i) Store(TileAt(first + i), sums[i * slot]);
      cube_.End();
    }
  }

  __aicore__ inline Tile TileAt(int64_t number) const {
    const int64_t place = number % image_tiles_;
    return {number / image_tiles_, int32_t(place / tiles_across_) * t_.tile[0],
            int32_t(place % tiles_across_) * t_.tile[1]};
  }

  __aicore__ inline Chunk After(Chunk chunk) const {
    if ((chunk.column += t_.chunk_taps[1]) < across_.walk.taps) return chunk;
    if ((chunk.row += t_.chunk_taps[0]) < down_.walk.taps) return {chunk.channel, chunk.row, 0};
    return {chunk.channel + t_.chunk_channels, 0, 0};
  }

  __aicore__ inline bool IsEnd(const Chunk& chunk) const { return chunk.channel >= channels_; }

  // In img2col's order: [strip of channels, row tap, column tap], each a strip of the n filters.
  __aicore__ inline void LoadWeights(const Chunk& chunk) {
    const int32_t tap_rows = WholeFractals(n_);
    const LocalTensor<T> l1 = cube_.right.Stage();
    if (channels_ == 0) {
      ClearStrips(l1, 1, tap_rows);
      return cube_.right.Move(n_, k_ = 1);
    }
    const int64_t* const pitch = t_.weight_pitch;
    const GlobalTensor<T> weights =
        weights_[group_ * pitch[kGroupAxis] + filter_ * pitch[kFilterAxis] +
                 chunk.channel * pitch[kChannelAxis]];
    const int32_t channels = Lesser(t_.chunk_channels, channels_ - chunk.channel);
    TapCursor cursor{down_.Taps(chunk.row, t_.chunk_taps[0]),
                     across_.Taps(chunk.column, t_.chunk_taps[1]), t_.staged_taps};
    const int32_t taps = cursor.rows.count * cursor.columns.count;
    k_ = (taps - 1) * Pitch<T>(channels) + channels;
    if (t_.staged_taps) {
      // Where taps lie side by side, a filter is a matrix. All come in, and L0B picks its own.
      LoadMatrix(l1, weights, Matrix{t_.staged_taps, channels, 1, pitch[kChannelAxis]},
                 t_.staged_taps * tap_rows, Series{n_, pitch[kFilterAxis], 1, tap_rows});
      return cube_.right.Move(n_, k_, cursor);
    }
    for (int32_t i = 0; i < taps; ++i) {
      LoadMatrix(l1[i * tap_rows * kStrip<T>], weights[cursor.Next()],
                 Matrix{n_, channels, pitch[kFilterAxis], pitch[kChannelAxis]}, taps * tap_rows);
    }
    cube_.right.Move(n_, k_);
  }

  __aicore__ inline void Accumulate(const Tile& tile, const Chunk& chunk, int32_t at) {
    const Walk down = down_.walk.Part(tile.row, t_.tile[0], chunk.row, t_.chunk_taps[0]);
    const Walk across = across_.walk.Part(tile.column, t_.tile[1], chunk.column, t_.chunk_taps[1]);
    const int32_t m = down.outputs * across.outputs;
    const LocalTensor<T> l1 = cube_.left.Stage();
    if (channels_ == 0) {
      ClearStrips(l1, 1, m);
      cube_.left.Unfold(PlainRows<T>(m, kStrip<T>));
    } else {
      const int64_t pitch = t_.x_pitch[kChannelAxis];
      const int64_t start = tile.image * t_.x_pitch[kImageAxis] + group_ * t_.x_pitch[kGroupAxis] +
                            chunk.channel * pitch;
      const int32_t channels = Lesser(t_.chunk_channels, channels_ - chunk.channel);
      cube_.left.Unfold(LoadWindow(l1, x_[start], channels, pitch, down, across));
    }
    cube_.Multiply(m, n_, k_, chunk.channel + chunk.row + chunk.column == 0, at);
  }

  __aicore__ inline void Store(const Tile& tile, const LocalTensor<float>& sums) {
    const int32_t rows = Lesser(t_.tile[0], down_.walk.outputs - tile.row);
    const int32_t columns = Lesser(t_.tile[1], across_.walk.outputs - tile.column);
    const int64_t pitch = t_.y_pitch[kChannelAxis];
    const int64_t start = tile.image * t_.y_pitch[kImageAxis] + group_ * t_.y_pitch[kGroupAxis] +
                          filter_ * pitch + down_.y_start + across_.y_start +
                          tile.row * down_.y_pitch + tile.column * across_.y_pitch;
    const int32_t joined = columns * across_.y_pitch == down_.y_pitch ? rows : 1;
    for (int32_t row = 0; row < rows; row += joined) {
      StoreMatrix(y_[start + row * down_.y_pitch], sums[row * columns * 16],
                  Matrix{joined * columns, n_, across_.y_pitch, pitch}, rows * columns);
    }
  }

  const CorrelationTiling& t_;
  Cube<T> cube_;
  GlobalTensor<T> x_, weights_, y_;
  GlobalTensor<float> bias_;
  Side down_, across_;
  int32_t channels_;
  int32_t tiles_across_;
  int64_t image_tiles_;
  int32_t group_, filter_;  // The block in hand.
  int32_t n_ = 0, k_ = 0;   // Of the weights in L0B.
};

}  // namespace ascops
