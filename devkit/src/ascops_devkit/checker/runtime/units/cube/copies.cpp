// Copies that change a layout or a type, copies between the cube's memories, and fills.
#include "numbers.h"
#include "units/cube/cube.h"

namespace ascops::checker {
namespace {

constexpr int64_t kMostNzStride = 16384, kSmallC0 = 4;

// `count` elements, which lie `pitch` bytes apart, come to adjoin.
template <typename Element>
void Collect(uint8_t* to, const uint8_t* from, int64_t count, int64_t pitch) {
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * sizeof(Element), from + i * pitch, sizeof(Element));
  }
}

// One row of a strip: `count` elements, and then zeros up to `width` bytes.
void Collect(uint8_t* to, const uint8_t* from, int64_t count, int64_t pitch, int64_t element,
             int64_t width) {
  if (from && pitch == element && count * element == kBlock) {
    return void(std::memcpy(to, from, kBlock));
  }
  std::memset(to, 0, width);
  if (!from) return;
  if (element == 1) Collect<uint8_t>(to, from, count, pitch);
  if (element == 2) Collect<uint16_t>(to, from, count, pitch);
  if (element == 4) Collect<uint32_t>(to, from, count, pitch);
}

}  // namespace

void Cube::CheckRanges(const NzCopy& copy, bool to_l1, int64_t element_bytes) {
  if (copy.by_columns) context_.Need(&Chip::newer_cube, "Dn2NzParams");
  if (copy.small_c0) context_.Need(&Chip::newer_cube, "enableSmallC0");
  const bool wide = to_l1 && chip().newer_cube;
  const int64_t most_stride = wide ? (int64_t{1} << 40) - 1 : UINT16_MAX;
  Require(copy.by_columns ? "dnNum" : "ndNum", copy.matrices, 0, kMostRows);
  Require("nValue", copy.rows, 0, kMostNzStride);
  Require("dValue", copy.columns, 0, copy.small_c0 ? kSmallC0 : wide ? (1 << 21) - 1 : UINT16_MAX);
  RequireStride(copy.by_columns ? "srcDnMatrixStride" : "srcNdMatrixStride", copy.src_matrix_stride,
                copy.matrices, 0, most_stride);
  RequireStride("srcDValue", copy.src_stride, copy.by_columns ? copy.columns : copy.rows, 1,
                most_stride);
  RequireStride("dstNzMatrixStride", copy.dst_matrix_stride, copy.matrices, 0,
                wide    ? UINT32_MAX
                : to_l1 ? kMostNzStride
                        : UINT16_MAX);
  if (copy.matrices > 1) {
    RequireMultiple("dstNzMatrixStride", copy.dst_matrix_stride, kBlock / element_bytes);
  }
  if (copy.small_c0) return;
  RequireStride("dstNzC0Stride", copy.strip_stride, PartsOf(copy.columns * element_bytes, kBlock),
                1, kMostNzStride);
  RequireStride("dstNzNStride", copy.row_stride, copy.rows, 1, kMostNzStride);
}

void Cube::CopyToNz(const Tensor& dst, const Tensor& src, const NzCopy& copy) {
  const bool to_ub = src.is_global && In(dst, Space::kUb) && !copy.by_columns;
  if (!context_.BeginOn(to_ub || !src.is_global ? Kind::kVector : Kind::kCube, "DataCopy",
                        src.is_global ? PIPE_MTE2 : PIPE_MTE3)) {
    return;
  }
  if (!to_ub) RequireIn(dst, "destination", {Space::kL1});
  if (!src.is_global) {
    RequireIn(src, "source", {Space::kUb});
    Require("ndNum, from UB,", copy.matrices, 1, 1);
  }
  // It takes a pair of 4-bit elements as one.
  RequireWidth(dst, "a copy to NZ", {0, 1, 2, 4});
  const int64_t element = dst.element_bytes, c0 = kBlock / element;
  CheckRanges(copy, src.is_global && !to_ub, element);
  if (copy.matrices == 0 || copy.rows == 0 || copy.columns == 0) return;

  const int64_t strips = PartsOf(copy.columns, c0), pitch = copy.src_stride * element;
  const int64_t width = copy.small_c0 ? kSmallC0 * element : kBlock;
  const int64_t down = copy.small_c0 ? width : copy.row_stride * kBlock;
  const int64_t across = copy.strip_stride * kBlock, packed = WholeBlocks(copy.rows * width);
  const Footprint::Step written{copy.matrices, copy.dst_matrix_stride * element};
  const Footprint::Step read{copy.matrices, copy.src_matrix_stride * element};
  const Place to =
      Target(dst,
             copy.small_c0 ? Footprint(0, packed, {written})
                           : Footprint(0, kBlock, {{copy.rows, down}, {strips, across}, written}),
             kBlock);
  const auto [lines, length] =
      copy.by_columns ? std::pair(copy.columns, copy.rows) : std::pair(copy.rows, copy.columns);
  const Place from =
      Source(src, {0, length * element, {{lines, pitch}, read}}, src.is_global ? 1 : kBlock);

  const auto [row_pitch, column_pitch] =
      copy.by_columns ? std::pair(element, pitch) : std::pair(pitch, element);
  for (int64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    const Place first = to + matrix * written.pitch;
    if (copy.small_c0) std::memset(first.data, 0, packed), std::memset(first.origins, 0, packed);
    for (int64_t row = 0; row < copy.rows; ++row) {
      for (int64_t strip = 0; strip < strips; ++strip) {
        const Place out = first + (row * down + strip * across);
        const Place in = from + (matrix * read.pitch + row * row_pitch + strip * c0 * column_pitch);
        const int64_t count = std::min(c0, copy.columns - strip * c0);
        Collect(out.data, in.data, count, column_pitch, element, width);
        Collect(out.origins, in.origins, count, column_pitch, element, width);
      }
    }
  }
}

// Its strips have 16 elements, whatever their type.
void Cube::CopyToNd(const Tensor& dst, const Tensor& src, const NdCopy& copy) {
  if (!context_.BeginOn(Kind::kVector, "DataCopy", PIPE_MTE3)) return;
  RequireIn(src, "source", {Space::kUb});
  if (!chip().newer_cube) RequireWidth(src, "a copy from NZ to ND", {2, 4});
  Require("ndNum", copy.matrices, 0, kMostRows);
  Require("nValue", copy.rows, 1, 8192);
  Require("dValue", copy.columns, 1, 8192);
  RequireMultiple("dValue", copy.columns, kSide);
  RequireStride("srcNdMatrixStride", copy.src_matrix_stride, copy.matrices, 1, 512);
  RequireStride("srcNStride", copy.strip_stride, copy.columns / kSide, 0, 4096);
  if (copy.matrices == 0) return;

  const int64_t element = src.element_bytes, width = kSide * element;
  const Footprint::Step read{copy.matrices, copy.src_matrix_stride * kSide * width};
  const Footprint::Step written{copy.matrices, copy.dst_matrix_stride * element};
  const Footprint::Step strips{copy.columns / kSide, copy.strip_stride * width};
  const int64_t pitch = copy.dst_stride * element;
  const Place from = Source(src, {0, copy.rows * width, {strips, read}}, kBlock);
  const Place to = Target(dst, {0, copy.columns * element, {{copy.rows, pitch}, written}}, element,
                          copies_.UseOfOutput(dst.type));
  for (int64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (int64_t strip = 0; strip < strips.count; ++strip) {
      copies_.Deliver(to + (matrix * written.pitch + strip * width),
                      from + (matrix * read.pitch + strip * strips.pitch),
                      {copy.rows, width, pitch, width});
    }
  }
}

void Cube::CopyBlocks(const Tensor& dst, const Tensor& src, Rows rows, int32_t sub_block) {
  const bool from_ub = In(src, Space::kUb), scales = In(dst, Space::kFixpipe);
  if (!context_.BeginOn(from_ub ? Kind::kVector : Kind::kCube, "DataCopy",
                        from_ub  ? PIPE_MTE3
                        : scales ? PIPE_FIX
                                 : PIPE_MTE1)) {
    return;
  }
  RequireIn(src, "source", {Space::kL1, Space::kUb});
  if (from_ub) RequireIn(dst, "destination", {Space::kL1, Space::kUb});
  if (!from_ub) RequireIn(dst, "destination", {Space::kBias, Space::kFixpipe, Space::kUb});
  if (dst.type != src.type) RequireIn(dst, "destination, to change the type,", {Space::kBias});
  Require("blockCount", rows.count, 0, kMostRows);
  if (rows.count == 0 || rows.bytes == 0) return;
  if (scales) return CopyScales(dst, src, rows);
  if (In(dst, Space::kBias)) return CopyBias(dst, src, rows);

  if (!from_ub) context_.Need(&Chip::newer_cube, "copy from L1 to UB");
  const Place from = Source(src, {0, rows.bytes, {{rows.count, rows.src_pitch}}}, kBlock);
  const Place to =
      Target(dst, {0, rows.bytes, {{rows.count, rows.dst_pitch}}}, kBlock, Use::kWrite, sub_block);
  memory_.Move(to, from, rows);
}

// blockLen measures the source, so a 16-bit one fills twice as much of the table.
void Cube::CopyBias(const Tensor& dst, const Tensor& src, Rows rows) {
  const bool widens = src.type == Type::kHalf || (src.type == Type::kBfloat16 && chip().newer_cube);
  const bool same = dst.type == src.type && (dst.type == Type::kFloat || dst.type == Type::kInt32);
  if (!same && !(widens && dst.type == Type::kFloat)) {
    Fail({"unsupported",
          Text("the bias table of ", platform().name, " takes no ", TypeName(dst.type), " from ",
               TypeName(src.type)),
          "keep the bias in L1 as float, int32_t or half, and in the table with the type of C",
          {Here()}});
  }
  const int64_t scale = rows.counted ? 1 : chip().bias_unit / kBlock, growth = same ? 1 : 2;
  if (!rows.counted && scale == 1) RequireMultiple("blockLen", rows.bytes / kBlock, 2);
  const int64_t bytes = rows.bytes * scale;
  const int64_t src_pitch = bytes + rows.src_pitch - rows.bytes;
  const int64_t dst_pitch = bytes * growth + (rows.dst_pitch - rows.bytes) * scale;
  const Place from = Source(src, {0, bytes, {{rows.count, src_pitch}}}, kBlock, kSumRow);
  const Place to = Target(dst, {0, bytes * growth, {{rows.count, dst_pitch}}}, kSumRow);
  context_.Charge(rows.count * bytes / kBlock);
  for (int64_t row = 0; row < rows.count; ++row) {
    const Place out = to + row * dst_pitch, in = from + row * src_pitch;
    if (same) Carry(out, in, bytes);
    for (int64_t i = 0; !same && i < bytes / 2; ++i) {
      simd::Write(out.data + 4 * i, float(ValueOf(src.type, in.data + 2 * i)));
      std::memset(out.origins + 4 * i, FirstOrigin(in.origins + 2 * i, 2), 4);
    }
  }
}

// Here alone, the gaps of DataCopyParams run from start to start.
void Cube::CopyScales(const Tensor& dst, const Tensor& src, Rows rows) {
  constexpr int64_t kLineOfScales = 128;
  RequireWidth(src, "the Fixpipe buffer", {8});
  const int64_t bytes = rows.counted ? rows.bytes : rows.bytes / kBlock * chip().scales_unit;
  const int64_t src_pitch = rows.counted ? 0 : rows.src_pitch - rows.bytes;
  const int64_t dst_pitch =
      rows.counted ? 0 : (rows.dst_pitch - rows.bytes) * (kLineOfScales / kBlock);
  const Place from = Source(src, {0, bytes, {{rows.count, src_pitch}}}, kBlock, kLineOfScales);
  const Place to = Target(dst, {0, bytes, {{rows.count, dst_pitch}}}, kLineOfScales);
  for (int64_t row = 0; row < rows.count; ++row) {
    Carry(to + row * dst_pitch, from + row * src_pitch, bytes);
  }
}

void Cube::Fill(const Tensor& dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t bits) {
  const bool l1 = In(dst, Space::kL1);
  if (!BeginOnCube("Fill", l1 ? PIPE_MTE2 : PIPE_MTE1)) return;
  RequireIn(dst, "destination", {Space::kL1, Space::kL0a, Space::kL0b});
  if (!l1) context_.Need(&Chip::older_cube, "Fill of L0A or L0B");
  RequireWidth(dst, "Fill", {2, 4});
  Require("repeatTimes", repeats, 0, INT16_MAX);
  Require("blockNum", blocks, 0, INT16_MAX);
  Require("dstGap", gap, 0, INT16_MAX);
  if (repeats == 0 || blocks == 0) return;

  const int64_t unit = l1 ? kBlock : kFractal, bytes = blocks * unit, pitch = bytes + gap * unit;
  const Place to = Target(dst, {0, bytes, {{repeats, pitch}}}, unit);
  const uint32_t word = dst.element_bytes == 2 ? bits * 0x10001 : bits;
  context_.Charge(repeats * bytes / kBlock / 8);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    const Place row = to + repeat * pitch;
    for (int64_t i = 0; i < bytes; i += sizeof(word)) simd::Write(row.data + i, word);
    std::memset(row.origins, 0, bytes);
  }
}

}  // namespace ascops::checker
