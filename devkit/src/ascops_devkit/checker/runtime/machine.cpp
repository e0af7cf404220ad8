#include "machine.h"

#include <cstring>

#include "system/traps.h"

namespace ascops::checker {
namespace {

Image RuntimeImage() {
  static const Image image = ImageAround(&image);
  return image;
}

}  // namespace

Machine::Machine(const Job& job)
    : job_(job),
      scalars_(shared_, registers_, threads_, {uintptr_t(this), sizeof(*this)}, RuntimeImage()) {}

bool Machine::Run(bool interruptible) {
  interrupted = 0;
  bool finished = true;
  for (uint32_t& index = context_.launch_index;
       finished && !interrupted && index < job_.launches.size(); ++index) {
    context_.launch = &job_.launches[index];
    finished = RunLaunch(interruptible);
  }
  if (interrupted) return false;
  for (Global& global : memory_.globals()) {
    if (finished) CheckOutput(global);
    if (global.array->state) memory_.StoreState(global);
  }
  finished_ = finished;
  if (job_.strict ? findings().empty() : !context_.findings.has_faults()) memory_.CopyBack();
  return true;
}

bool Machine::RunLaunch(bool interruptible) {
  const Launch& launch = *context_.launch;
  arguments_.clear();
  for (const Launch::Argument& argument : launch.arguments) {
    arguments_.push_back(argument.array < 0 ? static_cast<const void*>(argument.value.data())
                                            : &memory_.globals()[argument.array].data);
  }
  order_.BeginLaunch();
  cores_.clear();
  cores_.resize(launch.cores);
  Link& link = *launch.library->entry->link;
  link = {&context_, &buffers_, &sync_,    &copies_,   &vector_,
          &printer_, &scalars_, &threads_, &registers_};
  link.high_level = &high_level_;

  bool finished = false;
  const Trap trap = RunTrapped(launch.library->image, interruptible, [&] {
    try {
      RunCores();
      finished = true;
    } catch (const Stop&) {
    }
  });
  link = {};
  context_.wraps.EndLaunch(context_.findings);
  if (const auto held = std::exchange(context_.held, std::nullopt); held && trap.signal) {
    context_.Report(held->finding);  // The crash is its doing.
  } else if (trap.signal) {
    Party party =
        context_.At(context_.sites.Intern({"the kernel", context_.launch_index, trap.stack}));
    party.thread = context_.thread;
    party.verb = "crashes";
    context_.Report(
        {"crash",
         Text("the kernel crashed: ", strsignal(trap.signal)),
         trap.signal == SIGFPE
             ? "guard the division: its divisor is 0"
             : "look for an abort, a local array that is overrun or too large, or recursion",
         {party}});
  }
  return finished;
}

void Machine::RunCores() {
  std::vector<int32_t> running;
  for (int32_t next = 0; next < context_.launch->cores || !running.empty();) {
    // A block starts only when the chip has a core free.
    for (; next < context_.launch->cores && int32_t(running.size()) < job_.platform.cores; ++next) {
      StartCore(next, context_.chip.vector_core);
      if (cores_[next]) running.push_back(next);
    }
    const auto polls = [&](int32_t index) { return cores_[index]->polls; };
    sync_.ReleaseBarrier(cores_, std::any_of(running.begin(), running.end(), polls));
    for (const int32_t index : running) {
      if (cores_[index]->waits_for == 0) ResumeCore(*cores_[index]);
    }
    const auto ended = [&](int32_t index) { return !cores_[index]; };
    running.erase(std::remove_if(running.begin(), running.end(), ended), running.end());
  }
}

void Machine::StartCore(int32_t index, const CoreKind& kind) {
  Core& core = *(cores_[index] = std::make_unique<Core>());
  core.index = index;
  core.kind = &kind;
  core.auto_sync = kind.auto_sync && context_.launch->auto_sync;
  core.engine.index = index;
  core.engine.count = context_.launch->cores;
  for (int space = 0; space < kSpaces; ++space) {
    if (!(kind.spaces & SetOf(space))) continue;
    core.locals[space] = memory_.MakeLocal(context_.chip.memories[space]);
  }
  core.fiber = Fiber::Make(
      [](void* self) {
        Machine& machine = *static_cast<Machine*>(self);
        machine.context_.launch->library->entry->run(machine.arguments_.data());
        machine.FinishCore();
      },
      this);
  ResumeCore(core);
}

void Machine::ResumeCore(Core& core) {
  auto& engine = *static_cast<engine::Core*>(context_.launch->library->entry->core);
  context_.core = &core;
  engine = core.engine;
  context_.Watch(*core.fiber);
  core.fiber->Resume();
  core.engine = engine;
  if (core.fiber->done()) cores_[core.index].reset();
}

void Machine::FinishCore() {
  context_.Begin("the kernel's end");
  buffers_.RetireBuffers();
  sync_.CheckFlagsDown();
  sync_.CheckUnlocked();
  sync_.CheckTask();
  vector_.CheckModesOff();
  order_.DropLines(nullptr);
  if (context_.timeline) context_.timeline->Finish(context_.launch_index, *context_.core);
}

}  // namespace ascops::checker
