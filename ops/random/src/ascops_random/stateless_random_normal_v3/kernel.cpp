// y = z * stdev + mean, with z the stream of standard normals. Every term is rounded to T.
//
// Build: stateless_random_normal_v3<MIXED_FLOATS>
// Build for AVX-512 too.
#include "../_stream/normals.h"
#include "ascops/tiles.h"

namespace ascops {

using namespace AscendC;

struct NormalV3Tiling {
  int64_t elements;
  int32_t tile;
  int32_t threads;
  int32_t buffers;
  bool stream;
  bool mean_is_tensor;
  bool stdev_is_tensor;
};

namespace {

// Rounds floats to T where they lie. Float arithmetic on them, rounded again, is T's own.
template <typename T, typename Operand>
class Rounder {
 public:
  __aicore__ inline Rounder(TPipe& pipe, int32_t tile) {
    if constexpr (!kIsFloat<T>) narrow_ = Scratch<T>(pipe, tile);
  }

  // After all earlier vector work, and before all later.
  __aicore__ inline void Round(const LocalTensor<float>& values, int32_t count) const {
    PipeBarrier<PIPE_V>();
    if constexpr (!kIsFloat<T>) {
      Cast(narrow_, values, RoundMode::CAST_RINT, count);
      PipeBarrier<PIPE_V>();
      Cast(values, narrow_, RoundMode::CAST_NONE, count);
      PipeBarrier<PIPE_V>();
    }
  }

  // An operand's rounded tile, until the reader's Release.
  __aicore__ inline LocalTensor<float> Load(TileReader<Operand>& reader, int64_t at,
                                            int32_t count) const {
    const LocalTensor<float> tile = reader.Load(at, count);
    if constexpr (!IsSameType<Operand, T>::value) Round(tile, count);
    return tile;
  }

  // A one-element operand, rounded on the vector pipe as a tile of them would be.
  __aicore__ inline float Scalar(TileReader<Operand>& reader) const {
    const LocalTensor<float> tile = Load(reader, 0, 1);
    Order<HardEvent::V_S>();
    const float value = tile.GetValue(0);
    reader.Release();
    return value;
  }

 private:
  LocalTensor<T> narrow_;
};

}  // namespace

// The operands are float, or else T.
template <typename T, typename Operand>
__global__ __vector__ void stateless_random_normal_v3(GM_ADDR key, GM_ADDR counter, GM_ADDR mean,
                                                      GM_ADDR stdev, GM_ADDR y, NormalV3Tiling t) {
  constexpr int32_t kBlock = 8;
  TPipe pipe;
  const NormalStream normals(pipe, key, counter, t.tile, t.threads);
  const Rounder<T, Operand> rounder(pipe, t.tile);
  TileReader<Operand> means(pipe, mean, t.mean_is_tensor ? t.tile : kBlock, t.buffers);
  TileReader<Operand> stdevs(pipe, stdev, t.stdev_is_tensor ? t.tile : kBlock, t.buffers);
  TileWriter<T> writer(pipe, y, t.tile, t.buffers, t.stream);
  const float shift = t.mean_is_tensor ? 0.0f : rounder.Scalar(means);
  const float scale = t.stdev_is_tensor ? 1.0f : rounder.Scalar(stdevs);

  const Range share = ShareOf(t.elements, t.tile);
  for (int64_t at = share.begin; at < share.end;) {
    const LocalTensor<float> z = writer.Begin();
    const int32_t count = normals.Draw(z, at, share.end);
    rounder.Round(z, count);
    if (t.stdev_is_tensor) {
      Mul(z, z, rounder.Load(stdevs, at, count), count);
      stdevs.Release();
    } else {
      Muls(z, z, scale, count);
    }
    rounder.Round(z, count);
    if (t.mean_is_tensor) {
      Add(z, z, rounder.Load(means, at, count), count);
      means.Release();
    } else {
      Adds(z, z, shift, count);
    }
    writer.Store(at, count);
    at += count;
  }
}

}  // namespace ascops
