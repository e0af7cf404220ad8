#include "wraps.h"

namespace ascops::checker {

void Wraps::Suspect::Use(const char* name, Party party) {
  unused.reset();
  if (uses++ == 0) used_as = name, used = party;
}

void Wraps::EndLaunch(Findings& findings) {
  for (const Suspect& each : suspects_) {
    if (each.uses == 0) continue;
    Finding finding{"narrowed",
                    Text(std::to_string(each.exact), " is cut to ", each.result, " in ", each.bits,
                         " bits, and then used as a ", each.used_as),
                    "compute it in a wider type, or split the work into calls that fit",
                    {each.made, each.used}};
    finding.count = each.uses;
    finding.warning = true;
    findings.Add(std::move(finding));
  }
  *this = {};
}

}  // namespace ascops::checker
