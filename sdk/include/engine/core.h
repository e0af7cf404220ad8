// The logical core that this thread is running.
#pragma once

#include <stdint.h>

#include "engine/simd.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

#include <initializer_list>
#endif

// The checker runs cores as fibers of one thread, and swaps what belongs to each itself.
#ifdef ASCOPS_CHECKED
#define ASCOPS_PER_CORE inline
#else
#define ASCOPS_PER_CORE inline thread_local
#endif

namespace ascops::engine {

struct Core {
  int64_t index;
  int64_t count;
  uint8_t* ub;  // 64-byte aligned, with room past the end for whole-vector reads.
  void* pipe;   // The live TPipe.
  // In a mixed kernel, which only the checker runs: a block's vector cores count as one there.
  int64_t block = 0;
  int32_t sub_index = 0, sub_count = 1;
  bool adds = false;  // SetAtomicAdd is in force.
};

// With the braces it is a constant at first. Without them every use would call an initialiser.
ASCOPS_PER_CORE Core core{};

// What the launch's plan allows. The launcher keeps it in the bytes before UB.
struct Budget {
  void (*lacks)(const char* what);  // Ends a kernel that asks for what only the checker has.
  uint64_t twin;  // For a cube core: the bytes from a buffer to its twin (cube/fractal.h).
  uint64_t bytes;
  uint64_t buffers;
  void (*exceeded)(uint64_t bytes);  // It does not return.
};

ASCOPS_PER_CORE const Budget* budget;

// Tells the compiler that a buffer in UB overlaps no other. It can then keep a small tile in
// registers from one vector call to the next, and drop the stores that are overwritten.
#if __has_attribute(noipa)
__attribute__((malloc, noipa))
#else
__attribute__((malloc, noinline, optnone))
#endif
inline uint8_t* Distinct(uint8_t* buffer) {
  return buffer;
}

// Lets AddressSanitizer see an access to the `gap` after a buffer, beyond the vector that a tail
// may rewrite.
inline void Fence([[maybe_unused]] uint8_t* buffer, [[maybe_unused]] uint32_t bytes,
                  [[maybe_unused]] uint32_t gap) {
#ifdef __SANITIZE_ADDRESS__
  constexpr uint32_t kTail = sizeof(simd::Floats);
  // A cube core's twin may lie where an earlier launch left its fences.
  for (uint8_t* const start : {buffer, buffer + budget->twin}) {
    __asan_unpoison_memory_region(start, bytes + kTail);
    __asan_poison_memory_region(start + bytes + kTail, gap - kTail);
  }
#endif
}

constexpr uint32_t kDiscardBytes = 256;

// Tells the compiler that nothing will read the start of a buffer as it now is. A small tile that
// has stayed in registers is then never stored at all.
template <uint32_t count = kDiscardBytes>
inline void Discard(void* buffer) {
  struct Start {
    ~Start() {}
    uint8_t bytes[count];
  };
  static_cast<Start*>(buffer)->~Start();
  // g++ forgets the end of a lifetime whose address has no other use. The address itself, given to
  // the statement, would count as shared with unknown code.
  asm volatile("" ::"X"(reinterpret_cast<uintptr_t>(buffer) == 1));
}

// The whole of UB, for new buffers. No access to an earlier one may be moved past this.
inline uint8_t* FreshUb() {
  asm volatile("" ::: "memory");
  return core.ub;
}

}  // namespace ascops::engine
