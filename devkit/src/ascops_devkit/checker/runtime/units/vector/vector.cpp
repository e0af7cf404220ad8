// Vector calls: their lanes and bytes, and how undefined values flow through element-wise ones.
#include "units/vector/vector.h"
#include "rare_numbers.h"

namespace ascops::checker {
namespace {

constexpr int kMostOperands = 4;

bool Overlap(const Operand& a, int64_t a_bytes, const Operand& b, int64_t b_bytes) {
  return a.view.data < b.view.data + b_bytes && b.view.data < a.view.data + a_bytes;
}

// Whether a repeat may read, through that operand, what the last one wrote.
bool MayAccumulate(Op op, Type type, int32_t operand) {
  // These have their destination as their first source.
  if (op >= Op::kMulAddDst) return operand == 1;
  const bool listed = op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kMax ||
                      op == Op::kMin || op == Op::kAddRelu || op == Op::kSubRelu;
  return listed && operand == 2 &&
         (type == Type::kHalf || type == Type::kFloat || type == Type::kInt32);
}

// The page on masks lets a number of lanes be 0. These calls' pages do not, or not on every chip.
bool WantsLanes(std::string_view call) {
  return call.find("Reduce") != call.npos || call == "Scatter" || call == "Ands" || call == "Ors";
}

Mask Leading(int64_t lanes) { return ~Mask() >> (Mask().size() - lanes); }

}  // namespace

bool Vector::Saturates(Type type, bool cast) const {
  const uint64_t control = core().control;
  if (!IsFloat(type) && !IsSmallFloat(type))
    return cast ? !(control & kTruncateCasts) : control & kSaturateIntegers;
  const bool governed =
      type == Type::kHalf || (cast && (type == Type::kBfloat16 || IsSmallFloat(type)));
  return governed && (control & kGlobalSaturation) && !(control & kIeeeFloats);
}

// Begins a vector call whose widest operand is `widest`, and leaves the mask as the call would.
Lanes Vector::BeginVector(const char* call, const Operand& widest, const Span& span,
                          int64_t most_repeats) {
  Begin(call, PIPE_V);
  CheckType(context_, call, widest.type, !span.counted);
  const int64_t width = kRepeat / widest.element_bytes;
  const auto may_be_zero = [&](int64_t amount) {
    return amount == 0 && std::strcmp(call, "Gather") == 0;
  };
  if (span.counted && (span.sets_mask || chip().count_ignores_mask)) {
    context_.RequireAmount("count", span.lanes, INT32_MAX, may_be_zero(span.lanes));
    core().ResetMask();
    return Lanes::Counted(span.lanes, width);
  }

  CheckMaskMode(span, width, std::strcmp(call, "Copy") == 0);
  if (span.sets_mask) core().mask_kind = MaskKind::kEither;
  Mask& mask = core().mask;
  if (span.sets_mask && span.bits) {
    // For wider types, the kernel's array may have just the one word.
    SetMask(width > 64 && !core().counter_mode ? span.bits[1] : 0, span.bits[0], MaskKind::kEither);
  } else if (span.sets_mask && core().counter_mode) {
    mask = span.lanes;
  } else if (span.sets_mask) {
    Require("mask", span.lanes, 0, width);
    mask = Leading(span.lanes);
  }
  if (core().counter_mode) {
    const int64_t count = (mask & Leading(64)).to_ullong();
    Require("in counter mode, the mask", count, 0, platform().ub_bytes * UINT8_MAX);
    context_.RequireAmount("mask", count, INT64_MAX);
    return Lanes::Counted(count, width);
  }

  const int64_t repeats = span.counted ? 1 : span.repeats;
  context_.RequireAmount("repeatTime", repeats, most_repeats, may_be_zero(repeats));
  const Mask used = mask & Leading(width);
  const int64_t lanes = used.count();
  const bool no_lanes = lanes == 0 && span.sets_mask && !span.bits;
  if (repeats > 0) context_.RequireAmount("mask", lanes, width, no_lanes && !WantsLanes(call));
  return {width, repeats, used == Leading(lanes) ? lanes : 0, -1, used};
}

// Checks and touches an operand's lanes.
Located Vector::TouchLanes(const Operand& operand, const Lanes& lanes, Use use) {
  Located located{operand};
  if (operand.kind == Operand::kElement) {
    const Place place = memory_.Locate(operand.view, operand.element_bytes, operand.element_bytes);
    order_.Touch(place, operand.element_bytes, use);
    std::memcpy(&located.operand.bits, place.data, operand.element_bytes);
    located.origin = FirstOrigin(place.origins, operand.element_bytes);
  }
  if (operand.kind != Operand::kTensor) return located;

  const Place place = located.place = memory_.Locate(operand.view, lanes.Extent(operand));
  int64_t begin = 0, end = 0;
  for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    lanes.EachRun(repeat, lanes.Together(operand), [&](int64_t lane, int64_t count) {
      const int64_t offset = LaneOffset(operand, repeat, lane);
      if (offset < begin || offset > end) {
        order_.Touch(place + begin, end - begin, use);
        begin = end = offset;
      }
      end = std::max(end, offset + count * operand.element_bytes);
    });
  }
  order_.Touch(place + begin, end - begin, use);
  return located;
}

void Vector::ReportOverlap(const Operand& dst, const char* how) {
  Report({"overlap",
          Text(call().name, "'s destination ", how),
          "make the destination the source itself, or keep the two apart",
          {Here()},
          memory_.BytesOf(memory_.BufferOf(dst.view))});
}

void Vector::CheckOverlap(const Operand& dst, const Operand& src, int64_t count) {
  if (!Overlap(dst, count * dst.element_bytes, src, count * src.element_bytes)) return;
  const int64_t ahead = dst.view.data - src.view.data;
  const int64_t growth = dst.element_bytes - src.element_bytes;
  if (count > 1 && std::max(ahead + growth, ahead + (count - 1) * growth) > 0) {
    ReportOverlap(dst, "overwrites source elements before they are read");
  } else if (growth == 0 && ahead != 0 && ahead > -kRepeat) {
    ReportOverlap(dst, "partly overlaps a source within one repeat");
  }
}

void Vector::CheckOverlap(const Operand& dst, const Operand& src, const Lanes& lanes,
                          bool may_accumulate) {
  if (src.kind == Operand::kElement && Overlap(dst, lanes.Extent(dst), src, src.element_bytes)) {
    ReportOverlap(dst, "covers the element that is its scalar");
  }
  if (src.kind != Operand::kTensor) return;
  if (lanes.count >= 0 && lanes.repeats == 1 && dst.block_stride == 1 && src.block_stride == 1) {
    return CheckOverlap(dst, src, lanes.count);
  }
  if (!Overlap(dst, lanes.Extent(dst), src, lanes.Extent(src))) return;
  // The one way in which a repeat may read what the last one wrote.
  const bool accumulates = dst.repeat_stride == 0 || src.repeat_stride == 0;
  const int64_t shift = src.view.data - dst.view.data;
  // For each block of the destination, the repeat that first wrote it.
  std::vector<int64_t> writers(lanes.Extent(dst) / kBlock + 1, -1);
  const char* fault = nullptr;
  bool accumulated = false;
  for (int64_t repeat = 0; repeat < lanes.repeats && !fault; ++repeat) {
    lanes.EachRun(repeat, kBlock / dst.element_bytes, [&](int64_t lane, int64_t) {
      int64_t& first = writers[LaneOffset(dst, repeat, lane) / kBlock];
      if (first < 0) first = repeat;
    });
    lanes.EachRun(repeat, kBlock / src.element_bytes, [&](int64_t lane, int64_t) {
      const int64_t offset = shift + LaneOffset(src, repeat, lane);
      if (offset < 0 || uint64_t(offset / kBlock) >= writers.size()) return;
      const int64_t first = writers[offset / kBlock];
      const bool in_place = offset == LaneOffset(dst, repeat, lane);
      accumulated |= first >= 0 && first < repeat;
      if (first >= 0 && first < repeat && !(accumulates && in_place)) {
        fault = "is read as a source by a later repeat";
      } else if (first >= 0 && !in_place && dst.element_bytes >= src.element_bytes) {
        fault = "partly overlaps a source within one repeat";
      }
    });
  }
  if (fault) return ReportOverlap(dst, fault);
  if (!accumulated || may_accumulate) return;
  Warn({"overlap",
        Text(context_.call.name, "'s repeats accumulate in a way that the vendor does not promise"),
        "accumulate in the second source of Add, Sub, Mul, Max, Min, AddRelu or SubRelu, on half, "
        "float or int32_t",
        {Here()},
        memory_.BytesOf(memory_.BufferOf(dst.view))});
}

Formula Vector::FormulaOf(Op op, int32_t option, const Operand* operands) {
  const Type to = operands[0].type, from = operands[1].type;
  const bool shift = op == Op::kShiftLeft || op == Op::kShiftRight;
  if (op == Op::kCast && to == Type::kHalf && from == Type::kInt32 && !core().deq_scale) {
    Fail({"parameter",
          "Cast from int32_t to half multiplies by a scale that was never set",
          "call SetDeqScale first",
          {Here()}});
  }
  if (shift && operands[2].kind == Operand::kScalar) {
    const long double places = ValueOf(to, &operands[2].bits);
    Require("the shift", std::min<long double>(places, INT32_MAX), 0,
            chip().bounds_shifts ? 8 * operands[0].element_bytes : INT32_MAX);
    if (option) context_.Need(&Chip::rounding_shift, "rounding in ShiftRight");
    option = option && (to == Type::kInt16 || to == Type::kInt32);
  }
  const bool bitwise = shift || op == Op::kNot;
  const bool then_casts =
      to != from && (op == Op::kMul || op == Op::kAddRelu || op == Op::kSubRelu);
  const bool flushes = op == Op::kDiv || (op >= Op::kSqrt && op <= Op::kLn);
  return {op,
          option,
          !bitwise && Saturates(PartOf(to), op == Op::kCast || then_casts),
          chip().fuses,
          chip().flushes && flushes && !option,
          bool(core().control & kKeepNans),
          then_casts,
          core().deq_scale.value_or(0)};
}

void Vector::CheckPlaces(Located& places, const Lanes& lanes) {
  lanes.Each([&](int64_t repeat, int64_t lane) {
    const int64_t value = ValueOf(places.operand.type, places.Data(repeat, lane));
    if (value < 0 && !places.OriginAt(repeat, lane)) Require("a shift", value, 0, INT64_MAX);
  });
}

// Two 4-bit numbers share a byte, so a cast works on pairs of lanes.
Lanes Vector::InPairs(const Lanes& lanes) {
  Lanes pairs{lanes.width / 2, lanes.repeats, lanes.leading / 2,
              lanes.count < 0 ? -1 : lanes.count / 2};
  bool whole = lanes.leading % 2 == 0 && lanes.count % 2 != 1;
  for (int64_t pair = 0; pair < pairs.width; ++pair) {
    pairs.mask[pair] = lanes.mask[2 * pair];
    whole = whole && lanes.mask[2 * pair] == lanes.mask[2 * pair + 1];
  }
  if (whole) return pairs;
  Fail({"parameter",
        "a Cast of 4-bit numbers takes one half of a byte without the other",
        "make the count or the mask even",
        {Here()}});
}

void Vector::Map(const char* call, int32_t option, const Span& span, const Operand* operands,
                 int32_t size) {
  const Op op = OpOf(call);
  const bool narrows = operands[1].element_bytes > operands[0].element_bytes;
  Lanes lanes = BeginVector(call, operands[narrows], span);
  Operand paired[2];
  if (std::strcmp(call, "Cast") == 0) {
    CheckCast(context_, operands[0].type, operands[1].type, option);
    if (Has4Bits(operands[!narrows].type)) {
      lanes = InPairs(lanes);
      std::copy_n(std::exchange(operands, paired), 2, paired);
      paired[narrows].element_bytes *= 2;
    }
  }
  const Operand& dst = operands[0];
  if (std::strcmp(call, "Copy") == 0 && span.counted)
    context_.Need(&Chip::counted_copy, "count form of Copy");
  if (std::strcmp(call, "Copy") == 0) {
    Require("dstRepeatSize", dst.repeat_stride, 0, kMostRows);
    Require("srcRepeatSize", operands[1].repeat_stride, 0, kMostRows);
  }
  if (std::strcmp(call, "Copy") == 0 && !span.counted && lanes.count >= 0) {
    // Here alone the counter is of one repeat's lanes.
    context_.RequireAmount("repeatTime", span.repeats, UINT8_MAX);
    lanes = {lanes.count, span.repeats, lanes.count};
  }
  if (lanes.empty()) return;
  // Types of two sizes have no repeat stride in common, so the count form is one long repeat.
  if (span.counted && lanes.count >= 0) lanes = Lanes::Counted(lanes.count, lanes.count);
  const Formula formula = FormulaOf(op, option, operands);

  Located located[kMostOperands];
  int64_t cut = lanes.Together(dst);
  // A block that is broadcast is laid out a repeat long, so that it does not cut the runs short.
  bool spread[kMostOperands] = {};
  uint8_t copies[kMostOperands][kRepeat];
  for (int32_t s = 1; s < size; ++s) {
    located[s] = TouchLanes(operands[s], lanes, Use::kRead);
    spread[s] = operands[s].kind == Operand::kTensor && operands[s].block_stride == 0 &&
                lanes.width * operands[s].element_bytes <= kRepeat;
    if (!spread[s]) cut = std::min(cut, lanes.Together(operands[s]));
  }
  if ((op == Op::kShiftLeft || op == Op::kShiftRight) && operands[2].kind == Operand::kTensor) {
    CheckPlaces(located[2], lanes);
  }
  located[0] = TouchDestination(dst, lanes);
  for (int32_t s = 1; s < size; ++s) {
    CheckOverlap(dst, operands[s], lanes, MayAccumulate(op, dst.type, s));
  }

  for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    lanes.EachRun(repeat, std::min(cut, kMostElements), [&](int64_t lane, int64_t count) {
      Elements elements[kMostOperands];
      bool defined = true;
      for (int32_t s = 0; s < size; ++s) {
        elements[s] = {operands[s].type, operands[s].element_bytes, located[s].Data(repeat, lane),
                       operands[s].kind != Operand::kTensor};
        if (spread[s]) {
          for (int64_t at = 0; at < kRepeat; at += kBlock) {
            std::memcpy(copies[s] + at, located[s].Data(repeat, 0), kBlock);
          }
          elements[s].data = copies[s] + lane * operands[s].element_bytes;
          defined = defined && !located[s].OriginAt(repeat, 0, kBlock / operands[s].element_bytes);
        } else {
          defined = defined && (s == 0 || !located[s].OriginAt(repeat, lane, count));
        }
      }
      Evaluate(formula, elements, size, count, repeat * lanes.width + lane);

      // An integer less itself is 0, whatever it is. A float may be a NaN.
      const bool cancels = op == Op::kSub && dst.type < Type::kHalf && !elements[1].scalar &&
                           !elements[2].scalar && elements[1].data == elements[2].data;
      if (defined || cancels) return located[0].SetOrigin(repeat, lane, count, 0);
      for (int64_t i = lane; i < lane + count; ++i) {
        Origin origin = 0;
        for (int32_t s = 1; s < size && !origin; ++s) origin = located[s].OriginAt(repeat, i);
        located[0].SetOrigin(repeat, i, 1, memory_.Read(origin));
      }
    });
  }
}

Located Vector::TouchDestination(const Operand& dst, const Lanes& lanes) {
  Operand packed = dst;
  packed.block_stride = 1;
  packed.repeat_stride = 0;
  if (lanes.Extent(packed) > kBlock) Require("dstBlkStride", dst.block_stride, 1, UINT16_MAX);
  return TouchLanes(dst, lanes, Use::kWrite);
}

}  // namespace ascops::checker
