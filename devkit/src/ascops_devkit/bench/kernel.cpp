// The benchmarks' yardstick: the fastest copies that we know, on the launcher's threads.
// It is no operator, and goes straight from memory to memory, which AscendC cannot.
#include "ascops/kernel.h"

struct CopyTiling {
  int64_t bytes;
  bool streamed;
  bool library;
};

void copy_bytes(GM_ADDR source, GM_ADDR target, CopyTiling t) {
  constexpr int64_t kStep = 512;
  const ascops::Range share = ascops::ShareOf(t.bytes, kStep);
  if (t.library) {
    __builtin_memcpy(target + share.begin, source + share.begin, share.end - share.begin);
    return;
  }
  for (int64_t at = share.begin; at < share.end; at += kStep) {
    for (int64_t line = 0; line < kStep; line += ascops::engine::kLineBytes) {
      __builtin_prefetch(ascops::engine::Ahead(source, at + line));
    }
    const int64_t bytes = ascops::Lesser(kStep, share.end - at);
    ascops::engine::MoveOut(target + at, source + at, bytes, t.streamed);
  }
}
