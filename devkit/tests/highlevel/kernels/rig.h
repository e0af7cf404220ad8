// Eight stretches of UB are filled from `memory`, one call works on them, and they are copied back.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kStretch = 16384, kStretches = 8;

// conftest.py packs this.
struct Arguments {
  char call[32], type[16];
  uint32_t n[20];
  float number;
  uint32_t blank, dropped;  // A bit for each stretch that is not filled, or not copied back.
};

inline bool Same(const char* a, const char* b) {
  while (*a && *a == *b) ++a, ++b;
  return *a == *b;
}

struct Rig : Arguments {
  template <typename T>
  LocalTensor<T> At(int32_t stretch) const {
    return buffer.GetWithOffset<T>(kStretch / sizeof(T), stretch * kStretch);
  }

  TBuf<> buffer;
};

// By custom a to d are sources, y and z results, and w either. tmp is never copied.
#define TENSORS(T)                                                                                \
  [[maybe_unused]] LocalTensor<T> a = r.At<T>(0), b = r.At<T>(1), c = r.At<T>(2), d = r.At<T>(3), \
                                  y = r.At<T>(4), z = r.At<T>(5), w = r.At<T>(6);                 \
  [[maybe_unused]] LocalTensor<uint8_t> tmp = r.At<uint8_t>(7);                                   \
  [[maybe_unused]] const uint32_t* const n = r.n
#define CASE(name) if (Same(r.call, #name))
#define WITH(T, function) \
  if (Same(r.type, #T)) function<T>(r)

void Run(Rig& r);

extern "C" __global__ __aicore__ void run(GM_ADDR memory, Arguments arguments) {
  TPipe pipe;
  Rig rig{arguments, {}};
  pipe.InitBuffer(rig.buffer, kStretches * kStretch);
  GlobalTensor<uint8_t> global;
  global.SetGlobalBuffer(memory);
  for (uint32_t i = 0; i < kStretches; ++i) {
    if (!(rig.blank >> i & 1)) DataCopy(rig.At<uint8_t>(i), global[i * kStretch], kStretch);
  }
  PipeBarrier<PIPE_ALL>();
  Run(rig);
  PipeBarrier<PIPE_ALL>();
  for (uint32_t i = 0; i < kStretches; ++i) {
    if (!(rig.dropped >> i & 1)) DataCopy(global[i * kStretch], rig.At<uint8_t>(i), kStretch);
  }
}

#ifndef ASCOPS_CHECKED
extern "C" void launch(uint8_t* memory, const Arguments* arguments) {
  alignas(64) static uint8_t ub[(kStretches + 1) * kStretch];
  ascops::engine::core = {0, 1, ub, nullptr};
  ascops::engine::StartCore();
  run(memory, *arguments);
}
#endif
