// Happens-before among pipes, cores and threads, and the accesses that it leaves unordered.
#include "machine.h"

namespace ascops::checker {

// A flag that goes up once all earlier work on the pipe is complete.
Clock Machine::Raise(pipe_t pipe) {
  Clock flag = core_->clocks[pipe];
  flag[pipe] = core_->tick++;
  return flag;
}

void Machine::Await(pipe_t pipe, const Clock& flag) {
  for (int waiting = 0; waiting < kPipes; ++waiting) {
    // The scalar unit issues all work, so while it waits every pipe's next work does.
    if (waiting != pipe && pipe != PIPE_S) continue;
    Clock& clock = core_->clocks[waiting];
    for (int other = 0; other < kPipes; ++other) clock[other] = std::max(clock[other], flag[other]);
  }
}

void Machine::Drain() {
  for (Clock& clock : core_->clocks) clock.fill(core_->tick);
  ++core_->tick;
}

Stamp Machine::StampOf(Use use) {
  const int32_t warp = block_.thread < 0 ? -1 : block_.thread / 32;
  const Access now{
      Here().site, core_->tick, block_.barriers, uint16_t(core_->index), uint8_t(call_.pipe),
      use,         warp};
  // Loops repeat an access many times between two ticks, and can share its record.
  uint32_t& recent = recent_accesses_[(now.site * 3 + int(use)) % std::size(recent_accesses_)];
  if (std::memcmp(&accesses_[recent], &now, sizeof(now)) != 0) {
    if (accesses_.size() >= UINT32_MAX / 32) throw std::bad_alloc();
    recent = accesses_.size();
    accesses_.push_back(now);
  }
  return recent * 32 + (warp < 0 ? 0 : block_.thread % 32);
}

// Whether the access is complete before the one in progress starts, or is part of it.
bool Machine::Ordered(Stamp earlier) const {
  if (earlier < first_stamp_) return true;
  const Access& access = accesses_[earlier / 32];
  if (access.core != core_->index) return core_->met && access.tick <= (*core_->met)[access.core];
  if (access.pipe == call_.pipe) {
    if (access.pipe == PIPE_S) return true;
    if (access.tick == core_->tick) {
      return access.warp < 0 || access.barriers != block_.barriers ||
             access.warp * 32 + int32_t(earlier % 32) == block_.thread;
    }
    if (access.pipe == PIPE_V && launch_->auto_sync) return true;
  }
  return access.tick <= core_->clocks[call_.pipe][access.pipe];
}

// An access in the cell that this use must come after and does not, or 0.
Stamp Machine::Conflict(const Cell& cell, Use use) {
  const auto conflicts = [&](Stamp earlier) {
    if (Ordered(earlier)) return false;
    const Access& access = accesses_[earlier / 32];
    const bool scalar = access.pipe == PIPE_S || call_.pipe == PIPE_S;
    if (!launch_->auto_sync || !scalar || access.core != core_->index) return true;
    // The flag that the compiler would insert. It orders other accesses too.
    Clock flag = core_->clocks[access.pipe];
    flag[access.pipe] = call_.pipe == PIPE_S ? core_->tick++ : core_->tick - 1;
    Await(call_.pipe, flag);
    return false;
  };
  // The latest first: ordering that one mends the others too.
  if (use != Use::kRead) {
    for (Stamp read : {cell.reads[0], cell.reads[1], cell.reads[2], cell.rival_read}) {
      if (conflicts(read)) return read;
    }
  }
  if (use != Use::kUpdate) {
    for (Stamp update : {cell.update, cell.rival_update}) {
      if (conflicts(update)) return update;
    }
  }
  return conflicts(cell.write) ? cell.write : 0;
}

void Machine::Remember(Cell& cell, Use use, Stamp now) const {
  if (use == Use::kWrite) {
    cell = {};
    cell.write = now;
    return;
  }
  Stamp& last = use == Use::kUpdate ? cell.update : cell.reads[std::min<int>(call_.pipe, 2)];
  Stamp& rival = use == Use::kUpdate ? cell.rival_update : cell.rival_read;
  if (!Ordered(last) && Ordered(rival)) rival = last;
  last = now;
}

void Machine::Touch(const Place& place, int64_t bytes, Use use) {
  if (place.global && place.global->array->role == Role::kInput) {
    if (timeline_) RecordTouch(place, bytes, use);
    return;
  }
  const Stamp now = StampOf(use);
  if (place.global) CheckCaches(place, bytes, use, now);

  // Neighbouring cells are nearly always alike, so each run of them is judged once.
  Cell before{}, after{};
  Remember(after, use, now);
  Stamp culprit = 0, reported = 0;
  int64_t begin = 0, end = 0;
  const auto report = [&] {
    if (reported) ReportRace(reported, now, place + (begin - place.offset), end - begin);
  };
  Shadow& shadow = place.global ? place.global->shadow : core_->ub->shadow;
  shadow.Each(place.offset, place.offset + bytes, [&](Cell& cell, int64_t offset, int64_t size) {
    if (!(cell == before)) {
      before = after = cell;
      culprit = Conflict(cell, use);
      Remember(after, use, now);
    }
    cell = after;
    if (!culprit) return;
    if (culprit != reported || offset != end) {
      report();
      reported = culprit;
      begin = offset;
    }
    end = offset + size;
  });
  report();
  if (timeline_) RecordTouch(place, bytes, use);  // After the flags that auto-sync adds.
}

void Machine::ReportRace(Stamp earlier, Stamp later, const Place& place, int64_t bytes) {
  const Party a = PartyOf(earlier), b = PartyOf(later);
  const bool threads = a.thread >= 0 && accesses_[earlier / 32].tick == core_->tick;
  const char* const kind =
      a.core != b.core ? "core-race" : (threads ? "thread-race" : "missing-sync");
  if (findings_.Repeats(kind, {a, b})) return;

  std::string first, second, fix;
  if (a.core != b.core) {
    first = Text("core ", a.core), second = Text("core ", b.core);
    fix =
        "give each core its own bytes, update them atomically, or put SyncAll or the end of a "
        "launch between the two";
  } else if (threads) {
    first = Text("thread ", a.thread), second = Text("thread ", b.thread);
    fix = "add asc_syncthreads() between the two, or make both atomic";
  } else {
    first = Text(sites_[a.site].action, " on ", PipeName(a.pipe));
    second = Text(sites_[b.site].action, " on ", PipeName(b.pipe));
    fix = a.pipe == b.pipe ? Text("add PipeBarrier<PIPE_", PipeName(a.pipe), ">() between the two")
                           : Text("add SetFlag/WaitFlag<HardEvent::", PipeName(a.pipe), "_",
                                  PipeName(b.pipe), "> between the two");
  }
  Report(
      {kind,
       Text(second, " ", b.verb, " bytes that ", first, " ", a.verb, ", and nothing orders them"),
       fix,
       {a, b},
       BytesOf(place, bytes)});
}

}  // namespace ascops::checker
