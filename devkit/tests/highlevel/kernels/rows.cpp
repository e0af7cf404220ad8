// n is the rows, their length, and their length with padding.
#include "rig.h"

constexpr SoftmaxConfig kPacked{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr LayerNormConfig kNoBeta{true};
constexpr NormalizeConfig kOneRow{ReducePattern::AR, 1};
constexpr WelfordUpdateConfig kInPlace{true};
constexpr WelfordFinalizeConfig kCorrected{true};

template <typename Tiling>
Tiling Rows(const uint32_t* n) {
  Tiling tiling;
  tiling.bLength = 1, tiling.sLength = n[0], tiling.originalHLength = n[1], tiling.hLength = n[2];
  return tiling;
}

template <typename T>
void Float(Rig& r) {
  TENSORS(T);
  const SoftMaxShapeInfo shape{n[0], n[2], n[0], n[1]};
  const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc(shape, 4, 4, kStretch);
  CASE(SoftMax) SoftMax(y, z, w, a, tmp, tiling, shape);
#ifdef ASCOPS_CHECKED
  const uint32_t padded[] = {1, n[0], n[2]}, original[] = {1, n[0], n[1]};
  CASE(Noted) a.SetShapeInfo({3, padded, 3, original, DataFormat::ND}), SoftMax(y, a, tiling);
#endif
  CASE(InPlace) SoftMax(a, a, tiling);
  CASE(Simple) SimpleSoftMax(y, b, c, a, tiling, shape);
  CASE(Log) LogSoftMax(y, z, w, a, tmp, {}, shape);
  CASE(Grad) SoftmaxGrad(y, b, a, tiling, false, shape);
  CASE(Front) SoftmaxGradFront(y, b, a, tmp, tiling, shape);
  CASE(Flash) {
    SoftmaxFlashV2(y, z, w, a, d, z, w, tiling, shape);
    SoftmaxFlashV2<T, true>(y, z, w, b, d, z, w, tmp, tiling, shape);
  }
  CASE(Packed)
  SoftmaxFlashV2<T, true, false, false, false, kPacked>(y, d, b, c, a, z, b, c, tiling, shape);
  CASE(Adjust) Duplicate(z, T(AdjustSoftMaxRes<T, T>(a, b, n[3], r.number, shape)), 1);

  CASE(LayerNorm) LayerNorm(y, z, w, a, b, c, tmp, r.number, Rows<LayerNormTiling>(n));
  CASE(RmsNorm) RmsNorm(a, a, b, r.number, Rows<RmsNormTiling>(n));
  CASE(DeepNorm) DeepNorm(y, z, w, a, d, c, b, 2, r.number, Rows<DeepNormTiling>(n));
  CASE(BatchNorm) BatchNorm(y, z, w, a, b, c, r.number, {n[0], n[2]});
  CASE(GroupNorm) GroupNorm(y, z, w, a, b, c, tmp, r.number, {2, 6, n[0], 3, 2, n[1]});
  CASE(Normalize) Normalize(y, z, d, w, a, b, c, r.number, {n[0], n[1], n[2]});
  CASE(OneRow)
  Normalize<T, T, false, kOneRow>(y, z[1], d[2], w[3], a, b, c, r.number, {1, n[1], n[2]});
  CASE(LayerNormGrad) {
    LayerNormGrad(y, a, d, a, w, z, b, r.number, Rows<LayerNormGradTiling>(n));
    LayerNormGradBeta(z, w, a, d, tmp, Rows<LayerNormGradBetaTiling>(n));
  }
}

// Their statistics are float.
template <typename T>
void Half(Rig& r) {
  TENSORS(float);
  const auto x = r.At<T>(0), out = r.At<T>(4);
  CASE(SoftMax) SoftMax<T>(out, z, w, x, SoftMaxTiling(), {n[0], n[2], n[0], n[1]});
  CASE(LayerNorm)
  LayerNorm<float, T, false, kNoBeta>(out, z, w, x, b, {}, r.number, {n[0], n[1], n[2]}, {});

  // Here n is a row's length, and that of its parts.
  const uint32_t parts = (n[0] + n[1] - 1) / n[1], rest = n[0] % n[1];
  const float whole = 1.f / n[0];
  const WelfordFinalizePara para{
      parts,      n[1],  parts,           rest ? rest : n[1], parts - 1, rest ? n[1] - rest : 0,
      1.f / n[1], whole, 1.f / (n[0] - 1)};
  const auto update = [&] {
    for (uint32_t i = 0; i < parts; ++i) {
      const uint32_t count = i + 1 < parts || !rest ? n[1] : rest;
      WelfordUpdate<T, float, false, kInPlace>(b, c, b, c, x[i * n[1]],
                                               {1, n[1], count, 1.f / (i + 1)});
    }
  };
  CASE(Welford) update(), WelfordFinalize(z, w, b, c, tmp, para);
  CASE(Counted) update(), WelfordFinalize<false, kCorrected>(z, w, b, c, r.At<int32_t>(3), para);

  CASE(DropOut) DropOut(out, x, r.At<uint8_t>(1), r.number, {n[0], n[1], n[2]});
  CASE(Select) Select<T, bool, false>(out, x, r.number, r.At<bool>(1), tmp, {n[0], n[1], n[2]});
  CASE(NumberFirst)
  SelectWithBytesMask(out, r.number, x, r.At<int32_t>(1), tmp, {n[0], n[1], n[2]});
  CASE(Pad) Pad(out, x, {uint16_t(n[3]), uint16_t(n[4]), 321}, {n[0], n[2], n[1]});
  CASE(UnPad) UnPad(out, x, {0, uint16_t(n[2] - n[1])}, tmp, {n[0], n[2]});
}

void Run(Rig& r) {
  WITH(float, Float);
  WITH(half, Half);
}
