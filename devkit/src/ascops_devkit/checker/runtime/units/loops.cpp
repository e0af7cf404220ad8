// Loop mode, in which each copy of one direction runs inside two loops.
#include "units/copies.h"

namespace ascops::checker {

void Copies::SetLoops(bool inward, const Dimension* loops) {
  constexpr int64_t kMostInUb = (1 << 21) - 1;
  constexpr const char* kNames[2][3] = {{"loop1Size", "loop1SrcStride", "loop1DstStride"},
                                        {"loop2Size", "loop2SrcStride", "loop2DstStride"}};
  Begin(loops ? "SetLoopModePara" : "ResetLoopModePara");
  context_.Need(&Chip::looped_copies, "loop mode");
  core().loops[inward] = loops ? Loops{Here().site, {loops[0], loops[1]}} : Loops{};
  for (int i = 0; loops && i < 2; ++i) {
    const Dimension& loop = loops[i];
    Require(kNames[i][0], loop.size, 0, kMostInUb);
    if (loop.size <= 1) continue;
    Require(kNames[i][1], loop.src_stride, 0, inward ? chip().most_global_stride : kMostInUb);
    Require(kNames[i][2], loop.dst_stride, 0, inward ? kMostInUb : chip().most_global_stride);
    if (const int64_t stride = inward ? loop.dst_stride : loop.src_stride; stride % kBlock != 0) {
      Fail({"misaligned",
            Text(kNames[i][1 + inward], " steps through UB, so it must be a multiple of 32: it is ",
                 stride),
            "give it in bytes, rounded up to whole blocks",
            {Here()}});
    }
  }
}

const std::vector<Copies::Lap>& Copies::Laps(bool inward, Rows rows) {
  const Loops& loops = core().loops[inward];
  laps_.assign(!loops.set_at, {});
  if (!loops.set_at) return laps_;
  const auto [inner, outer] = loops.each;
  // No copy that fits UB, on one side, comes near this without repeating itself.
  Require("the number of rows in all the loops", inner.size * outer.size * rows.count, 0, 1 << 22);
  std::vector<int64_t> starts;
  for (int64_t lap = 0; lap < inner.size * outer.size; ++lap) {
    const int64_t i = lap % inner.size, j = lap / inner.size;
    laps_.push_back(
        {i * inner.dst_stride + j * outer.dst_stride, i * inner.src_stride + j * outer.src_stride});
    for (int64_t row = 0; row < rows.count; ++row)
      starts.push_back(laps_.back().to + row * rows.dst_pitch);
  }
  std::sort(starts.begin(), starts.end());
  const auto overlap = [&](int64_t a, int64_t b) { return b - a < rows.bytes; };
  const bool adds = !inward && core().atomic != Atomic::kNone;
  if (!adds && std::adjacent_find(starts.begin(), starts.end(), overlap) != starts.end()) {
    Fail({"overlap",
          Text("two laps of ", call().name, "'s loops write the same bytes"),
          "mend the loops' destination strides, or call ResetLoopModePara before a plain copy",
          {At(loops.set_at), Here()}});
  }
  return laps_;
}

}  // namespace ascops::checker
