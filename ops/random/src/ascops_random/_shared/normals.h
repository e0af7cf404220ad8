// The stream of standard normals. Block b, from the counter plus b, gives elements 4b to 4b + 3:
// each pair of its words is a radius and an angle (Box-Muller).
#pragma once

#include "ascops/tiles.h"
#include "stream.h"

namespace ascops {

// The low 23 bits of `word` as the mantissa under a power of two.
__simt_callee__ inline float WithMantissa(float power, uint32_t word) {
  return __uint_as_float(__float_as_uint(power) | (word & 0x7fffff));
}

// ln(max(u, 1e-7)), for u in [0, 1). Positive floats order as their bits do, and bounding those
// on both sides lets the compiler drop the logarithm's special cases.
__simt_callee__ inline float LogOfUniform(uint32_t word) {
  const uint32_t bits = __float_as_uint(WithMantissa(1.0f, word) - 1.0f);
  return logf(__uint_as_float(min(max(bits, __float_as_uint(1e-7f)), __float_as_uint(1.0f))));
}

__simt_callee__ inline void PutPair(float log, uint32_t word, __ubuf__ float* z) {
  const float radius = sqrtf(-2.0f * log);
  float sine, cosine;
  sincospif(WithMantissa(2.0f, word), &sine, &cosine);  // 2 + 2u: one turn more than 2u.
  z[0] = radius * sine;
  z[1] = radius * cosine;
}

// Two short loops keep more work in flight than one long one would, and all dtypes share one copy
// of them.
__attribute__((noinline, flatten)) __simt_vf__ __launch_bounds__(kMostThreads) inline void PutPairs(
    __ubuf__ float* __restrict__ z, __ubuf__ float* __restrict__ logs,
    const __ubuf__ uint32_t* __restrict__ words, int32_t pairs) {
  const int32_t thread = threadIdx.x, threads = blockDim.x;
  for (int32_t i = thread; i < pairs; i += threads) logs[i] = LogOfUniform(words[2 * i]);
  for (int32_t i = thread; i < pairs; i += threads) PutPair(logs[i], words[2 * i + 1], z + 2 * i);
}

// Draws this core's share of y. Each tile passes through step(z, at, count), if there is one, which
// orders its work after the drawing.
template <typename T, typename... Step>
__aicore__ inline void DrawTiles(AscendC::TPipe& pipe, const StreamTiling& t, GM_ADDR key,
                                 GM_ADDR counter, GM_ADDR y, Step&... step) {
  const auto logs = Scratch<float>(pipe, t.tile / 2);
  TileWriter<T> writer(pipe, y, t.tile, t.buffers, t.stream);
  for (Draws draws(pipe, t, Keyed(key, counter)); draws.Next();) {
    const LocalTensor<float> z = writer.Begin();
    asc_vf_call<PutPairs>(dim3(t.threads), Pointer(z), Pointer(logs), Pointer(draws.words),
                          CeilDiv(draws.count, 2));
    (step(z, draws.at, draws.count), ...);
    writer.Store(draws.at, draws.count);
  }
}

}  // namespace ascops
