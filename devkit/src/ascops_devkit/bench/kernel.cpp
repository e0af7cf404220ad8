// The benchmarks' yardstick: the fastest copy that we know, on the launcher's threads.
// It is no operator, and goes straight from memory to memory, which AscendC cannot.
#include "ascops/kernel.h"

struct CopyTiling {
  int64_t bytes;
  uint32_t stream;
};

void copy_bytes(GM_ADDR from, GM_ADDR to, CopyTiling t) {
  constexpr int64_t kStep = 512;
  const ascops::Range share = ascops::ShareOf(t.bytes, kStep);
  for (int64_t at = share.begin; at < share.end; at += kStep) {
    for (int64_t line = 0; line < kStep; line += ascops::engine::kLineBytes) {
      __builtin_prefetch(ascops::engine::Ahead(from, at + line));
    }
    ascops::engine::MoveOut(to + at, from + at, ascops::Lesser(kStep, share.end - at), t.stream);
  }
}
