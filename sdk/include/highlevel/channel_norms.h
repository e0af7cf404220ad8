// The norms whose gamma and beta have a number for each row of a matrix.
//
// Calls: (Batch|Group)Norm
#pragma once

#include "highlevel/norms.h"

namespace ascops::highlevel {

template <typename T>
auto ScaledRow(const Piece<Wide<T>>& unit, const Affine<T>& affine, uint32_t row) {
  return unit * Load(unit.slots(), affine.gamma, row, 1) + Load(unit.slots(), affine.beta, row, 1);
}

// The statistics are of each column.
template <typename T>
void BatchNormColumns(const Normalized<T, T>& out, const LocalTensor<T>& src,
                      const Affine<T>& affine, const Temporary& temporary, float epsilon,
                      uint32_t rows, uint32_t columns) {
  RequireBlocks<T>("S * H", columns);
  RequireWithin("B", rows, 1, UINT32_MAX);
  const int64_t size = int64_t{rows} * columns;
  Call<T> call(kBatchNorm, temporary, kFewElements,
               {Result("output", out.rows, size, true), Result("mean", out.means, columns, true),
                Result("variance", out.spreads, columns, true), Source("input", src, size),
                affine.Gamma(rows), affine.Beta(rows)});
  if constexpr (Takes<kBatchNorm, T>()) {
    EachPiece(columns, [&](uint32_t at, uint32_t lanes) {
      const auto x = [&](uint32_t row) { return Load(call, src, row * columns + at, lanes); };
      const auto mean = Down<Fold::kSum>(0, rows, x) / rows;
      const auto square = [&](uint32_t row) { return Squared(x(row) - mean); };
      const auto variance = Down<Fold::kSum>(0, rows, square) / rows,
                 root = Sqrt(variance + epsilon);
      for (uint32_t row = 0; row < rows; ++row) {
        Store(out.rows, row * columns + at, ScaledRow((x(row) - mean) / root, affine, row));
      }
      Store(out.means, at, mean);
      Store(out.spreads, at, variance);
    });
  }
}

// A row is one channel's plane, and the statistics are of each group of rows.
template <typename T>
void GroupNormPlanes(const Normalized<T, T>& out, const LocalTensor<T>& src,
                     const Affine<T>& affine, const Temporary& temporary, float epsilon,
                     const AscendC::tiling::GroupNormTiling& tiling, bool spoils) {
  const uint32_t groups = tiling.n * tiling.g, each = tiling.d;
  RequireWithin("the channels of all groups", tiling.g * each, tiling.c, tiling.c);
  RequireWithin("the channels of a group", each, 1, UINT32_MAX);
  const Matrix planes = NormShape<T>(groups * each, tiling.hw, tiling.hwAlignSize);
  Call<T> call(
      kGroupNorm, temporary, kFewElements,
      {Result("output", out.rows, planes.Size(), true), Result("mean", out.means, groups, true),
       Result("variance", out.spreads, groups, true), Source("input", src, planes.Size(), spoils),
       affine.Gamma(tiling.c), affine.Beta(tiling.c)});
  if constexpr (Takes<kGroupNorm, T>()) {
    for (uint32_t group = 0; group < groups; ++group) {
      const uint32_t first = group * each;
      const auto mean_of = [&](const auto& term) {
        const auto of_plane = [&](uint32_t row) {
          const Row<T> x{call, src, planes, row};
          return MeanOf(x.columns, [&](uint32_t at, uint32_t lanes) { return term(x(at, lanes)); });
        };
        return Down<Fold::kSum>(first, first + each, of_plane) / each;
      };
      const auto mean = mean_of([](const auto& x) { return x; });
      const auto variance = mean_of([&](const auto& x) { return Squared(x - mean); });
      const auto root = Sqrt(variance + epsilon);
      for (uint32_t row = first; row < first + each; ++row) {
        const Row<T> x{call, src, planes, row};
        x.Fill(out.rows, planes.pitch, [&](uint32_t at, uint32_t lanes) {
          return ScaledRow((x(at, lanes) - mean) / root, affine, row % tiling.c);
        });
      }
      Store(out.means, group, mean);
      Store(out.spreads, group, variance);
    }
  }
}

}  // namespace ascops::highlevel

namespace AscendC {

#define ASCOPS_TENSORS                                                                 \
  (ASCOPS_OF(T, dst), ASCOPS_OF(T, means), ASCOPS_OF(T, variances), ASCOPS_OF(T, src), \
   ASCOPS_OF(T, gamma), ASCOPS_OF(T, beta))

ASCOPS_FORMS(BatchNorm, (typename T, bool = false, bool = false), ASCOPS_TENSORS,
             (detail::Same<T> epsilon, const tiling::BatchNormTiling& tiling),
             highlevel::BatchNormColumns<T>({dst, means, variances}, src, {gamma, beta}, tmp,
                                            epsilon, tiling.originalBLength, tiling.meanVarSize))
ASCOPS_FORMS(GroupNorm, (typename T, bool reuse = false), ASCOPS_TENSORS,
             (detail::Same<T> epsilon, const tiling::GroupNormTiling& tiling),
             highlevel::GroupNormPlanes<T>({dst, means, variances}, src, {gamma, beta}, tmp,
                                           epsilon, tiling, reuse && sizeof(T) == 4))
#undef ASCOPS_TENSORS

}  // namespace AscendC
