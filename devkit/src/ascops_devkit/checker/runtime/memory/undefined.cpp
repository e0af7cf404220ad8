// Where undefined values come from, and how they travel.
#include "memory/memory.h"

namespace ascops::checker {

// The origin of the undefined bytes that the call in progress leaves.
Origin Memory::OriginOf(const char* text) {
  const SiteId site = Here().site;
  const auto [known, added] =
      origins_.try_emplace({site, text}, std::min<size_t>(reasons_.size(), UINT8_MAX));
  if (added) reasons_.push_back({text, site});
  return known->second;
}

void Memory::AddReason(Finding& finding, Origin origin) const {
  if (origin == UINT8_MAX) return;  // Shared by all that came after the list was full.
  const Reason& reason = reasons_[origin];
  finding.message += Text("; it comes from ", reason.text);
  if (reason.site) finding.parties.insert(finding.parties.begin(), {reason.site, -1, PIPE_ALL});
}

void Memory::Move(const Place& dst, const Place& src, Rows rows) {
  for (int64_t row = 0; row < rows.count; ++row) {
    const Place to = dst + row * rows.dst_pitch, from = src + row * rows.src_pitch;
    std::memmove(to.data, from.data, rows.bytes);
    if (from.origins) {
      std::memmove(to.origins, from.origins, rows.bytes);
    } else {
      std::memset(to.origins, 0, rows.bytes);
    }
  }
}

}  // namespace ascops::checker
