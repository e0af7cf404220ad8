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
  sync_.BeginLaunch();
  context_.cores.clear();
  context_.cores.resize(launch.Cores());
  Link& link = *launch.libraries[int(Kind::kVector)]->entry->link;
  link = {&context_, &buffers_, &sync_,    &copies_,   &vector_,
          &printer_, &scalars_, &threads_, &registers_};
  link.high_level = &high_level_;
  link.cube = &cube_;
  link.product = &products_;
  Link& cube_link = *launch.libraries[int(Kind::kCube)]->entry->link;
  if (launch.cubes) {
    cube_link = link;
    cube_link.vector = &absent_vector_;
  }

  bool finished = false;
  const Trap trap = RunTrapped({launch.libraries[0]->image, launch.libraries[1]->image}, side_,
                               interruptible, [&] {
                                 try {
                                   RunCores();
                                   finished = true;
                                 } catch (const Stop&) {
                                 }
                               });
  link = cube_link = {};
  context_.wraps.EndLaunch(context_.findings);
  if (const auto held = std::exchange(context_.held, std::nullopt); held && trap.signal) {
    context_.Report(held->finding);  // The crash is its doing.
  } else if (trap.signal) {
    Party party =
        context_.At(context_.sites.Intern({"the kernel", context_.library_index, trap.stack}));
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
  const Launch& launch = *context_.launch;
  const auto& cores = context_.cores;
  const int32_t at_once = launch.BlocksAtOnce(job_.platform);
  const auto ended = [&](int32_t block) { return !cores[block * launch.Width()]; };
  std::vector<int32_t> running;
  for (int32_t next = 0; next < launch.blocks || !running.empty();) {
    // A block starts only when the chip has cores free.
    for (; next < launch.blocks && int32_t(running.size()) < at_once; ++next) {
      for (int32_t i = 0; i < launch.Width(); ++i) MakeCore(next * launch.Width() + i);
      ResumeBlock(next);
      if (!ended(next)) running.push_back(next);
    }
    sync_.ReleaseBarrier();
    bool moved = running.empty();
    for (const int32_t block : running) moved |= ResumeBlock(block);
    if (!moved) sync_.FailDeadlock();
    running.erase(std::remove_if(running.begin(), running.end(), ended), running.end());
  }
  sync_.CheckCrossFlagsDown();
}

void Machine::MakeCore(int32_t index) {
  const Launch& launch = *context_.launch;
  Core& core = *(context_.cores[index] = std::make_unique<Core>());
  core.index = index;
  core.kind = launch.KindOf(index);
  core.auto_sync = context_.chip.kinds[int(core.kind)].auto_sync && launch.auto_sync;
  core.engine.index = launch.NumberOf(index);
  core.engine.count = launch.blocks;
  core.engine.block = index / launch.Width();
  if (core.Is(Kind::kVector)) {
    core.engine.sub_index = core.engine.index % launch.vectors;
    core.engine.sub_count = launch.vectors;
    memory_.LocalOf(core, Space::kUb);
  }
  core.fiber = Fiber::Make(
      [](void* self) {
        Machine& machine = *static_cast<Machine*>(self);
        machine.context_.library->entry->run(machine.arguments_.data());
        machine.FinishCore();
      },
      this);
}

bool Machine::ResumeBlock(int32_t block) {
  const int32_t width = context_.launch->Width();
  const auto first = context_.cores.begin() + block * width, last = first + width;
  const auto runs = [](const auto& core) { return core->fiber != nullptr; };
  bool moved = false;
  for (auto each = first; each != last; ++each) {
    Core& core = **each;
    if (core.serves) core.serves = std::any_of(each + 1, last, runs);
    if (!core.fiber || core.IsBlocked()) continue;
    ResumeCore(core);
    moved = true;
  }
  // The cores of a block reach each other's memories, so they go together.
  if (std::none_of(first, last, runs)) std::fill(first, last, nullptr);
  return moved;
}

void Machine::ResumeCore(Core& core) {
  context_.core = &core;
  context_.library = context_.launch->libraries[int(core.kind)];
  context_.library_index = kKinds * context_.launch_index + int(core.kind);
  side_ = int(core.kind);
  auto& engine = *static_cast<engine::Core*>(context_.library->entry->core);
  engine = core.engine;
  context_.Watch(*core.fiber);
  core.fiber->Resume();
  core.engine = engine;
  if (core.fiber->done()) core.fiber.reset();
}

void Machine::FinishCore() {
  context_.Begin("the kernel's end");
  buffers_.RetireBuffers();
  sync_.CheckFlagsDown();
  cube_.CheckUnitFlagsDown();
  sync_.CheckUnlocked();
  sync_.CheckTask();
  vector_.CheckModesOff();
  order_.DropLines(nullptr);
  if (context_.timeline) context_.timeline->Finish(context_.launch_index, *context_.core);
}

}  // namespace ascops::checker
