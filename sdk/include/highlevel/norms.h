// Layer normalisation and its kin, over the rows of a matrix.
//
// Calls: (Layer|Rms|Deep)Norm LayerNormGrad(Beta)? Normalize
// Names: (LayerNorm|Normalize)(Config|Para) (LN|NL)CFG_\w+ LayerNormGradShapeInfo
#pragma once

#include "highlevel/folds.h"
#include "highlevel/map.h"
#include "highlevel/tilings.h"

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM{};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM{}, NLCFG_NOBETA{ReducePattern::AR, -1, true},
    NLCFG_NOGAMMA{ReducePattern::AR, -1, false, true},
    NLCFG_NOOPT{ReducePattern::AR, -1, true, true};

struct LayerNormPara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

struct NormalizePara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

}  // namespace AscendC

namespace ascops::highlevel {

template <typename T>
Matrix NormShape(uint32_t rows, uint32_t columns, uint32_t pitch) {
  RequireBlocks<T>("a row with its padding", pitch);
  RequireWithin("a row's length", columns, rows > 0, pitch);
  return {rows, columns, pitch};
}

template <typename T, typename Tiling>
Matrix NormShape(const Tiling& tiling) {
  return NormShape<T>(tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength);
}

template <typename Term>
auto MeanOf(uint32_t count, const Term& term) {
  return Along<Fold::kSum>(count, term) / count;
}

// Gamma and beta, of which a call may do without either.
template <typename U>
struct Affine {
  Argument Gamma(uint32_t count) const { return Source("gamma", gamma, scales ? count : 0); }
  Argument Beta(uint32_t count) const { return Source("beta", beta, shifts ? count : 0); }

  Piece<Wide<U>> operator()(Piece<Wide<U>> x, uint32_t at) const {
    if (scales) x = x * Load(x.slots(), gamma, at, x.lanes());
    return shifts ? x + Load(x.slots(), beta, at, x.lanes()) : x;
  }

  LocalTensor<U> gamma, beta;
  bool scales = true, shifts = true;
};

template <typename T, typename S>
struct Normalized {
  LocalTensor<T> rows;
  LocalTensor<S> means, spreads;  // A spread is a variance, or with `as_rstd` its inverse root.
  bool as_rstd = false;
};

// The first `width` columns of a row of the results, from the terms of its source.
template <typename T, typename S, typename U, typename Term>
void NormalizeRow(const Normalized<T, S>& out, const Row<T>& row, uint32_t number, uint32_t width,
                  const Affine<U>& affine, float epsilon, const Term& x) {
  const auto mean = MeanOf(row.columns, x);
  const auto variance = MeanOf(
      row.columns, [&](uint32_t at, uint32_t lanes) { return Squared(x(at, lanes) - mean); });
  const auto rstd = 1 / Sqrt(variance + epsilon);
  row.Fill(out.rows, width,
           [&](uint32_t at, uint32_t lanes) { return affine((x(at, lanes) - mean) * rstd, at); });
  Store(out.means, number, mean);
  Store(out.spreads, number, out.as_rstd ? rstd : variance);
}

// The older form writes the padding too, and may work in place.
template <bool older, typename T, typename S, typename U>
void LayerNormRows(const Normalized<T, S>& out, const LocalTensor<T>& src, const Affine<U>& affine,
                   const Temporary& temporary, float epsilon, Matrix matrix, bool spoils) {
  constexpr const Contract& kContract = older ? kLayerNorm : kLayerNormWithRstd;
  const uint32_t width = older ? matrix.pitch : matrix.columns;
  const int64_t size = older ? matrix.Size() : matrix.Extent();
  Call<T> call(kContract, temporary, kFewElements,
               {Result("output", out.rows, size, older), Result("mean", out.means, matrix.rows),
                Result("variance", out.spreads, matrix.rows), Source("input", src, size, spoils),
                affine.Gamma(width), affine.Beta(width)});
  if (!older && !out.as_rstd) call.Needs950("variance from this form of LayerNorm");
  if constexpr (Takes<kContract, T>()) {
    for (uint32_t number = 0; number < matrix.rows; ++number) {
      const Row<T> x{call, src, matrix, number};
      NormalizeRow(out, x, number, width, affine, epsilon, x);
    }
  }
}

template <typename T>
void DeepNormRows(const Normalized<T, T>& out, const LocalTensor<T>& src,
                  const LocalTensor<T>& sublayer, const Affine<T>& affine,
                  const Temporary& temporary, float alpha, float epsilon, Matrix matrix,
                  bool spoils) {
  RequireWithin("H", matrix.columns, 0, 2040);
  Call<T> call(
      kDeepNorm, temporary, kFewElements,
      {Result("destination", out.rows, matrix.Size(), spoils),
       Result("mean", out.means, matrix.rows), Result("variance", out.spreads, matrix.rows),
       Source("source", src, matrix.Size(), spoils), Source("gx", sublayer, matrix.Size()),
       affine.Gamma(matrix.pitch), affine.Beta(matrix.pitch)});
  if constexpr (Takes<kDeepNorm, T>()) {
    for (uint32_t number = 0; number < matrix.rows; ++number) {
      const Row<T> x{call, src, matrix, number}, gx{call, sublayer, matrix, number};
      NormalizeRow(out, x, number, matrix.pitch, affine, epsilon, [&](uint32_t at, uint32_t lanes) {
        return x(at, lanes) * alpha + gx(at, lanes);
      });
    }
  }
}

template <typename T>
void RmsNormRows(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,
                 const Temporary& temporary, float epsilon, Matrix matrix) {
  // Only gamma must lie apart from the destination.
  const bool on_source = dst.View().data == src.View().data;
  Call<T> call(
      kRmsNorm, temporary, kFewElements,
      {Result("destination", dst, matrix.Size()),
       Source("source", src, on_source ? 0 : matrix.Size()), Source("gamma", gamma, matrix.pitch)});
  if constexpr (Takes<kRmsNorm, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, src, matrix, row};
      const auto root = Sqrt(epsilon + MeanOf(x.columns, [&](uint32_t at, uint32_t lanes) {
                               return Squared(x(at, lanes));
                             }));
      x.Fill(dst, matrix.pitch, [&](uint32_t at, uint32_t lanes) {
        return x(at, lanes) / root * Load(call, gamma, at, lanes);
      });
    }
  }
}

template <ascops::Fixed<AscendC::NormalizeConfig> config, typename T, typename U, typename S>
void NormalizeRows(const LocalTensor<T>& dst, const LocalTensor<S>& rstds,
                   const LocalTensor<S>& means, const LocalTensor<S>& variances,
                   const LocalTensor<T>& src, const Affine<U>& affine, const Temporary& temporary,
                   float epsilon, Matrix matrix) {
  static_assert(config.reducePattern == AscendC::ReducePattern::AR && !config.isOnlyOutput,
                "Normalize takes only ReducePattern::AR, and isOnlyOutput = false");
  if (config.aLength != -1) RequireWithin("aLength", matrix.rows, config.aLength, config.aLength);
  const auto per_row = [](Argument argument) {
    if (config.aLength == 1) argument.alignment = sizeof(S);
    return argument;
  };
  Call<T> call(
      kNormalize, temporary, kFewElements,
      {Result("output", dst, matrix.Extent()), per_row(Result("rstd", rstds, matrix.rows, true)),
       per_row(Source("mean", means, matrix.rows)),
       per_row(Source("variance", variances, matrix.rows)), Source("input", src, matrix.Extent()),
       affine.Gamma(matrix.columns), affine.Beta(matrix.columns)});
  if (config.aLength == 1) call.Needs950("NormalizeConfig with an aLength of 1");
  if constexpr (Takes<kNormalize, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, src, matrix, row};
      const auto mean = Load(call, means, row, 1);
      const auto rstd = 1 / Sqrt(Load(call, variances, row, 1) + epsilon);
      x.Fill(dst, x.columns,
             [&](uint32_t at, uint32_t lanes) { return affine((x(at, lanes) - mean) * rstd, at); });
      Store(rstds, row, rstd);
    }
  }
}

template <typename T>
struct GradientTensors {
  LocalTensor<T> dx, normalized, dy, x, variances, means, gamma;
};

template <typename T>
void LayerNormGradient(const GradientTensors<T>& given, const Temporary& temporary, float epsilon,
                       Matrix matrix, bool spoils) {
  const int64_t size = matrix.Size();
  Call<T> call(
      kLayerNormGrad, temporary, kFewElements,
      {Result("output", given.dx, size, true), Result("resForGamma", given.normalized, size, true),
       Source("dy", given.dy, size), Source("x", given.x, size, spoils),
       Source("variance", given.variances, matrix.rows), Source("mean", given.means, matrix.rows),
       Source("gamma", given.gamma, matrix.pitch)});
  if constexpr (Takes<kLayerNormGrad, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, given.x, matrix, row}, dy{call, given.dy, matrix, row};
      const auto mean = Load(call, given.means, row, 1);
      const auto rstd = 1 / Sqrt(Load(call, given.variances, row, 1) + epsilon);
      const auto unit = [&](uint32_t at, uint32_t lanes) { return (x(at, lanes) - mean) * rstd; };
      const auto scaled = [&](uint32_t at, uint32_t lanes) {
        return dy(at, lanes) * Load(call, given.gamma, at, lanes);
      };
      const auto slope = MeanOf(x.columns, [&](uint32_t at, uint32_t lanes) {
        return scaled(at, lanes) * unit(at, lanes);
      });
      // The page keeps the last term, which is 0 only if the given mean is the row's own.
      const auto level = MeanOf(x.columns, scaled) - slope * MeanOf(x.columns, unit);
      EachPiece(matrix.pitch, [&](uint32_t at, uint32_t lanes) {
        const auto u = unit(at, lanes);
        Store(given.dx, x.start + at, (scaled(at, lanes) - level - u * slope) * rstd);
        Store(given.normalized, x.start + at, u);
      });
    }
  }
}

template <typename T>
void AffineGradients(const LocalTensor<T>& dgamma, const LocalTensor<T>& dbeta,
                     const LocalTensor<T>& normalized, const LocalTensor<T>& dy,
                     const Temporary& temporary, Matrix matrix, bool spoils) {
  Call<T> call(
      kLayerNormGradBeta, temporary, kFewElements,
      {Result("gamma's gradient", dgamma, matrix.pitch, true),
       Result("beta's gradient", dbeta, matrix.pitch, true),
       Source("resForGamma", normalized, matrix.Size()), Source("dy", dy, matrix.Size(), spoils)});
  if constexpr (Takes<kLayerNormGradBeta, T>()) {
    EachPiece(matrix.rows ? matrix.pitch : 0, [&](uint32_t at, uint32_t lanes) {
      const auto term = [&](uint32_t row) {
        return Load(call, dy, row * matrix.pitch + at, lanes);
      };
      const auto sum = Down<Fold::kSum>(0, matrix.rows, term);
      Store(dgamma, at, Down<Fold::kSum>(0, matrix.rows, [&](uint32_t row) {
              return term(row) * Load(call, normalized, row * matrix.pitch + at, lanes);
            }));
      Store(dbeta, at, sum);
    });
  }
}

}  // namespace ascops::highlevel

namespace AscendC {

#define ASCOPS_SPOILS reuse && sizeof(T) == 4
#define ASCOPS_SHAPE highlevel::NormShape<T>(tiling)
#define ASCOPS_PARA highlevel::NormShape<T>(para.aLength, para.rLength, para.rLengthWithPadding)

ASCOPS_FORMS(LayerNorm, (typename T, bool reuse = false),
             (ASCOPS_OF(T, dst), ASCOPS_OF(T, means), ASCOPS_OF(T, variances), ASCOPS_OF(T, src),
              ASCOPS_OF(T, gamma), ASCOPS_OF(T, beta)),
             (detail::Same<T> epsilon, const tiling::LayerNormTiling& tiling),
             highlevel::LayerNormRows<true, T, T, T>({dst, means, variances}, src, {gamma, beta},
                                                     tmp, epsilon, ASCOPS_SHAPE, ASCOPS_SPOILS))

ASCOPS_FORMS(
    LayerNorm,
    (typename U, typename T, bool = false, ascops::Fixed<LayerNormConfig> config = LNCFG_NORM),
    (ASCOPS_OF(T, dst), ASCOPS_OF(float, means), ASCOPS_OF(float, spreads), ASCOPS_OF(T, src),
     ASCOPS_OF(U, gamma), ASCOPS_OF(U, beta), float epsilon),
    (const LayerNormPara& para, const tiling::LayerNormSeparateTiling&),
    static_assert(!config.isOnlyOutput, "LayerNorm takes only isOnlyOutput = false");
    highlevel::LayerNormRows<false, T, float, U>({dst, means, spreads, config.isOutputRstd}, src,
                                                 {gamma, beta, !config.isNoGamma, !config.isNoBeta},
                                                 tmp, epsilon, ASCOPS_PARA, false))

ASCOPS_FORMS(
    Normalize,
    (typename U, typename T, bool = false, ascops::Fixed<NormalizeConfig> config = NLCFG_NORM),
    (ASCOPS_OF(T, dst), ASCOPS_OF(float, rstds), ASCOPS_OF(float, means),
     ASCOPS_OF(float, variances), ASCOPS_OF(T, src), ASCOPS_OF(U, gamma), ASCOPS_OF(U, beta)),
    (float epsilon, const NormalizePara& para),
    highlevel::NormalizeRows<config, T, U>(dst, rstds, means, variances, src,
                                           {gamma, beta, !config.isNoGamma, !config.isNoBeta}, tmp,
                                           epsilon, ASCOPS_PARA))

// isBasicBlock is only a hint, with no effect.
ASCOPS_FORMS(RmsNorm, ASCOPS_PLAIN, ASCOPS_TWO_SOURCES,
             (detail::Same<T> epsilon, const tiling::RmsNormTiling& tiling),
             highlevel::RmsNormRows(dst, src0, src1, tmp, epsilon, ASCOPS_SHAPE))

// The page calls the third result rstd, and its example shows the variance there.
ASCOPS_FORMS(DeepNorm, (typename T, bool reuse = false, bool = false),
             (ASCOPS_OF(T, dst), ASCOPS_OF(T, means), ASCOPS_OF(T, variances), ASCOPS_OF(T, src),
              ASCOPS_OF(T, gx), ASCOPS_OF(T, beta), ASCOPS_OF(T, gamma)),
             (detail::Same<T> alpha, detail::Same<T> epsilon, const tiling::DeepNormTiling& tiling),
             highlevel::DeepNormRows<T>({dst, means, variances}, src, gx, {gamma, beta}, tmp, alpha,
                                        epsilon, ASCOPS_SHAPE, ASCOPS_SPOILS))

enum class DataFormat : uint8_t;

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = {};  // ND, which is all that the call takes.
};

ASCOPS_FORMS(LayerNormGrad, (typename T, bool reuse = false),
             (ASCOPS_OF(T, dx), ASCOPS_OF(T, normalized), ASCOPS_OF(T, dy), ASCOPS_OF(T, x),
              ASCOPS_OF(T, variances), ASCOPS_OF(T, means), ASCOPS_OF(T, gamma)),
             (detail::Same<T> epsilon, const tiling::LayerNormGradTiling& tiling,
              const LayerNormGradShapeInfo& info = {}),
             highlevel::RequireWithin("dataFormat", int(info.dataFormat), 0, 0);
             highlevel::LayerNormGradient<T>({dx, normalized, dy, x, variances, means, gamma}, tmp,
                                             epsilon, ASCOPS_SHAPE, ASCOPS_SPOILS))

ASCOPS_FORMS(LayerNormGradBeta, (typename T, bool reuse = false),
             (ASCOPS_OF(T, dgamma), ASCOPS_OF(T, dbeta), ASCOPS_OF(T, normalized),
              ASCOPS_OF(T, dy)),
             (const tiling::LayerNormGradBetaTiling& tiling),
             highlevel::AffineGradients(dgamma, dbeta, normalized, dy, tmp, ASCOPS_SHAPE,
                                        ASCOPS_SPOILS))

#undef ASCOPS_SPOILS
#undef ASCOPS_SHAPE
#undef ASCOPS_PARA

}  // namespace AscendC
