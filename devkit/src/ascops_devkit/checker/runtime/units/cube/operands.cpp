// Where the cube's operands must lie, and the bytes that a call uses of them.
#include "units/cube/cube.h"

namespace ascops::checker {
namespace {

const char* Whereabouts(Space space) {
  switch (space) {
    case Space::kUb:
      return "UB";
    case Space::kL1:
      return "L1 (A1, B1 or C1)";
    case Space::kL0a:
      return "L0A (A2)";
    case Space::kL0b:
      return "L0B (B2)";
    case Space::kL0c:
      return "L0C (CO1)";
    case Space::kBias:
      return "the bias table (C2)";
    case Space::kFixpipe:
      return "the Fixpipe buffer (C2PIPE2GM)";
    default:
      return "global memory";
  }
}

}  // namespace

void Cube::RequireIn(const Tensor& tensor, const char* role, std::initializer_list<Space> spaces) {
  if (!tensor.is_global) memory_.BufferOf(tensor.local);
  std::string wanted;
  for (Space space : spaces) {
    if (In(tensor, space)) return;
  }
  for (Space space : spaces) wanted += Text(wanted.empty() ? "" : " or ", Whereabouts(space));
  const Space found = tensor.is_global ? Space::kNone : memory_.SpaceOf(tensor.local);
  Fail({"position",
        Text(call().name, " needs its ", role, " in ", wanted, ": it is in ", Whereabouts(found)),
        "mend the tensor's TPosition, or the order of the arguments",
        {Here()}});
}

void Cube::RequireWidth(const Tensor& tensor, const char* what, std::initializer_list<int> bytes) {
  const int width = IsPacked(tensor.type) ? 0 : tensor.element_bytes;
  if (std::find(bytes.begin(), bytes.end(), width) != bytes.end()) return;
  std::string bits;
  for (int each : bytes) bits += Text(bits.empty() ? "" : " or ", each ? 8 * each : 4);
  Fail({"unsupported",
        Text(what, " does not take ", TypeName(tensor.type), " on ", platform().name),
        Text("give it elements of ", bits, " bits; docs/cube.md lists the other forms"),
        {Here()}});
}

void Cube::RequireMultiple(const char* name, int64_t value, int64_t multiple, const char* when) {
  if (value % multiple == 0) return;
  Fail({"parameter",
        Text(name, " must be a multiple of ", multiple, when, ": it is ", value),
        "round it up, and make room for the padding",
        {Here()}});
}

// One row or matrix takes no stride.
void Cube::RequireStride(const char* name, int64_t stride, int64_t count, int64_t least,
                         int64_t most) {
  if (count > 1) Require(name, stride, least, most);
}

// The size of a tensor at an address means nothing to the chip, and kernels often leave the padding
// of a fractal out of it. So the call goes on, and is at fault only if it writes into another
// tensor.
void Cube::PassOverrun(LocalView& tensor, int64_t bytes, Use use) {
  Buffer& buffer = memory_.BufferOf(tensor);
  const Local& local = *buffer.local;
  const int64_t size = std::max(int32_t(tensor.bytes), 0), begin = tensor.data - buffer.data;
  const int64_t end = WholeBlocks(begin + size);
  if (local.placed != tensor.buffer || begin + bytes <= end || begin + bytes > buffer.bytes) return;
  const Place place{nullptr, &buffer, buffer.offset + begin, tensor.data, nullptr};
  Finding finding{"out-of-tensor",
                  Text(call().name, " uses ", bytes, " bytes of a tensor that has ", size),
                  "make the tensor hold whole fractals, or mend the offset or the count",
                  {Here()},
                  memory_.BytesOf(place, bytes)};
  const bool harms =
      use != Use::kRead &&
      std::any_of(local.tensors.begin(), local.tensors.end(), [&](const Local::Tensor& other) {
        return end <= other.begin && other.begin < begin + bytes;
      });
  if (harms) finding.message += ", and so writes into the next";
  harms ? Report(std::move(finding)) : Warn(std::move(finding));
  tensor.bytes = bytes;
}

Place Cube::Find(const Tensor& tensor, int64_t begin, int64_t end, int64_t alignment, Use use,
                 int32_t sub_block) {
  if (tensor.is_global) {
    const Place first = memory_.LocateGlobal(tensor.global.data + begin, end - begin, 1, use);
    memory_.CheckAlignment(first + -begin, end, alignment);
    return first + -begin;
  }
  // A load that steps backwards may leave the tensor at its start.
  begin = std::min<int64_t>(begin, 0);
  LocalView view = Past(tensor.local, begin);
  PassOverrun(view, end - begin, use);
  const bool own = core().Is(memory_.KindOf(view));
  return (own ? memory_.Locate(view, end - begin, alignment)
              : memory_.LocateAcross(view, end - begin, alignment, sub_block)) +
         -begin;
}

void Cube::Touch(const Place& start, Footprint& footprint, Use use, int64_t end) {
  for (const auto& run : footprint.Runs()) {
    const int64_t bytes = std::min(run.end, end) - run.begin;
    if (bytes <= 0) break;
    if (start.global && use != Use::kRead) memory_.CheckGaps(start + run.begin, bytes);
    order_.Touch(start + run.begin, bytes, use);
  }
}

// The hardware reads whole fractals and rows, so a source may end less than `slack` bytes short.
// What it lacks is undefined, which matters only if it reaches a result.
Place Cube::Source(const Tensor& tensor, Footprint footprint, int64_t alignment, int64_t slack) {
  int64_t end = footprint.end();
  if (!tensor.is_global) {
    const Buffer& buffer = memory_.BufferOf(tensor.local);
    const int64_t room = std::min<int64_t>(WholeBlocks(int32_t(tensor.local.bytes)),
                                           buffer.data + buffer.bytes - tensor.local.data);
    if (room > 0 && room < end && end - room < slack && footprint.begin() >= 0) end = room;
  }
  const Place place = Find(tensor, footprint.begin(), end, alignment, Use::kRead);
  Touch(place, footprint, Use::kRead, end);
  if (end == footprint.end()) return place;
  const Place padded = padded_[turn_ ^= 1].Take(
      footprint.end(), memory_.OriginOf("bytes past the end of a tensor that the cube reads"));
  for (const auto& run : footprint.Runs()) {
    if (run.begin >= end) break;
    Carry(padded + run.begin, place + run.begin, std::min(run.end, end) - run.begin);
  }
  return padded;
}

Place Cube::Target(const Tensor& tensor, Footprint footprint, int64_t alignment, Use use,
                   int32_t sub_block) {
  const Place place = Find(tensor, footprint.begin(), footprint.end(), alignment, use, sub_block);
  if (footprint.Overlaps()) {
    Fail({"overlap",
          Text(call().name, " writes some bytes twice, in no defined order"),
          "make each of the destination's strides as long as what it steps over",
          {Here("writes")},
          memory_.BytesOf(place, footprint.end())});
  }
  Touch(place, footprint, use);
  return place;
}

}  // namespace ascops::checker
