// y[filter, (channel, tap)] = out_backprop[filter, pixel] x img2col(x)[pixel, (channel, tap)].
//
// Build: filter_gradient_{products|relay}<FLOATS>
// Build for AVX-512 too.
#include "../_shared/window.h"
#include "relay.h"

namespace ascops {

// Few channels would leave most of a strip empty. Then each row of outputs counts as an image,
// whose channels are the rows of x that it reads, and whose rows are the real channels.
struct Fold {
  int32_t fold_rows;  // Of outputs; 0 for no folding.
  int32_t fold_height;
  int32_t fold_stride;
  int32_t fold_before;
};

// Pairs are for the height and the width. Pitches are as in CorrelationTiling. y is out_backprop.
struct FilterGradientTiling {
  CubeTiling cube;
  Fold fold;
  int64_t x_pitch[5];
  int64_t y_pitch[5];
  int64_t filter_pitch;    // In the sums.
  int64_t first_image[2];  // In x and in out_backprop.
  int64_t images;
  int32_t groups;
  int32_t channels;  // Of a group, as are the filters.
  int32_t filters;
  int32_t x_size[2];
  int32_t y_size[2];
  int32_t taps[2];
  int32_t stride[2];
  int32_t dilation[2];
  int32_t before[2];
  int32_t tile[2];  // The pixels of one product.
  // A block of sums stays in L0C. It has one strip of channels unless it has all the taps, and one
  // row of taps unless it has whole rows. So its columns are neighbours in `sums`.
  int32_t block_filters;
  int32_t block_channels;
  int32_t block_taps[2];
  int32_t parts;  // Among which the tiles are shared.
  int32_t run;    // The tiles after which the block leaves L0C, so that no sum there gets long.
  bool adds;      // To what an earlier launch left in `sums`.
  bool rounds;    // Then `sums` has the inputs' type.
};

namespace {

template <typename T>
class FilterGradient {
 public:
  __aicore__ inline FilterGradient(AscendC::TPipe& pipe, const FilterGradientTiling& t, GM_ADDR x,
                                   GM_ADDR out_backprop, GM_ADDR sums)
      : t_(t),
        cube_(pipe, t.cube),
        x_(Global<T>(x)[t.first_image[0] * t.x_pitch[kImageAxis]]),
        out_(Global<T>(out_backprop)[t.first_image[1] * t.y_pitch[kImageAxis]]),
        sums_(sums) {}

  __aicore__ inline void Run() {
    const int64_t counts[] = {CeilDiv(t_.taps[1], t_.block_taps[1]),
                              CeilDiv(t_.taps[0], t_.block_taps[0]),
                              CeilDiv(t_.channels, t_.block_channels),
                              CeilDiv(t_.filters, t_.block_filters),
                              t_.groups,
                              t_.parts};
    int64_t blocks = 1;
    for (const int64_t count : counts) blocks *= count;
    const Range share = ShareOf(blocks);
    for (int64_t block = share.begin; block < share.end; ++block) {
      int32_t at[6];
      for (int64_t i = 0, rest = block; i < 6; rest /= counts[i++]) at[i] = rest % counts[i];
      Compute(at[5], at[4], at[3] * t_.block_filters, at[2] * t_.block_channels,
              at[1] * t_.block_taps[0], at[0] * t_.block_taps[1]);
    }
  }

 private:
  // Where an image begins, and those of a block's channels that it has.
  struct Image {
    int64_t x, out;
    int32_t skipped, channels;
  };

  __aicore__ inline Image ImageAt(int64_t index, int32_t channels) const {
    const Fold& fold = t_.fold;
    if (fold.fold_rows == 0)
      return {index * t_.x_pitch[kImageAxis], index * t_.y_pitch[kImageAxis], 0, channels};
    // The top rows come last, so that each part begins with sums for all the channels.
    const int64_t images = t_.images / fold.fold_rows, image = index % images;
    const int32_t row = fold.fold_rows - 1 - index / images,
                  top = row * fold.fold_stride - fold.fold_before;
    const int32_t skipped = top < 0 ? -top : 0;
    return {image * t_.x_pitch[kImageAxis] + (top + skipped) * t_.x_pitch[kChannelAxis],
            image * t_.y_pitch[kImageAxis] + row * t_.y_pitch[0], skipped,
            Lesser(channels, fold.fold_height - top) - skipped};
  }

  __aicore__ inline void Compute(int64_t part, int64_t group, int32_t filter, int32_t channel,
                                 int32_t row_tap, int32_t column_tap) {
    const Walk down = WalkAlong(t_, 0).Part(0, t_.y_size[0], row_tap, t_.block_taps[0]);
    const Walk across = WalkAlong(t_, 1).Part(0, t_.y_size[1], column_tap, t_.block_taps[1]);
    const int32_t m = Lesser(t_.block_filters, t_.filters - filter);
    const int32_t channels = Lesser(t_.block_channels, t_.channels - channel);
    const int64_t taps = t_.taps[0] * t_.taps[1];
    const int32_t n = taps == 1 ? channels : Pitch<T>(channels) * down.taps * across.taps;
    const auto x = x_[group * t_.x_pitch[kGroupAxis] + channel * t_.x_pitch[kChannelAxis]];
    const auto out = out_[group * t_.y_pitch[kGroupAxis] + filter * t_.y_pitch[kChannelAxis]];
    const int64_t start = ((part * t_.groups + group) * t_.filters + filter) * t_.filter_pitch +
                          channel * taps + (row_tap * t_.taps[1] + column_tap) * kStrip<T>;

    const int64_t in_a_row = CeilDiv(across.outputs, t_.tile[1]);
    const int64_t each = CeilDiv(down.outputs, t_.tile[0]) * in_a_row;
    const Range tiles = PartOf(t_.images * each, part, t_.parts);
    for (int64_t first = tiles.begin, i = first; first < tiles.end; first = i) {
      const int32_t skipped = ImageAt(first / each, channels).skipped;
      cube_.Begin();
      for (; i < Lesser(first + t_.run, tiles.end); ++i) {
        const Image image = ImageAt(i / each, channels);
        if (image.skipped != skipped) break;
        const int32_t top = i % each / in_a_row * t_.tile[0], left = i % in_a_row * t_.tile[1];
        const Walk rows = down.Part(top, t_.tile[0], 0, down.taps);
        const Walk columns = across.Part(left, t_.tile[1], 0, across.taps);
        const int32_t k = rows.outputs * columns.outputs;
        cube_.right.Unfold(LoadWindow(cube_.right.Stage(), x[image.x], image.channels,
                                      t_.x_pitch[kChannelAxis], rows, columns));
        const int64_t corner = image.out + top * t_.y_pitch[0] + left * t_.y_pitch[1];
        const Matrix gradient{m, k, t_.y_pitch[kChannelAxis], t_.y_pitch[1]};
        LoadMatrix(cube_.left.Stage(), out[corner], gradient, m);
        cube_.left.Unfold(PlainRows<T>(m, Pitch<T>(k)));
        cube_.Multiply(m, n, k, i == first);
      }
      // A strip was loaded from its first channel in the image on, so its sums lie too far left.
      Store(start + skipped, Matrix{m, n - skipped, t_.filter_pitch, 1},
            t_.adds || first > tiles.begin);
    }
  }

  // One core owns the block, so the order of the additions is fixed.
  __aicore__ inline void Store(int64_t start, const Matrix& block, bool adds) {
    const LocalTensor<float> sums = cube_.Sums();
    if (adds) AscendC::SetAtomicAdd<float>();
    if (!kIsFloat<T> && t_.rounds) {
      StoreMatrix(Global<T>(sums_)[start], sums, block, block.rows);
    } else {
      StoreMatrix(Global<float>(sums_)[start], sums, block, block.rows);
    }
    if (adds) AscendC::SetAtomicNone();
    cube_.End();
  }

  const FilterGradientTiling& t_;
  Cube<T> cube_;
  const GlobalTensor<T> x_, out_;
  GM_ADDR sums_;
};

}  // namespace

// `sums` is laid out as RelayTiling says. With one tap and one part, it may be the result itself.
template <typename T>
__global__ __cube__ void filter_gradient_products(GM_ADDR x, GM_ADDR out_backprop, GM_ADDR sums,
                                                  FilterGradientTiling t) {
  AscendC::TPipe pipe;
  FilterGradient<T>(pipe, t, x, out_backprop, sums).Run();
}

template <typename T>
__global__ __vector__ void filter_gradient_relay(GM_ADDR workspace, GM_ADDR y, RelayTiling t) {
  Relay<T>(t, workspace, y);
}

}  // namespace ascops
