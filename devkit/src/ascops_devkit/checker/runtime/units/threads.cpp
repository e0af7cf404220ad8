#include "units/threads.h"

namespace ascops::checker {

void Threads::RunThreads(uint32_t* size, uint32_t* id, void (*thread)(void*), void* closure) {
  constexpr int64_t kDefaultBound = 1024;
  if (!context_.BeginOn(Kind::kVector, "asc_vf_call", PIPE_V)) return;
  if (platform().max_threads == 0) {
    Fail({"unsupported", Text(platform().name, " has no SIMT"), "run it on ascend950", {Here()}});
  }
  if (chip().one_thread_blocks) size[0] = size[1] = size[2] = 1;
  for (int axis = 0; axis < 3; ++axis) Require("a block's size", size[axis], 1, INT16_MAX);
  const auto idle =
      std::find_if(blocks_.begin(), blocks_.end(), [](Block& each) { return !each.running; });
  block_ = idle == blocks_.end() ? &blocks_.emplace_back() : &*idle;
  block_->running = true;
  block_->threads = int64_t{size[0]} * size[1] * size[2];
  if (block_->threads > platform().max_threads) {
    Fail({"launch-bound",
          Text("the block has ", block_->threads, " threads, and ", platform().name, " allows ",
               platform().max_threads),
          "launch fewer threads",
          {Here()}});
  }
  core().used_simt = true;
  memory_.CheckFits(core().ub());
  context_.launched_at = Here().site;
  block_->bound = 0;
  block_->size = size, block_->id = id;

  auto& members = block_->members;
  members.resize(block_->threads);
  block_->witnesses.assign(block_->threads, {order_.Known()});
  for (bool started = false;; started = true) {
    for (int64_t first = 0; first < block_->threads; first += kWarp) {
      Thread* const begin = &members[first];
      Thread* const end = begin + std::min(kWarp, block_->threads - first);
      for (Thread* member = begin; member < end; ++member) {
        if (!started) member->fiber = Fiber::Make(thread, closure), member->watch = {};
        Advance(*member);
        if (block_->bound == 0) LaunchBound(kDefaultBound);
      }
      RunWarp(begin, end);
    }
    FinishPolling();
    // A thread that has ended and one that waits at the barrier, if there are such.
    int32_t ended = -1, waiting = -1;
    for (int32_t number = 0; number < block_->threads; ++number) {
      (members[number].fiber ? waiting : ended) = number;
    }
    if (waiting < 0) break;
    if (ended >= 0) {
      Fail({"hang",
            Text("thread ", waiting, " waits at a barrier that thread ", ended, " never reaches"),
            "call asc_syncthreads equally often in every thread, outside any branch that they "
            "split at",
            {{block_->barrier_at, core().index, PIPE_V, waiting}}});
    }
    order_.PassBarrier(block_->witnesses);
  }
  order_.EndBlock(block_->witnesses);
  block_->running = false;
  context_.thread = -1;
  context_.witness = nullptr;
  context_.Watch(*core().fiber);
}

// Runs the thread until it waits or ends.
void Threads::Advance(Thread& thread) {
  context_.thread = &thread - block_->members.data();
  Witness& witness = *(context_.witness = &block_->witnesses[context_.thread]);
  const uint32_t number = context_.thread, width = block_->size[0], height = block_->size[1];
  block_->id[0] = number % width;
  block_->id[1] = number / width % height;
  block_->id[2] = number / width / height;
  // A lap is no sign of progress, or a loop that polls memory would never be caught.
  const int64_t idle_reads = thread.position.empty() ? 0 : context_.idle_reads;
  context_.Watch(*thread.fiber);
  context_.idle_reads = idle_reads;
  thread.position.clear();
  const uint64_t writes = witness.writes;
  thread.fiber->Resume();
  if (thread.fiber->done()) thread.fiber.reset();
  const bool loops = thread.polls_at || !thread.position.empty();
  if (!loops || witness.writes != writes) idle_turns_ = idle_cores_ = 0;
}

// The lanes that are least far through the code go on first, so those that a branch or a loop has
// split come together where it ends. A kernel that makes warp calls is compiled without
// optimisation, which leaves its code in the order of its source.
void Threads::RunWarp(Thread* begin, Thread* end) {
  while (true) {
    const Thread* least = nullptr;
    for (const Thread* lane = begin; lane < end; ++lane) {
      if (lane->polls_at) return;  // The others wait for it.
      if (!lane->position.empty() && (!least || lane->position < least->position)) least = lane;
    }
    if (!least) return;
    // The chip gives anything for an inactive lane. All ones is at least conspicuous: NaN or -1.
    uint64_t values[kWarp];
    std::fill_n(values, kWarp, UINT64_MAX);
    uint32_t active = 0;
    for (int lane = 0; lane < end - begin; ++lane) {
      if (begin[lane].position != least->position) continue;
      active |= 1u << lane;
      values[lane] = begin[lane].value;
    }
    for (int lane = 0; lane < end - begin; ++lane) {
      if (!(active >> lane & 1)) continue;
      if (begin[lane].values) std::copy_n(values, kWarp, begin[lane].values);
      begin[lane].active = active;
      Advance(begin[lane]);
    }
  }
}

__attribute__((noinline)) void Threads::WaitForWarp() {
  auto& position = block_->members[context_.thread].position;
  EachCaller(library().image, uintptr_t(__builtin_frame_address(0)),
             [&](uintptr_t caller) { return position.push_back(caller), true; });
  std::reverse(position.begin(), position.end());
  Fiber::Suspend();
}

uint32_t Threads::MeetWarp(const char* call, uint64_t value, uint64_t* values) {
  BeginAccess(call);
  if (context_.thread < 0 || chip().one_thread_blocks) {
    Fail({"unsupported",
          Text(call, context_.thread < 0
                         ? " is called outside a SIMT function"
                         : " needs a warp, and the host's blocks are one thread wide"),
          "call it from a SIMT thread on ascend950",
          {Here()}});
  }
  Thread& thread = block_->members[context_.thread];
  thread.value = value, thread.values = values;
  WaitForWarp();
  return thread.active;
}

void Threads::EndLap() {
  if (context_.thread < 0) return;
  BeginAccess("a loop");
  block_->members[context_.thread].values = nullptr;
  WaitForWarp();
}

void* Threads::SharedArray(const void* key, uint64_t bytes) {
  uint32_t& handle = core().shared_arrays[key];
  if (handle <= core().retired) {
    BeginAccess("a __ubuf__ array");
    Require("a __ubuf__ array's bytes", bytes, 0, INT32_MAX);
    // Such an array needs no TPipe.
    const SiteId opened_at = std::exchange(core().pipe_opened_at, Here().site);
    handle = buffers_.MakeBuffers(memory_.LocalOf(core(), Space::kUb), 1, bytes, 0);
    core().pipe_opened_at = opened_at;
    core().buffers.back().name = "a __ubuf__ array";
  }
  return core().buffers[handle - 1].data;
}

void Threads::LaunchBound(int64_t threads) {
  if (context_.thread < 0 || block_->bound != 0) return;
  block_->bound = threads;
  if (block_->threads > threads) {
    Fail({"launch-bound",
          Text("the block has ", block_->threads, " threads, and its function's launch bound is ",
               threads),
          "launch fewer threads, or raise __launch_bounds__",
          {At(context_.launched_at, PIPE_V)}});
  }
}

void Threads::SyncThreads() {
  BeginAccess("asc_syncthreads");
  if (context_.thread < 0) {
    Fail({"unsupported",
          "asc_syncthreads is called outside a SIMT function",
          "use PipeBarrier or SyncAll here",
          {Here()}});
  }
  block_->barrier_at = Here().site;
  Fiber::Suspend();
}

void Threads::Fence(bool wide) {
  if (context_.witness) order_.Fence(wide);
}

void Threads::DropLines(const void* address, bool all) {
  Poll(address);
  order_.DropThreadLines(all ? nullptr : address);
}

}  // namespace ascops::checker
