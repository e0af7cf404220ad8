// Barriers between cores.
#include "units/sync/sync.h"

namespace ascops::checker {

void Sync::SyncAll() {
  Begin("SyncAll");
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

// Every core has ended or waits. Lets one barrier's cores go on; false if none is left.
bool Sync::ReleaseBarrier(const std::vector<std::unique_ptr<Core>>& cores) {
  const Core* least = nullptr;
  for (const auto& core : cores) {
    if (core && (!least || core->waits_for < least->waits_for)) least = core.get();
  }
  if (!least) return false;
  const int32_t count = least->waits_for;
  auto met = std::make_shared<std::vector<uint32_t>>(launch().cores);
  for (int32_t index = 0; index < count; ++index) {
    const Core* const core = cores[index].get();
    if (!core || core->waits_for != count) {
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
  return true;
}

}  // namespace ascops::checker
