// Why no core can go on: who waits, and where the core is that it waits for.
#include "units/sync/sync.h"

namespace ascops::checker {

// The index of a core that holds the waiter up, or -1 if no other core is known to.
int32_t Sync::Awaited(const Core& waiter) const {
  if (waiter.waits_for > 0) return FirstAbsent(waiter);
  const int32_t block = waiter.engine.block, vectors = launch().vectors;
  const auto vector_core = [&](int32_t sub) {
    return launch().IndexOf(Kind::kVector, block * vectors + sub);
  };
  if (waiter.serves) return context_.cores[vector_core(0)]->fiber ? vector_core(0) : vector_core(1);
  for (const auto& [key, round] : crossing_.rounds) {
    const int32_t place = waiter.engine.index - round.receivers.first;
    if (round.counter == waiter.awaited_counter && waiter.Is(round.receivers.kind) && place >= 0 &&
        place < round.receivers.count) {
      return FirstSilent(round);
    }
  }
  if (!launch().cubes || !vectors) return -1;
  if (waiter.Is(Kind::kVector)) return launch().IndexOf(Kind::kCube, block);
  return vector_core(waiter.awaited_counter >= 2 * kCrossIds);
}

void Sync::FailDeadlock() {
  const auto& cores = context_.cores;
  const auto waits = [](const auto& core) { return core && core->IsBlocked(); };
  // Follow the waits to a core that has ended, or once round a circle.
  const Core* waiter = std::find_if(cores.begin(), cores.end(), [&](auto& core) {
                         return waits(core) && !core->serves;
                       })->get();
  std::vector<bool> seen(cores.size());
  int32_t other;
  for (;; waiter = cores[other].get()) {
    seen[waiter->index] = true;
    other = Awaited(*waiter);
    if (other < 0 || !waits(cores[other]) || seen[other] || cores[other]->serves) break;
  }

  const std::string name = context_.NameOf(waiter->index),
                    others = other < 0 ? "" : context_.NameOf(other);
  const Core* const blocked =
      other >= 0 && waits(cores[other]) && other != waiter->index ? cores[other].get() : nullptr;
  Finding finding{"hang", "", "", {{waiter->waits_at, waiter->index, waiter->waits_on}}};
  const auto add = [&](const Party& party) {
    finding.parties.insert(finding.parties.begin(), party);
  };
  if (waiter->waits_for > 0) {
    finding.message = Text(name, " waits in a SyncAll that ", others, " never reaches");
    finding.fix = "call SyncAll equally often on every core, idle ones included";
  } else if (waiter->awaits_service) {
    finding.message =
        Text(name, " gives work to ", others, ", which never reaches REGIST_MATMUL_OBJ");
    finding.fix = "call REGIST_MATMUL_OBJ on both kinds of core, before any wait or return";
  } else {
    const int32_t number = waiter->awaited_counter;
    const size_t earlier = crossing_.counters[{waiter->index, number}].waits.size();
    finding.message =
        Text(name, " waits for ", FlagName(number),
             earlier ? Text(" after its ", earlier, " earlier set", earlier > 1 ? "s" : "") : "",
             ", and ",
             other < 0                ? "no core sets it"
             : other == waiter->index ? "has not set it itself"
                                      : Text(others, " does not set it"));
    finding.fix =
        "give each wait a set of the same id on every core that its mode joins, idle ones included";
    const auto last = crossing_.last_sets.find(other);
    if (!blocked && other >= 0 && other != waiter->index) finding.message += ": it has ended";
    if (!blocked && last != crossing_.last_sets.end()) {
      finding.message += Text(", and its last set was of id ", last->second.second);
      add(last->second.first);
    }
  }
  if (blocked && (blocked->waits_for == 0 || waiter->waits_for == 0 || launch().cubes)) {
    finding.message += blocked->awaited_counter >= 0
                           ? Text(": it waits for ", FlagName(blocked->awaited_counter))
                           : Text(": it waits in ", context_.sites[blocked->waits_at].action);
    if (waiter->awaited_counter >= 0 && !blocked->serves)
      finding.fix = "let one of the two set its flag before it waits; and " + finding.fix;
    add({blocked->waits_at, other, blocked->waits_on});
    // A core's calls run in program order here, so it cannot go on past such a wait as a chip can.
    if (waiter->waits_on != PIPE_S || blocked->waits_on != PIPE_S) {
      finding.kind = "unsupported";
      finding.message +=
          "; a chip hangs there too, unless a later set is on a pipe that nothing holds back, "
          "which the checker cannot follow";
    }
  }
  Fail(std::move(finding));
}

}  // namespace ascops::checker
