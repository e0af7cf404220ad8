// SIMT blocks. Each thread runs to its next barrier in turn, so only those that wait need a stack.
#include "machine.h"

namespace ascops::checker {

void Machine::RunThreads(uint32_t* size, uint32_t* id, void (*thread)(void*), void* closure) {
  constexpr int64_t kDefaultBound = 1024;
  Begin("asc_vf_call", PIPE_V);
  if (platform_.max_threads == 0) {
    Fail({"unsupported", Text(platform_.name, " has no SIMT"), "run it on ascend950", {Here()}});
  }
  // As on the cpu back end, the host's blocks are one thread wide.
  if (platform_.arch == 0) size[0] = size[1] = size[2] = 1;
  for (int axis = 0; axis < 3; ++axis) Require("a block's size", size[axis], 1, INT16_MAX);
  block_.threads = int64_t{size[0]} * size[1] * size[2];
  if (block_.threads > platform_.max_threads) {
    Fail({"launch-bound",
          Text("the block has ", block_.threads, " threads, and ", platform_.name, " allows ",
               platform_.max_threads),
          "launch fewer threads",
          {Here()}});
  }
  core_->used_simt = true;
  CheckUbFits();
  block_.launched_at = Here().site;
  block_.bound = 0;

  // Runs the thread of block_.fibers[index] to its next barrier; false if it ended instead.
  auto& fibers = block_.fibers;
  const auto advance = [&](size_t index) {
    const uint32_t number = block_.thread = fibers[index].first;
    id[0] = number % size[0], id[1] = number / size[0] % size[1],
    id[2] = number / size[0] / size[1];
    Watch(*fibers[index].second);
    fibers[index].second->Resume();
    return !fibers[index].second->done();
  };

  // A thread that has ended and one that waits, if there are such.
  int32_t ended = -1, waiting = -1;
  for (int32_t number = 0; number < block_.threads; ++number) {
    fibers.emplace_back(number, Fiber::Make(thread, closure));
    if (advance(fibers.size() - 1)) {
      waiting = number;
    } else {
      ended = number;
      fibers.pop_back();
    }
    if (block_.bound == 0) LaunchBound(kDefaultBound);
  }
  while (waiting >= 0) {
    if (ended >= 0) {
      Fail({"hang",
            Text("thread ", waiting, " waits at a barrier that thread ", ended, " never reaches"),
            "call asc_syncthreads equally often in every thread, outside any branch that they "
            "split at",
            {{block_.barrier_at, core_->index, PIPE_V, waiting}}});
    }
    ++block_.barriers;
    waiting = -1;
    for (size_t index = 0; index < fibers.size(); ++index) {
      (advance(index) ? waiting : ended) = fibers[index].first;
    }
  }
  fibers.clear();
  block_.thread = -1;
  Watch(*core_->fiber);
}

void Machine::LaunchBound(int64_t threads) {
  if (block_.thread < 0 || block_.bound != 0) return;
  block_.bound = threads;
  if (block_.threads > threads) {
    Fail({"launch-bound",
          Text("the block has ", block_.threads, " threads, and its function's launch bound is ",
               threads),
          "launch fewer threads, or raise __launch_bounds__",
          {At(block_.launched_at, PIPE_V)}});
  }
}

void Machine::SyncThreads() {
  BeginAccess("asc_syncthreads");
  if (block_.thread < 0) {
    Fail({"unsupported",
          "asc_syncthreads is called outside a SIMT function",
          "use PipeBarrier or SyncAll here",
          {Here()}});
  }
  block_.barrier_at = Here().site;
  Fiber::Suspend();
}

}  // namespace ascops::checker
