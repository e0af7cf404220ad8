// Where a deformable convolution's taps fall: what the operator and its gradient share.
//
// A tap is one (group, i, j) of an output pixel's window, and a block is some taps of some pixels
// of one output row. Kernels take a block at a time: they fill a table in UB, with their threads
// along the row, and then work through it with their threads along the channels.
//
// Coordinates within an image fit 32 bits, which the shape rules ensure; every offset has 64.
#pragma once

#include "ascops/simt.h"

namespace ascops {

struct SamplingTiling {
  int64_t images;
  // Where the x shifts, the y shifts and the masks lie: their first element, and the steps from
  // image to image, row to row, column to column and tap to tap.
  int64_t planes[15];
  int64_t column_step;  // In y and its gradient: from one column's samples to the next one's,
  int64_t i_step;       // and from one row of a window to the next.
  int64_t row_blocks;
  int32_t block_columns;
  int32_t block_taps;
  int32_t height;
  int32_t width;
  int32_t out_height;
  int32_t out_width;
  int32_t kernel[2];  // Each pair is for the height and the width.
  int32_t stride[2];
  int32_t dilation[2];
  int32_t before[2];
  int32_t channels;
  int32_t group_channels;
  int32_t taps;
  int32_t bands;  // The parts into which cores that own rows of grad_x cut an image.
  int32_t threads_x;
  int32_t threads_y;
};

namespace sampling {

using SharedTiling = const __ubuf__ SamplingTiling* __restrict__;

// A block's columns times its taps are at most 512. The padding keeps arrays off the same cache
// sets.
constexpr int32_t kRoom = 512 + 16;

// For each entry, the two pixels around its coordinate along one axis.
//
// Where one lies outside the image, both name the other, with half its weight each. No work then
// needs a case for the edges, and a weight of 0 never meets an infinity that does not count.
struct Neighbours {
  int32_t pixel[2][kRoom];
  float weight[2][kRoom];
  float slope[2][kRoom];  // The weights' derivatives; 0 if neither pixel is inside.
};

enum Plane { kPlaneX, kPlaneY, kPlaneMask };

struct RowBlock {
  int64_t line;  // The output row, counted through all images.
  int64_t image;
  int32_t row;
  int32_t first_column;
  int32_t columns;
  int32_t first_tap;
  int32_t taps;
};

// The entry of a block's k-th tap and c-th column is k * columns + c.
struct Table {
  RowBlock block;
  Neighbours rows;
  Neighbours columns;
  float planes[3][kRoom];
  int32_t group[kRoom];    // For each tap: its group,
  int32_t channel[kRoom];  // where its channels start in a pixel of x,
  int64_t sample[kRoom];   // and in y or its gradient, for the block's first column.
};

using SharedTable = const __ubuf__ Table* __restrict__;

// A block with several columns has all the taps, so blocks come in the order of their taps.
__simt_vf__ __launch_bounds__(kMostThreads) inline void Choose(SharedTiling t,
                                                               __ubuf__ Table* __restrict__ table,
                                                               int64_t index) {
  if (threadIdx.x + threadIdx.y > 0) return;
  const int64_t line = index / t->row_blocks, in_row = index % t->row_blocks;
  const int32_t parts = (t->taps - 1) / t->block_taps + 1;
  const int32_t column = in_row / parts * t->block_columns, tap = in_row % parts * t->block_taps;
  // A struct cannot be written to UB whole.
  table->block.line = line;
  table->block.image = line / t->out_height;
  table->block.row = line % t->out_height;
  table->block.first_column = column;
  table->block.columns = min(t->block_columns, t->out_width - column);
  table->block.first_tap = tap;
  table->block.taps = min(t->block_taps, t->taps - tap);
}

// Threads lie along the columns in x and the taps in y, here and in Place. Kernels share one copy.
template <typename T>
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Fetch(
    SharedTiling t, __ubuf__ Table* __restrict__ table, const __gm__ T* __restrict__ shifts,
    const __gm__ T* __restrict__ masks) {
  const __ubuf__ RowBlock& block = table->block;
  if (int32_t(threadIdx.x) >= block.columns) return;
  for (int32_t plane = kPlaneX; plane <= kPlaneMask; ++plane) {
    const __ubuf__ int64_t* const steps = t->planes + 5 * plane;
    const __gm__ T* const first = (plane == kPlaneMask ? masks : shifts) +
                                  (steps[0] + block.image * steps[1] + block.row * steps[2] +
                                   block.first_column * steps[3] + block.first_tap * steps[4]);
    for (int32_t k = threadIdx.y; k < block.taps; k += int32_t(blockDim.y)) {
      for (int32_t c = threadIdx.x; c < block.columns; c += int32_t(blockDim.x)) {
        table->planes[plane][k * block.columns + c] = AsFloat(first[c * steps[3] + k * steps[4]]);
      }
    }
  }
}

// Moves an entry from its place in an ordinary convolution, which is in pixel[0].
// The shift is split before the origin is added, so the fraction keeps its bits in a large image.
__simt_callee__ inline void Shift(__ubuf__ Neighbours* axis, int32_t entry, float shift,
                                  int32_t size) {
  constexpr float kFar = 1 << 30;  // Outside any image. NaN goes there too.
  const float bounded = fmaxf(fminf(shift, kFar), -kFar);
  const float whole = floorf(bounded), fraction = bounded - whole;
  // Just below 0 the fraction is rounded, and what it lost is most of the other weight.
  const float rest = (1.0f - fraction) - (bounded - (whole + fraction));
  const int32_t low = axis->pixel[0][entry] + int32_t(whole);
  // A coordinate of exactly -1 is outside the image, and so has no neighbour in it.
  const float lower = int32_t((low >= 0) & (low < size));
  const float higher = int32_t((low + (fraction > 0.0f) >= 0) & (low < size - 1));
  // The part of a pixel's weight that moves to the other side.
  const float moved = 0.5f - 0.5f * lower * higher, kept = 1.0f - moved;
  axis->pixel[0][entry] = min(max(low, 0), size - 1);
  axis->pixel[1][entry] = min(max(low + 1, 0), size - 1);
  axis->weight[0][entry] = kept * lower * rest + moved * higher * fraction;
  axis->weight[1][entry] = kept * higher * fraction + moved * lower * rest;
  axis->slope[0][entry] = moved * higher - kept * lower;
  axis->slope[1][entry] = kept * higher - moved * lower;
}

__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Place(
    SharedTiling t, __ubuf__ Table* __restrict__ table) {
  const __ubuf__ RowBlock& block = table->block;
  const int64_t samples =
      block.line * t->out_width * t->taps * t->group_channels + block.first_column * t->column_step;
  for (int32_t k = threadIdx.y; k < block.taps; k += int32_t(blockDim.y)) {
    if (int32_t(threadIdx.x) >= block.columns) break;
    const int32_t tap = block.first_tap + k, j = tap % t->kernel[1];
    const int32_t i = tap / t->kernel[1] % t->kernel[0];
    const int32_t group = tap / t->kernel[1] / t->kernel[0];
    const int32_t channel = group * t->group_channels;
    if (threadIdx.x == 0) {
      table->group[k] = group;
      table->channel[k] = channel;
      table->sample[k] = samples + i * t->i_step + int64_t{j} * t->channels + channel;
    }
    const int32_t y = block.row * t->stride[0] - t->before[0] + i * t->dilation[0];
    const int32_t x = block.first_column * t->stride[1] - t->before[1] + j * t->dilation[1];
    for (int32_t c = threadIdx.x; c < block.columns; c += int32_t(blockDim.x)) {
      table->rows.pixel[0][k * block.columns + c] = y;
      table->columns.pixel[0][k * block.columns + c] = x + c * t->stride[1];
    }
  }
  asc_syncthreads();
  const int32_t thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
  for (int32_t entry = thread; entry < block.taps * block.columns; entry += threads) {
    Shift(&table->rows, entry, table->planes[kPlaneY][entry], t->height);
    Shift(&table->columns, entry, table->planes[kPlaneX][entry], t->width);
  }
}

// This core's part of all images' blocks.
__aicore__ inline Range ShareOfBlocks(const SamplingTiling& t) {
  return ShareOf(t.images * t.out_height * t.row_blocks);
}

// Fills the table for each block from shifts and masks of type T, and then runs the thread function
// on the tiling, the table and the arguments.
template <typename T, auto function, typename... Argument>
__aicore__ inline void ForEachBlock(const SamplingTiling& t, Range blocks, GM_ADDR shifts,
                                    GM_ADDR masks, Argument... arguments) {
  AscendC::TPipe pipe;
  // A thread function takes no struct, so the tiling follows the table in UB.
  constexpr int32_t kTable = sizeof(Table) / 4, kTiling = sizeof(t) / 4;
  const auto words = Scratch<int32_t>(pipe, kTable + kTiling);
  for (int32_t i = 0; i < kTiling; ++i) {
    words.SetValue(kTable + i, reinterpret_cast<const int32_t*>(&t)[i]);
  }
  Order<HardEvent::S_V>();
  const auto table = (__ubuf__ Table*)Pointer(words);
  const auto tiling = (const __ubuf__ SamplingTiling*)(table + 1);
  const dim3 threads(t.threads_x, t.threads_y);
  for (int64_t index = blocks.begin; index < blocks.end; ++index) {
    RunThreads<Choose>(threads, tiling, table, index);
    RunThreads<Fetch<T>>(threads, tiling, table, (__gm__ T*)shifts, (__gm__ T*)masks);
    RunThreads<Place>(threads, tiling, table);
    RunThreads<function>(threads, tiling, table, arguments...);
  }
}

// A tap that misses the image samples 0 and has no gradient.
__simt_callee__ inline bool Hits(SharedTable table, int32_t entry) {
  return table->rows.slope[1][entry] * table->columns.slope[1][entry] != 0.0f;
}

// Where the block's image starts in x or its gradient.
__simt_callee__ inline int64_t ImageOf(SharedTiling t, SharedTable table) {
  return table->block.image * t->height * t->width * t->channels;
}

// From there to the entry's pixel in row `a` and column `b`, each 0 or 1.
__simt_callee__ inline int64_t Corner(SharedTiling t, SharedTable table, int32_t entry, int32_t a,
                                      int32_t b) {
  return table->rows.pixel[a][entry] * (int64_t{t->width} * t->channels) +
         table->columns.pixel[b][entry] * int64_t{t->channels};
}

__simt_callee__ inline float Weight(SharedTable table, int32_t entry, int32_t a, int32_t b) {
  return table->rows.weight[a][entry] * table->columns.weight[b][entry];
}

// What sum + term rounds away, if the term is the smaller. An infinite sum loses nothing.
__simt_callee__ inline float Lost(float sum, float term) {
  const float lost = term - ((sum + term) - sum);
  return fabsf(lost) < Infinity() ? lost : 0.0f;
}

}  // namespace sampling
}  // namespace ascops
