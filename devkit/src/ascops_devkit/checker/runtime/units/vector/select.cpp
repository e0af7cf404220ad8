// Compare and Select.
#include <cmath>

#include "numbers.h"
#include "units/vector/vector.h"

namespace ascops::checker {

using AscendC::CMPMODE;
using AscendC::SELMODE;

// A tensor of bits, or the compare register if there is none.
Place Vector::TouchBits(const Operand& bits, int64_t bytes, Use use) {
  if (bits.kind == Operand::kAbsent) {
    Require("the compare register's bytes", bytes, 0, sizeof(core().compare_mask));
    if (use == Use::kRead && !core().compared) {
      std::fill_n(core().compare_origins, sizeof(core().compare_mask),
                  memory_.OriginOf("the compare register, which was never set"));
    }
    core().compared = true;
    return {nullptr, nullptr, 0, core().compare_mask, core().compare_origins};
  }
  const Place place = memory_.Locate(bits.view, bytes);
  order_.Touch(place, bytes, use);
  return place;
}

void Vector::MoveCompareMask(LocalView tensor, bool set) {
  constexpr int64_t kBytes = sizeof(Core::compare_mask);
  Begin(set ? "SetCmpMask" : "GetCmpMask", PIPE_V);
  // GetCmpMask's page asks for more room than the register fills.
  const Place memory = memory_.Locate(tensor, set ? kBytes : 128, kBytes);
  order_.Touch(memory, kBytes, set ? Use::kRead : Use::kWrite);
  const Place held = TouchBits({}, kBytes, set ? Use::kWrite : Use::kRead);
  memory_.Move(set ? held : memory, set ? memory : held, {1, kBytes, 0, 0});
}

void Vector::Compare(const char* call, CMPMODE mode, const Span& span, const Operand& dst,
                     const Operand& src0, const Operand& src1) {
  Lanes lanes = BeginVector(call, src0, span);
  Require("the CMPMODE", int(mode), int(CMPMODE::LT), int(CMPMODE::NE));
  const bool to_register = dst.kind == Operand::kAbsent;
  if (src0.type == Type::kInt32 && mode != CMPMODE::EQ) {
    context_.Need(&Chip::ordered_int32, "comparison of int32_t but CMPMODE::EQ");
  }
  if (to_register) CheckType(context_, "Compare into the register", src0.type, false);
  const bool with_scalar = src0.kind != Operand::kTensor || src1.kind != Operand::kTensor;
  if (with_scalar && src0.type == Type::kDouble && mode != CMPMODE::EQ) {
    Fail({"unsupported",
          Text(call, " takes double only with CMPMODE::EQ"),
          "Duplicate the scalar, and Compare two tensors",
          {Here()}});
  }
  const int64_t count = span.counted ? lanes.count : 0, width = lanes.width;
  const bool remainder = count % width > 0 && chip().compares_remainder;
  if (remainder) {
    Warn({"parameter",
          Text(call,
               " is given a count that is no multiple of 256 bytes; the documents say that the "
               "rest is not compared"),
          "round the count up, and give the tensors room for that",
          {Here()}});
  } else if (span.counted) {
    lanes = {width, count / width, width};
  } else if (chip().compare_ignores_mask && !to_register) {
    lanes = {width, lanes.repeats, width};
  }

  std::vector<uint8_t> bits(remainder ? (count + 7) / 8 : lanes.repeats * width / 8);
  // Kernels round the count up to whole repeats, so a byte often mixes lanes that matter with
  // blank ones. It is undefined only if all of them are.
  std::vector<Origin> origins(bits.size());
  std::vector<bool> defined(bits.size());
  if (!lanes.empty()) {
    Located a = TouchLanes(src0, lanes, Use::kRead), b = TouchLanes(src1, lanes, Use::kRead);
    lanes.Each([&](int64_t repeat, int64_t lane) {
      const int64_t byte = (repeat * width + lane) / 8;
      const Origin origin =
          memory_.Read(std::max(a.OriginAt(repeat, lane), b.OriginAt(repeat, lane)));
      if (!origin) defined[byte] = true;
      origins[byte] = defined[byte] ? 0 : origin;
      const long double x = ValueOf(src0.type, a.Data(repeat, lane));
      const long double y = ValueOf(src1.type, b.Data(repeat, lane));
      const bool never = chip().nan_is_never_unequal && std::isunordered(x, y);
      bits[byte] |= (Holds(mode, x, y) && !never) << lane % 8;
    });
  }
  const Place to = TouchBits(dst, bits.size(), Use::kWrite);
  std::copy(bits.begin(), bits.end(), to.data);
  std::copy(origins.begin(), origins.end(), to.origins);

  const int64_t left_out = std::min<int64_t>((count + 7) / 8, dst.view.bytes) - bits.size();
  if (left_out > 0) {
    std::fill_n(
        memory_.Locate(dst.view, bits.size() + left_out).origins + bits.size(), left_out,
        memory_.OriginOf("a comparison that stops at the last whole 256 bytes of its count"));
  }
}

void Vector::Select(SELMODE mode, const Span& span, const Operand& dst, const Operand& bits,
                    const Operand& src0, Operand src1) {
  const Lanes lanes = BeginVector("Select", dst, span);
  if (lanes.empty()) return;
  if (mode != SELMODE::VSEL_CMPMASK_SPR) memory_.UseScratch(core().ub());
  const bool scalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
  const bool scalar_first = src0.kind != Operand::kTensor;
  if ((scalar_first || src1.kind == Operand::kScalar || src1.kind == Operand::kElement) &&
      !scalar) {
    Fail({"parameter",
          "Select is given a scalar, and a mode that takes two tensors",
          "use SELMODE::VSEL_TENSOR_SCALAR_MODE",
          {Here()}});
  }
  if (scalar_first) context_.Need(&Chip::scalar_in_tensor, "Select whose scalar comes first");
  if (!scalar_first && scalar &&
      (src1.kind == Operand::kTensor || src1.kind == Operand::kElement)) {
    context_.Need(&Chip::scalar_in_tensor, "Select whose scalar lies in a tensor");
    src1.kind = Operand::kElement;
  }

  Located from[] = {TouchLanes(src1, lanes, Use::kRead), TouchLanes(src0, lanes, Use::kRead)};
  if (src1.kind == Operand::kAbsent) {
    const Place held = TouchBits({}, dst.element_bytes, Use::kRead);
    std::memcpy(&from[0].operand.bits, held.data, dst.element_bytes);
    from[0].origin = FirstOrigin(held.origins, dst.element_bytes);
  }
  const int64_t pitch = mode == SELMODE::VSEL_CMPMASK_SPR ? 0 : lanes.width;
  int64_t last = 0;
  lanes.Each([&](int64_t repeat, int64_t lane) { last = std::max(last, repeat * pitch + lane); });
  const Place place = TouchBits(bits, last / 8 + 1, Use::kRead);
  // The destination may cover them.
  const std::vector<uint8_t> choices(place.data, place.data + last / 8 + 1);
  const std::vector<Origin> origins(place.origins, place.origins + last / 8 + 1);
  Located to = TouchDestination(dst, lanes);
  CheckOverlap(dst, src0, lanes);
  CheckOverlap(dst, src1, lanes);

  lanes.Each([&](int64_t repeat, int64_t lane) {
    const int64_t bit = repeat * pitch + lane;
    Located& chosen = from[choices[bit / 8] >> bit % 8 & 1];
    std::memmove(to.Data(repeat, lane), chosen.Data(repeat, lane), dst.element_bytes);
    to.SetOrigin(repeat, lane, 1,
                 memory_.Read(origins[bit / 8] ? origins[bit / 8] : chosen.OriginAt(repeat, lane)));
  });
}

}  // namespace ascops::checker
