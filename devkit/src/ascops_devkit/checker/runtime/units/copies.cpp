#include "units/copies.h"
#include "engine/half.h"

namespace ascops::checker {
namespace {

constexpr int64_t kMostRowBytes = 2097151;

// Atomic copies have only signed integers, which add as the unsigned do.
Type Signed(Type type) { return type <= Type::kUint64 ? Type(int(type) & ~1) : type; }

template <typename T, typename Computed = T>
void Combine(Atomic operation, const Place& dst, const Place& src, int64_t bytes) {
  for (int64_t i = 0; i + int64_t(sizeof(T)) <= bytes; i += sizeof(T)) {
    const Computed a = simd::Read<T>(dst.data + i), b = simd::Read<T>(src.data + i);
    Computed result = a + b;
    if (operation != Atomic::kAdd && a == a && b == b) {
      result = operation == Atomic::kMax ? std::max(a, b) : std::min(a, b);
    }
    simd::Write(dst.data + i, T(result));
  }
  for (int64_t i = 0; i < bytes; ++i) dst.origins[i] = std::max(dst.origins[i], src.origins[i]);
}

}  // namespace

void Copies::PadRanges(int64_t block_len, int64_t element_bytes, int64_t src_stride,
                       int64_t dst_stride, bool inward, bool compact) {
  Begin("DataCopyPad");
  if (compact) context_.Need(&Chip::compact_padding, "PaddingMode::Compact");
  Require("blockLen", block_len, 0, kMostRowBytes);
  if (block_len % element_bytes != 0) {
    Fail({"parameter",
          Text("blockLen must be a multiple of the element's ", element_bytes, " bytes: it is ",
               block_len),
          "give blockLen in bytes, not in elements",
          {Here()}});
  }
  const int64_t global = chip().most_global_stride, local = chip().most_local_stride;
  Require("srcStride", src_stride, inward && chip().repeats_rows ? -block_len : 0,
          inward ? global : local);
  Require("dstStride", dst_stride, 0, inward ? local : global);
}

void Copies::NeedBools(const char* name) {
  Begin(name);
  if (chip().copies_bools) return;
  Report({"unsupported",
          Text(name, " does not take bool on ", platform().name),
          "ReinterpretCast both tensors to uint8_t",
          {Here()}});
}

void Copies::FitStride(int64_t stride) {
  if (chip().most_global_stride > UINT32_MAX) return;
  BeginAccess("an assignment");
  Require("the stride", stride, 0, UINT32_MAX);
}

void Copies::Deliver(const Place& dst, const Place& src, Rows rows) {
  if (core().atomic == Atomic::kNone) return memory_.Move(dst, src, rows);
  for (int64_t row = 0; row < rows.count; ++row) {
    Accumulate(dst + row * rows.dst_pitch, src + row * rows.src_pitch, rows.bytes);
  }
}

void Copies::SetPadValue(const Operand& value) { core().pad_value = value.bits; }

void Copies::Accumulate(const Place& dst, const Place& src, int64_t bytes) {
  switch (core().atomic_type) {
    case Type::kInt8:
      return Combine<int8_t, int64_t>(core().atomic, dst, src, bytes);
    case Type::kInt16:
      return Combine<int16_t, int64_t>(core().atomic, dst, src, bytes);
    case Type::kInt32:
      return Combine<int32_t, int64_t>(core().atomic, dst, src, bytes);
    case Type::kHalf:
      return Combine<half, float>(core().atomic, dst, src, bytes);
    case Type::kBfloat16:
      return Combine<bfloat16_t, float>(core().atomic, dst, src, bytes);
    default:
      return Combine<float>(core().atomic, dst, src, bytes);
  }
}

void Copies::SetAtomic(Atomic operation, Type type) {
  constexpr const char* kCalls[] = {"SetAtomicNone", "SetAtomicAdd", "SetAtomicMax",
                                    "SetAtomicMin"};
  Begin(kCalls[int(operation)]);
  if (operation != Atomic::kNone) CheckType(context_, "an atomic copy", type, false);
  core().atomic = operation;
  core().atomic_type = type;
  if (operation != Atomic::kNone) core().NoteSetter(Here().site, kAtomicBits);
}

void Copies::WarnAtomic(const std::string& what, const char* fix) {
  Warn({"mode",
        Text(call().name, " ", what),
        fix,
        {At(core().SettersOf(kAtomicBits).back()), Here()}});
}

Use Copies::UseOfOutput(Type type) {
  if (core().atomic == Atomic::kNone) return Use::kWrite;
  if (Signed(type) != core().atomic_type) {
    WarnAtomic(Text("copies ", TypeName(type), " while copies out are atomic on ",
                    TypeName(core().atomic_type)),
               "call SetAtomicNone first, or give the atomic the tensor's type");
  }
  return Use::kUpdate;
}

void Copies::CheckPath(LocalView tensor, bool inward, bool padded) {
  if (memory_.KindOf(tensor) == Kind::kVector) return;
  const Space space = memory_.SpaceOf(tensor);
  if (space != Space::kL1 || (padded && !inward)) {
    Fail({"position",
          Text("this form of ", call().name, " has no path between global memory and ",
               chip().memories[int(space)].name),
          "copy into L1 and load from there; copy out of L0C with Fixpipe",
          {Here()}});
  }
  if (padded) context_.Need(&Chip::newer_cube, "DataCopyPad to L1");
  if (!inward) context_.Need(&Chip::older_cube, "copy from L1 to global memory");
}

bool Copies::CopyAcross(const Operand& dst, const Operand& src, Rows rows) {
  const auto in_ub = [&](const Operand& each) {
    return !each.view.buffer || memory_.KindOf(each.view) == Kind::kVector;
  };
  if (in_ub(dst) && in_ub(src)) return false;
  library().entry->link->cube->CopyBlocks({dst.type, dst.element_bytes, false, dst.view, {}},
                                          {src.type, src.element_bytes, false, src.view, {}}, rows,
                                          0);
  return true;
}

void Copies::CopyIn(LocalView dst, GlobalView src, Rows rows, const Padding* padding) {
  if (!context_.BeginOn(memory_.KindOf(dst), padding ? "DataCopyPad" : "DataCopy", PIPE_MTE2))
    return;
  CheckPath(dst, true, padding);
  RequireRows(context_, rows);
  const bool compact = padding && padding->compact, sides = padding && !compact;
  const int64_t left = sides ? padding->left : 0, right = sides ? padding->right : 0;
  Require("leftPadding, in bytes,", left, 0, kBlock);
  Require("rightPadding, in bytes,", right, 0, kBlock);
  if (padding && padding->given && padding->element_bytes == 8 && padding->value != 0) {
    Report({"parameter",
            "paddingValue must be 0 for elements of 64 bits",
            "pad with 0, and write the value afterwards",
            {Here()}});
  }
  if (rows.count == 0 || rows.bytes == 0) return;

  // In UB, compact rows are one long row.
  if (compact) rows.dst_pitch = rows.bytes;
  const int64_t count = compact ? 1 : rows.count, end = left + rows.count / count * rows.bytes;
  const int64_t width = WholeBlocks(end + right);
  for (const Lap& lap : Laps(true, {count, width, rows.dst_pitch, 0})) {
    const Place to = memory_.Locate(Past(dst, lap.to), Extent(count, rows.dst_pitch, width));
    const Place from =
        memory_.LocateGlobal(src.data + lap.from, Extent(rows.count, rows.src_pitch, rows.bytes),
                             padding ? 1 : src.element_bytes, Use::kRead);
    EachRow(rows.count, rows.src_pitch, rows.bytes,
            [&](int64_t offset, int64_t bytes) { order_.Touch(from + offset, bytes, Use::kRead); });
    EachRow(count, rows.dst_pitch, width,
            [&](int64_t offset, int64_t bytes) { order_.Touch(to + offset, bytes, Use::kWrite); });
    memory_.Move(to + left, from, rows);
    for (int64_t row = 0; width != end - left && row < count; ++row) {
      Pad(to + row * rows.dst_pitch, left, end, width, *padding);
    }
  }
}

// Fills a row of `width` bytes around its data, which lies in [begin, end).
void Copies::Pad(const Place& row, int64_t begin, int64_t end, int64_t width,
                 const Padding& padding) {
  const int64_t element = padding.element_bytes;
  uint64_t value = padding.given ? padding.value : core().pad_value.value_or(0);
  Origin origin = 0;
  if (!padding.compact && padding.left == 0 && padding.right == 0) {
    std::memcpy(&value, row.data, element);
    origin = FirstOrigin(row.origins, element);
  } else if (!padding.given && !core().pad_value) {
    origin = memory_.OriginOf("padding for which isPad is false");
  }
  for (int64_t at = begin ? 0 : end; at < width; at = at + element == begin ? end : at + element) {
    std::memcpy(row.data + at, &value, element);
    std::memset(row.origins + at, origin, element);
  }
}

void Copies::CopyOut(GlobalView dst, LocalView src, Rows rows, bool padded) {
  if (!context_.BeginOn(memory_.KindOf(src), padded ? "DataCopyPad" : "DataCopy", PIPE_MTE3))
    return;
  CheckPath(src, false, padded);
  RequireRows(context_, rows);
  if (rows.count == 0 || rows.bytes == 0) return;

  const Use use = UseOfOutput(Type(dst.type));
  for (const Lap& lap : Laps(false, rows)) {
    const Place from =
        memory_.Locate(Past(src, lap.from), Extent(rows.count, rows.src_pitch, rows.bytes));
    const Place to =
        memory_.LocateGlobal(dst.data + lap.to, Extent(rows.count, rows.dst_pitch, rows.bytes),
                             padded ? 1 : dst.element_bytes, use);
    EachRow(rows.count, rows.src_pitch, rows.bytes,
            [&](int64_t offset, int64_t bytes) { order_.Touch(from + offset, bytes, Use::kRead); });
    EachRow(rows.count, rows.dst_pitch, rows.bytes, [&](int64_t offset, int64_t bytes) {
      memory_.CheckGaps(to + offset, bytes);
      order_.Touch(to + offset, bytes, use);
    });
    Deliver(to, from, rows);
  }
}

}  // namespace ascops::checker
