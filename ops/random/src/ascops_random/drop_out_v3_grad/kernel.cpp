// grad_x = grad_y * (scale where the element's bit is set, else 0). Also the second half of
// DropOutV3. The element-wise driver has no array of bits, so this walks its own tiles.
//
// Build: drop_out_v3_grad<FLOATS>
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

struct MaskingTiling {
  int64_t elements;
  int32_t tile;  // A multiple of 64.
  int32_t buffers;
  bool stream;
};

template <typename T>
class Masking {
 public:
  __aicore__ inline Masking(TPipe& pipe, const MaskingTiling& t, GM_ADDR x, GM_ADDR mask,
                            float scale, GM_ADDR y)
      : reader_(pipe, x, t.tile, t.buffers),
        writer_(pipe, y, t.tile, t.buffers, t.stream),
        mask_(Global<uint8_t>(mask)),
        scale_(scale) {
    pipe.InitBuffer(queue_, t.buffers, t.tile / 8);
  }

  __aicore__ inline void Step(int64_t at, int32_t count) {
    LocalTensor<uint8_t> bits = queue_.template AllocTensor<uint8_t>();
    CopyIn(bits, mask_[at >> 3], CeilDiv(count, kRepeatFloats) * 8);
    queue_.EnQue(bits);
    const LocalTensor<float> x = reader_.Load(at, count), y = writer_.Begin();
    bits = queue_.template DeQue<uint8_t>();
    Duplicate(y, scale_, count);
    PipeBarrier<PIPE_V>();
    Select(y, bits, y, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
    PipeBarrier<PIPE_V>();
    Mul(y, y, x, count);
    queue_.FreeTensor(bits);
    reader_.Release();
    writer_.Store(at, count);
  }

 private:
  TileReader<T> reader_;
  TileWriter<T> writer_;
  TQue<TPosition::VECIN, 1> queue_;
  GlobalTensor<uint8_t> mask_;
  float scale_;
};

template <typename T>
__global__ __vector__ void drop_out_v3_grad(GM_ADDR grad_y, GM_ADDR mask, GM_ADDR scale,
                                            GM_ADDR grad_x, MaskingTiling t) {
  TPipe pipe;
  Masking<T> masking(pipe, t, grad_y, mask, Global<float>(scale).GetValue(0), grad_x);
  const Range share = ShareOf(t.elements, t.tile);
  ForEachTile(masking, share.begin, share.end, t.tile);
}

}  // namespace ascops
