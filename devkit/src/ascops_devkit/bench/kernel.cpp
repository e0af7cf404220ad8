// The benchmarks' yardstick: the fastest copies that we know, on the launcher's threads.
// It is no operator, and goes straight from memory to memory, which AscendC cannot.
//
// Build: copy_bytes
// Build for AVX-512 too: a yardstick gets the widest loads and stores.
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
  using namespace ascops::engine;
  int64_t at = share.begin;
  for (; at + kStep <= share.end; at += kStep) {
    for (int64_t line = 0; line < kStep; line += kLineBytes) {
      FetchAhead<Route::kIn, kJoinedPrefetchBytes>(target, source, at + line);
    }
    if (t.streamed && CanStream(target + at, kStep)) {
      StreamLines(target + at, source + at, kStep);
    } else {
      MoveLines<Route::kOut>(target + at, source + at, kStep);
    }
  }
  __builtin_memcpy(target + at, source + at, share.end - at);
}
