// Flags between cores. Each is a counter, which rises when all of a group of cores have set it.
#include "units/sync/sync.h"

namespace ascops::checker {

std::string Sync::FlagName(int32_t counter) {
  return counter < kCrossIds ? Text("cross-core flag ", counter)
                             : Text("cross-core flag ", counter - kCrossIds, " of mode 4");
}

void Sync::CheckMode(int32_t mode) {
  if (mode < 0 || mode == 3 || mode > kPairMode) {
    Fail({"parameter",
          Text("a cross-core flag's mode must be 0, 1, 2 or 4: it is ", mode),
          "use 2 between a cube core and its vector cores",
          {Here()}});
  }
  if (mode == kPairMode) context_.Need(&Chip::pair_flags, "cross-core flags of mode 4");
  if (mode == 0 || (launch().cubes && launch().vectors >= (mode == kPairMode ? 2 : 1))) return;
  Fail({"core-kind",
        Text("a cross-core flag of mode ", mode, " needs blocks of a cube core and ",
             mode == kPairMode ? "two" : "its", " vector cores, and these have ", launch().cubes,
             " and ", launch().vectors),
        "mark the entry __mix__(1, 2), or declare KERNEL_TYPE_MIX_AIC_1_2",
        {Here()}});
}

Sync::Round Sync::RoundOf(int32_t mode, int32_t id) {
  const int32_t block = core().engine.block, vectors = launch().vectors;
  const Group all{core().kind, 0, launch().Count(core().kind)}, cube{Kind::kCube, block, 1},
      pair{Kind::kVector, block * vectors, vectors};
  const bool is_cube = core().Is(Kind::kCube);
  if (mode == 0) return {all, all, id};
  if (mode == 1) return {pair, pair, id};
  if (mode == 2) return is_cube ? Round{cube, pair, id} : Round{pair, cube, id};
  const int32_t sub_block = is_cube ? id / kCrossIds : core().engine.sub_index;
  const Group one{Kind::kVector, pair.first + sub_block, 1};
  return is_cube ? Round{cube, one, kCrossIds + id % kCrossIds}
                 : Round{one, cube, kCrossIds * (1 + sub_block) + id};
}

void Sync::SetCrossFlag(int32_t mode, pipe_t pipe, int32_t id) {
  const bool has_pipe = pipe < kPipes && chip().kinds[int(core().kind)].pipes & SetOf(pipe);
  Begin("CrossCoreSetFlag", has_pipe ? pipe : PIPE_S);
  CheckMode(mode);
  if (!has_pipe || (pipe == PIPE_S && mode != kPairMode)) {
    Report({"parameter",
            Text("CrossCoreSetFlag in mode ", mode, " cannot be on PIPE_", PipeName(pipe),
                 has_pipe || pipe == PIPE_ALL
                     ? ""
                     : Text(" on a ", chip().kinds[int(core().kind)].name, " core")),
            "name the pipe whose work the other cores wait for, such as PIPE_MTE3 or PIPE_FIX",
            {Here()}});
    order_.Drain();  // One fault is enough.
  }
  if (mode == 1 && core().Is(Kind::kCube)) {
    Fail({"core-kind",
          "a cross-core flag of mode 1 joins vector cores, and a cube core sets it",
          "put it under `if ASCEND_IS_AIV`",
          {Here()}});
  }
  if (mode == 0) NeedAllBlocks();
  if (!core().hard_barrier_at) core().hard_barrier_at = Here().site;
  id = CrossId(mode, id);

  const Round wanted = RoundOf(mode, id);
  const auto found =
      crossing_.rounds
          .try_emplace({mode, id, launch().IndexOf(wanted.senders.kind, wanted.senders.first)},
                       wanted)
          .first;
  Round& round = found->second;
  round.sets[core().index].push_back({order_.Tell(call().pipe), Here(), mode});
  crossing_.last_sets[core().index] = {Here(), id};
  if (int32_t(round.sets.size()) < round.senders.count) return;

  Sent all{{}, Here(), mode};
  for (auto each = round.sets.begin(); each != round.sets.end();) {
    const News& news = each->second.front().news;
    all.news.progress = Merged(all.news.progress, news.progress);
    all.news.sources.insert(all.news.sources.end(), news.sources.begin(), news.sources.end());
    each->second.pop_front();
    each = each->second.empty() ? round.sets.erase(each) : std::next(each);
  }
  const Group to = round.receivers;
  for (int32_t i = 0; i < to.count; ++i)
    RaiseCounter(launch().IndexOf(to.kind, to.first + i), round.counter, all);
  if (round.sets.empty()) crossing_.rounds.erase(found);
}

// Cores run in turn here, so what counts is what the setters know to have been waited for.
void Sync::RaiseCounter(int32_t index, int32_t number, const Sent& sent) {
  constexpr size_t kMostCount = 15;
  Counter& counter = crossing_.counters[{index, number}];
  const size_t earlier = counter.waits.size() + counter.raised.size();
  const auto is_lowered = [&](size_t raise) {
    return raise < counter.waits.size() && Reaches(sent.news.progress, index, counter.waits[raise]);
  };
  if (earlier >= kMostCount && !is_lowered(earlier - kMostCount)) {
    Report({"event",
            Text("the counter of ", FlagName(number), " on ", context_.NameOf(index),
                 " holds at most ", kMostCount,
                 ", and nothing keeps the sets from getting further ahead of its waits"),
            Text("let the waiting core answer with a flag of its own, at least once in ",
                 kMostCount, " waits"),
            {sent.by}});
  }
  if (earlier > 0 && counter.last_mode != sent.mode && !is_lowered(earlier - 1)) {
    Report({"event",
            Text(FlagName(number), " is set in mode ", sent.mode, " while ", context_.NameOf(index),
                 " may not have waited for its set in mode ", counter.last_mode),
            "give each mode an id of its own",
            {counter.last_set, sent.by}});
  }
  counter.raised.push_back(sent);
  counter.last_set = sent.by, counter.last_mode = sent.mode;
  Core* const core = context_.cores[index].get();
  if (core && core->awaited_counter == number) core->awaited_counter = -1;
}

void Sync::WaitCrossFlag(int32_t mode, pipe_t pipe, int32_t id) {
  Begin("CrossCoreWaitFlag");
  // Only mode 4 has counters of its own.
  if (mode >= 3) CheckMode(mode);
  if (!chip().waits_by_pipe) pipe = PIPE_S;
  if (pipe == PIPE_ALL || !(chip().kinds[int(core().kind)].pipes & SetOf(pipe))) {
    Report({"parameter",
            Text("CrossCoreWaitFlag cannot be on PIPE_", PipeName(pipe), " on a ",
                 chip().kinds[int(core().kind)].name, " core"),
            "name the pipe that must wait, or PIPE_S for all of them",
            {Here()}});
    pipe = PIPE_S;
  }
  call().pipe = pipe;
  if (!core().hard_barrier_at) core().hard_barrier_at = Here().site;
  const int32_t number = CrossId(mode, id) + (mode == kPairMode ? kCrossIds : 0);
  Counter& counter = crossing_.counters[{core().index, number}];
  if (counter.raised.empty()) {
    core().awaited_counter = number;
    core().waits_at = Here().site;
    core().waits_on = pipe;
    const Call waiting = call();
    Fiber::Suspend();
    core().waits_on = PIPE_S;
    call() = waiting;
  }
  order_.Hear(pipe, counter.raised.front().news);
  counter.raised.pop_front();
  counter.waits.push_back(core().tick);
}

// The id that the hardware takes.
int32_t Sync::CrossId(int32_t mode, int32_t id) {
  const int32_t ids = mode == kPairMode && core().Is(Kind::kCube) ? 2 * kCrossIds : kCrossIds;
  if (id >= ids) {
    Warn({"event",
          Text("a cross-core flag's id must be below ", ids, ": ", id, " stands for ", id % ids),
          Text("use an id from 0 to ", ids - 1),
          {Here()}});
  }
  id %= ids;
  if (mode != kPairMode && !crossing_.used[id].site) {
    crossing_.used[id] = Here();
    CheckReserved(id);
  }
  return id;
}

void Sync::ReserveCrossFlags(const char* name, int32_t first, int32_t last) {
  Begin(name);
  for (int32_t id = first; id <= last && id < kCrossIds; ++id) {
    if (crossing_.reserved[id].site) continue;
    crossing_.reserved[id] = Here();
    CheckReserved(id);
  }
}

void Sync::CheckReserved(int32_t id) {
  const Party &user = crossing_.used[id], &library = crossing_.reserved[id];
  if (!user.site || !library.site) return;
  Warn({"event",
        Text("the kernel uses ", FlagName(id), ", and so may ", context_.sites[library.site].action,
             ": either can take the other's set for its own"),
        "use another id: SyncAll has 11 to 14, and each Matmul object two from 0 up",
        {library, user}});
}

void Sync::CheckCrossFlagsDown() {
  for (const auto& [key, round] : crossing_.rounds) {
    const Sent& sent = round.sets.begin()->second.front();
    Report({"event",
            Text(context_.NameOf(sent.by.core), " sets ", FlagName(round.counter), " in mode ",
                 sent.mode, " more often than ", context_.NameOf(FirstSilent(round)),
                 ", so a set is left for the next kernel"),
            "set it equally often on all of those cores, idle ones included",
            {sent.by}});
  }
  for (const auto& [key, counter] : crossing_.counters) {
    if (counter.raised.empty()) continue;
    Report({"event",
            Text(context_.NameOf(key.first), " waits for ", counter.waits.size(), " of the ",
                 counter.waits.size() + counter.raised.size(), " sets of ", FlagName(key.second),
                 ", so it is still up in the next kernel"),
            "add a CrossCoreWaitFlag for each set, before the kernel ends",
            {counter.raised.front().by}});
  }
}

// The first of its senders that the round still lacks.
int32_t Sync::FirstSilent(const Round& round) const {
  for (int32_t number = round.senders.first;; ++number) {
    const int32_t index = launch().IndexOf(round.senders.kind, number);
    if (!round.sets.count(index)) return index;
  }
}

}  // namespace ascops::checker
