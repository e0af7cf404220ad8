// A run of 32 words, the same in two strided calls, the run as floats, and with seven rounds.
#include "ascops/kernel.h"

using namespace AscendC;

__global__ __aicore__ void philox(GM_ADDR y, uint32_t stride, uint32_t count) {
  TPipe pipe;
  const auto words = ascops::Scratch<uint32_t>(pipe, 128);
  const PhiloxKey key = {0, 0};
  const PhiloxCounter first = {0, 0, 0, 0}, second = {1, 0, 0, 0};
  PhiloxRandom<10>(words, key, first, 32);
  PhiloxRandom<10>(words[32], key, first, {stride, 4, 4});
  PhiloxRandom<10>(words[48], key, second, {stride, 4, 4});
  PhiloxRandom<10>(words[64].ReinterpretCast<float>(), key, first, 32);
  PhiloxRandom(words[96], key, first, count);
  ascops::Order<HardEvent::V_MTE3>();
  DataCopy(ascops::Global<uint32_t>(y), words, 128);
}
