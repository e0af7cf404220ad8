// Barriers between cores.
#include "units/sync/sync.h"

namespace ascops::checker {

void Sync::DeclareTask(bool keyed, bool has_barrier, int32_t cubes, int32_t vectors) {
  Begin(keyed ? "KERNEL_TASK_TYPE" : "KERNEL_TASK_TYPE_DEFAULT");
  if (keyed || !core().task.keyed) core().task = {Here().site, keyed, has_barrier, cubes, vectors};
}

// The type is the compiler's to know, so it may be declared after the barrier.
void Sync::CheckTask() {
  const Task& task = core().task;
  if (task.declared_at && (task.cubes != launch().cubes || task.vectors != launch().vectors)) {
    Report({"core-kind",
            Text("this type of task has ", task.cubes, " cube and ", task.vectors,
                 " vector cores in a block, and the kernel ran with ", launch().cubes, " and ",
                 launch().vectors),
            "declare it in the entry, by its name and for a key that is a number, and let the "
            "entry's qualifier agree",
            {At(task.declared_at)}});
  }
  if (!core().hard_barrier_at || (task.declared_at ? task.has_barrier : launch().has_barrier))
    return;
  std::vector<Party> parties{At(core().hard_barrier_at)};
  if (task.declared_at) parties.insert(parties.begin(), At(task.declared_at));
  const char* const unit = launch().cubes ? "AIC" : "AIV";
  Report({"hang",
          Text(context_.sites[core().hard_barrier_at].action,
               " needs the hardware's barrier, and a kernel that is ",
               task.declared_at ? Text("KERNEL_TYPE_", unit, "_ONLY")
               : launch().cubes ? "__cube__"
                                : "__vector__",
               " has none"),
          task.declared_at
              ? Text("declare KERNEL_TYPE_MIX_", unit, "_1_0")
              : Text("mark the entry __mix__(", launch().cubes, ", ", launch().vectors, ")"),
          parties});
}

void Sync::SyncAll(bool with_cubes) {
  if (!context_.BeginOn(with_cubes ? core().kind : Kind::kVector, "SyncAll")) return;
  if (with_cubes && !(launch().cubes && launch().vectors)) {
    Fail({"hang",
          Text("SyncAll<false> waits for ", launch().cubes ? "vector" : "cube",
               " cores too, and the kernel runs on none"),
          launch().cubes ? "join cube cores by CrossCoreSetFlag in mode 0" : "call SyncAll<true>",
          {Here()}});
  }
  if (!core().hard_barrier_at) core().hard_barrier_at = Here().site;
  ReserveCrossFlags("SyncAll", 11, 14);
  Meet(with_cubes ? launch().Cores() : launch().Count(Kind::kVector), with_cubes);
}

void Sync::SyncAll(GlobalView flags, LocalView scratch, int32_t cores) {
  if (!context_.BeginOn(Kind::kVector, "SyncAll")) return;
  Require("usedCores", cores, 0, launch().Count(Kind::kVector));
  if (cores == 0) cores = launch().Count(Kind::kVector);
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
  if (core().engine.index >= cores) {
    Fail({"hang",
          Text(context_.NameOf(core().index), " enters a SyncAll of the first ", cores, " cores"),
          "call it only on the cores that usedCores counts",
          {Here()}});
  }
  Meet(cores, false);
}

void Sync::AwaitVectorCores(const char* name) {
  if (!context_.BeginOn(Kind::kCube, name)) return;
  for (int32_t sub = 0; sub < launch().vectors; ++sub)
    context_.Partner(Kind::kVector, sub)->awaits_service = false;
  core().serves = true;
  core().waits_at = Here().site;
  Fiber::Suspend();
}

void Sync::NeedAllBlocks() {
  const int32_t at_once = launch().BlocksAtOnce(platform());
  if (launch().blocks <= at_once) return;
  Fail({"hang",
        Text(call().name, " waits for ", launch().blocks, " blocks, and ", platform().name,
             " runs only ", at_once, " at once"),
        Text("launch at most ", at_once, " blocks"),
        {Here()}});
}

void Sync::Meet(int32_t cores, bool with_cubes) {
  NeedAllBlocks();
  order_.Drain();
  core().waits_for = cores;
  core().meets_cubes = with_cubes;
  core().waits_at = Here().site;
  if (context_.timeline) {
    context_.timeline->Add(context_.launch_index, core(), Work::kBarrier, PIPE_S, core().waits_at)
        .count = cores;
  }
  Fiber::Suspend();
}

// The index of one of the cores of the waiter's barrier.
int32_t Sync::Member(const Core& waiter, int32_t number) const {
  return waiter.meets_cubes ? number : launch().IndexOf(Kind::kVector, number);
}

// -1 if all are there.
int32_t Sync::FirstAbsent(const Core& waiter) const {
  for (int32_t number = 0; number < waiter.waits_for; ++number) {
    const Core* const core = context_.cores[Member(waiter, number)].get();
    if (!core || core->waits_for != waiter.waits_for) return Member(waiter, number);
  }
  return -1;
}

// Every barrier has the first vector core among its cores.
void Sync::ReleaseBarrier() {
  const Core* const first = launch().vectors ? context_.cores[launch().cubes].get() : nullptr;
  if (!first || first->waits_for == 0 || FirstAbsent(*first) >= 0) return;
  const int32_t count = first->waits_for;
  auto met = std::make_shared<std::vector<uint32_t>>(launch().Cores());
  Progress heard;
  for (int32_t number = 0; number < count; ++number) {
    const Core& core = *context_.cores[Member(*first, number)];
    for (size_t other = 0; core.met && other < met->size(); ++other) {
      (*met)[other] = std::max((*met)[other], (*core.met)[other]);
    }
    heard = Merged(heard, Ordering::HeardBy(core, PIPE_S));
  }
  for (int32_t number = 0; number < count; ++number) {
    Core& core = *context_.cores[Member(*first, number)];
    (*met)[core.index] = core.tick++;
    core.met = met;
    core.waits_for = 0;
    Ordering::Learn(core, PIPE_S, heard);
  }
}

}  // namespace ascops::checker
