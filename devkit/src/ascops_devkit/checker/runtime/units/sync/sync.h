// Flags and mutexes between pipes, and barriers between cores.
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
  void DeclareTask(bool keyed, bool has_barrier) override;
  void SyncAll() override;
  void SyncAll(GlobalView flags, LocalView scratch, int32_t cores) override;

  void CheckFlagsDown();
  void CheckUnlocked();
  void CheckTask();
  void ReleaseBarrier(const std::vector<std::unique_ptr<Core>>& cores, bool more_may_come);

 private:
  Flag& FlagOf(HardEvent event, int32_t id);
  Flag& OwnFlag(HardEvent event, int32_t id);
  Mutex& MutexOf(int32_t id);
  void Meet(int32_t cores);
};

}  // namespace ascops::checker
