// Softmax over the rows of a matrix, its gradient, and its form for flash attention.
//
// Calls: (Simple|Log)?SoftMax Softmax(Grad|GradFront|FlashV2)
// Names: SoftMaxShapeInfo Softmax(Config|Mode) SoftMaxFlashV2TilingFunc AdjustSoftMaxRes
#pragma once

#include "highlevel/folds.h"
#include "highlevel/map.h"
#include "highlevel/tilings.h"

namespace AscendC {

// The first two include padding.
struct SoftMaxShapeInfo {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

// All but the mode only tell the compiler what the shape is, and have no effect on results.
struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0, oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t,
                                                         uint32_t statistic_bytes, uint32_t,
                                                         bool = false, bool = false, bool = false,
                                                         bool = false) {
  return ascops::highlevel::SoftMaxTilingFor(shape.srcM, shape.srcK, statistic_bytes);
}

}  // namespace AscendC

namespace ascops::highlevel {

// The shape is the one given, or else the one noted on the source, or else the tiling's.
template <bool is_nz, typename T, typename Tiling>
Matrix SoftMaxShape([[maybe_unused]] const LocalTensor<T>& src, const Tiling& tiling,
                    AscendC::SoftMaxShapeInfo shape) {
  static_assert(!is_nz, "ascops lacks the NZ format, which only the cube needs");
  if constexpr (checker::kOn) {
    if (!(shape.srcM && shape.srcK) && src.HasShape()) {
      const auto noted = src.GetShapeInfo();
      RequireWithin("the rank of the source's shape", min(noted.shapeDim, noted.originalShapeDim),
                    1, 8);
      shape = {1, noted.shape[noted.shapeDim - 1], 0,
               noted.originalShape[noted.originalShapeDim - 1]};
      for (int axis = 0; axis < noted.shapeDim - 1; ++axis) shape.srcM *= noted.shape[axis];
    }
  }
  const Matrix matrix = shape.srcM && shape.srcK ? Matrix{shape.srcM, shape.oriSrcK, shape.srcK}
                                                 : Matrix{tiling.srcM, tiling.srcK, tiling.srcK};
  RequireBlocks<T>("srcK", matrix.pitch);
  RequireWithin("oriSrcK", matrix.columns, matrix.rows > 0, matrix.pitch);
  return matrix;
}

// A number for each row, which fills a block unless the numbers are packed.
template <typename S>
struct PerRow {
  PerRow(const LocalTensor<S>& tensor, bool packed = false)
      : tensor(tensor), width(packed ? 1 : 32 / sizeof(S)) {}

  Argument In(const char* name, uint32_t rows) const { return Source(name, tensor, rows * width); }
  Argument Out(const char* name, uint32_t rows, bool in_place = true) const {
    return Result(name, tensor, rows * width, in_place);
  }
  auto Get(Slots& slots, uint32_t row) const { return Load(slots, tensor, row * width, 1); }
  void Set(uint32_t row, const Piece<Wide<S>>& x) const {
    Store(tensor, row * width, x.Spread(width));
  }

  LocalTensor<S> tensor;
  uint32_t width;
};

template <typename T>
auto SumOfExponentials(const Row<T>& x, const Piece<Wide<T>>& most) {
  return Along<Fold::kSum>(x.columns,
                           [&](uint32_t at, uint32_t lanes) { return Exp(x(at, lanes) - most); });
}

// Without `kept`, the sums and maxima are not stored.
template <const Contract& contract, typename T, typename S>
void SoftMaxRows(const LocalTensor<T>& dst, PerRow<S> sums, PerRow<S> maxima, bool kept,
                 const LocalTensor<T>& src, const Temporary& temporary, Matrix matrix) {
  const uint32_t rows = kept ? matrix.rows : 0;
  Call<T> call(
      contract, temporary, kFewElements,
      {Result("destination", dst, matrix.Size(), contract.in_place),
       sums.Out("sums", rows, contract.in_place), maxima.Out("maxima", rows, contract.in_place),
       Source("source", src, matrix.Size())});
  if constexpr (Takes<contract, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, src, matrix, row};
      const auto most = Along<Fold::kMax>(x.columns, x), sum = SumOfExponentials(x, most);
      x.Fill(dst, matrix.pitch, [&](uint32_t at, uint32_t lanes) {
        const auto shifted = x(at, lanes) - most;
        if constexpr (&contract == &kLogSoftMax) {
          return (shifted - Ln(sum)) / 2.30258509f;  // Its page has the logarithm to base 10.
        } else {
          return Exp(shifted) / sum;
        }
      });
      if (kept) sums.Set(row, sum), maxima.Set(row, most);
    }
  }
}

template <typename T, typename S>
void SoftMaxFromStatistics(const LocalTensor<T>& dst, PerRow<S> sums, PerRow<S> maxima,
                           const LocalTensor<T>& src, const Temporary& temporary, Matrix matrix) {
  Call<T> call(kSimpleSoftMax, temporary, kFewElements,
               {Result("destination", dst, matrix.Size(), true), sums.In("sums", matrix.rows),
                maxima.In("maxima", matrix.rows), Source("source", src, matrix.Size())});
  if constexpr (Takes<kSimpleSoftMax, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, src, matrix, row};
      const auto most = maxima.Get(call, row), sum = sums.Get(call, row);
      x.Fill(dst, matrix.pitch,
             [&](uint32_t at, uint32_t lanes) { return Exp(x(at, lanes) - most) / sum; });
    }
  }
}

// With `front`, it stops at the sum of each row's products.
template <const Contract& contract, typename T>
void SoftMaxGradient(const LocalTensor<T>& dst, const LocalTensor<T>& gradient,
                     const LocalTensor<T>& src, const Temporary& temporary, Matrix matrix,
                     bool front) {
  const PerRow<T> sums(dst);
  Call<T> call(contract, temporary, kFewElements,
               {front ? sums.Out("destination", matrix.rows)
                      : Result("destination", dst, matrix.Size(), true),
                Source("gradient", gradient, matrix.Size()), Source("source", src, matrix.Size())});
  if constexpr (Takes<contract, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> dy{call, gradient, matrix, row}, y{call, src, matrix, row};
      const auto sum = Along<Fold::kSum>(
          y.columns, [&](uint32_t at, uint32_t lanes) { return dy(at, lanes) * y(at, lanes); });
      if (front) {
        sums.Set(row, sum);
      } else {
        y.Fill(dst, matrix.pitch,
               [&](uint32_t at, uint32_t lanes) { return (dy(at, lanes) - sum) * y(at, lanes); });
      }
    }
  }
}

template <typename T, typename S>
struct FlashTensors {
  LocalTensor<T> dst;
  LocalTensor<S> sums, maxima;
  LocalTensor<T> src, factors;
  LocalTensor<S> old_sums, old_maxima;
  const LocalTensor<S>* own_maxima = nullptr;  // Of this call's rows alone.
};

template <bool updates, typename T, typename S>
void FlashRows(const FlashTensors<T, S>& given, const Temporary& temporary, Matrix matrix,
               const AscendC::SoftmaxConfig& config) {
  const bool packed = config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
  if (given.own_maxima) RequireWithin("with outReduceMax, the mode", packed, 1, 1);
  const PerRow<S> sums(given.sums, packed), maxima(given.maxima, packed),
      old_sums(given.old_sums, packed), old_maxima(given.old_maxima, packed),
      own_maxima(given.own_maxima ? *given.own_maxima : LocalTensor<S>(), packed);
  const PerRow<T> factors(given.factors, packed);
  const uint32_t updated = updates ? matrix.rows : 0;
  Call<T> call(
      kSoftmaxFlashV2, temporary, kFewElements,
      {Result("destination", given.dst, matrix.Size(), true), sums.Out("sums", matrix.rows),
       maxima.Out("maxima", matrix.rows), factors.Out("expMax", updated),
       own_maxima.Out("outReduceMax", given.own_maxima ? updated : 0),
       Source("source", given.src, matrix.Size()), old_sums.In("earlier sums", updated),
       old_maxima.In("earlier maxima", updated)});
  if constexpr (Takes<kSoftmaxFlashV2, T>()) {
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      const Row<T> x{call, given.src, matrix, row};
      auto most = Along<Fold::kMax>(x.columns, x), carried = Like(most, 0);
      if constexpr (updates) {
        if (given.own_maxima) own_maxima.Set(row, most);
        const auto old = old_maxima.Get(call, row);
        most = Max(most, old);
        carried = Exp(old - most) * old_sums.Get(call, row);
        factors.Set(row, Exp(old - most));
      }
      sums.Set(row, carried + SumOfExponentials(x, most));
      maxima.Set(row, most);
      x.Fill(given.dst, matrix.pitch,
             [&](uint32_t at, uint32_t lanes) { return Exp(x(at, lanes) - most); });
    }
  }
}

template <typename T, typename S>
bool ReplaceRows(const LocalTensor<T>& results, const PerRow<S>& maxima, uint32_t bits, T to,
                 Matrix matrix) {
  Call<T> call(kAdjustSoftMaxRes, Stack(), 0,
               {Result("results", results, matrix.Size(), true), maxima.In("maxima", matrix.rows)});
  bool found = false;
  if constexpr (Takes<kAdjustSoftMaxRes, T>()) {
    const float from = sizeof(S) == 2 && bits <= UINT16_MAX
                           ? float(simd::BitCast<half>(uint16_t(bits)))
                           : simd::BitCast<float>(bits);
    for (uint32_t row = 0; row < matrix.rows; ++row) {
      if (!(maxima.Get(call, row) == from).Any()) continue;
      found = true;
      Row<T>{call, results, matrix, row}.Fill(results, matrix.pitch, [&](uint32_t, uint32_t lanes) {
        return Filled<Wide<T>>(call, to, lanes);
      });
    }
  }
  return found;
}

}  // namespace ascops::highlevel

namespace AscendC {

// isReuseSource is reserved, and isBasicBlock only a hint: they have no names, and no effect.
#define ASCOPS_SHAPED (const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {})
#define ASCOPS_SHAPE highlevel::SoftMaxShape<is_nz>(src, tiling, shape)
#define ASCOPS_GRADIENT (ASCOPS_OF(T, dst), ASCOPS_OF(T, gradient), ASCOPS_OF(T, src))
#define ASCOPS_HEAD                                            \
  (typename T, bool = false, bool = false, bool is_nz = false, \
   ascops::Fixed<SoftmaxConfig> = SOFTMAX_DEFAULT_CFG, typename S)
#define ASCOPS_WITH_STATISTICS(S)                                                       \
  (const LocalTensor<T>& dst, const LocalTensor<S>& sums, const LocalTensor<S>& maxima, \
   const LocalTensor<T>& src)

ASCOPS_FORMS(SoftMax, ASCOPS_HEAD, ASCOPS_WITH_STATISTICS(S), ASCOPS_SHAPED,
             highlevel::SoftMaxRows<highlevel::kSoftMax, T, S>(dst, sums, maxima, true, src, tmp,
                                                               ASCOPS_SHAPE))
ASCOPS_FORMS(
    SoftMax,
    (typename T, bool = false, bool = false, ascops::Fixed<SoftmaxConfig> = SOFTMAX_DEFAULT_CFG),
    ASCOPS_ONE_SOURCE, ASCOPS_SHAPED,
    highlevel::SoftMaxRows<highlevel::kSoftMax, T, T>(dst, dst, dst, false, src, tmp,
                                                      highlevel::SoftMaxShape<false>(src, tiling,
                                                                                     shape)))
ASCOPS_FORMS(SimpleSoftMax, ASCOPS_HEAD, ASCOPS_WITH_STATISTICS(S), ASCOPS_SHAPED,
             highlevel::SoftMaxFromStatistics<T, S>(dst, sums, maxima, src, tmp, ASCOPS_SHAPE))
ASCOPS_FORMS(LogSoftMax, (typename T, bool = false, bool is_nz = false), ASCOPS_WITH_STATISTICS(T),
             (const tiling::LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
             highlevel::SoftMaxRows<highlevel::kLogSoftMax, T, T>(dst, sums, maxima, true, src, tmp,
                                                                  ASCOPS_SHAPE))
ASCOPS_FORMS(SoftmaxGrad, (typename T, bool = false, bool is_nz = false), ASCOPS_GRADIENT,
             (const tiling::SoftMaxTiling& tiling, bool front = false,
              const SoftMaxShapeInfo& shape = {}),
             highlevel::SoftMaxGradient<highlevel::kSoftmaxGrad>(dst, gradient, src, tmp,
                                                                 ASCOPS_SHAPE, front))
ASCOPS_FORMS(SoftmaxGradFront, (typename T, bool = false, bool is_nz = false), ASCOPS_GRADIENT,
             ASCOPS_SHAPED,
             highlevel::SoftMaxGradient<highlevel::kSoftmaxGradFront>(dst, gradient, src, tmp,
                                                                      ASCOPS_SHAPE, true))

#define ASCOPS_FLASH(own_maxima, ...)                                                             \
  ASCOPS_FORMS(SoftmaxFlashV2,                                                                    \
               (typename T, bool updates = false, bool = false, bool = false, bool is_nz = false, \
                ascops::Fixed<SoftmaxConfig> config = SOFTMAX_DEFAULT_CFG, typename S),           \
               (__VA_ARGS__, const LocalTensor<S>& sums, const LocalTensor<S>& maxima,            \
                const LocalTensor<T>& src, const LocalTensor<T>& factors,                         \
                const LocalTensor<S>& old_sums, const LocalTensor<S>& old_maxima),                \
               ASCOPS_SHAPED,                                                                     \
               highlevel::FlashRows<updates, T, S>(                                               \
                   {dst, sums, maxima, src, factors, old_sums, old_maxima, own_maxima}, tmp,      \
                   ASCOPS_SHAPE, config))
ASCOPS_FLASH(nullptr, const LocalTensor<T>& dst)
ASCOPS_FLASH(&own, const LocalTensor<T>& dst, const LocalTensor<S>& own)

template <typename T, typename S, bool is_nz = false, uint8_t packed = 0>
inline bool AdjustSoftMaxRes(const LocalTensor<T>& src, const LocalTensor<S>& maxima, uint32_t from,
                             detail::Same<T> to, const SoftMaxShapeInfo& shape) {
  const tiling::SoftMaxTiling tiling;
  return highlevel::ReplaceRows<T, S>(src, {maxima, packed != 0}, from, to, ASCOPS_SHAPE);
}

#undef ASCOPS_SHAPED
#undef ASCOPS_SHAPE
#undef ASCOPS_GRADIENT
#undef ASCOPS_HEAD
#undef ASCOPS_WITH_STATISTICS
#undef ASCOPS_FLASH

}  // namespace AscendC
