// What each driver of the kernel library agrees with its tiling in `ascops.drivers`. Both read this
// file: ascops/tilings.h is a link to it.
#pragma once

#include "kernel_operator.h"

namespace ascops {

// The values that a formula may hold at once, beside its arrays'. A part of a term may take one.
constexpr int32_t kMapValues = 6;
constexpr int32_t kRowValues = 8;   // With a float for each row.
constexpr int32_t kPassValues = 3;  // With a float for each element of a row.

// Up to here a repeat is a row, and a vector call takes 64 columns of every row of a tile.
constexpr int32_t kShortRow = 512;

struct MapTiling {
  int64_t elements;
  int32_t tile;
  int32_t buffers;
  int32_t parts;  // In the launch that merges sums, the cores of the one before. Else 0.
  bool stream;
};

struct RowsTiling {
  int64_t rows;
  int64_t cols;
  int64_t inner_rows;  // A strided array's rows come in runs of this many, inner_stride apart.
  int64_t inner_stride;
  int64_t outer_stride;
  int64_t segment;  // The columns that a core takes of a row.
  int64_t groups;   // Of rows. Each has its own column sums.
  int32_t tile;
  int32_t tile_rows;  // 0 if rows do not lie whole in a tile.
  int32_t buffers;
  int32_t reductions;  // The most that the formula makes of a row.
  int32_t stage;       // Two for each reduction; then the stores; then the merge of column sums.
  float inverse_cols;
  bool stream;
};

}  // namespace ascops
