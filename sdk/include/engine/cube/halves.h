// A strip of 16-bit elements has 16 steps of k, so one of up to 8 channels is half zeros. Where
// both operands' last strips are like that, a product leaves those halves out.
#pragma once

#include "engine/cube/mmad.h"

namespace ascops::engine::cube {

__attribute__((noinline)) inline bool AllZero(const float* floats, int64_t count) {
  uint32_t any = 0;
  for (int64_t i = 0; i < count; ++i) any |= simd::Read<uint32_t>(floats + i);
  return any == 0;
}

// It reads only what the product would, so that nothing left in L0 can change a rounding.
inline bool HasEmptyHalf(const Product& product, int64_t strip) {
  const int64_t steps = product.k - (2 * strip + 1) * kDepth;
  if (steps < kDepth) return steps <= 0;
  const float* const a = product.a.at + strip * product.a.two_steps + product.a.step;
  const float* const b = product.b.at + strip * product.b.two_steps + product.b.step;
  const int64_t whole = product.n / kSide * kFractal, rest = product.n % kSide;
  if (*b != 0 || !AllZero(b, whole)) return false;
  for (int64_t i = 0; rest > 0 && i < kDepth; ++i) {
    if (!AllZero(b + whole + i * kSide, rest)) return false;
  }
  return AllZero(a, product.m * kDepth);
}

__attribute__((noinline)) inline void MultiplyHalves(Product product) {
  const int64_t k = product.k, strips = CeilDiv(k, 2 * kDepth);
  int64_t full = strips;
  while (full > 0 && HasEmptyHalf(product, full - 1)) --full;
  if (strips - full < 3) return OwnTiles::Multiply(product);  // Too few repay a second pass over C.
  if (full > 0) {
    product.k = full * 2 * kDepth;
    OwnTiles::Multiply(product);
    product.start = {product.c, kSide, product.c_pitch};
  }
  product.a = product.a.FirstHalves(full);
  product.b = product.b.FirstHalves(full);
  product.k = (strips - full - 1) * kDepth + Least(kDepth, k - (strips - 1) * 2 * kDepth);
  OwnTiles::Multiply(product);
}

}  // namespace ascops::engine::cube
