// How much of a core's memory a kernel may take.
#include "memory/memory.h"

namespace ascops::checker {

// A platform of another size than the chip's has just that.
Local Memory::MakeLocal(const LocalMemory& rules) const {
  const int64_t given = platform().*rules.bytes;
  const int64_t capacity =
      given == rules.whole - rules.scratch ? std::max(given, rules.whole) : given;
  return {&rules, Storage::Take(capacity), capacity};
}

void Memory::UseScratch(Local& local) {
  if (local.rules->scratch == 0 || local.scratch_at) return;
  local.scratch_at = Here().site;
  CheckFits(local);
}

void Memory::CheckFits(const Local& local) {
  const LocalMemory& rules = *local.rules;
  const bool is_ub = &local == &core().ub();
  const auto exceed = [&](int64_t most, const std::string& when, std::vector<Party> parties) {
    Fail({"ub-exhausted",
          Text("the buffers need ", local.used, " bytes of ", rules.name, ", and ", platform().name,
               " has ", most, when),
          "use smaller tiles or fewer buffers", parties});
  };
  const int64_t simt = platform().simt_ub_bytes, below = rules.whole - rules.scratch;
  if (is_ub && core().used_simt && simt < local.capacity && local.used > simt) {
    exceed(simt, " for a kernel that uses SIMT", {Here()});
  }
  if (local.used > local.capacity) exceed(local.capacity, "", {Here()});
  if (local.scratch_at && local.capacity <= rules.whole && local.used > below) {
    const SiteId other = Here().site == local.scratch_at ? local.grown_at : local.scratch_at;
    exceed(
        below,
        Text(" for a kernel that calls ", context_.sites[local.scratch_at].action, " in this mode"),
        {At(other), Here()});
  }
  if (is_ub && launch().declared_ub_bytes >= 0 && local.used > launch().declared_ub_bytes) {
    Report({"ub-exhausted",
            Text("the buffers need ", local.used, " bytes of UB, and the launch declared ",
                 launch().declared_ub_bytes),
            "count this buffer in the tiling's ub_bytes, rounded up to 32 bytes",
            {Here()}});
  }
}

}  // namespace ascops::checker
