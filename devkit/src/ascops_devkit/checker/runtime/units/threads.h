// SIMT blocks. Each thread runs in turn until it must wait, so only those that wait need a stack.
#pragma once

#include "units/buffers.h"

namespace ascops::checker {

constexpr int64_t kWarp = 32;

// Of threadIdx, blockDim, blockIdx and gridDim.
constexpr uintptr_t kIdsBytes = 4 * 3 * sizeof(uint32_t);

class Threads final : public ThreadModel, Unit {
 public:
  Threads(Shared shared, Buffers& buffers) : Unit(shared), buffers_(buffers) {}

  void RunThreads(uint32_t* size, uint32_t* id, void (*thread)(void*), void* closure) override;
  void LaunchBound(int64_t threads) override;
  void SyncThreads() override;
  void Fence(bool wide) override;
  void DropLines(const void* address, bool all) override;
  void Unchanged(const void* address) override;
  uint32_t MeetWarp(const char* call, uint64_t value, uint64_t* values) override;
  void EndLap() override;
  void* SharedArray(const void* key, uint64_t bytes) override;

  // polling.cpp: the thread looks at an address in a way that can see what another wrote.
  void Poll(const void* address);

 private:
  // Brent's search for a cycle, in the addresses that a thread has polled since it last wrote.
  struct Watch {
    uint64_t writes = 0;
    const void* anchor = nullptr;
    uint32_t steps = 0, window = 0, hits = 0;
  };

  struct Thread {
    Fiber::Owned fiber;  // Null once it has ended.
    // While it waits for its warp: the calls that it is in, outermost first. Else empty.
    std::vector<uintptr_t> position;
    uint64_t value = 0;
    uint64_t* values = nullptr;  // Null at the end of a lap.
    uint32_t active = 0;
    SiteId polls_at = 0;  // While it has given the others a turn.
    Watch watch;
  };

  struct Block {
    bool running = false;
    int64_t threads = 0, bound = 0, polling = 0;
    SiteId barrier_at = 0;
    const uint32_t* size = nullptr;
    uint32_t* id = nullptr;
    std::vector<Thread> members;
    std::vector<Witness> witnesses;
  };

  void Advance(Thread& thread);
  void RunWarp(Thread* begin, Thread* end);
  void WaitForWarp();
  void FinishPolling();
  void GiveCoresATurn();

  Buffers& buffers_;
  std::deque<Block> blocks_;  // More than one only while cores wait for each other's flags.
  Block* block_ = nullptr;
  // Since a thread last wrote, ended or reached a barrier.
  int64_t idle_turns_ = 0, idle_cores_ = 0;
};

}  // namespace ascops::checker
