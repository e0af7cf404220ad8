// y = 1 where the element's word is below prob, and else 0. Every dtype of y is written as
// unsigned integers of its width.
//
// Build: stateless_bernoulli<FLOATS>
#include "../_shared/stream.h"
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

struct BernoulliTiling {
  StreamTiling draws;
  uint64_t one;  // The bits of 1 in y's dtype.
  int32_t y_bytes;
  bool prob_is_tensor;
};

template <typename Bits>
__attribute__((noinline)) __simt_vf__ __launch_bounds__(kMostThreads) inline void Decide(
    __ubuf__ Bits* __restrict__ y, const __ubuf__ uint32_t* __restrict__ words,
    const __ubuf__ float* __restrict__ prob, int32_t count, Bits one) {
  for (int32_t i = threadIdx.x; i < count; i += int32_t(blockDim.x)) {
    y[i] = IsBelow(words[i], prob[i]) ? one : 0;
  }
}

template <typename Bits>
__aicore__ inline void DecideAs(const BernoulliTiling& t, const LocalTensor<uint8_t>& y,
                                const Draws& draws, const LocalTensor<float>& prob) {
  if (t.y_bytes != sizeof(Bits)) return;
  asc_vf_call<Decide<Bits>>(dim3(t.draws.threads), Pointer(y.ReinterpretCast<Bits>()),
                            Pointer(draws.words), Pointer(prob), draws.count, Bits(t.one));
}

template <typename T>
__global__ __vector__ void stateless_bernoulli(GM_ADDR prob, GM_ADDR seed, GM_ADDR offset,
                                               GM_ADDR y, BernoulliTiling t) {
  const int32_t tile = t.draws.tile;
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, t.draws.buffers, tile * t.y_bytes);
  TileReader<T> reader(pipe, prob, tile, t.draws.buffers);
  GlobalTensor<uint8_t> bytes = Global<uint8_t>(y);
  if (t.draws.stream) bytes.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);

  LocalTensor<float> chances;
  if (!t.prob_is_tensor) {
    chances = reader.Load(0, 1);
    Order<HardEvent::V_S>();
    const float chance = chances.GetValue(0);
    Order<HardEvent::S_V>();
    Duplicate(chances, chance, tile);
  }
  for (Draws draws(pipe, t.draws, Seeded(seed, offset)); draws.Next();) {
    if (t.prob_is_tensor) chances = reader.Load(draws.at, draws.count);
    const LocalTensor<uint8_t> result = queue.AllocTensor<uint8_t>();
    DecideAs<uint8_t>(t, result, draws, chances);
    DecideAs<uint16_t>(t, result, draws, chances);
    DecideAs<uint32_t>(t, result, draws, chances);
    DecideAs<uint64_t>(t, result, draws, chances);
    if (t.prob_is_tensor) reader.Release();
    Send(queue, result, bytes[draws.at * t.y_bytes], draws.count * t.y_bytes);
  }
  if (!t.prob_is_tensor) reader.Release();
}

}  // namespace ascops
