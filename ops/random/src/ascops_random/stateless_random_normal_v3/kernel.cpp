// y = z * stdev + mean, with z the stream of standard normals. Every term is rounded to T.
//
// Build: stateless_random_normal_v3<MIXED_FLOATS>
// Build for AVX-512 too.
#include "../_shared/normals.h"
#include "../_shared/stream.h"

namespace ascops {

using namespace AscendC;

struct NormalV3Tiling {
  StreamTiling normals;
  bool mean_is_tensor;
  bool stdev_is_tensor;
};

// An operand, whose elements are float or else T, as floats that are rounded to T.
template <typename T, typename From>
class Operand {
 public:
  __aicore__ inline Operand(TPipe& pipe, const StreamTiling& t, GM_ADDR address, bool is_tensor,
                            const LocalTensor<T>& narrow)
      : reader_(pipe, address, is_tensor ? t.tile : 8, t.buffers),
        narrow_(narrow),
        is_tensor_(is_tensor) {
    if (is_tensor) return;
    // It is rounded on the vector pipe, as a tile of them would be.
    const LocalTensor<float> tile = Load(0, 1);
    Order<HardEvent::V_S>();
    number_ = tile.GetValue(0);
    reader_.Release();
  }

  // z = z * operand or z + operand. Float arithmetic on rounded floats, rounded again, is T's own.
  template <bool kMultiplies>
  __aicore__ inline void Apply(const LocalTensor<float>& z, int64_t at, int32_t count) {
    Round(z, count);
    if (!is_tensor_) return kMultiplies ? Muls(z, z, number_, count) : Adds(z, z, number_, count);
    const LocalTensor<float> tile = Load(at, count);
    kMultiplies ? Mul(z, z, tile, count) : Add(z, z, tile, count);
    reader_.Release();
  }

 private:
  __aicore__ inline LocalTensor<float> Load(int64_t at, int32_t count) {
    const LocalTensor<float> tile = reader_.Load(at, count);
    if constexpr (!IsSameType<From, T>::value) Round(tile, count);
    return tile;
  }

  // After all earlier vector work, and before all later.
  __aicore__ inline void Round(const LocalTensor<float>& values, int32_t count) const {
    PipeBarrier<PIPE_V>();
    if constexpr (!kIsFloat<T>) {
      Narrow(narrow_, values, count);
      PipeBarrier<PIPE_V>();
      Widen(values, narrow_, count);
      PipeBarrier<PIPE_V>();
    }
  }

  TileReader<From> reader_;
  LocalTensor<T> narrow_;
  bool is_tensor_;
  float number_ = 0.0f;
};

template <typename T, typename From>
struct Scaling {
  __aicore__ inline void operator()(const LocalTensor<float>& z, int64_t at, int32_t count) {
    stdev.template Apply<true>(z, at, count);
    mean.template Apply<false>(z, at, count);
  }

  Operand<T, From> mean, stdev;
};

template <typename T, typename From>
__global__ __vector__ void stateless_random_normal_v3(GM_ADDR key, GM_ADDR counter, GM_ADDR mean,
                                                      GM_ADDR stdev, GM_ADDR y, NormalV3Tiling t) {
  TPipe pipe;
  const LocalTensor<T> narrow = kIsFloat<T> ? LocalTensor<T>() : Scratch<T>(pipe, t.normals.tile);
  Scaling<T, From> scaling{{pipe, t.normals, mean, t.mean_is_tensor, narrow},
                           {pipe, t.normals, stdev, t.stdev_is_tensor, narrow}};
  DrawTiles<T>(pipe, t.normals, key, counter, y, scaling);
}

}  // namespace ascops
