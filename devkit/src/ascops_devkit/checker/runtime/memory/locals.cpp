// How much of a core's memory a kernel may take.
#include "memory/memory.h"

namespace ascops::checker {

Local& Memory::LocalOf(Core& owner, Space space) {
  Local& local = owner.locals[int(space)];
  if (local.rules) return local;
  const LocalMemory& rules = chip().memories[int(space)];
  // A platform of another size than the chip's has just that.
  const int64_t given = rules.bytes ? platform().*rules.bytes : rules.whole;
  const int64_t capacity =
      given == rules.whole - rules.scratch ? std::max(given, rules.whole) : given;
  local = {&rules, Storage::Take(capacity), capacity};
  local.is_absent = local.is_private = !owner.Is(rules.kind);
  return local;
}

Kind Memory::KindOf(LocalView tensor) const {
  if (tensor.buffer == 0 || tensor.buffer > core().buffers.size()) return core().kind;
  return core().buffers[tensor.buffer - 1].local->rules->kind;
}

void Memory::Blank(const Buffer& buffer, const char* text) {
  if (buffer.local->is_visited || buffer.local->is_absent) return;
  std::fill_n(buffer.origins(), buffer.bytes, OriginOf(text));
}

// Any buffer will do, in any state: the call goes by the address alone.
Place Memory::LocateOn(Core& owner, Space space, int64_t offset, int64_t bytes, Buffer& stand_in) {
  Local& local = LocalOf(owner, space);
  stand_in = {&local, local.storage->Landing(), 0, local.capacity, 0,
              0,      Buffer::State::kScratch,  0};
  for (const uint32_t handle : owner.slots) {
    const Buffer& buffer = owner.buffers[handle - 1];
    if (buffer.local != &local || offset + bytes <= buffer.offset ||
        offset >= buffer.offset + buffer.bytes)
      continue;
    stand_in.data = buffer.data, stand_in.made_at = buffer.made_at;
    stand_in.offset = buffer.offset, stand_in.bytes = buffer.bytes;
    break;
  }
  if (!local.placed && !local.is_visited) {
    const auto origins = local.storage->origins.begin();
    std::fill(origins + local.used, origins + local.capacity, OriginOf(local.rules->blank));
  }
  stand_in.name = local.rules->name;
  return LocateLocal(stand_in, stand_in.data + (offset - stand_in.offset), bytes, 1);
}

Place Memory::LocateAcross(LocalView tensor, int64_t bytes, int64_t alignment, int32_t sub_block) {
  const Place own = Locate(tensor, bytes, alignment);
  const LocalMemory& rules = *own.buffer->local->rules;
  Core* const owner = context_.Partner(rules.kind, sub_block);
  if (owner && owner->serves) return own;  // See Products::OfCube.
  if (!owner) {
    Fail({"core-kind",
          Text(call().name, " writes to the ", rules.name, " of ",
               chip().kinds[int(rules.kind)].name, " core ", sub_block,
               " of its block, which has no such core"),
          "mark the entry __mix__(1, 2), or __mix__(1, 1) for one vector core",
          {Here()}});
  }
  const Place place =
      LocateOn(*owner, SpaceOf(*own.buffer->local), own.offset, bytes, stand_ins_[sub_block]);
  place.buffer->local->is_visited = true;
  return place;
}

Place Memory::LocateAt(Space space, int64_t offset, int64_t bytes) {
  return LocateOn(core(), space, offset, bytes, stand_ins_[2]);
}

void Memory::UseScratch(Local& local) {
  if (local.rules->scratch == 0 || local.scratch_at) return;
  local.scratch_at = Here().site;
  CheckFits(local);
}

void Memory::CheckFits(const Local& local) {
  const LocalMemory& rules = *local.rules;
  const bool is_ub = &local == &core().ub();
  const char* const kind = is_ub ? "ub-exhausted" : "cube-exhausted";
  const auto exceed = [&](int64_t most, const std::string& when, std::vector<Party> parties) {
    Fail({kind,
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
  const int64_t declared = launch().declared_bytes[int(SpaceOf(local))];
  if (declared >= 0 && local.used > declared) {
    Report({kind,
            Text("the buffers need ", local.used, " bytes of ", rules.name,
                 ", and the launch declared ", declared),
            Text("count this buffer in the tiling's ", is_ub ? "ub_bytes" : "CubeBytes",
                 ", rounded up to 32 bytes"),
            {Here()}});
  }
}

}  // namespace ascops::checker
