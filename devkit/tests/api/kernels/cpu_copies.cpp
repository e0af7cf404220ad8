// Copies and queues as the cpu back end's optimiser sees them, for test_cpu_copies.py.
#include "ascops/tiles.h"

using namespace AscendC;
using namespace ascops;

alignas(64) static uint8_t ub[1 << 16];

// Rows of 16-bit elements go from `from` to UB, which `seen` then shows, and on to `to`.
extern "C" void rows(GM_ADDR from, GM_ADDR seen, GM_ADDR to, int count, int rows, int gap,
                     bool stream) {
  engine::core = {0, 1, ub, nullptr};
  TPipe pipe;
  const auto tile = Scratch<uint16_t>(pipe, rows * Pitch<uint16_t>(count));
  CopyIn(tile, Global<uint16_t>(from), count, rows, gap);
  CopyOut(Global<uint16_t>(seen), tile, rows * Pitch<uint16_t>(count));
  auto target = Global<uint16_t>(to);
  if (stream) target.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  CopyOut(target, tile, count, rows, gap);
}

// Freeing a small buffer must spare the next, and a tile must outlive its first copy out.
extern "C" __attribute__((flatten)) void lifetimes(GM_ADDR to, bool stream) {
  engine::core = {0, 1, ub, nullptr};
  TPipe pipe;
  TQue<TPosition::VECOUT, 2> small;
  pipe.InitBuffer(small, 2, 32);
  const auto first = small.AllocTensor<float>(), second = small.AllocTensor<float>();
  Duplicate(second, 1.0f, 8);
  small.FreeTensor(first);
  auto target = Global<float>(to);
  if (stream) target.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  CopyOut(target, second, 8);

  const auto tile = Scratch<float>(pipe, kRepeatFloats);
  Duplicate(tile, 2.0f, kRepeatFloats);
  CopyOut(target[8], tile, kRepeatFloats);
  CopyOut(target[8 + kRepeatFloats], tile, kRepeatFloats - 1);
}
