// Flags and barriers within a core.
#include "units/sync/sync.h"

namespace ascops::checker {

Flag& Sync::FlagOf(HardEvent event, int32_t id) {
  if (int(event) >= kPipes * kPipes || SetOf(Setter(event), Waiter(event)) & ~core().kind->pipes) {
    Fail({"parameter",
          Text("the HardEvent does not join two pipes of ", core().kind->name),
          "name two of its pipes, and not PIPE_ALL",
          {Here()}});
  }
  Require("an event id", id, 0, kEventIds - 1);
  return core().flags[int(event)][id];
}

// The flag that the kernel names, which must not be one that a queue holds.
Flag& Sync::OwnFlag(HardEvent event, int32_t id) {
  Flag& flag = FlagOf(event, id);
  if (flag.by_queue) {
    Fail({"event",
          Text(call().name, " names id ", id, " of ", EventName(event),
               ", which a queue holds and has set"),
          "take the id from AllocEventID, or from FetchEventID just before",
          {At(flag.set_at, Setter(event)), Here()}});
  }
  return flag;
}

int32_t Sync::NextEventId(HardEvent event, bool take) {
  Begin(take ? "AllocEventID" : "FetchEventID");
  for (int32_t id = 0; id < kEventIds; ++id) {
    Flag& flag = FlagOf(event, id);
    if (flag.taken) continue;
    flag.taken = take;
    return id;
  }
  Fail({"event",
        Text("all ", kEventIds, " ids of ", EventName(event), " are taken"),
        "give each id back with ReleaseEventID, and a finished queue's with FreeAllEvent",
        {Here()}});
}

void Sync::ReleaseEventId(HardEvent event, int32_t id) {
  Begin("ReleaseEventID");
  if (!std::exchange(OwnFlag(event, id).taken, false)) {
    Report({"event",
            Text("id ", id, " of ", EventName(event), " is released but was not taken"),
            "release only what AllocEventID gave, once",
            {Here()}});
  }
}

void Sync::SetFlag(HardEvent event, int32_t id) {
  Begin("SetFlag", Setter(event));
  Flag& flag = OwnFlag(event, id);
  if (flag.set_at) {
    Fail({"event",
          Text("id ", id, " of ", EventName(event), " is set again before it was waited for"),
          "wait for it first, or take a second id with AllocEventID",
          {At(flag.set_at, Setter(event)), Here()}});
  }
  flag.set_at = Here().site;
  flag.clock = order_.Raise(Setter(event));
}

void Sync::WaitFlag(HardEvent event, int32_t id) {
  Begin("WaitFlag", Waiter(event));
  Flag& flag = OwnFlag(event, id);
  if (!flag.set_at) {
    Fail({"hang",
          Text("WaitFlag waits for id ", id, " of ", EventName(event), ", which is not set"),
          Text("call SetFlag<", EventName(event), ">(", id, ") before it"),
          {Here()}});
  }
  flag.set_at = 0;
  order_.Await(Waiter(event), flag.clock);
}

void Sync::PipeBarrier(pipe_t pipe) {
  Begin("PipeBarrier");
  if (pipe == PIPE_ALL) {
    order_.Drain();
  } else {
    order_.Await(pipe, order_.Raise(pipe));
  }
}

void Sync::CheckFlagsDown() {
  for (int index = 0; index < kPipes * kPipes; ++index) {
    const HardEvent event = HardEvent(index);
    for (int id = 0; id < kEventIds; ++id) {
      if (const SiteId site = core().flags[index][id].set_at) {
        Report({"event",
                Text("id ", id, " of ", EventName(event),
                     " is set and never waited for, so it is still up in the next kernel"),
                Text("add WaitFlag<", EventName(event), ">(", id, ") before the kernel ends"),
                {At(site, Setter(event))}});
      }
    }
  }
}

}  // namespace ascops::checker
