// Copies between global memory and UB, and within UB.
#include "ascendc/half.h"
#include "machine.h"

namespace ascops::checker {
namespace {

constexpr int64_t kMostRows = 4095, kMostRowBytes = 2097151;

int64_t Extent(int64_t rows, int64_t pitch, int64_t bytes) { return (rows - 1) * pitch + bytes; }

// Calls visit(offset, bytes) for each row, or once if they adjoin.
template <typename Visit>
void EachRow(int64_t rows, int64_t pitch, int64_t bytes, Visit visit) {
  if (pitch == bytes) return visit(0, rows * bytes);
  for (int64_t row = 0; row < rows; ++row) visit(row * pitch, bytes);
}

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

void Machine::PadRanges(int64_t block_len, int64_t element_bytes, int64_t src_stride,
                        int64_t dst_stride, bool inward, bool compact) {
  Begin("DataCopyPad");
  if (compact) RequireChip(3510, "PaddingMode::Compact");
  Require("blockLen", block_len, 0, kMostRowBytes);
  if (block_len % element_bytes != 0) {
    Fail({"parameter",
          Text("blockLen must be a multiple of the element's ", element_bytes, " bytes: it is ",
               block_len),
          "give blockLen in bytes, not in elements",
          {Here()}});
  }
  const bool narrow = platform_.arch == 2201;
  const int64_t global = narrow ? UINT32_MAX : (int64_t{1} << 40) - 1;
  const int64_t local = narrow ? UINT32_MAX : UINT16_MAX;
  Require("srcStride", src_stride, inward && !narrow ? -block_len : 0, inward ? global : local);
  Require("dstStride", dst_stride, 0, inward ? local : global);
}

void Machine::Move(const Place& dst, const Place& src, Rows rows) {
  for (int64_t row = 0; row < rows.count; ++row) {
    const Place to = dst + row * rows.dst_pitch, from = src + row * rows.src_pitch;
    if (to.global && core_->atomic != Atomic::kNone) {
      Accumulate(to, from, rows.bytes);
      continue;
    }
    std::memmove(to.data, from.data, rows.bytes);
    if (from.origins) {
      std::memmove(to.origins, from.origins, rows.bytes);
    } else {
      std::memset(to.origins, 0, rows.bytes);
    }
  }
}

void Machine::Accumulate(const Place& dst, const Place& src, int64_t bytes) {
  switch (core_->atomic_type) {
    case Type::kInt8:
      return Combine<int8_t, int64_t>(core_->atomic, dst, src, bytes);
    case Type::kInt16:
      return Combine<int16_t, int64_t>(core_->atomic, dst, src, bytes);
    case Type::kInt32:
      return Combine<int32_t, int64_t>(core_->atomic, dst, src, bytes);
    case Type::kHalf:
      return Combine<half, float>(core_->atomic, dst, src, bytes);
    case Type::kBfloat16:
      return Combine<bfloat16_t, float>(core_->atomic, dst, src, bytes);
    default:
      return Combine<float>(core_->atomic, dst, src, bytes);
  }
}

void Machine::SetAtomic(Atomic operation, Type type) {
  Begin("SetAtomic");
  if (operation != Atomic::kNone) CheckType("an atomic copy", type, false);
  core_->atomic = operation;
  core_->atomic_type = type;
}

void Machine::CopyIn(LocalView dst, GlobalView src, Rows rows, const Padding* padding) {
  Begin(padding ? "DataCopyPad" : "DataCopy", PIPE_MTE2);
  Require("blockCount", rows.count, 0, kMostRows);
  const bool compact = padding && padding->compact, sides = padding && !compact;
  const int64_t left = sides ? padding->left : 0, right = sides ? padding->right : 0;
  Require("leftPadding, in bytes,", left, 0, kBlock);
  Require("rightPadding, in bytes,", right, 0, kBlock);
  if (rows.count == 0 || rows.bytes == 0) return;

  // In UB, compact rows are one long row.
  if (compact) rows.dst_pitch = rows.bytes;
  const int64_t count = compact ? 1 : rows.count, end = left + rows.count / count * rows.bytes;
  const int64_t width = WholeBlocks(end + right);
  const Place to = Locate(dst, Extent(count, rows.dst_pitch, width));
  const Place from = LocateGlobal(src.data, Extent(rows.count, rows.src_pitch, rows.bytes),
                                  padding ? 1 : src.element_bytes, Use::kRead);
  EachRow(rows.count, rows.src_pitch, rows.bytes,
          [&](int64_t offset, int64_t bytes) { Touch(from + offset, bytes, Use::kRead); });
  EachRow(count, rows.dst_pitch, width,
          [&](int64_t offset, int64_t bytes) { Touch(to + offset, bytes, Use::kWrite); });
  Move(to + left, from, rows);
  for (int64_t row = 0; width != end - left && row < count; ++row) {
    Pad(to + row * rows.dst_pitch, left, end, width, *padding);
  }
}

// Fills a row of `width` bytes around its data, which lies in [begin, end).
void Machine::Pad(const Place& row, int64_t begin, int64_t end, int64_t width,
                  const Padding& padding) {
  const int64_t element = padding.element_bytes;
  uint64_t value = padding.given ? padding.value : core_->pad_value.value_or(0);
  Origin origin = 0;
  if (!padding.compact && padding.left == 0 && padding.right == 0) {
    std::memcpy(&value, row.data, element);
    origin = FirstOrigin(row.origins, element);
  } else if (!padding.given && !core_->pad_value) {
    origin = OriginOf("padding for which isPad is false");
  }
  for (int64_t at = begin ? 0 : end; at < width; at = at + element == begin ? end : at + element) {
    std::memcpy(row.data + at, &value, element);
    std::memset(row.origins + at, origin, element);
  }
}

void Machine::Fill(const char* call, GlobalView dst, int64_t count, const Operand& value) {
  Begin(call, PIPE_MTE3);
  Require("the count", count, 0, int64_t{1} << 40);
  if (count == 0) return;
  const int64_t element = value.element_bytes, bytes = count * element;
  const Use use = core_->atomic == Atomic::kNone ? Use::kWrite : Use::kUpdate;
  const Place to = LocateGlobal(dst.data, bytes, 1, use);
  CheckGaps(to, bytes);
  Touch(to, bytes, use);
  uint64_t bits = value.bits;
  Origin defined[sizeof(bits)] = {};
  Move(to, {nullptr, nullptr, 0, reinterpret_cast<uint8_t*>(&bits), defined},
       {count, element, element, 0});
  // The documents do not say what it orders. It is taken to end before the core's next copy out.
  Await(PIPE_MTE3, Raise(PIPE_MTE3));
}

void Machine::CopyOut(GlobalView dst, LocalView src, Rows rows, bool padded) {
  Begin(padded ? "DataCopyPad" : "DataCopy", PIPE_MTE3);
  Require("blockCount", rows.count, 0, kMostRows);
  if (rows.count == 0 || rows.bytes == 0) return;

  const Use use = core_->atomic == Atomic::kNone ? Use::kWrite : Use::kUpdate;
  const Place from = Locate(src, Extent(rows.count, rows.src_pitch, rows.bytes));
  const Place to = LocateGlobal(dst.data, Extent(rows.count, rows.dst_pitch, rows.bytes),
                                padded ? 1 : dst.element_bytes, use);
  EachRow(rows.count, rows.src_pitch, rows.bytes,
          [&](int64_t offset, int64_t bytes) { Touch(from + offset, bytes, Use::kRead); });
  EachRow(rows.count, rows.dst_pitch, rows.bytes, [&](int64_t offset, int64_t bytes) {
    CheckGaps(to + offset, bytes);
    Touch(to + offset, bytes, use);
  });
  Move(to, from, rows);
}

void Machine::CopyWithin(LocalView dst, LocalView src, Rows rows) {
  Begin("DataCopy", PIPE_V);
  Require("blockCount", rows.count, 0, kMostRows);
  if (rows.count == 0 || rows.bytes == 0) return;

  const Place from = Locate(src, Extent(rows.count, rows.src_pitch, rows.bytes));
  const Place to = Locate(dst, Extent(rows.count, rows.dst_pitch, rows.bytes));
  if (rows.count == 1) {
    CheckOverlap({Operand::kTensor, Type::kUint8, 1, dst}, {Operand::kTensor, Type::kUint8, 1, src},
                 rows.bytes);
  }
  EachRow(rows.count, rows.src_pitch, rows.bytes,
          [&](int64_t offset, int64_t bytes) { Touch(from + offset, bytes, Use::kRead); });
  EachRow(rows.count, rows.dst_pitch, rows.bytes,
          [&](int64_t offset, int64_t bytes) { Touch(to + offset, bytes, Use::kWrite); });
  Move(to, from, rows);
}

}  // namespace ascops::checker
