// Where each product of a batch has its matrices, by their LayoutMode.
#pragma once

#include "highlevel/matmul/plan.h"

namespace ascops::highlevel::product {

// The matrices of one tensor.
struct Series {
  // In elements, from the first.
  int64_t Offset(int64_t index) const { return index / heads * outer + index % heads * inner; }

  int64_t pitch;  // Of a row; 0 if each matrix is dense.
  int64_t heads, inner, outer;
};

// The tensor's axes are the tiling's B, S, N x G and D. A dense matrix has `size` elements.
inline Series SeriesOf(LayoutMode layout, int64_t b, int64_t s, int64_t heads, int64_t d,
                       int64_t size) {
  heads = Most(heads, 1);
  if (layout == LayoutMode::BSNGD) return {heads * d, heads, d, s * heads * d};
  if (layout == LayoutMode::SBNGD) return {b * heads * d, heads, d, heads * d};
  return {0, 1, 0, size};
}

// Makes the share dense or strided, as the series is. A `stride` other than 0 outranks the
// layout's.
inline Series Arrange(const Plan& plan, bool is_a, Stored& x, int64_t stride) {
  const TCubeTiling& t = plan.tiling;
  x.pitch = x.in_strips ? Up(x.rows, 16) : x.columns;
  const int64_t size = x.in_strips ? x.pitch * Up(x.columns, 32 / x.bytes) : x.rows * x.columns;
  Series series = is_a ? SeriesOf(plan.kind->a.layout, t.ALayoutInfoB, t.ALayoutInfoS,
                                  t.ALayoutInfoN * t.ALayoutInfoG, t.ALayoutInfoD, size)
                       : SeriesOf(plan.kind->b.layout, t.BLayoutInfoB, t.BLayoutInfoS,
                                  t.BLayoutInfoN * t.BLayoutInfoG, t.BLayoutInfoD, size);
  if (series.pitch) x.pitch = series.pitch;
  return stride ? Series{series.pitch, 1, 0, stride} : series;
}

inline Series Arrange(const Plan& plan, Target& c, bool dense) {
  const TCubeTiling& t = plan.tiling;
  c = plan.Aim(c.data, plan.m, plan.n);
  const Series series = SeriesOf(dense ? LayoutMode::NORMAL : plan.kind->c.layout, t.CLayoutInfoB,
                                 t.CLayoutInfoS1, t.CLayoutInfoN * t.CLayoutInfoG, t.CLayoutInfoS2,
                                 plan.Packed({0, 0, plan.m, plan.n}));
  if (series.pitch) c.pitch = series.pitch;
  return series;
}

// How many products are added into each C: those of a group, if C has no G axis.
inline int64_t Summed(const Plan& plan) {
  const TCubeTiling& t = plan.tiling;
  return t.CLayoutInfoG == 1 ? Most(Most(t.ALayoutInfoG, t.BLayoutInfoG), 1) : 1;
}

struct Batch {
  int64_t loops, a, b;  // Each loop takes that many matrices of A and of B.
  int64_t stride_a, stride_b;
  bool dense, adds;
  uint8_t atomic;
};

inline Given Past(Given at, int64_t bytes) {
  if (at.data) at.data += bytes;
  if (at.local.data) at.local.data += bytes, at.local.bytes -= bytes;
  return at;
}

}  // namespace ascops::highlevel::product
