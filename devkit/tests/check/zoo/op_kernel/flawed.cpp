// y = 2 * x, with the flaw that an attribute chooses.
#include <csignal>

#include "zoo.h"

constexpr uint32_t kTile = 1024;

extern "C" __global__ __aicore__ void flawed(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                             GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(ZooTiling, data, tiling);
  const int flaw = data.number;
  if (flaw == kDeath) raise(SIGKILL);
  for (volatile uint32_t turns = 1; flaw == kHang; turns = turns + 2) {
  }
  if (flaw == kValues && data.count > 4 && At(x).GetValue(0) != At(x).GetValue(1)) {
    At(y).SetValue(data.count + 100, 0);  // values
  }
  if (flaw == kAssertion) {
    ascendc_assert(At(x).GetValue(0) == At(x).GetValue(1), "unequal");
  }

  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, kTile * sizeof(float));
  LocalTensor<float> tile = buffer.Get<float>();
  for (uint32_t at = GetBlockIdx() * kTile; at < data.count; at += GetBlockNum() * kTile) {
    const uint32_t count = data.count - at < kTile ? data.count - at : kTile;
    DataCopyExtParams copy{1, count * 4, 0, 0, 0};
    DataCopyPad(tile, At(x)[at], copy, {false, 0, 0, 0});  // copy in
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, flaw == kResult && at > 0 ? 3.0f : 2.0f, count);
    PipeBarrier<PIPE_ALL>();
    if (flaw == kTail) copy.blockLen = count / 8 * 32;
    if (flaw == kPadding) copy.blockLen = (count + 7) / 8 * 32;
    DataCopyPad(At(y)[at], tile, copy);
    if (flaw != kReuse) PipeBarrier<PIPE_ALL>();
  }
}
