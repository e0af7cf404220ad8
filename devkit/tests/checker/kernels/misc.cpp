// Entries for the tests of arguments, and of kernels that crash or never end.
#include "kernel_operator.h"

struct Pair {
  int32_t first;
  float second;
};

extern "C" __global__ __aicore__ void values(__gm__ double* out, GM_ADDR absent, int8_t a,
                                             uint64_t b, float c, half d, bool e, Pair pair) {
  const double all[] = {absent == nullptr, a, b, c, d, e, pair.first, pair.second};
  for (int i = 0; i < 8; ++i) out[i] = all[i];
}

int32_t Recurse(int32_t depth) {
  volatile int32_t locals[64] = {depth};
  return depth < 0 ? 0 : Recurse(depth + 1) + locals[0];
}

extern "C" __global__ __aicore__ void misbehave(__gm__ int32_t* out, int32_t how) {
  *out = 1;
  if (how == 0) *out = 7 / how;
  if (how == 1) *out = Recurse(0);
  if (how == 2) reinterpret_cast<void (*)()>(uint64_t(how))();
  if (how == 3) {
    volatile int32_t locals[4];
    volatile int32_t* volatile unchecked = locals;
    for (int32_t i = 0; i < 1 << 20; ++i) unchecked[i] = -1;
  }
  while (how == 4) asm volatile("");
  while (how == 5) AscendC::PipeBarrier<PIPE_V>();
  while (how == 6) AscendC::printf("%s", "");
  for (volatile float x = 1e30f; how == 7;) x = __builtin_fmodf(x, 1e-30f) + 1e30f;
}
