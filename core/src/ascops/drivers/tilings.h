// What each driver of the kernel library agrees with its tiling in `ascops.drivers`. Both read this
// file: ascops/tilings.h is a link to it.
#pragma once

#include "kernel_operator.h"

namespace ascops {

// The values that a formula may hold at once, beside its arrays'. A part of a term may take one.
constexpr int32_t kMapValues = 6;
constexpr int32_t kRowValues = 8;       // With a float for each row.
constexpr int32_t kPassValues = 3;      // With a float for each element of a row.
constexpr int32_t kChannelValues = 10;  // With a float for each channel.
// How often one sum or store over a channel's elements may name a Value.
constexpr int32_t kChannelLeaves = 5;
// From here on a CPU adds a plane up in wider steps, and brings its stores in line with the
// cache's.
constexpr int64_t kLongPlane = 512;

// Up to here a repeat is a row, and a vector call takes 64 columns of every row of a tile.
constexpr int32_t kShortRow = 512;

// The rows of a step in a turned tile.
constexpr int32_t kTurnedStep = 32;
// Beside a term's values, that step holds the term and two that it is folded into.
constexpr int32_t kTurnedValues = 6;

// The floats between kept rows. A CPU takes addresses that are a multiple of 4 KiB apart for the
// same.
constexpr int32_t kKeptGap = 320;

struct MapTiling {
  int64_t elements;
  int64_t period;  // Of the RepeatedIn arrays.
  int32_t tile;
  int32_t buffers;
  int32_t parts;  // In the launch that merges sums, the cores of the one before. Else 0.
  bool stream;
};

struct MergeTiling {
  int64_t parts;
  int64_t length;
  int32_t tile;
  int32_t batch;  // The parts that one copy fetches.
  int32_t buffers;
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
  float inverse_count;
  bool turned;  // Whether each row of a tile takes a lane. On `host` it always does.
  bool stream;
};

// An array is [outer, slabs, rows, width], and an element's channel is slab * width + column.
// A channel's positions are its outer * rows elements.
struct ChannelsTiling {
  int64_t outer;
  int64_t slabs;
  int64_t rows;
  int64_t width;
  int64_t channels;  // Those from here on are padding.
  int64_t parts;     // Of the positions, which are cut at multiples of `grain`.
  int64_t grain;
  int64_t period;      // Of the RepeatedIn arrays.
  int64_t group_size;  // The neighbouring channels that form a group.
  int64_t side;        // No block reaches across a multiple of this.
  int64_t pieces;      // The blocks of a group that is too wide for one. Else 1.
  int64_t ahead;       // From an element to its like in the next block, for a CPU to fetch; or 0.
  int32_t each;   // The columns of a channel: 1, unless a row is all the small planes of an image.
  int32_t block;  // The most channels that the formula gets at once.
  int32_t tile;
  int32_t step_rows;  // If the width is over 1, the rows that are taken as one.
  int32_t pitch;      // From one plane to the next in a tile that holds a block's; or 0.
  int32_t spread;     // The floats of room for laying Values out beside the elements.
  int32_t lanes;      // The floats of room for the parts of a pass's sums.
  int32_t buffers;
  int32_t reductions;
  int32_t channel_sums;  // The first of them, which are for each channel and not for each group.
  int32_t stage;  // Two for each sum; then the stores; then the arrays with a number a channel.
  float inverse_count;
  bool stream;
};

// TransDataTo5HD takes this many rows, so a window's lanes come in such groups.
constexpr int32_t kWindowLanes = 16;
// In a CPU's step. With one tap's weights, so many pixels fill 16 registers of 8 floats.
constexpr int32_t kWindowStepPixels = 7;
constexpr int32_t kWindowStepTaps = 5;

// Pairs are for the height and the width. x is what is read, and y what is cut into tiles.
struct WindowsTiling {
  int64_t images;
  int32_t x_channels;
  int32_t y_channels;
  int32_t x_size[2];
  int32_t y_size[2];
  int32_t taps[2];
  int32_t stride[2];
  int32_t dilation[2];
  int32_t before[2];
  int32_t period[2];   // Going backward: from a tap that reaches an output to the next.
  int32_t lanes;       // The channels of a pixel in UB.
  int32_t tile[2];     // The outputs that share a patch.
  int32_t chunk_rows;  // Of those, the rows that are computed and then stored.
  int32_t patch;       // Its floats; 0 if x is read where it lies.
  int32_t staged;      // The elements of each buffer between UB's images and global memory.
  int32_t buffers;
  int32_t parts;  // Of each tap's sum.
  bool planes;
  bool tap_planes;
  bool backward;
  bool joined;    // For a CPU, where nothing is gained by a copy beside a vector call.
  bool foresees;  // Whether a CPU asks for the next patch while it computes.
  bool stream;
};

// The elements of each buffer of a Cube.
struct CubeTiling {
  int32_t left_l1;
  int32_t left_l0;
  int32_t right_l1;
  int32_t right_l0;
  int32_t sums;
  int32_t bias;  // 0 for none.
  int32_t buffers;
};

}  // namespace ascops
