// Reductions and running sums of matrices.
//
// Calls: Sum Mean CumSum Reduce(Mean|Prod|Any|All|XorSum)
// Names: Pattern::Reduce (Sum|Mean)Params CumSum(Config|Info|Algorithm)
#pragma once

#include "highlevel/folds.h"
#include "highlevel/map.h"

namespace AscendC {

// A is an axis that is kept, and R one that is reduced.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};

struct MeanParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};

// The algorithm changes only the order of the additions, and has no effect here.
enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

}  // namespace AscendC

namespace ascops::highlevel {

template <const Contract& contract, Fold fold, bool averages, bool along_rows, typename T>
void ReduceMatrix(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Temporary& temporary,
                  Matrix matrix, bool spoils) {
  const auto [rows, columns, pitch] = matrix;
  // With leave to spoil its source, the vendor's call needs no other space.
  Call<T> call(contract, temporary, spoils ? 0 : kFewElements,
               {Result("destination", dst, along_rows ? rows : columns),
                Source("source", src, matrix.Extent(), spoils)});
  if constexpr (Takes<contract, T>()) {
    if (matrix.Extent() == 0) return;
    const auto store = [&](uint32_t at, const Piece<Wide<T>>& total) {
      if constexpr (averages) {
        Store(dst, at, total / (along_rows ? matrix.columns : matrix.rows));
      } else {
        Store(dst, at, total);
      }
    };
    if constexpr (along_rows) {
      for (uint32_t row = 0; row < rows; ++row) {
        store(row, Along<fold>(columns, [&](uint32_t at, uint32_t lanes) {
                return Load(call, src, row * matrix.pitch + at, lanes);
              }));
      }
    } else {
      EachPiece(columns, [&](uint32_t at, uint32_t lanes) {
        store(at, Down<fold>(0, matrix.rows, [&](uint32_t row) {
                return Load(call, src, row * matrix.pitch + at, lanes);
              }));
      });
    }
  }
}

template <const Contract& contract, Fold fold, bool averages, typename Axes, typename T>
void ReduceByPattern(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                     const Temporary& temporary, const uint32_t* shape, bool padded, bool spoils) {
  constexpr bool kAlongRows = is_same_v<Axes, AscendC::Pattern::Reduce::AR>;
  static_assert(kAlongRows || is_same_v<Axes, AscendC::Pattern::Reduce::RA>,
                "the pattern must be Pattern::Reduce::AR or Pattern::Reduce::RA");
  const uint32_t pitch = Padded<T>(shape[1]);
  if (Arch() == 2201 && !padded) RequireBlocks<T>("without srcInnerPad, a row", shape[1]);
  // The 950 reserves that argument, and takes the rows as they are shaped.
  ReduceMatrix<contract, fold, averages, kAlongRows>(
      dst, src, temporary, {shape[0], shape[1], padded && Arch() != 3510 ? pitch : shape[1]},
      spoils);
}

template <const Contract& contract, bool averages, typename T, typename Params>
void ReduceRows(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Temporary& temporary,
                const Params& params) {
  RequireBlocks<T>("inner", params.inner);
  RequireWithin("n", params.n, 1, params.inner);
  ReduceMatrix<contract, Fold::kSum, averages, true>(
      dst, src, temporary, {params.outter, params.n, params.inner}, false);
}

template <typename T, typename Word = int32_t>
void SumOfXor(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
              const Temporary& temporary, uint32_t count, bool spoils) {
  Call<T> call(kReduceXorSum, temporary, kFewElements,
               {Result("destination", dst, 1), Source("source", a, count, spoils),
                Source("source", b, count, spoils)});
  if constexpr (Takes<kReduceXorSum, T>()) {
    if (count == 0) return;
    // The cast back saturates, as the call must.
    Store(dst, 0, Along<Fold::kSum>(count, [&](uint32_t at, uint32_t lanes) {
            return As<Word>(Load(call, a, at, lanes) ^ Load(call, b, at, lanes));
          }));
  }
}

// Each lane becomes the sum of those up to it, in steps that double.
template <typename V, typename Index = int32_t>
V RunningSums(V x) {
  const auto lane = Counting<Index>(x.slots(), 0, x.lanes());
  for (Index step = 1; step < Index(x.lanes()); step *= 2) {
    x = If(lane >= step, x + Picked(*x, Max(lane - step, 0)), x);
  }
  return x;
}

template <ascops::Fixed<AscendC::CumSumConfig> config, typename T>
void Accumulate(const LocalTensor<T>& dst, const LocalTensor<T>& last_row,
                const LocalTensor<T>& src, const Temporary& temporary, uint32_t rows,
                uint32_t columns) {
  RequireWithin("outter", rows, 1, UINT32_MAX);
  RequireWithin("inner", columns, 1, UINT32_MAX);
  RequireBlocks<T>("inner", columns);
  const int64_t count = int64_t{rows} * columns;
  Call<T> call(kCumSum, temporary, config.isLastAxis ? kFewElements : 0,
               {Result("destination", dst, count, true),
                Result("last row", last_row, config.outputLastRow ? columns : 0, true),
                Source("source", src, count)});
  if (config.algorithm != AscendC::CumSumAlgorithm{}) call.Needs950("Sklansky algorithm");
  if constexpr (Takes<kCumSum, T>()) {
    const auto store = [&](uint32_t row, uint32_t at, const Piece<Wide<T>>& sums) {
      Store(dst, row * columns + at, sums);
      if (config.outputLastRow && row == rows - 1) Store(last_row, at, sums);
    };
    if constexpr (config.isLastAxis) {
      for (uint32_t row = 0; row < rows; ++row) {
        auto before = Filled<Wide<T>>(call, -0.f, 1);
        EachPiece(columns, [&](uint32_t at, uint32_t lanes) {
          const auto sums = before + RunningSums(Load(call, src, row * columns + at, lanes));
          store(row, at, sums);
          before = Load(call, *sums, lanes - 1, 1);
        });
      }
    } else {
      EachPiece(columns, [&](uint32_t at, uint32_t lanes) {
        auto sums = Filled<Wide<T>>(call, -0.f, lanes);
        for (uint32_t row = 0; row < rows; ++row) {
          store(row, at, sums = sums + Load(call, src, row * columns + at, lanes));
        }
      });
    }
  }
}

}  // namespace ascops::highlevel

namespace AscendC {

#define ASCOPS_BY_PATTERN(Name, fold, averages)                                              \
  ASCOPS_FORMS(                                                                              \
      Name, (typename T, typename Axes, bool reuse = false), ASCOPS_ONE_SOURCE,              \
      (const uint32_t shape[], bool padded),                                                 \
      highlevel::ReduceByPattern<highlevel::k##Name, highlevel::Fold::fold, averages, Axes>( \
          dst, src, tmp, shape, padded, reuse))
ASCOPS_BY_PATTERN(ReduceSum, kSum, false)
ASCOPS_BY_PATTERN(ReduceMean, kSum, true)
ASCOPS_BY_PATTERN(ReduceProd, kProduct, false)
ASCOPS_BY_PATTERN(ReduceMax, kMax, false)
ASCOPS_BY_PATTERN(ReduceMin, kMin, false)
ASCOPS_BY_PATTERN(ReduceAny, kMax, false)  // Their sources hold only 0 and 1.
ASCOPS_BY_PATTERN(ReduceAll, kMin, false)
#undef ASCOPS_BY_PATTERN

// Sums are always made in float, so accType has no effect. The pages reserve the other parameters.
ASCOPS_FORMS(Sum, (typename T, int32_t = -1, bool = false, bool = false), ASCOPS_ONE_SOURCE,
             (const SumParams& params),
             highlevel::ReduceRows<highlevel::kSum, false>(dst, src, tmp, params))
ASCOPS_FORMS(Mean, (typename T, typename = T, bool = false, bool = false, int32_t = -1),
             ASCOPS_ONE_SOURCE, (const MeanParams& params),
             highlevel::ReduceRows<highlevel::kMean, true>(dst, src, tmp, params))

ASCOPS_FORMS(ReduceXorSum, (typename T, bool reuse = false), ASCOPS_TWO_SOURCES,
             (checker::Amount<uint32_t> count),
             highlevel::SumOfXor(dst, src0, src1, tmp, count, reuse))

ASCOPS_FORMS(CumSum, (typename T, ascops::Fixed<CumSumConfig> config = defaultCumSumConfig),
             (const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src),
             (const CumSumInfo& info),
             highlevel::Accumulate<config>(dst, last_row, src, tmp, info.outter, info.inner))

}  // namespace AscendC
