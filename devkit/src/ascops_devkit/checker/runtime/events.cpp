// Flags and barriers within a core.
#include "machine.h"

namespace ascops::checker {
namespace {

pipe_t Setter(HardEvent event) { return pipe_t(int(event) / kPipes); }
pipe_t Waiter(HardEvent event) { return pipe_t(int(event) % kPipes); }

std::string Name(HardEvent event) {
  return Text("HardEvent::", PipeName(Setter(event)), "_", PipeName(Waiter(event)));
}

}  // namespace

Flag& Machine::FlagOf(HardEvent event, int32_t id) {
  Require("the HardEvent", int(event), 0, kPipes * kPipes - 1);
  Require("an event id", id, 0, kEventIds - 1);
  return core_->flags[int(event)][id];
}

int32_t Machine::NextEventId(HardEvent event, bool take) {
  Begin(take ? "AllocEventID" : "FetchEventID");
  for (int32_t id = 0; id < kEventIds; ++id) {
    Flag& flag = FlagOf(event, id);
    if (flag.taken) continue;
    flag.taken = take;
    return id;
  }
  Fail({"event",
        Text("all ", kEventIds, " ids of ", Name(event), " are taken"),
        "give each id back with ReleaseEventID",
        {Here()}});
}

void Machine::ReleaseEventId(HardEvent event, int32_t id) {
  Begin("ReleaseEventID");
  if (!std::exchange(FlagOf(event, id).taken, false)) {
    Report({"event",
            Text("id ", id, " of ", Name(event), " is released but was not taken"),
            "release only what AllocEventID gave, once",
            {Here()}});
  }
}

void Machine::SetFlag(HardEvent event, int32_t id) {
  Begin("SetFlag", Setter(event));
  Flag& flag = FlagOf(event, id);
  if (flag.set_at) {
    Fail({"event",
          Text("id ", id, " of ", Name(event), " is set again before it was waited for"),
          "wait for it first, or take a second id with AllocEventID",
          {At(flag.set_at, Setter(event)), Here()}});
  }
  flag.set_at = Here().site;
  flag.clock = Raise(Setter(event));
}

void Machine::WaitFlag(HardEvent event, int32_t id) {
  Begin("WaitFlag", Waiter(event));
  Flag& flag = FlagOf(event, id);
  if (!flag.set_at) {
    Fail({"hang",
          Text("WaitFlag waits for id ", id, " of ", Name(event), ", which is not set"),
          Text("call SetFlag<", Name(event), ">(", id, ") before it"),
          {Here()}});
  }
  flag.set_at = 0;
  Await(Waiter(event), flag.clock);
}

void Machine::PipeBarrier(pipe_t pipe) {
  Begin("PipeBarrier");
  if (pipe == PIPE_ALL) {
    Drain();
  } else {
    Await(pipe, Raise(pipe));
  }
}

void Machine::CheckFlagsDown() {
  for (int index = 0; index < kPipes * kPipes; ++index) {
    const HardEvent event = HardEvent(index);
    for (int id = 0; id < kEventIds; ++id) {
      if (const SiteId site = core_->flags[index][id].set_at) {
        Report({"event",
                Text("id ", id, " of ", Name(event),
                     " is set and never waited for, so it is still up in the next kernel"),
                Text("add WaitFlag<", Name(event), ">(", id, ") before the kernel ends"),
                {At(site, Setter(event))}});
      }
    }
  }
}

}  // namespace ascops::checker
