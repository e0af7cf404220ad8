// The registers that steer later calls. They outlive the kernel that sets them.
#include "units/vector/vector.h"

namespace ascops::checker {

void Vector::SetMaskMode(bool counter) {
  core().counter_mode = counter;
  if (!counter) return;
  BeginAccess("SetMaskCount");
  core().NoteSetter(Here().site, kCounterBit);
}

void Vector::SetMask(uint64_t high, uint64_t low, MaskKind kind) {
  core().mask = Mask(high) << 64 | Mask(low);
  core().mask_kind = kind;
  if (kind == MaskKind::kEither) return;
  BeginAccess("SetVectorMask");
  core().mask_set_at = Here().site;
}

void Vector::SetDeqScale(float scale) { core().deq_scale = scale; }

void Vector::InitState() { core().ResetModes(chip()); }

uint64_t Vector::Control() { return core().control; }

void Vector::SetControl(Setting setting, uint64_t bits, uint64_t values) {
  constexpr const char* kCalls[] = {"SetCtrlSpr", "ResetCtrlSpr", "SetSaturationFlag"};
  BeginAccess(kCalls[int(setting)]);
  if (setting == Setting::kSetSaturationFlag) {
    context_.Need(&Chip::saturation_flag, call().name);
  } else if (const uint64_t lacking = bits & ~chip().control_bits) {
    Fail({"unsupported",
          Text(call().name, " does not take bit ", __builtin_ctzll(lacking), " on ",
               platform().name),
          "leave that bit alone",
          {Here()}});
  }
  if (setting == Setting::kResetCtrlSpr) context_.Need(&Chip::control_reset, call().name);
  core().control = (core().control & ~bits) | (values & bits);
  const uint64_t changed = bits & (values ^ kDefaultControl);
  if (changed) core().NoteSetter(Here().site, changed);
}

// The call in progress is a repeat form, or takes its count from the mask register.
void Vector::CheckMaskMode(const Span& span, int64_t width, bool counts_repeats) {
  const bool counter = core().counter_mode;
  if (!span.sets_mask && core().mask_kind == (counter ? MaskKind::kLanes : MaskKind::kCount)) {
    Warn({"mode",
          Text(call().name, " runs in ", counter ? "counter" : "normal",
               " mode, with a mask that was set for the other"),
          counter ? "call SetMaskNorm first, or set the mask with MaskMode::COUNTER"
                  : "call SetMaskCount first",
          {At(core().mask_set_at), Here()}});
  }
  // A count of more than one repeat shows that the caller knows the mode.
  const bool lanes = span.bits ? span.bits[0] & span.bits[0] >> 32 : span.lanes <= width;
  if (counter && span.sets_mask && lanes && span.repeats > 1 && !counts_repeats) {
    Warn(
        {"mode",
         Text(call().name, " asks for ", span.repeats,
              " repeats in counter mode, which ignores them and takes the mask as the whole count"),
         "call SetMaskNorm and ResetMask after the calls that count",
         {At(core().SettersOf(kCounterBit).back()), Here()}});
  }
}

void Vector::CheckModesOff() {
  const auto left_on = [&](uint64_t bits, const std::string& what, const char* fix) {
    std::vector<Party> parties;
    for (const SiteId site : core().SettersOf(bits)) parties.push_back(At(site));
    Warn({"mode", Text(what, " when the kernel ends, and the next kernel may start so"), fix,
          parties});
  };
  if (core().atomic != Atomic::kNone) {
    left_on(kAtomicBits, "copies out are still atomic",
            "call SetAtomicNone after the last of them");
  }
  for (const Loops& loops : core().loops) {
    if (!loops.set_at) continue;
    Warn({"mode",
          "copies still run in loops when the kernel ends, and the next kernel may start so",
          "call ResetLoopModePara after the last of them",
          {At(loops.set_at)}});
  }
  if (core().counter_mode) {
    left_on(kCounterBit, "the mask is still a counter", "call SetMaskNorm and ResetMask");
  }
  if (const uint64_t changed = core().control ^ kDefaultControl) {
    std::string numbers;
    for (int bit = 0; bit < 64; ++bit) {
      if (changed >> bit & 1) numbers += Text(numbers.empty() ? "" : ", ", bit);
    }
    left_on(changed,
            Text("the control register still differs from its first value in bit ", numbers),
            "keep what GetCtrlSpr gives at the start, and set it again at the end");
  }
}

}  // namespace ascops::checker
