// grad_x: each tap's gradient, added to the float32 sums of its four pixels.
//
// Any number of taps may fall on one pixel. So beside the sums lies `lost`, of the same shape, for
// what the additions to a busy pixel round away.
#pragma once

#include "../_shared/sampling.h"

namespace ascops::sampling {

// The terms that a core adds to a pixel of its own before it starts to compensate.
constexpr int32_t kPlainTerms = 1024;

// Adds a tap's gradient to four different pixels, reading it once.
template <typename T>
__simt_callee__ inline void AddToFour(__gm__ float* __restrict__ a, __gm__ float* __restrict__ b,
                                      __gm__ float* __restrict__ c, __gm__ float* __restrict__ d,
                                      const float* factors, const __gm__ T* __restrict__ samples,
                                      int32_t count) {
  for (int32_t i = 0; i < count; ++i) {
    const float sample = AsFloat(samples[i]);
    a[i] += factors[0] * sample;
    b[i] += factors[1] * sample;
    c[i] += factors[2] * sample;
    d[i] += factors[3] * sample;
  }
}

// `terms` counts what the pixel has had, so that most pixels never touch `lost`.
template <typename T>
__simt_callee__ inline void AddToOwn(__gm__ float* __restrict__ sums,
                                     __gm__ float* __restrict__ lost,
                                     __gm__ int32_t* __restrict__ terms, float factor,
                                     const __gm__ T* __restrict__ samples, int32_t count) {
  const int32_t had = *terms;
  *terms = min(had + 1, kPlainTerms + 1);
  if (had < kPlainTerms) {
    for (int32_t c = 0; c < count; ++c) sums[c] += factor * AsFloat(samples[c]);
    return;
  }
  for (int32_t c = 0; had == kPlainTerms && c < count; ++c) lost[c] = 0.0f;
  for (int32_t c = 0; c < count; ++c) {
    const float term = factor * AsFloat(samples[c]) + lost[c];
    lost[c] = Lost(sums[c], term);
    sums[c] += term;
  }
}

// Only a term far below the sum loses more than its own last bits. What such terms lose goes back
// into the sum once it is worth a few of the sum's.
__simt_callee__ inline void AddToShared(__gm__ float* sum, __gm__ float* lost, float term) {
  const float before = asc_atomic_add(sum, term);
  if (!(fabsf(before) > 64.0f * fabsf(term)) || term == 0.0f) return;
  if (fabsf(asc_atomic_add(lost, Lost(before, term))) > 0x1p-21f * fabsf(before)) {
    const float back = asc_atomic_exch(lost, 0.0f);
    asc_atomic_add(lost, Lost(asc_atomic_add(sum, back), back));
  }
}

// Adds the block's taps to the sums, as other cores add theirs. Threads lie along the channels in x
// and the columns in y.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void ScatterAtomically(
    SharedTiling t, SharedTable table, const __gm__ T* __restrict__ grad, __gm__ float* sums,
    __gm__ float* lost) {
  const __ubuf__ RowBlock& block = table->block;
  for (int32_t column = threadIdx.y; column < block.columns; column += int32_t(blockDim.y)) {
    for (int32_t k = 0, entry = column; k < block.taps; ++k, entry += block.columns) {
      if (!Hits(table, entry)) continue;
      const __gm__ T* const samples = grad + (table->sample[k] + column * t->column_step);
      for (int32_t i = 0; i < 4; ++i) {
        const int64_t at =
            ImageOf(t, table) + table->channel[k] + Corner(t, table, entry, i / 2, i % 2);
        const float factor = table->planes[kPlaneMask][entry] * Weight(table, entry, i / 2, i % 2);
        for (int32_t c = threadIdx.x; c < t->group_channels; c += int32_t(blockDim.x)) {
          AddToShared(sums + at + c, lost + at + c, factor * AsFloat(samples[c]));
        }
      }
    }
  }
}

// Adds the block's taps to those rows of the sums, which its one thread owns. `counts` has an
// element for each group of each pixel.
template <typename T>
__simt_vf__ __launch_bounds__(kMostThreads) inline void ScatterToRows(
    SharedTiling t, SharedTable table, const __gm__ T* __restrict__ grad,
    __gm__ float* __restrict__ sums, __gm__ float* __restrict__ lost,
    __gm__ int32_t* __restrict__ counts, int32_t first_row, int32_t end_row) {
  const int32_t columns = table->block.columns, taps = table->block.taps;
  const int32_t channels = t->group_channels;
  const int64_t groups = t->channels / channels, line = t->width * groups;
  sums += ImageOf(t, table);
  lost += ImageOf(t, table);
  counts += table->block.image * t->height * line;
  for (int32_t column = 0; column < columns; ++column) {
    for (int32_t k = 0, entry = column; k < taps; ++k, entry += columns) {
      const int32_t top = table->rows.pixel[0][entry], bottom = table->rows.pixel[1][entry];
      if (bottom < first_row || top >= end_row || !Hits(table, entry)) continue;
      const __gm__ T* const samples = grad + (table->sample[k] + column * t->column_step);
      float factors[4];
      for (int32_t i = 0; i < 4; ++i) {
        factors[i] = table->planes[kPlaneMask][entry] * Weight(table, entry, i / 2, i % 2);
      }
      // These count groups of channels, as `counts` does.
      const int32_t left = table->columns.pixel[0][entry], right = table->columns.pixel[1][entry];
      const int64_t first = top * line + left * groups + table->group[k];
      if (top != bottom && left != right && top >= first_row && bottom < end_row) {
        __gm__ int32_t* const terms = counts + first;
        static_assert((kPlainTerms & (kPlainTerms - 1)) == 0, "one OR compares all four counts");
        if ((terms[0] | terms[groups] | terms[line] | terms[line + groups]) < kPlainTerms) {
          for (int32_t i = 0; i < 4; ++i) ++terms[i / 2 * line + i % 2 * groups];
          __gm__ float* const above = sums + first * channels;
          __gm__ float* const below = above + line * channels;
          AddToFour(above, above + groups * channels, below, below + groups * channels, factors,
                    samples, channels);
          continue;
        }
      }
      for (int32_t i = top < first_row ? 2 : 0, end = bottom < end_row ? 4 : 2; i < end; ++i) {
        const int64_t at = first + i / 2 * (bottom - top) * line + i % 2 * (right - left) * groups;
        AddToOwn(sums + at * channels, lost + at * channels, counts + at, factors[i], samples,
                 channels);
      }
    }
  }
}

}  // namespace ascops::sampling
