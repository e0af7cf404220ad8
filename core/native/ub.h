// Each thread's UB, and the end of a kernel that asks for more of it than its plan declares.
#pragma once

#include <setjmp.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace pool {

class Ub {
 public:
  // The calling thread's, ready for a launch that declares `bytes`. Null if there is no memory.
  static Ub* Of(size_t bytes) {
    Ub& ub = Own();
    const size_t needed = (2 * kPage - 1 + bytes + kSlack) / kPage * kPage;
    if (needed > ub.capacity_) {
      ub.memory_.reset(static_cast<char*>(std::aligned_alloc(kPage, needed)));
      ub.capacity_ = ub.memory_ ? needed : 0;
      if (!ub.memory_) return nullptr;
      std::memset(ub.memory_.get(), 0, needed);  // Stray subnormals would slow tails down.
    }
    static_cast<Budget*>(ub.Data())[-1] = {bytes, kMostBuffers, Exceeded};
    return &ub;
  }

  void* Data() const { return memory_.get() + kPage; }

  // Calls `work`. If a kernel in it goes over the budget, gives the bytes that it had asked for.
  template <typename Work>
  bool Guard(Work work, uint64_t& asked) {
    if (_setjmp(escape_) != 0) {
      asked = asked_;
      return false;
    }
    work();
    return true;
  }

 private:
  // As engine/core.h has it.
  struct Budget {
    uint64_t bytes;
    uint64_t buffers;
    void (*exceeded)(uint64_t bytes);
  };

  static constexpr size_t kPage = 4096, kMostBuffers = 64;
  // The headers round each buffer up to 256 bytes, and leave a cache line between them.
  static constexpr size_t kSlack = kMostBuffers * (256 + 64);

  static Ub& Own() {
    thread_local Ub ub;
    return ub;
  }

  // A kernel owns nothing that would need to be unwound.
  static void Exceeded(uint64_t bytes) {
    Own().asked_ = bytes;
    _longjmp(Own().escape_, 1);
  }

  std::unique_ptr<char, void (*)(void*)> memory_{nullptr, std::free};
  size_t capacity_ = 0;
  uint64_t asked_ = 0;
  jmp_buf escape_;
};

}  // namespace pool
