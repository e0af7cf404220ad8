// Flags and mutexes between pipes, and flags and barriers between cores.
#pragma once

#include "units/unit.h"

namespace ascops::checker {

class Sync final : public SyncModel, Unit {
 public:
  using Unit::Unit;

  int32_t NextEventId(HardEvent event, bool take) override;
  void ReleaseEventId(HardEvent event, int32_t id) override;
  void SetFlag(HardEvent event, int32_t id) override;
  void WaitFlag(HardEvent event, int32_t id) override;
  void PipeBarrier(pipe_t pipe) override;
  int64_t Ticks() override { return core().tick; }
  int32_t AllocMutexId() override;
  void ReleaseMutexId(int32_t id) override;
  void Lock(pipe_t pipe, int32_t id) override;
  void Unlock(pipe_t pipe, int32_t id) override;
  void DeclareTask(bool keyed, bool has_barrier, int32_t cubes, int32_t vectors) override;
  void SetCrossFlag(int32_t mode, pipe_t pipe, int32_t id) override;
  void WaitCrossFlag(int32_t mode, pipe_t pipe, int32_t id) override;
  void ReserveCrossFlags(const char* name, int32_t first, int32_t last) override;
  void AwaitVectorCores(const char* name) override;
  void SyncAll(bool with_cubes) override;
  void SyncAll(GlobalView flags, LocalView scratch, int32_t cores) override;

  void CheckFlagsDown();
  void CheckUnlocked();
  void CheckTask();
  void BeginLaunch() { crossing_ = Crossing(); }
  void CheckCrossFlagsDown();
  // Lets the cores of a barrier go on, if they are all there.
  void ReleaseBarrier();
  // deadlock.cpp: no core can go on.
  [[noreturn]] void FailDeadlock();

 private:
  // A core has 16 counters for modes 0 to 2, then those for mode 4.
  static constexpr int32_t kCrossIds = 16, kPairMode = 4;

  struct Sent {
    News news;
    Party by;
    int32_t mode;
  };

  // Cores of one kind, by their numbers.
  struct Group {
    Kind kind;
    int32_t first, count;
  };

  // Sets that raise a counter once each of the senders has made one.
  struct Round {
    Group senders, receivers;
    int32_t counter;
    std::map<int32_t, std::deque<Sent>> sets = {};  // By core. None is empty.
  };

  struct Counter {
    std::deque<Sent> raised;      // Not yet waited for.
    std::vector<uint32_t> waits;  // The tick of each.
    Party last_set = {};
    int32_t last_mode = -1;
  };

  struct Crossing {
    std::map<std::tuple<int32_t, int32_t, int32_t>, Round> rounds;  // By mode, id and first sender.
    std::map<std::pair<int32_t, int32_t>, Counter> counters;        // By core and counter.
    std::map<int32_t, std::pair<Party, int32_t>> last_sets;         // By core, with the id.
    Party used[kCrossIds] = {}, reserved[kCrossIds] = {};
  };

  // cross.cpp
  Round RoundOf(int32_t mode, int32_t id);
  void CheckMode(int32_t mode);
  int32_t CrossId(int32_t mode, int32_t id);
  int32_t FirstSilent(const Round& round) const;
  void CheckReserved(int32_t id);
  void RaiseCounter(int32_t index, int32_t number, const Sent& sent);
  static std::string FlagName(int32_t counter);

  // deadlock.cpp
  int32_t Awaited(const Core& waiter) const;

  int32_t Member(const Core& waiter, int32_t number) const;
  int32_t FirstAbsent(const Core& waiter) const;
  void NeedAllBlocks();
  bool BeginEvent(const char* name, HardEvent event, pipe_t pipe);
  Flag& FlagOf(HardEvent event, int32_t id);
  Flag& OwnFlag(HardEvent event, int32_t id);
  Mutex& MutexOf(int32_t id);
  void Meet(int32_t cores, bool with_cubes);

  Crossing crossing_;
};

}  // namespace ascops::checker
