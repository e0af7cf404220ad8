// DataCopy of several dimensions, which may also pad, transpose and broadcast.
#include "units/copies.h"

namespace ascops::checker {
namespace {

// In place of the source element that an element of the destination gets.
constexpr int64_t kSkipped = -2, kConstant = -1;

int64_t Padded(const Dimension& each) { return each.left + each.size + each.right; }

// Fills `sources` for the dimensions up to `last`. False if two elements meet.
bool Trace(const Dimension* dimensions, int last, bool nearest, int64_t from, int64_t* sources) {
  if (last < 0) {
    const int64_t before = std::exchange(*sources, from);
    return before == kSkipped || before == from;
  }
  const Dimension& each = dimensions[last];
  for (int64_t i = 0; i < Padded(each); ++i) {
    const int64_t index = std::max<int64_t>(std::min(i - each.left, each.size - 1), 0);
    const bool constant =
        from == kConstant || each.size == 0 || (!nearest && index != i - each.left);
    if (!Trace(dimensions, last - 1, nearest, constant ? kConstant : from + index * each.src_stride,
               sources + i * each.dst_stride)) {
      return false;
    }
  }
  return true;
}

}  // namespace

void Copies::DropCopyCache() {
  Begin("NdDmaDci");
  context_.Need(&Chip::looped_copies, call().name);
  core().copy_cache.clear();
}

void Copies::FailOverlap() {
  Fail({"overlap",
        "the dimensions of DataCopy's destination overlap, or their rising strides interleave",
        "make each loopDstStride at least what the dimensions within it take, padding included",
        {Here()}});
}

// Leaves only the dimensions that lead anywhere.
void Copies::CheckDimensions(std::vector<Dimension>& dimensions, bool nearest) {
  constexpr int64_t kMost = (1 << 20) - 1;
  const auto idle = [](const Dimension& each) {
    return each.size > 0 && Padded(each) == each.size &&
           (each.size == 1 || (each.src_stride == 0 && each.dst_stride == 0));
  };
  dimensions.erase(std::remove_if(dimensions.begin(), dimensions.end(), idle), dimensions.end());
  for (const Dimension& each : dimensions) {
    Require("loopSize", each.size, nearest && Padded(each) > 0, kMost);
    Require("loopLpSize", each.left, 0, UINT8_MAX);
    Require("loopRpSize", each.right, 0, UINT8_MAX);
    if (each.size > 1) Require("loopSrcStride", each.src_stride, 0, chip().most_global_stride);
    if (Padded(each) > 1) Require("loopDstStride", each.dst_stride, 0, kMost);
  }
}

void Copies::CopyDimensions(LocalView dst, GlobalView src, const Dimension* given, int32_t rank,
                            bool nearest, uint64_t padding) {
  if (!context_.BeginOn(Kind::kVector, "DataCopy", PIPE_MTE2)) return;
  context_.Need(&Chip::looped_copies, "DataCopy of several dimensions");
  std::vector<Dimension> dimensions(given, given + rank);
  CheckDimensions(dimensions, nearest);
  const int64_t element = src.element_bytes;
  int64_t dst_span = 1, src_span = 1;
  double elements = 1;
  bool rising = true, nested = true, pads = false, reads = true;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    const Dimension& each = dimensions[d];
    if (Padded(each) == 0) return;
    rising = rising && (d == 0 || each.dst_stride >= dimensions[d - 1].dst_stride);
    nested = nested && (Padded(each) == 1 || each.dst_stride >= dst_span);
    pads = pads || Padded(each) > each.size;
    reads = reads && each.size > 0;
    dst_span += (Padded(each) - 1) * each.dst_stride;
    if (each.size > 1) src_span += (each.size - 1) * each.src_stride;
    elements *= Padded(each);
  }
  if (pads && element == 8 && (nearest || padding != 0)) {
    Report({"parameter",
            "elements of 64 bits can be padded only with a constant 0",
            "pad with 0, and write the values afterwards",
            {Here()}});
  }
  if (reads) Require("the source's span, in elements,", src_span, 0, chip().most_global_stride);
  const Place to = memory_.Locate(dst, dst_span * element);
  const Place from =
      reads ? memory_.LocateGlobal(src.data, src_span * element, 1, Use::kRead) : Place{};
  std::vector<int64_t> sources(dst_span + 1, kSkipped);
  if ((rising && !nested) || elements > dst_span ||
      !Trace(dimensions.data(), dimensions.size() - 1, nearest, 0, sources.data())) {
    FailOverlap();
  }

  Origin defined[sizeof(padding)] = {};
  const Place constant{nullptr, nullptr, 0, reinterpret_cast<uint8_t*>(&padding), defined};
  for (int64_t begin = 0, end, untouched = 0; begin < dst_span; begin = end) {
    const int64_t source = sources[begin], step = source >= 0;
    for (end = begin + 1; end < dst_span && sources[end] == source + step * (end - begin);) ++end;
    const int64_t count = end - begin;
    if (source == kSkipped) {
      untouched = end;
      continue;
    }
    if (source == kConstant) {
      memory_.Move(to + begin * element, constant, {count, element, element, 0});
    } else {
      order_.Touch(from + source * element, count * element, Use::kRead);
      order_.ReadThroughCopyCache(from + source * element, count * element);
      memory_.Move(to + begin * element, from + source * element, {1, count * element, 0, 0});
    }
    if (sources[end] == kSkipped)
      order_.Touch(to + untouched * element, (end - untouched) * element, Use::kWrite);
  }
}

}  // namespace ascops::checker
