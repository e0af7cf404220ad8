// Vector calls: the bytes that they use, and how undefined values flow through them.
#include "machine.h"

namespace ascops::checker {
namespace {

constexpr int kMostOperands = 6;

int64_t BlockOffset(const Operand& operand, int64_t repeat, int64_t block) {
  return (repeat * operand.repeat_stride + block * operand.block_stride) * kBlock;
}

int64_t LaneOffset(const Operand& operand, int64_t repeat, int64_t lane) {
  const int64_t byte = lane * operand.element_bytes;
  return BlockOffset(operand, repeat, byte / kBlock) + byte % kBlock;
}

// Calls visit(offset, bytes) for the first `lanes` lanes of one repeat, in as few runs as it can.
template <typename Visit>
void EachRun(const Operand& operand, int64_t lanes, int64_t repeat, Visit visit) {
  const int64_t bytes = lanes * operand.element_bytes;
  if (operand.block_stride == 1) return visit(BlockOffset(operand, repeat, 0), bytes);
  for (int64_t done = 0; done < bytes; done += kBlock) {
    visit(BlockOffset(operand, repeat, done / kBlock), std::min(kBlock, bytes - done));
  }
}

int64_t Extent(const Operand& operand, int64_t lanes, int64_t repeats) {
  int64_t extent = 0;
  EachRun(operand, lanes, repeats - 1,
          [&](int64_t offset, int64_t bytes) { extent = std::max(extent, offset + bytes); });
  return extent;
}

bool Overlap(const Operand& a, int64_t a_bytes, const Operand& b, int64_t b_bytes) {
  return a.view.data < b.view.data + b_bytes && b.view.data < a.view.data + a_bytes;
}

}  // namespace

// False if there is nothing to do.
bool Machine::BeginVector(const char* call, Type type, const char* amount, int64_t value,
                          int64_t most) {
  Begin(call, PIPE_V);
  CheckType(call, type, most != INT32_MAX);
  Require(amount, value, 0, most);
  if (value == 0 && platform_.arch == 3510) {
    Report({"parameter",
            Text(call, " has a ", amount, " of 0, and ", platform_.name,
                 " does not promise that it then does nothing"),
            "skip the call when it has nothing to do",
            {Here()}});
  }
  return value > 0;
}

void Machine::ReportOverlap(const Operand& dst, const char* how) {
  Report({"overlap",
          Text(call_.name, "'s destination ", how),
          "make the destination the source itself, or keep the two apart",
          {Here()},
          BytesOf(BufferOf(dst.view))});
}

void Machine::CheckOverlap(const Operand& dst, const Operand& src, int64_t count) {
  if (!Overlap(dst, count * dst.element_bytes, src, count * src.element_bytes)) return;
  const int64_t ahead = dst.view.data - src.view.data;
  const int64_t growth = dst.element_bytes - src.element_bytes;
  if (count > 1 && std::max(ahead + growth, ahead + (count - 1) * growth) > 0) {
    ReportOverlap(dst, "overwrites source elements before they are read");
  } else if (growth == 0 && ahead != 0 && ahead > -kRepeat) {
    ReportOverlap(dst, "partly overlaps a source within one repeat");
  }
}

void Machine::CheckOverlap(const Operand& dst, const Operand& src, int64_t lanes, int64_t repeats) {
  if (!Overlap(dst, Extent(dst, lanes, repeats), src, Extent(src, lanes, repeats))) return;
  // The one way in which a repeat may read what the last one wrote.
  const bool accumulates = dst.repeat_stride == 0 || src.repeat_stride == 0;
  const int64_t blocks = (lanes * dst.element_bytes + kBlock - 1) / kBlock;
  const int64_t shift = src.view.data - dst.view.data;
  // For each block of the destination: 1 + 8 * the repeat that last wrote it + its place there.
  std::vector<int32_t> written(Extent(dst, lanes, repeats) / kBlock + 1);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    for (int64_t block = 0; block < blocks; ++block) {
      int32_t& writer = written[BlockOffset(dst, repeat, block) / kBlock];
      const bool read_again =
          writer && BlockOffset(dst, repeat, block) == shift + BlockOffset(src, repeat, block);
      if (read_again && !accumulates) {
        return ReportOverlap(dst, "is read as a source by a later repeat");
      }
      writer = 1 + 8 * repeat + block;
    }
    for (int64_t block = 0; block < blocks; ++block) {
      const uint64_t index = uint64_t(shift + BlockOffset(src, repeat, block)) / kBlock;
      const int32_t writer = index < written.size() ? written[index] - 1 : -1;
      if (writer < 0 || writer == 8 * repeat + block) continue;
      return ReportOverlap(dst, writer / 8 == repeat ? "partly overlaps a source within one repeat"
                                                     : "is read as a source by a later repeat");
    }
  }
}

void Machine::Map(const char* call, int64_t count, const Operand* operands, int32_t size) {
  const Operand& dst = operands[0];
  if (!BeginVector(call, dst.type, "count", count, INT32_MAX)) return;

  // Only sources that hold an undefined value need following element by element.
  std::pair<const Origin*, int64_t> undefined[kMostOperands];
  int sources = 0;
  const Place to = Locate(dst.view, count * dst.element_bytes);
  for (const Operand* src = operands + 1; src < operands + size; ++src) {
    const int64_t bytes = count * src->element_bytes;
    if (bytes == 0) continue;
    const Place from = Locate(src->view, bytes);
    CheckOverlap(dst, *src, count);
    Touch(from, bytes, Use::kRead);
    if (FirstOrigin(from.origins, bytes)) undefined[sources++] = {from.origins, src->element_bytes};
  }
  Touch(to, count * dst.element_bytes, Use::kWrite);

  if (sources == 0) std::memset(to.origins, 0, count * dst.element_bytes);
  for (int64_t i = 0; sources > 0 && i < count; ++i) {
    Origin origin = 0;
    for (int s = 0; s < sources && !origin; ++s) {
      origin = FirstOrigin(undefined[s].first + i * undefined[s].second, undefined[s].second);
    }
    std::fill_n(to.origins + i * dst.element_bytes, dst.element_bytes, origin);
  }
}

// Checks and touches an operand of a repeat form.
Place Machine::LocateRepeats(const Operand& operand, int64_t lanes, int64_t repeats, Use use) {
  const Place place = Locate(operand.view, Extent(operand, lanes, repeats));
  int64_t begin = 0, end = 0;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    EachRun(operand, lanes, repeat, [&](int64_t offset, int64_t bytes) {
      if (offset < begin || offset > end) {
        Touch(place + begin, end - begin, use);
        begin = end = offset;
      }
      end = std::max(end, offset + bytes);
    });
  }
  Touch(place + begin, end - begin, use);
  return place;
}

void Machine::MapRepeats(const char* call, int64_t mask, int64_t repeats, const Operand* operands,
                         int32_t size) {
  const Operand& dst = operands[0];
  if (!BeginVector(call, dst.type, "repeatTime", repeats, UINT8_MAX)) return;
  Require("mask", mask, 0, kRepeat / dst.element_bytes);
  if (mask == 0) return;
  if (mask * dst.element_bytes > kBlock) Require("dstBlkStride", dst.block_stride, 1, UINT16_MAX);

  const Origin* origins[kMostOperands] = {};
  for (int32_t s = 1; s < size; ++s) {
    if (operands[s].element_bytes == 0) continue;
    origins[s] = LocateRepeats(operands[s], mask, repeats, Use::kRead).origins;
  }
  const Place to = LocateRepeats(dst, mask, repeats, Use::kWrite);
  for (int32_t s = 1; s < size; ++s) {
    if (origins[s]) CheckOverlap(dst, operands[s], mask, repeats);
  }

  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    bool defined = true;
    for (int32_t s = 1; s < size; ++s) {
      if (!origins[s]) continue;
      EachRun(operands[s], mask, repeat, [&](int64_t offset, int64_t bytes) {
        defined = defined && !FirstOrigin(origins[s] + offset, bytes);
      });
    }
    if (defined) {
      EachRun(dst, mask, repeat,
              [&](int64_t offset, int64_t bytes) { std::memset(to.origins + offset, 0, bytes); });
    }
    for (int64_t lane = 0; !defined && lane < mask; ++lane) {
      Origin origin = 0;
      for (int32_t s = 1; s < size && !origin; ++s) {
        if (!origins[s]) continue;
        origin = FirstOrigin(origins[s] + LaneOffset(operands[s], repeat, lane),
                             operands[s].element_bytes);
      }
      std::fill_n(to.origins + LaneOffset(dst, repeat, lane), dst.element_bytes, origin);
    }
  }
}

void Machine::Reduce(const char* call, Operand dst, Operand src, Operand scratch, int64_t count) {
  if (!BeginVector(call, src.type, "count", count, INT32_MAX)) return;
  const int64_t element = src.element_bytes;
  const Place from = Locate(src.view, count * element);
  const Place to = Locate(dst.view, element, element);
  Touch(from, count * element, Use::kRead);
  const Origin origin = FirstOrigin(from.origins, count * element);

  // A sum keeps an element for each repeat in the scratch, and the others keep an index too. The
  // 910B's sum and the 950's others are documented to take a scratch of any size.
  const bool sum = std::strcmp(call, "ReduceSum") == 0;
  if (sum || platform_.arch != 3510) {
    const int64_t kept = (count * element + kRepeat - 1) / kRepeat * element * (sum ? 1 : 2);
    int64_t bytes = (kept + kBlock - 1) / kBlock * kBlock;
    if (sum && platform_.arch == 2201) bytes = std::min<int64_t>(bytes, scratch.view.bytes);
    const Place clobbered = Locate(scratch.view, bytes);
    Touch(clobbered, bytes, Use::kWrite);
    std::fill_n(clobbered.origins, bytes, OriginOf("a reduction's scratch, which it overwrites"));
  }
  Touch(to, element, Use::kWrite);
  std::fill_n(to.origins, element, origin);
}

void Machine::ReduceRepeats(const char* call, Operand dst, Operand src, int64_t mask,
                            int64_t repeats) {
  if (!BeginVector(call, src.type, "repeatTime", repeats, UINT8_MAX)) return;
  const int64_t element = src.element_bytes, pitch = dst.repeat_stride * element;
  Require("mask", mask, 1, kRepeat / element);
  Require("dstRepStride", dst.repeat_stride, 0, UINT16_MAX);
  Require("srcBlkStride", src.block_stride, 0, UINT16_MAX);
  Require("srcRepStride", src.repeat_stride, 0, UINT16_MAX);
  const Place from = LocateRepeats(src, mask, repeats, Use::kRead);
  const Place to = Locate(dst.view, (repeats - 1) * pitch + element, element);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    Origin origin = 0;
    EachRun(src, mask, repeat, [&](int64_t offset, int64_t bytes) {
      if (!origin) origin = FirstOrigin(from.origins + offset, bytes);
    });
    Touch(to + repeat * pitch, element, Use::kWrite);
    std::fill_n(to.origins + repeat * pitch, element, origin);
  }
}

void Machine::Brcb(Operand dst, Operand src, int64_t repeats) {
  if (!BeginVector("Brcb", src.type, "repeatTime", repeats, UINT8_MAX)) return;
  Require("dstBlkStride", dst.block_stride, 1, UINT16_MAX);
  const int64_t element = src.element_bytes, lanes = kRepeat / element,
                bytes = 8 * repeats * element;
  const Place from = Locate(src.view, bytes);
  Touch(from, bytes, Use::kRead);
  const Place to = LocateRepeats(dst, lanes, repeats, Use::kWrite);
  if (Overlap(dst, Extent(dst, lanes, repeats), src, bytes))
    ReportOverlap(dst, "overlaps its source");
  for (int64_t i = 0; i < 8 * repeats; ++i) {
    std::fill_n(to.origins + BlockOffset(dst, i / 8, i % 8), kBlock,
                FirstOrigin(from.origins + i * element, element));
  }
}

}  // namespace ascops::checker
