// Unit flags, which order Mmad and Fixpipe in place of events. Calls run in program order here, so
// what a call waits for must come before it.
#include "units/cube/cube.h"

namespace ascops::checker {
namespace {

constexpr int64_t kFlagBytes = 512, kHold = 2, kFlip = 3;

template <typename Visit>
void EachFlag(std::vector<UnitFlag>& flags, const Place& sums, Footprint& footprint, Visit visit) {
  const size_t needed = PartsOf(sums.offset + footprint.end(), kFlagBytes);
  if (flags.size() < needed) flags.resize(needed);
  for (const auto& run : footprint.Runs()) {
    for (int64_t i = (sums.offset + run.begin) / kFlagBytes; i * kFlagBytes < sums.offset + run.end;
         ++i) {
      visit(flags[i], i * kFlagBytes - sums.offset);
    }
  }
}

}  // namespace

void Cube::AwaitUnitFlags(const Place& sums, Footprint& footprint, int64_t unit_flag) {
  if (unit_flag == 0) return;
  Require("a unitFlag that is not 0", unit_flag, kHold, kFlip);
  const bool reads = call().pipe == PIPE_FIX;
  const UnitFlag* awaited = nullptr;
  EachFlag(state().unit_flags, sums, footprint, [&](const UnitFlag& flag, int64_t offset) {
    if (flag.up != reads) {
      Finding finding{"hang",
                      Text(call().name, " waits for a unit flag that no ",
                           reads ? "Mmad has raised" : "Fixpipe has lowered"),
                      reads ? "give the last Mmad on these sums a unitFlag of 3, and every Fixpipe "
                              "of them but the last a 2"
                            : "give every Mmad on these sums but the last a unitFlag of 2, and "
                              "copy them all out with a 3",
                      {Here()},
                      memory_.BytesOf(sums + offset, kFlagBytes)};
      if (flag.changed_at) {
        finding.parties.insert(finding.parties.begin(),
                               At(flag.changed_at, reads ? PIPE_FIX : PIPE_M));
      }
      Fail(std::move(finding));
    }
    if (!awaited || awaited->clock != flag.clock) order_.Await(call().pipe, flag.clock);
    awaited = &flag;
  });
}

void Cube::FlipUnitFlags(const Place& sums, Footprint& footprint, int64_t unit_flag) {
  if (unit_flag != kFlip) return;
  const UnitFlag flipped{call().pipe == PIPE_M, Here().site, order_.Raise(call().pipe)};
  EachFlag(state().unit_flags, sums, footprint, [&](UnitFlag& flag, int64_t) { flag = flipped; });
}

void Cube::CheckUnitFlagsDown() {
  for (const UnitFlag& flag : state().unit_flags) {
    if (!flag.up) continue;
    return Report({"event",
                   "a unit flag that Mmad raised is still up at the kernel's end, so the next "
                   "kernel to use it hangs",
                   "copy out all that Mmad computes with a unitFlag of 3, or clear the flags with "
                   "SetFixPipeConfig",
                   {At(flag.changed_at, PIPE_M)}});
  }
}

}  // namespace ascops::checker
