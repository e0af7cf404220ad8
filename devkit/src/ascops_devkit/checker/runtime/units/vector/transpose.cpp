// Transposes and interleaving.
#include "units/vector/vector.h"

namespace ascops::checker {

Vector::Stretch Vector::TouchStretch(LocalView tensor, int64_t bytes, Use use, int64_t alignment) {
  const Place place = memory_.Locate(tensor, bytes, alignment);
  order_.Touch(place, bytes, use);
  return {place, bytes};
}

void Vector::CheckApart(const Stretch& dst, const Stretch& other, const char* how) {
  if (std::max(dst.data, other.data) >= std::min(dst.data + dst.bytes, other.data + other.bytes))
    return;
  Report({"overlap",
          Text(call().name, "'s ", how),
          "keep the two apart",
          {Here()},
          memory_.BytesOf(dst, dst.bytes)});
}

std::array<Place, 16> Vector::LocateBlocks(const Blocks& blocks, int64_t last_repeat) {
  std::array<Place, 16> places;
  Place table{};
  if (blocks.table) {
    table = TouchStretch(*blocks.table, sizeof(uint64_t) * places.size(), Use::kRead);
    RequireDefined(table, sizeof(uint64_t) * places.size());
  }
  const int64_t bytes = (last_repeat * blocks.repeat_stride + 1) * kBlock;
  for (size_t i = 0; i < places.size(); ++i) {
    const LocalView& start = blocks.starts[i];
    const uint8_t* const address =
        blocks.table ? simd::Read<uint8_t*>(table.data + 8 * i) : start.data;
    if (start.buffer) {
      places[i] = memory_.Locate(start, bytes);
    } else if (Buffer* const buffer = memory_.BufferAt(address)) {
      places[i] = memory_.LocateLocal(*buffer, address, bytes, kBlock);
    } else {
      Fail({"out-of-tensor",
            Text("address ", i, " of a list of TransDataTo5HD lies in no UB buffer"),
            "fill all 16 from tensors, with the 64 bits that GetPhyAddr gives",
            {Here()}});
    }
  }
  return places;
}

void Vector::TransposeBlocks(Type type, int32_t element, const Blocks& dst, const Blocks& src,
                             int64_t repeats) {
  constexpr int64_t kRows = 16;
  Begin("TransDataTo5HD", PIPE_V);
  CheckType(context_, call().name, type, true);
  context_.RequireAmount("repeatTimes", repeats, UINT8_MAX, true);
  if (repeats == 0) return;
  // A single repeat lies one stride on, where the first of several does not.
  const int64_t first = repeats == 1, last = first + repeats - 1;
  const auto to = LocateBlocks(dst, last), from = LocateBlocks(src, last);
  // Of 8-bit elements, only half of each block takes part.
  const int64_t bytes = element == 1 ? kBlock / 2 : kBlock;
  uint8_t data[kRows * kBlock];
  Origin origins[kRows * kBlock];
  const Place held{nullptr, nullptr, 0, data, origins};
  const auto touch = [&](const Blocks& side, const Place& start, int64_t repeat, Use use) {
    const Place place =
        start + repeat * side.repeat_stride * kBlock + (side.high_half ? kBlock - bytes : 0);
    order_.Touch(place, bytes, use);
    return place;
  };
  for (int64_t repeat = first; repeat <= last; ++repeat) {
    for (int64_t row = 0; row < kRows; ++row) {
      memory_.Move(held + row * element, touch(src, from[row], repeat, Use::kRead),
                   {bytes / element, element, kRows * element, element});
    }
    for (int64_t row = 0; row < kRows; ++row) {
      memory_.Move(touch(dst, to[row], repeat, Use::kWrite), held + row * bytes, {1, bytes, 0, 0});
    }
  }
}

void Vector::TransposeImages(const Operand& dst, const Operand& src, LocalView scratch,
                             int64_t images, int64_t channels, int64_t pixels, bool channels_last) {
  Begin("Transpose", PIPE_V);
  CheckType(context_, "Transpose of images", src.type, false);
  Require("cSize", channels, 0, kMostRows);
  Require("hSize * wSize", pixels, 0, kMostRows);
  const int64_t element = src.element_bytes, image = channels * pixels * element;
  if (pixels * element % kBlock != 0) {
    Fail({"parameter",
          Text("hSize * wSize must fill whole 32-byte blocks: it is ", pixels * element, " bytes"),
          "pad each channel",
          {Here()}});
  }
  if (images * image == 0) return;
  const int64_t needed =
      (channels_last ? channels + 2 : 2 * channels + 1) * (element == 1 ? 32 : 16) * kBlock;
  const Stretch from = TouchStretch(src.view, images * image, Use::kRead);
  const Stretch work = TouchStretch(scratch, needed, Use::kWrite);
  const Stretch to = TouchStretch(dst.view, images * image, Use::kWrite);
  CheckApart(to, from, "destination overlaps its source");
  for (const Stretch& operand : {to, from})
    CheckApart(work, operand, "temporary space overlaps an operand");
  std::fill_n(work.origins, needed, memory_.OriginOf("the temporary space of Transpose"));
  const int64_t rows = channels_last ? channels : pixels, columns = channels * pixels / rows;
  for (int64_t row = 0; row < images * rows; ++row) {
    memory_.Move(to + row / rows * image + row % rows * element, from + row * columns * element,
                 {columns, element, rows * element, element});
  }
}

void Vector::Weave(bool apart, LocalView dst0, LocalView dst1, const Operand& src0,
                   const Operand& src1, int64_t count) {
  Begin(apart ? "DeInterleave" : "Interleave", PIPE_V);
  CheckType(context_, call().name, src0.type, false);
  context_.RequireAmount("count", count, INT32_MAX, true);
  if (count % 2 != 0) {
    Fail({"parameter",
          Text(call().name, "'s count must be even: it is ", count),
          "round it up",
          {Here()}});
  }
  const int64_t element = src0.element_bytes, pairs = count / 2;
  const int sources = src1.kind == Operand::kAbsent ? 1 : 2;
  Stretch from[2], to[2];
  for (int s = 0; s < sources; ++s)
    from[s] = TouchStretch((s ? src1 : src0).view, count * element, Use::kRead);
  for (int d = 0; d < 2; ++d)
    to[d] = TouchStretch(d ? dst1 : dst0, sources * pairs * element, Use::kWrite);
  CheckApart(to[0], to[1], "destinations overlap");
  for (int s = 0; s < sources; ++s) {
    for (int d = 0; d < 2; ++d) {
      CheckApart(to[d], from[s], "destination overlaps a source");
      if (apart) {
        memory_.Move(to[d] + s * pairs * element, from[s] + d * element,
                     {pairs, element, element, 2 * element});
      } else {
        memory_.Move(to[d] + s * element, from[s] + d * pairs * element,
                     {pairs, element, 2 * element, element});
      }
    }
  }
}

}  // namespace ascops::checker
