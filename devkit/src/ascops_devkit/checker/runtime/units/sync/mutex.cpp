// The 950's locks, which pipes hand to one another.
#include "units/sync/sync.h"

namespace ascops::checker {

Mutex& Sync::MutexOf(int32_t id) {
  context_.Need(&Chip::mutexes, "Mutex");
  Require("a MutexID", id, 0, std::size(core().mutexes) - 1);
  return core().mutexes[id];
}

int32_t Sync::AllocMutexId() {
  Begin("AllocMutexID");
  for (int32_t id = 0; id < kMutexIds; ++id) {
    if (!std::exchange(MutexOf(id).taken, true)) return id;
  }
  Fail({"event",
        Text("all ", kMutexIds, " mutex ids are taken, counting one for each buffer of a queue"),
        "give each id back with ReleaseMutexID",
        {Here()}});
}

void Sync::ReleaseMutexId(int32_t id) {
  Begin("ReleaseMutexID");
  if (MutexOf(id).queue_at || !std::exchange(MutexOf(id).taken, false)) {
    Report({"event",
            Text("mutex ", id, " is released but was not taken"),
            "release only what AllocMutexID gave, once",
            {Here()}});
  }
}

void Sync::Lock(pipe_t pipe, int32_t id) {
  if (!BeginEvent("Mutex::Lock", AscendC::detail::EventOf(pipe, pipe), pipe)) return;
  Mutex& mutex = MutexOf(id);
  if (mutex.queue_at) {
    Warn({"event",
          Text("mutex ", id, " belongs to a queue's buffer"),
          "take the id from AllocMutexID",
          {At(mutex.queue_at), Here()}});
  }
  if (mutex.locked_at) {
    Fail({"hang",
          Text("mutex ", id, " is locked again before it was unlocked"),
          "call Unlock first",
          {At(mutex.locked_at, mutex.pipe), Here()}});
  }
  // A pipe does not wait for itself.
  if (mutex.pipe != pipe) order_.Await(pipe, mutex.clock);
  mutex.locked_at = Here().site;
  mutex.pipe = pipe;
}

void Sync::Unlock(pipe_t pipe, int32_t id) {
  if (!BeginEvent("Mutex::Unlock", AscendC::detail::EventOf(pipe, pipe), pipe)) return;
  Mutex& mutex = MutexOf(id);
  if (!mutex.locked_at || mutex.pipe != pipe) {
    Fail({"event",
          Text("mutex ", id, " is unlocked on ", PipeName(pipe), ", which does not hold it"),
          "pair each Lock with an Unlock on the same pipe",
          {Here()}});
  }
  mutex.locked_at = 0;
  mutex.clock = order_.Raise(pipe);
}

void Sync::CheckUnlocked() {
  for (const Mutex& mutex : core().mutexes) {
    if (!mutex.locked_at) continue;
    Report({"event",
            "a mutex is still locked when the kernel ends",
            "call Unlock",
            {At(mutex.locked_at, mutex.pipe)}});
  }
}

}  // namespace ascops::checker
