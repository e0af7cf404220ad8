#define ASCENDC_CUBE_ONLY
#include "plain.h"

__global__ __cube__ void run(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, const Case& given) {
  TPipe pipe;
  const Rig r{given, a, b, bias, c, nullptr, &pipe};
  CASE(float16);
  CASE(float32);
  CASE(bfloat16);
}

extern "C" void launch(uint8_t* a, uint8_t* b, uint8_t* bias, uint8_t* c, const Case* given) {
  alignas(64) static uint8_t memories[1 << 20];
  static const ascops::engine::Budget budget{nullptr, sizeof memories / 2, sizeof memories / 2, 64};
  ascops::engine::budget = &budget;
  for (int32_t core = 0; core < given->tiling.usedCoreNum; ++core) {
    ascops::engine::core = {core, given->tiling.usedCoreNum, memories, nullptr};
    run(a, b, bias, c, *given);
  }
}
