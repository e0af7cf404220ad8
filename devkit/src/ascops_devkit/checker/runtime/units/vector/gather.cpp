// Vector calls that move elements to other places.
#include "units/vector/vector.h"

namespace ascops::checker {

// Moves `bytes` for each piece. All are read before any is written.
void Vector::MovePieces(const Operand& dst, const Operand& src, const std::vector<Piece>& pieces,
                        int64_t bytes) {
  const auto touch = [&](const Operand& operand, int64_t Piece::* side, Use use) {
    int64_t extent = 0;
    for (const Piece& piece : pieces) extent = std::max(extent, piece.*side + bytes);
    const Place place = memory_.Locate(operand.view, extent);
    int64_t begin = 0, end = 0;
    for (const Piece& piece : pieces) {
      if (piece.*side % bytes != 0) {
        Fail({"misaligned",
              Text(call().name, " needs offsets that are multiples of ", bytes, " bytes: one is ",
                   piece.*side),
              "give the offsets in bytes, not in elements",
              {Here()},
              memory_.BytesOf(place + piece.*side, bytes)});
      }
      if (piece.*side < begin || piece.*side > end) {
        order_.Touch(place + begin, end - begin, use);
        begin = end = piece.*side;
      }
      end = std::max(end, piece.*side + bytes);
    }
    order_.Touch(place + begin, end - begin, use);
    return place;
  };
  const Place from = touch(src, &Piece::from, Use::kRead), to = touch(dst, &Piece::to, Use::kWrite);

  std::vector<uint8_t> data(pieces.size() * bytes), origins(data.size());
  const Place held{nullptr, nullptr, 0, data.data(), origins.data()};
  for (size_t i = 0; i < pieces.size(); ++i)
    memory_.Move(held + i * bytes, from + pieces[i].from, {1, bytes, 0, 0});
  for (size_t i = 0; i < pieces.size(); ++i)
    memory_.Move(to + pieces[i].to, held + i * bytes, {1, bytes, 0, 0});
}

// An offset, or a bit, decides which bytes the call uses, so the run cannot go on without it.
void Vector::RequireDefined(const Place& place, int64_t bytes) {
  if (const Origin origin = FirstOrigin(place.origins, bytes)) {
    Finding finding{"undefined-value",
                    Text(call().name, " is steered by an undefined value"),
                    "write it first, or mend the count",
                    {Here("reads")},
                    memory_.BytesOf(place, bytes)};
    memory_.AddReason(finding, origin);
    Fail(std::move(finding));
  }
}

void Vector::Brcb(const Operand& dst, const Operand& src, int64_t repeats) {
  Begin("Brcb", PIPE_V);
  CheckType(context_, "Brcb", src.type, true);
  context_.RequireAmount("repeatTime", repeats, UINT8_MAX);
  if (repeats == 0) return;
  const int64_t element = src.element_bytes, width = kRepeat / element,
                bytes = 8 * repeats * element;
  const Place from = memory_.Locate(src.view, bytes);
  order_.Touch(from, bytes, Use::kRead);
  const Lanes lanes{width, repeats, width};
  const Place to = TouchDestination(dst, lanes).place;
  if (to.data < from.data + bytes && from.data < to.data + lanes.Extent(dst)) {
    return ReportOverlap(dst, "overlaps its source");
  }
  for (int64_t i = 0; i < 8 * repeats; ++i) {
    memory_.Move(to + BlockOffset(dst, i / 8, i % 8), from + i * element,
                 {kBlock / element, element, element, 0});
  }
}

void Vector::Indexed(bool scatter, const Span& span, const Operand& walked, const Operand& indexed,
                     LocalView offsets, uint32_t base) {
  const Lanes lanes = BeginVector(scatter ? "Scatter" : "Gather", walked, span);
  if (lanes.empty()) return;
  const Operand list{Operand::kTensor, Type::kUint32, 4, offsets, 1, int32_t(lanes.width / 8)};
  const Located located = TouchLanes(list, lanes, Use::kRead);
  const bool narrow = chip().narrow_offsets && walked.element_bytes <= 2;
  const int64_t most = narrow ? (int64_t{walked.element_bytes} << 16) - 1 : UINT32_MAX;
  std::vector<Piece> pieces;
  lanes.Each([&](int64_t repeat, int64_t lane) {
    const Place place = located.place + located.Offset(repeat, lane);
    RequireDefined(place, 4);
    const int64_t offset = simd::Read<uint32_t>(place.data);
    Require("an offset", offset, 0, most);
    const int64_t here = LaneOffset(walked, repeat, lane), there = uint32_t(base + offset);
    pieces.push_back(scatter ? Piece{there, here} : Piece{here, there});
  });
  MovePieces(scatter ? indexed : walked, scatter ? walked : indexed, pieces, walked.element_bytes);

  if (!scatter && walked.view.data == indexed.view.data + base)
    ReportOverlap(walked, "is its source");
  if (!scatter) return;
  std::sort(pieces.begin(), pieces.end(), [](Piece a, Piece b) { return a.to < b.to; });
  const auto twice = std::adjacent_find(pieces.begin(), pieces.end(),
                                        [](Piece a, Piece b) { return a.to == b.to; });
  if (twice != pieces.end()) {
    Report({"overlap",
            Text("Scatter is given the offset ", twice->to - base, " twice"),
            "give each element a place of its own",
            {Here()},
            memory_.BytesOf(memory_.BufferOf(indexed.view))});
  }
}

void Vector::GatherBlocks(const Operand& dst, const Operand& src, LocalView offsets,
                          int64_t repeats) {
  Begin("Gatherb", PIPE_V);
  CheckType(context_, "Gatherb", src.type, true);
  context_.RequireAmount("repeatTime", repeats, UINT8_MAX, true);
  if (repeats == 0) return;
  const Place list = memory_.Locate(offsets, repeats * kBlock);
  order_.Touch(list, repeats * kBlock, Use::kRead);
  RequireDefined(list, repeats * kBlock);
  std::vector<Piece> pieces;
  for (int64_t i = 0; i < 8 * repeats; ++i) {
    pieces.push_back({BlockOffset(dst, i / 8, i % 8), simd::Read<uint32_t>(list.data + 4 * i)});
  }
  MovePieces(dst, src, pieces, kBlock);
}

uint64_t Vector::GatherMask(const Operand& dst, const Operand& src, const Operand& pattern,
                            int64_t width, int64_t repeats) {
  constexpr uint8_t kPatterns[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
  Begin("GatherMask", PIPE_V);
  CheckType(context_, "GatherMask", src.type, true);
  Require("mask", width, 1, platform().ub_bytes);
  core().ResetMask();
  const bool fixed = pattern.kind == Operand::kScalar;
  if (fixed) Require("src1Pattern", pattern.bits, 1, std::size(kPatterns) - 1);
  if (!fixed && pattern.element_bytes != src.element_bytes) {
    Report({"unsupported",
            Text("GatherMask takes a pattern as wide as its elements: they are ",
                 TypeName(pattern.type), " and ", TypeName(src.type)),
            "ReinterpretCast the pattern to the unsigned type of that width",
            {Here()}});
  }

  std::vector<Piece> pieces;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    const int64_t start = BlockOffset(pattern, repeat, 0), bytes = (width + 7) / 8;
    const uint8_t* bits = nullptr;
    if (!fixed) {
      const Place place = memory_.Locate(pattern.view, start + bytes) + start;
      order_.Touch(place, bytes, Use::kRead);
      RequireDefined(place, bytes);
      bits = place.data;
    }
    for (int64_t lane = 0; lane < width; ++lane) {
      if ((fixed ? kPatterns[pattern.bits] : bits[lane / 8]) >> lane % 8 & 1) {
        pieces.push_back(
            {int64_t(pieces.size()) * dst.element_bytes, LaneOffset(src, repeat, lane)});
      }
    }
    memory_.Locate(dst.view, pieces.size() * dst.element_bytes);
  }
  MovePieces(dst, src, pieces, dst.element_bytes);
  return *(core().kept = pieces.size());
}

uint64_t Vector::LastKept() {
  Begin("GetRsvdCnt");
  if (core().kept) return *core().kept;
  Fail({"undefined-value", "GetRsvdCnt follows no GatherMask", "call GatherMask first", {Here()}});
}

void Vector::Transpose(const Operand& dst, const Operand& src) {
  constexpr int64_t kSide = 16;
  Begin("Transpose", PIPE_V);
  CheckType(context_, "Transpose", src.type, false);
  std::vector<Piece> pieces;
  for (int64_t i = 0; i < kSide * kSide; ++i)
    pieces.push_back({2 * i, 2 * (i % kSide * kSide + i / kSide)});
  MovePieces(dst, src, pieces, 2);
}

void Vector::CopyWithin(LocalView dst, LocalView src, Rows rows) {
  Begin("DataCopy", PIPE_V);
  RequireRows(context_, rows);
  if (rows.count == 0 || rows.bytes == 0) return;

  const Place from = memory_.Locate(src, Extent(rows.count, rows.src_pitch, rows.bytes));
  const Place to = memory_.Locate(dst, Extent(rows.count, rows.dst_pitch, rows.bytes));
  if (rows.count == 1) {
    CheckOverlap({Operand::kTensor, Type::kUint8, 1, dst}, {Operand::kTensor, Type::kUint8, 1, src},
                 rows.bytes);
  }
  EachRow(rows.count, rows.src_pitch, rows.bytes,
          [&](int64_t offset, int64_t bytes) { order_.Touch(from + offset, bytes, Use::kRead); });
  EachRow(rows.count, rows.dst_pitch, rows.bytes,
          [&](int64_t offset, int64_t bytes) { order_.Touch(to + offset, bytes, Use::kWrite); });
  memory_.Move(to, from, rows);
}

}  // namespace ascops::checker
