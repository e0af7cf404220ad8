// Each thread's UB and cube memories, and the end of a kernel that asks for more than its plan
// declares.
#pragma once

#include <setjmp.h>

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "pool.h"

namespace pool {

class Ub {
 public:
  // The calling thread's, ready for a launch that declares `bytes`. Null if there is no memory.
  // A cube core's buffers lie end to end as UB's do, and its twin (engine/cube/fractal.h) follows.
  static Ub* Of(size_t bytes, bool cube) {
    Ub& ub = Own();
    const size_t room = (bytes + kSlack + kPage - 1) / kPage * kPage;
    const size_t twin = cube ? room + kPage / 2 : 0;  // In other cache sets than the first half.
    ub.data_ = (cube ? ub.cube_ : ub.vector_).Reserve(twin + room);
    if (!ub.data_) return nullptr;
    static_cast<Budget*>(ub.data_)[-1] = {Lacks, twin, bytes, kMostBuffers, Exceeded};
    return &ub;
  }

  void* Data() const { return data_; }

  // Calls `work`. If a kernel in it has to stop, says why.
  template <typename Work>
  Outcome Guard(Work work) {
    if (_setjmp(escape_) != 0) return stop_;
    work();
    return {Outcome::kDone};
  }

 private:
  // As engine/core.h has it.
  struct Budget {
    void (*lacks)(const char* what);
    uint64_t twin;
    uint64_t bytes;
    uint64_t buffers;
    void (*exceeded)(uint64_t bytes);
  };

  static constexpr size_t kPage = 4096, kMostBuffers = 64;
  // The headers round each buffer up to 256 bytes, and leave a cache line between them.
  static constexpr size_t kSlack = kMostBuffers * (256 + 64);

  class Memory {
   public:
    // At the start of a page, with room for a Budget before it.
    void* Reserve(size_t bytes) {
      if (bytes > capacity_) {
        // Zeros, since stray subnormals would slow tails down. Pages never used cost nothing.
        block_.reset(static_cast<char*>(std::calloc(bytes + 2 * kPage, 1)));
        capacity_ = block_ ? bytes : 0;
        if (!block_) return nullptr;
      }
      return block_.get() + 2 * kPage - reinterpret_cast<uintptr_t>(block_.get()) % kPage;
    }

   private:
    std::unique_ptr<char, void (*)(void*)> block_{nullptr, std::free};
    size_t capacity_ = 0;
  };

  static Ub& Own() {
    thread_local Ub ub;
    return ub;
  }

  // A kernel owns nothing that would need to be unwound.
  [[noreturn]] static void Stop(Outcome why) {
    Own().stop_ = why;
    _longjmp(Own().escape_, 1);
  }

  static void Exceeded(uint64_t bytes) { Stop({Outcome::kOverBudget, bytes}); }
  static void Lacks(const char* what) { Stop({Outcome::kLacks, 0, what}); }

  Memory vector_, cube_;  // Apart, since the integers left in UB would be subnormals to Mmad.
  void* data_ = nullptr;
  Outcome stop_{Outcome::kDone};
  jmp_buf escape_;
};

}  // namespace pool
