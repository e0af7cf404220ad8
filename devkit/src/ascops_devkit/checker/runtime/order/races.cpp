// Accesses to the same bytes that nothing orders.
#include <string_view>

#include "order/ordering.h"

namespace ascops::checker {

// For an access that is not ordered before the one in progress.
bool Ordering::Races(Stamp earlier, Use use) {
  if (role_ && IsHandshake(earlier)) return false;
  const Access& access = accesses_[earlier / 32];
  // A flag is read while it may be written.
  if (access.direct && call().direct && (access.use == Use::kRead || use == Use::kRead))
    return false;
  // So is one that a scalar store sets, and the cleaning of its line makes known.
  if (access.pipe == PIPE_S && call().pipe == PIPE_S &&
      ((access.direct && access.use == Use::kRead) || access.core == line_writer_))
    return false;
  const bool scalar = access.pipe == PIPE_S || call().pipe == PIPE_S;
  const bool atomic =
      (access.direct && access.use == Use::kUpdate) || (call().direct && use == Use::kUpdate);
  if (!core().auto_sync || !scalar || atomic || access.core != core().index) return true;
  // The flag that the compiler would insert. It orders other accesses too.
  Clock flag = core().clocks[access.pipe];
  flag[access.pipe] = call().pipe == PIPE_S ? core().tick++ : core().tick - 1;
  Await(call().pipe, flag);
  return false;
}

// An access in the cell that this use must come after and does not, or 0.
Stamp Ordering::Conflict(const Cell& cell, Use use) {
  const auto conflicts = [&](Stamp earlier) { return !Ordered(earlier) && Races(earlier, use); };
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

void Ordering::Remember(Cell& cell, Use use, Stamp now) const {
  if (use == Use::kWrite) {
    cell = {};
    cell.write = now;
    return;
  }
  Stamp& last = use == Use::kUpdate ? cell.update : cell.reads[chip().pipes[call().pipe].reader];
  Stamp& rival = use == Use::kUpdate ? cell.rival_update : cell.rival_read;
  if (!Ordered(last) && Ordered(rival)) rival = last;
  last = now;
}

Cell Ordering::Touch(const Place& place, int64_t bytes, Use use) {
  if (place.global ? place.global->array->role == Role::kInput : place.buffer->local->is_private) {
    if (context_.timeline) context_.RecordTouch(place, bytes, use);
    return {};
  }
  const int64_t moved = bytes;
  // No result lies in an allocation's padding, so nothing races for it.
  if (place.global) bytes = std::min(bytes, place.global->array->bytes - place.offset);
  const Stamp now = StampOf(use);
  if (place.global && bytes > 0) CheckCaches(place, bytes, use, now);

  if (Cell* const cell = place.shadow().Part(place.offset, bytes); cell && !context_.timeline) {
    const Cell before = *cell;
    const Stamp culprit = Conflict(before, use);
    Remember(*cell, use, now);
    if (culprit) ReportRace(culprit, now, place, bytes);
    return before;
  }
  const Cell before = TouchCells(place, bytes, use, now);
  // After the flags that auto-sync adds.
  if (context_.timeline) context_.RecordTouch(place, moved, use);
  return before;
}

__attribute__((noinline)) Cell Ordering::TouchCells(const Place& place, int64_t bytes, Use use,
                                                    Stamp now) {
  Shadow& shadow = place.shadow();
  // Neighbouring cells are nearly always alike, so each run of them is judged once.
  Cell before{}, after{};
  Remember(after, use, now);
  Stamp culprit = 0, reported = 0;
  int64_t begin = 0, end = 0;
  const auto report = [&] {
    if (reported) ReportRace(reported, now, place + (begin - place.offset), end - begin);
  };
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
  return before;
}

void Ordering::ReportRace(Stamp earlier, Stamp later, const Place& place, int64_t bytes) {
  const Party a = PartyOf(earlier), b = PartyOf(later);
  const bool threads = a.thread >= 0 && accesses_[earlier / 32].tick == core().tick;
  const char* const kind =
      a.core != b.core ? "core-race" : (threads ? "thread-race" : "missing-sync");
  if (context_.findings.Repeats(kind, {a, b})) return;

  std::string first, second, fix;
  if (a.core != b.core) {
    first = context_.NameOf(a.core), second = context_.NameOf(b.core);
    const bool partners = a.core / launch().Width() == b.core / launch().Width();
    const int mode = launch().KindOf(a.core) == launch().KindOf(b.core) ? 1 : 2;
    fix = partners ? Text("after the one that must come first, call CrossCoreSetFlag in mode ",
                          mode, " on its pipe; before the other, call CrossCoreWaitFlag",
                          chip().waits_by_pipe ? ", on its pipe or on PIPE_S" : "")
                   : Text("give each core its own bytes, update them atomically, or put SyncAll",
                          launch().cubes && launch().vectors ? "<false>" : "",
                          " or the end of a launch between the two");
    if (partners && mode == 2 && context_.Partner(Kind::kCube)->serves) {
      fix =
          "wait for an asynchronous product, as with WaitIterateAll, before its tensors are used "
          "again; and let other work on them end before the product";
    }
  } else if (threads) {
    first = Text("thread ", a.thread), second = Text("thread ", b.thread);
    fix = "add asc_syncthreads() between the two, or make both atomic";
  } else {
    first = Text(context_.sites[a.site].action, " on ", PipeName(a.pipe));
    second = Text(context_.sites[b.site].action, " on ", PipeName(b.pipe));
    fix = a.pipe == b.pipe ? Text("add PipeBarrier<PIPE_", PipeName(a.pipe), ">() between the two")
                           : Text("add SetFlag/WaitFlag<HardEvent::", PipeName(a.pipe), "_",
                                  PipeName(b.pipe), "> between the two");
  }
  if (a.thread >= 0 && kind != std::string_view("missing-sync")) {
    fix += a.core == b.core
               ? "; or make a fence after the first, and then set a flag that the second waits for"
               : "; or call asc_threadfence after the first, and then set a flag that the second "
                 "waits for";
  }
  Report(
      {kind,
       Text(second, " ", b.verb, " bytes that ", first, " ", a.verb, ", and nothing orders them"),
       fix,
       {a, b},
       memory_.BytesOf(place, bytes)});
}

Party Ordering::PartyOf(Stamp stamp) const {
  constexpr const char* kVerbs[] = {"reads", "writes", "updates"};
  const Access& access = accesses_[stamp / 32];
  const int32_t thread = access.warp < 0 ? -1 : access.warp * 32 + stamp % 32;
  return {access.site, access.core, pipe_t(access.pipe), thread, kVerbs[int(access.use)]};
}

}  // namespace ascops::checker
