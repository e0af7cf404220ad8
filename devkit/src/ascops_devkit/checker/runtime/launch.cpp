// Cores, and the barriers between them.
#include <cstring>

#include "machine.h"
#include "traps.h"

namespace ascops::checker {
namespace {

// Kept between runs, since a new one costs system calls and page faults.
std::vector<std::unique_ptr<Ub>>& IdleUbs() {
  static auto* ubs = new std::vector<std::unique_ptr<Ub>>;
  return *ubs;
}

std::unique_ptr<Ub> TakeUb(int64_t bytes) {
  auto& idle = IdleUbs();
  const auto fits = [&](const auto& ub) { return int64_t(ub->origins.size()) >= bytes; };
  while (!idle.empty() && !fits(idle.back())) idle.pop_back();
  if (idle.empty()) return std::make_unique<Ub>(bytes);
  auto ub = std::move(idle.back());
  idle.pop_back();
  return ub;
}

}  // namespace

bool Machine::Run(const std::vector<Launch>& launches, bool interruptible) {
  interrupted = 0;
  bool finished = true;
  for (; finished && launch_index_ < launches.size(); ++launch_index_) {
    launch_ = &launches[launch_index_];
    finished = RunLaunch(interruptible);
  }
  if (interrupted) return false;
  for (Global& global : globals_) {
    if (finished) CheckOutput(global);
  }
  for (const Global& global : globals_) {
    if (findings().empty()) CopyBack(global);
  }
  return true;
}

bool Machine::RunLaunch(bool interruptible) {
  arguments_.clear();
  for (const Launch::Argument& argument : launch_->arguments) {
    arguments_.push_back(argument.array < 0 ? static_cast<const void*>(argument.value.data())
                                            : &globals_[argument.array].data);
  }
  first_stamp_ = accesses_.size() * 32;
  for (Global& global : globals_) global.cached.clear();
  cores_.clear();
  cores_.resize(launch_->cores);
  launch_->library->entry->link->model = this;

  bool finished = false;
  const Trap trap = RunTrapped(launch_->library->image, interruptible, [&] {
    try {
      RunCores();
      finished = true;
    } catch (const Stop&) {
    }
  });
  *launch_->library->entry->link = {};
  if (trap.crashed) {
    Party party = At(sites_.Intern({"the kernel", launch_index_, trap.stack}));
    party.thread = block_.thread;
    party.verb = "crashes";
    Report({"crash",
            Text("the kernel crashed: ", strsignal(trap.signal)),
            trap.signal == SIGFPE
                ? "guard the division: its divisor is 0"
                : "look for an abort, a local array that is overrun or too large, or recursion",
            {party}});
  }
  return finished;
}

void Machine::RunCores() {
  for (int32_t index = 0; index < launch_->cores; ++index) StartCore(index);
  while (ReleaseBarrier()) {
    for (auto& core : cores_) {
      if (core && core->waits_for == 0) ResumeCore(*core);
    }
  }
}

void Machine::StartCore(int32_t index) {
  Core& core = *(cores_[index] = std::make_unique<Core>());
  core.index = index;
  core.engine = {index, launch_->cores, nullptr, nullptr};
  core.ub = TakeUb(platform_.ub_bytes);
  core.fiber = Fiber::Make(
      [](void* self) {
        Machine& machine = *static_cast<Machine*>(self);
        machine.launch_->library->entry->run(machine.arguments_.data());
        machine.FinishCore();
      },
      this);
  ResumeCore(core);
}

void Machine::ResumeCore(Core& core) {
  auto& engine = *static_cast<engine::Core*>(launch_->library->entry->core);
  core_ = &core;
  engine = core.engine;
  Watch(*core.fiber);
  core.fiber->Resume();
  core.engine = engine;
  if (core.fiber->done()) {
    core.ub->shadow.Clear();
    IdleUbs().push_back(std::move(core.ub));
    cores_[core.index].reset();
  }
}

// From now on, the kernel reports each load and store outside this fiber's stack.
void Machine::Watch(const Fiber& fiber) {
  *launch_->library->entry->link = {this, fiber.stack_begin(), fiber.stack_bytes()};
  idle_reads_ = 0;
}

void Machine::FinishCore() {
  Begin("the kernel's end");
  RetireBuffers();
  CheckFlagsDown();
  CheckUnlocked();
  DropLines(nullptr);
  if (timeline_) timeline_->Finish(launch_index_, *core_);
}

void Machine::SyncAll() {
  Begin("SyncAll");
  Meet(launch_->cores);
}

void Machine::SyncAll(GlobalView flags, LocalView scratch, int32_t cores) {
  Begin("SyncAll");
  Require("usedCores", cores, 0, launch_->cores);
  if (cores == 0) cores = launch_->cores;
  Locate(scratch, cores * kBlock);
  const Place place = LocateGlobal(flags.data, cores * kBlock, sizeof(int32_t), Use::kWrite);
  const auto nonzero = [](uint8_t byte) { return byte != 0; };
  if (FirstOrigin(place.origins, cores * kBlock) ||
      std::any_of(place.data, place.data + cores * kBlock, nonzero)) {
    Report({"hang",
            "the global buffer of a software SyncAll does not start as zeros",
            "zero 32 bytes of it for each core",
            {Here()},
            BytesOf(place, cores * kBlock)});
  }
  if (core_->index >= cores) {
    Fail({"hang",
          Text("core ", core_->index, " enters a SyncAll of the first ", cores, " cores"),
          "call it only on the cores that usedCores counts",
          {Here()}});
  }
  Meet(cores);
}

void Machine::Meet(int32_t cores) {
  if (launch_->cores > platform_.cores) {
    Fail({"hang",
          Text("SyncAll waits for ", launch_->cores, " blocks, and ", platform_.name, " runs only ",
               platform_.cores, " at once"),
          Text("launch at most ", platform_.cores, " blocks"),
          {Here()}});
  }
  Drain();
  core_->waits_for = cores;
  core_->waits_at = Here().site;
  if (timeline_) {
    timeline_->Add(launch_index_, *core_, Work::kBarrier, PIPE_S, core_->waits_at).count = cores;
  }
  Fiber::Suspend();
}

// Every core has ended or waits. Lets one barrier's cores go on; false if none is left.
bool Machine::ReleaseBarrier() {
  const Core* least = nullptr;
  for (const auto& core : cores_) {
    if (core && (!least || core->waits_for < least->waits_for)) least = core.get();
  }
  if (!least) return false;
  const int32_t count = least->waits_for;
  auto met = std::make_shared<std::vector<uint32_t>>(launch_->cores);
  for (int32_t index = 0; index < count; ++index) {
    const Core* const core = cores_[index].get();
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
    Core& core = *cores_[index];
    (*met)[index] = core.tick++;
    core.met = met;
    core.waits_for = 0;
  }
  return true;
}

}  // namespace ascops::checker
