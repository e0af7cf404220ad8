// Each cube core squares one matrix of 16 x 16.
#include "ascops/kernel.h"

namespace ascops {

struct ProductTiling {
  uint16_t side;
};

__global__ __cube__ void product(GM_ADDR x, GM_ADDR y, ProductTiling tiling) {
  using namespace AscendC;
  const uint16_t side = tiling.side;
  const int64_t start = GetBlockIdx() * side * side;
  TPipe pipe;
  TBuf<TPosition::A1> staged;
  TBuf<TPosition::A2> left;
  TBuf<TPosition::B2> right;
  TBuf<TPosition::CO1> sums;
  pipe.InitBuffer(staged, 512);
  pipe.InitBuffer(left, 512);
  pipe.InitBuffer(right, 512);
  pipe.InitBuffer(sums, 1024);
  DataCopy(staged.Get<half>(), Global<half>(x)[start], side * side);
  Order<HardEvent::MTE2_MTE1>();
  LoadData(left.Get<half>(), staged.Get<half>(), LoadData2DParams{0, 1, 1, 0, 0, false, 0});
  LoadData(right.Get<half>(), staged.Get<half>(), LoadData2DParams{0, 1, 1, 0, 0, true, 0});
  Order<HardEvent::MTE1_M>();
  Mmad(sums.Get<float>(), left.Get<half>(), right.Get<half>(), {side, side, side, 0, false, true});
  Order<HardEvent::M_FIX>();
  Fixpipe(Global<float>(y)[start], sums.Get<float>(),
          FixpipeParamsV220{side, side, side, side, false});
}

}  // namespace ascops
