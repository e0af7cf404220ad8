// y = low + span * u, with u from the low bits of the element's word, held below the interval's
// end.
//
// Build: stateless_random_uniform_v2<FLOATS>
#include "../_shared/stream.h"
#include "ascops/tiles.h"

namespace ascops {

struct UniformTiling {
  StreamTiling draws;
  uint32_t bits;  // Those of a word that count.
  float unit;     // What the lowest of them adds to u.
  float low;
  float span;
  float most;  // A value of T, so that rounding cannot pass it.
};

__attribute__((noinline)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Spread(
    __ubuf__ float* __restrict__ y, const __ubuf__ uint32_t* __restrict__ words, int32_t count,
    uint32_t bits, float unit, float low, float span, float most) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    const float value = low + span * (unit * float(int32_t(words[i] & bits)));
    y[i] = value < most ? value : most;
  }
}

template <typename T>
__global__ __vector__ void stateless_random_uniform_v2(GM_ADDR key, GM_ADDR counter, GM_ADDR y,
                                                       UniformTiling t) {
  AscendC::TPipe pipe;
  TileWriter<T> writer(pipe, y, t.draws.tile, t.draws.buffers, t.draws.stream);
  for (Draws draws(pipe, t.draws, Keyed(key, counter)); draws.Next();) {
    asc_vf_call<Spread>(dim3(t.draws.threads), Pointer(writer.Begin()), Pointer(draws.words),
                        draws.count, t.bits, t.unit, t.low, t.span, t.most);
    writer.Store(draws.at, draws.count);
  }
}

}  // namespace ascops
