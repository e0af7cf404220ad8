// The caller's arrays: the copies that kernels work on, and what they must hold at the end.
#include "machine.h"

namespace ascops::checker {
namespace {

// So wide that a stray offset is blamed on the buffer it started from, and enters no other.
constexpr uint64_t kMargin = 1 << 30;
constexpr uint64_t kMostKeptBytes = 64 << 20;

// One for each array. They are kept between runs, since fresh pages are slow.
std::vector<std::unique_ptr<Mapping>>& Mappings() {
  static auto* mappings = new std::vector<std::unique_ptr<Mapping>>;
  return *mappings;
}

}  // namespace

Machine::Machine(const Platform& platform, const std::vector<Array>& arrays)
    : platform_(platform), reasons_{{"", 0}, {"the bytes between a strided array's elements", 0}} {
  auto& mappings = Mappings();
  mappings.resize(std::max(mappings.size(), arrays.size()));
  for (const Array& array : arrays) {
    const uint64_t needed = (array.role == Role::kInput ? 1 : 2) * array.bytes;
    auto& mapping = mappings[globals_.size()];
    if (!mapping || mapping->bytes() < needed) mapping = std::make_unique<Mapping>(needed, kMargin);

    Global& global = globals_.emplace_back();
    global.array = &array;
    global.mapping = mapping.get();
    global.data = mapping->data();
    if (array.role == Role::kInput || array.role == Role::kUpdated) {
      std::copy_n(array.data, array.bytes, global.data);
    } else {
      global.unwritten = std::min<size_t>(reasons_.size(), UINT8_MAX);
      reasons_.push_back({Text("bytes of ", array.name, " that were never written"), 0});
    }
    if (array.role == Role::kInput) {
      global.origins = const_cast<Origin*>(array.gaps);
      continue;
    }
    global.origins = global.data + array.bytes;
    std::fill_n(global.origins, array.bytes, global.unwritten);
    for (int64_t i = 0; array.gaps && i < array.bytes; ++i) {
      if (array.gaps[i]) global.origins[i] = kGapOrigin;
    }
  }
}

Machine::~Machine() {
  for (auto& mapping : Mappings()) {
    if (mapping && mapping->bytes() > kMostKeptBytes) mapping.reset();
  }
}

// The origin of the undefined bytes that the call in progress leaves.
Origin Machine::OriginOf(const char* text) {
  const SiteId site = Here().site;
  const auto [known, added] =
      origins_.try_emplace({site, text}, std::min<size_t>(reasons_.size(), UINT8_MAX));
  if (added) reasons_.push_back({text, site});
  return known->second;
}

void Machine::AddReason(Finding& finding, Origin origin) const {
  if (origin == UINT8_MAX) return;  // Shared by all that came after the list was full.
  const Reason& reason = reasons_[origin];
  finding.message += Text("; it comes from ", reason.text);
  if (reason.site) finding.parties.insert(finding.parties.begin(), {reason.site, -1, PIPE_ALL});
}

// Only now is an undefined value in an output a fault: a later write might have replaced it.
void Machine::CheckOutput(Global& global) {
  const Array& array = *global.array;
  if (array.role == Role::kInput || array.role == Role::kWorkspace) return;
  if (!FirstOrigin(global.origins, array.bytes)) return;

  const auto faulty = [&](int64_t i) {
    return array.gaps && array.gaps[i] ? 0 : global.origins[i];
  };
  Finding unwritten{"unwritten-output",
                    "",
                    "cover every element; DataCopy drops a tail of less than 32 bytes",
                    {}};
  int64_t unwritten_bytes = 0;
  for (int64_t begin = 0, end = 0; begin < array.bytes; begin = end) {
    const Origin origin = faulty(begin);
    while (end < array.bytes && faulty(end) == origin) ++end;
    if (!origin) continue;
    Stamp writer = 0;
    global.shadow.Each(begin, begin + 1, [&](Cell& cell, int64_t, int64_t) {
      writer = cell.write ? cell.write : cell.update;
    });
    const Bytes bytes{array.name, 0, begin, end};
    if (writer) {
      Finding finding{"undefined-value",
                      Text("an undefined value reaches ", array.name),
                      "write those elements first, or do not copy them out",
                      {PartyOf(writer)},
                      bytes};
      if (origin == global.unwritten) finding.fix = "zero the output before adding to it";
      AddReason(finding, origin);
      Report(std::move(finding));
    } else {
      if (unwritten_bytes == 0) unwritten.bytes = bytes;
      unwritten_bytes += end - begin;
    }
  }
  if (unwritten_bytes > 0) {
    unwritten.message = Text(unwritten_bytes, " bytes of ", array.name, " are never written");
    Report(std::move(unwritten));
  }
}

void Machine::CopyBack(const Global& global) const {
  const Array& array = *global.array;
  if (!global.written || array.role == Role::kWorkspace) return;
  if (!array.gaps) std::copy_n(global.data, array.bytes, array.data);
  for (int64_t i = 0; array.gaps && i < array.bytes; ++i) {
    if (!array.gaps[i]) array.data[i] = global.data[i];
  }
}

}  // namespace ascops::checker
