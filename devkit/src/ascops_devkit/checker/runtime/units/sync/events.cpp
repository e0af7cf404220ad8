// Flags and barriers within a core.
#include "units/sync/sync.h"

namespace ascops::checker {

// False if the event is one of the other kind of core, and so does nothing here.
bool Sync::BeginEvent(const char* name, HardEvent event, pipe_t pipe) {
  const auto has = [&](Kind kind) {
    return int(event) < kPipes * kPipes &&
           !(SetOf(Setter(event), Waiter(event)) & ~chip().kinds[int(kind)].pipes);
  };
  if (has(core().kind)) return Begin(name, pipe), true;
  const Kind other = core().Is(Kind::kCube) ? Kind::kVector : Kind::kCube;
  if (has(other)) return context_.BeginOn(other, name);
  Begin(name);
  Fail({"parameter",
        "the HardEvent does not join two pipes of a vector core, nor two of a cube core",
        "name two pipes of one core, and not PIPE_ALL; between cores, use CrossCoreSetFlag",
        {Here()}});
}

Flag& Sync::FlagOf(HardEvent event, int32_t id) {
  if (int(event) >= kPipes * kPipes) BeginEvent(call().name, event, PIPE_S);
  Require("an event id", id, 0, kEventIds - 1);
  return core().FlagsOf(event)[id];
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
  if (!BeginEvent("SetFlag", event, Setter(event))) return;
  Flag& flag = OwnFlag(event, id);
  if (flag.set_at) {
    Fail({"event",
          Text("id ", id, " of ", EventName(event), " is set again before it was waited for"),
          flag.of_pipe ? "take the id from AllocEventID: a TPipe on a cube core sets ids 0 to 2"
                       : "wait for it first, or take a second id with AllocEventID",
          {At(flag.set_at, Setter(event)), Here()}});
  }
  flag.set_at = Here().site;
  flag.clock = order_.Raise(Setter(event));
}

void Sync::WaitFlag(HardEvent event, int32_t id) {
  if (!BeginEvent("WaitFlag", event, Waiter(event))) return;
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
    for (int id = 0; core().flags[index] && id < kEventIds; ++id) {
      if (core().flags[index][id].of_pipe) continue;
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
