#include "units/statics.h"

#include <link.h>

namespace ascops::checker {

// This outlives a run, as the variables do.
struct Statics::Variables {
  // A byte's last store or, until there is one, its first load.
  struct Last {
    uint64_t launch = 0;
    int32_t core = 0;
    SiteId site = 0;
    bool written = false;
  };

  Image writable;
  std::vector<Last> bytes;
  Sites sites;
  uint64_t launches = 0;
};

Statics::Variables& Statics::VariablesOf(const Library& library) {
  static auto& all = *new std::map<uintptr_t, Variables>;
  const auto [found, added] = all.try_emplace(library.image.begin);
  if (added) {
    Image& writable = found->second.writable = library.image;
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* data) {
          Image& image = *static_cast<Image*>(data);
          for (int i = 0; info->dlpi_addr == image.begin && i < info->dlpi_phnum; ++i) {
            const auto& segment = info->dlpi_phdr[i];
            if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W)) continue;
            image = {image.begin + segment.p_vaddr, image.bytes - segment.p_vaddr};
            return 1;
          }
          return 0;
        },
        &writable);
  }
  return found->second;
}

void Statics::Access(uintptr_t address, int64_t bytes, Use use) {
  // The runtime gives each core its own of these.
  const Entry& entry = *library().entry;
  if (address - uintptr_t(entry.core) < sizeof(engine::Core)) return;
  if (address - uintptr_t(entry.link) < sizeof(Link)) return;

  if (std::exchange(launch_, &launch()) != &launch()) {
    for (int kind = 0; kind < kKinds; ++kind) {
      sides_[kind] = &VariablesOf(*launch().libraries[kind]);
      ++sides_[kind]->launches;
    }
    reported_.clear();
  }
  variables_ = sides_[context_.library_index % kKinds];
  const Image& writable = variables_->writable;
  if (!writable.Holds(address)) return;
  variables_->bytes.resize(writable.bytes);
  const uintptr_t first = address - writable.begin;
  bytes = std::min<uintptr_t>(bytes, writable.bytes - first);
  if (use != Use::kWrite) Touch(first, bytes, false);
  if (use != Use::kRead) Touch(first, bytes, true);
}

void Statics::Touch(uintptr_t first, int64_t bytes, bool writes) {
  BeginAccess(writes ? "a store" : "a load");
  SiteId here = 0;
  for (uintptr_t at = first; at < first + bytes; ++at) {
    Variables::Last& last = variables_->bytes[at];
    const bool same_launch = last.launch == variables_->launches;
    const bool own = same_launch && last.core == core().index;
    const bool carries = writes ? last.site && !last.written : last.written && !own;
    if (carries && reported_.insert(variables_->writable.begin + first).second) {
      Site site = variables_->sites[last.site];
      site.library = context_.library_index;
      const Party earlier{context_.sites.Intern(site), same_launch ? last.core : -1, PIPE_ALL};
      Warn({"static-state",
            writes        ? "a static or global variable is read before it is written, so its "
                            "value passes to the next core or run"
            : same_launch ? "a static or global variable holds what another core wrote"
                          : "a static or global variable holds what an earlier run wrote",
            "make it a local or a member, or constexpr; cores share data through global memory",
            {earlier, Here()}});
    }
    if (!writes && last.site) continue;
    if (!here) {
      Site site = context_.sites[Here().site];
      site.library = 0;
      here = variables_->sites.Intern(site);
    }
    last = {variables_->launches, core().index, here, writes};
  }
}

}  // namespace ascops::checker
