// Barriers between cores.
#include "units/sync/sync.h"

namespace ascops::checker {

void Sync::DeclareTask(bool keyed, bool has_barrier) {
  Begin(keyed ? "KERNEL_TASK_TYPE" : "KERNEL_TASK_TYPE_DEFAULT");
  if (keyed || !core().task.keyed) core().task = {Here().site, keyed, has_barrier};
}

// The type is the compiler's to know, so it may be declared after the barrier.
void Sync::CheckTask() {
  const Task& task = core().task;
  if (!core().hard_barrier_at || (task.declared_at ? task.has_barrier : !launch().vector_only))
    return;
  std::vector<Party> parties{At(core().hard_barrier_at)};
  if (task.declared_at) parties.insert(parties.begin(), At(task.declared_at));
  Report({"hang",
          Text("SyncAll needs the hardware's barrier, and a kernel that is ",
               task.declared_at ? "KERNEL_TYPE_AIV_ONLY" : "__vector__", " has none"),
          task.declared_at ? "declare KERNEL_TYPE_MIX_AIV_1_0" : "mark the entry __mix__(0, 1)",
          parties});
}

void Sync::SyncAll() {
  Begin("SyncAll");
  if (!core().hard_barrier_at) core().hard_barrier_at = Here().site;
  Meet(launch().cores);
}

void Sync::SyncAll(GlobalView flags, LocalView scratch, int32_t cores) {
  Begin("SyncAll");
  Require("usedCores", cores, 0, launch().cores);
  if (cores == 0) cores = launch().cores;
  memory_.Locate(scratch, cores * kBlock);
  const Place place =
      memory_.LocateGlobal(flags.data, cores * kBlock, sizeof(int32_t), Use::kWrite);
  const auto nonzero = [](uint8_t byte) { return byte != 0; };
  if (FirstOrigin(place.origins, cores * kBlock) ||
      std::any_of(place.data, place.data + cores * kBlock, nonzero)) {
    Report({"hang",
            "the global buffer of a software SyncAll does not start as zeros",
            "zero 32 bytes of it for each core",
            {Here()},
            memory_.BytesOf(place, cores * kBlock)});
  }
  if (core().index >= cores) {
    Fail({"hang",
          Text("core ", core().index, " enters a SyncAll of the first ", cores, " cores"),
          "call it only on the cores that usedCores counts",
          {Here()}});
  }
  Meet(cores);
}

void Sync::Meet(int32_t cores) {
  if (launch().cores > platform().cores) {
    Fail({"hang",
          Text("SyncAll waits for ", launch().cores, " blocks, and ", platform().name,
               " runs only ", platform().cores, " at once"),
          Text("launch at most ", platform().cores, " blocks"),
          {Here()}});
  }
  order_.Drain();
  core().waits_for = cores;
  core().waits_at = Here().site;
  if (context_.timeline) {
    context_.timeline->Add(context_.launch_index, core(), Work::kBarrier, PIPE_S, core().waits_at)
        .count = cores;
  }
  Fiber::Suspend();
}

// Lets one barrier's cores go on, if they are all there.
void Sync::ReleaseBarrier(const std::vector<std::unique_ptr<Core>>& cores, bool more_may_come) {
  const Core* least = nullptr;
  for (const auto& core : cores) {
    if (core && core->waits_for > 0 && (!least || core->waits_for < least->waits_for))
      least = core.get();
  }
  if (!least) return;
  const int32_t count = least->waits_for;
  auto met = std::make_shared<std::vector<uint32_t>>(launch().cores);
  for (int32_t index = 0; index < count; ++index) {
    const Core* const core = cores[index].get();
    if (!core || core->waits_for != count) {
      if (more_may_come) return;
      Fail({"hang",
            Text("core ", least->index, " waits in a SyncAll that core ", index, " never reaches"),
            "call SyncAll equally often on every core, idle ones included",
            {{least->waits_at, least->index, PIPE_S}}});
    }
    for (size_t other = 0; core->met && other < met->size(); ++other) {
      (*met)[other] = std::max((*met)[other], (*core->met)[other]);
    }
  }
  for (int32_t index = 0; index < count; ++index) {
    Core& core = *cores[index];
    (*met)[index] = core.tick++;
    core.met = met;
    core.waits_for = 0;
  }
}

}  // namespace ascops::checker
