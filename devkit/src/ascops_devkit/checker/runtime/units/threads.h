// SIMT blocks. Each thread runs in turn until it must wait, so only those that wait need a stack.
#pragma once

#include "units/buffers.h"

namespace ascops::checker {

class Threads final : public ThreadModel, Unit {
 public:
  Threads(Shared shared, Buffers& buffers) : Unit(shared), buffers_(buffers) {}

  void RunThreads(uint32_t* size, uint32_t* id, void (*thread)(void*), void* closure) override;
  void LaunchBound(int64_t threads) override;
  void SyncThreads() override;
  uint32_t MeetWarp(const char* call, uint64_t value, uint64_t* values) override;
  void EndLap() override;
  void* SharedArray(const void* key, uint64_t bytes) override;

 private:
  struct Thread {
    Fiber::Owned fiber;  // Null once it has ended.
    // While it waits for its warp: the calls that it is in, outermost first. Else empty.
    std::vector<uintptr_t> position;
    uint64_t value = 0;
    uint64_t* values = nullptr;  // Null at the end of a lap.
    uint32_t active = 0;
  };

  void Advance(Thread& thread);
  void RunWarp(Thread* begin, Thread* end);
  void WaitForWarp();

  Buffers& buffers_;
  struct {
    int64_t threads = 0;
    int64_t bound = 0;
    SiteId barrier_at = 0;
    const uint32_t* size = nullptr;
    uint32_t* id = nullptr;
    std::vector<Thread> members;
  } block_;
};

}  // namespace ascops::checker
