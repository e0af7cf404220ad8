// Prints what host code is told, a line for each question.
#include <iostream>

#include "tiling/tiling_api.h"

using namespace AscendC;

uint32_t most, least;
#define SIZES(name, ...) name(__VA_ARGS__, most, least), Say(#name, most, least)
#define ROWS(name, t) Say(#name, t.bLength, t.sLength, t.hLength, t.originalHLength)

template <typename... Number>
void Say(const char* name, Number... numbers) {
  ((std::cout << name) << ... << (' ' + std::to_string(numbers))) << '\n';
}

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint32_t, first);
TILING_DATA_FIELD_DEF_STRUCT(optiling::RmsNormTiling, rms);
END_TILING_DATA_DEF;

int main() {
  const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
  const ge::Shape row({1001}), padded({2, 4, 64}), plain({2, 4, 60}), both({2, 4, 64, 60});
  SIZES(GetSinMaxMinTmpSize, SinConfig(), row, 4, false);
  SIZES(GetLogMaxMinTmpSize, row, 2, false);
  SIZES(GetFloorMaxMinTmpSize, row, 4, false);
  SIZES(GetRoundMaxMinTmpSize, chip, row, 2, false);
  SIZES(GetPowerMaxMinTmpSize, ge::Shape({1}), row, false, 2, false);
  SIZES(GetReduceSumMaxMinTmpSize, row, ge::DT_FLOAT, ReducePattern::AR, true, false);
  SIZES(GetSortMaxMinTmpSize, padded, ge::DT_FLOAT, ge::DT_UINT32, false, SortConfig());
  SIZES(GetErfTmpBufferFactorSize, 4);

  LayerNormTiling layer;
  GetLayerNormNDTilingInfo(both, 0, 4, false, layer);
  ROWS(LayerNorm, layer);
  DeepNormTiling deep;
  GetDeepNormTilingInfo(padded, plain, 0, 4, false, false, deep);
  ROWS(DeepNorm, deep);
  Outer outer;
  GetRmsNormTilingInfo(padded, plain, 0, 4, outer.rms);
  struct {
    uint32_t first;
    RmsNormTiling rms;
  } saved;
  outer.SaveToBuffer(&saved, sizeof saved);
  ROWS(RmsNorm, saved.rms);
  LogSoftMaxTiling log;
  LogSoftMaxTilingFunc(padded, 4, 0, log);
  Say("LogSoftMax", log.srcM, log.srcK);
  SoftMaxTiling soft;
  SoftMaxGradTilingFunc(padded, 4, 0, soft);
  Say("IsBasicBlock", IsBasicBlockInSoftMax(soft, 4), IsBasicBlockInSoftMax(soft, 2));
  BatchNormTiling batch;
  GetBatchNormNDTilingInfo(padded, plain, 0, 4, false, batch);
  Say("BatchNorm", batch.originalBLength, batch.meanVarSize);
  GroupNormTiling group;
  GetGroupNormNDTilingInfo(ge::Shape({2, 6, 3, 9}), 0, 2, false, 3, group);
  Say("GroupNorm", group.n, group.c, group.hw, group.g, group.d, group.hwAlignSize);
  PadTiling pad;
  PadTilingFunc(ge::Shape({5, 16}), ge::Shape({5, 14}), 0, 2, pad);
  Say("Pad", pad.srcHeight, pad.srcWidth, pad.srcOriWidth);
}
