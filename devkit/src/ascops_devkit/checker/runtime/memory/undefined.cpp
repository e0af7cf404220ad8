// Where undefined values come from, and how they travel.
#include "memory/memory.h"

namespace ascops::checker {

// Shared by all reasons that come after the list is full.
constexpr Origin kUnknownOrigin = UINT8_MAX;

Origin Memory::Add(Reason reason) {
  if (reasons_.size() <= kUnknownOrigin) reasons_.push_back(std::move(reason));
  return reasons_.size() - 1;
}

Origin Memory::OriginOf(const char* text) {
  const auto [known, added] = origins_.try_emplace({Here().site, text});
  if (added) known->second = Add({text, Here().site});
  return known->second;
}

Origin Memory::FirstRead(Origin origin) {
  // Where a value comes from matters more, so most of the list is kept for that.
  constexpr size_t kMostFirstReads = 100;
  const Party reader = Here("reads");
  const auto known = first_reads_.find({origin, reader.site});
  if (known != first_reads_.end()) return known->second;
  if (first_reads_.size() == kMostFirstReads || reasons_.size() >= kUnknownOrigin) return origin;
  return first_reads_[{origin, reader.site}] =
             Add({reasons_[origin].text, reasons_[origin].site, reader});
}

void Memory::Reblame(Origin* origins, int64_t bytes, const char* text) {
  if (!FirstOrigin(origins, bytes)) return;
  for (int64_t begin = 0, end = 0; begin < bytes; begin = end) {
    const Reason& reason = reasons_[origins[begin]];
    while (end < bytes && origins[end] == origins[begin]) ++end;
    if (reason.text == text && !reason.reader.site) {
      std::fill(origins + begin, origins + end, OriginOf(text));
    }
  }
}

void Memory::AddReason(Finding& finding, Origin origin) const {
  if (origin == kUnknownOrigin) return;
  const Reason& reason = reasons_[origin];
  finding.message += Text("; it comes from ", reason.text);
  auto& parties = finding.parties;
  for (const Party& earlier : {reason.reader, Party{reason.site, -1, PIPE_ALL}}) {
    if (earlier.site && earlier.site != parties.front().site) {
      parties.insert(parties.begin(), earlier);
    }
  }
}

void Memory::Move(const Place& dst, const Place& src, Rows rows) {
  for (int64_t row = 0; row < rows.count; ++row) {
    const Place to = dst + row * rows.dst_pitch, from = src + row * rows.src_pitch;
    std::memmove(to.data, from.data, rows.bytes);
    if (!FirstOrigin(from.origins, rows.bytes)) {
      std::memset(to.origins, 0, rows.bytes);
      continue;
    }
    std::memmove(to.origins, from.origins, rows.bytes);
    for (Origin *run = to.origins, *const end = run + rows.bytes; run < end;) {
      Origin* const next = std::find_if(run, end, [&](Origin each) { return each != *run; });
      std::fill(run, next, Read(*run));
      run = next;
    }
  }
}

}  // namespace ascops::checker
