// The mean and variance of a long row, a part at a time.
//
// Calls: Welford(Update|Finalize)
// Names: Welford(Update|Finalize)(Config|Param?)
#pragma once

#include "highlevel/folds.h"
#include "highlevel/map.h"

namespace AscendC {

struct WelfordUpdateConfig {
  bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};

struct WelfordUpdateParam {
  uint32_t rnLength, abLength, abComputeLength;
  float nRec;
};

struct WelfordFinalizeConfig {
  bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};

struct WelfordFinalizePara {
  uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
  float abRec, rRec, rRecWithCorrection;
};

}  // namespace AscendC

namespace ascops::highlevel {

// For each lane, the mean of what it has seen and the sum of the squares about that.
template <typename U>
struct Moments {
  LocalTensor<U> means, squares;
};

template <typename T, typename U>
void AddToMoments(const Moments<U>& out, const Moments<U>& in, const LocalTensor<T>& src,
                  const Temporary& temporary, const AscendC::WelfordUpdateParam& para,
                  bool in_place, bool spoils) {
  RequireWithin("rnLength", para.rnLength, 1, 1);
  RequireBlocks<T>("abLength", para.abLength);
  RequireWithin("abComputeLength", para.abComputeLength, 1, para.abLength);
  const uint32_t count = para.abComputeLength, kept = in_place ? para.abLength : count;
  Call<T> call(kWelfordUpdate, temporary, kFewElements,
               {Result("new mean", out.means, kept, in_place),
                Result("new variance", out.squares, kept, in_place), Source("mean", in.means, kept),
                Source("variance", in.squares, kept), Source("input", src, count, spoils)});
  if constexpr (Takes<kWelfordUpdate, T>()) {
    EachPiece(count, [&](uint32_t at, uint32_t lanes) {
      const auto x = Load(call, src, at, lanes), old = Load(call, in.means, at, lanes);
      const auto mean = old + (x - old) * para.nRec;
      Store(out.squares, at, Load(call, in.squares, at, lanes) + (x - old) * (x - mean));
      Store(out.means, at, mean);
    });
    EachPiece(kept - count, [&](uint32_t at, uint32_t lanes) {
      Store(out.means, count + at, Load(call, in.means, count + at, lanes));
      Store(out.squares, count + at, Load(call, in.squares, count + at, lanes));
    });
  }
}

template <bool corrects, typename U, typename Index = int32_t>
void JoinMoments(const Moments<U>& out, const Moments<U>& in,
                 const LocalTensor<Same<Index>>* counts, const Temporary& temporary,
                 const AscendC::WelfordFinalizePara& para) {
  RequireWithin("abLength", para.abLength, 1, UINT32_MAX);
  RequireBlocks<U>("abLength", para.abLength);
  const bool even = !counts && para.tailCountLength == 0, tailed = !counts && !even;
  if (tailed) {
    RequireWithin("headCountLength + tailCountLength", para.headCountLength + para.tailCountLength,
                  para.abLength, para.abLength);
    RequireWithin("tailCount", para.tailCount, Arch() == 2201, UINT32_MAX);
  }
  // Lanes that have seen nothing may hold anything.
  const uint32_t count = tailed && para.tailCount == 0 ? para.headCountLength : para.abLength;
  RequireWithin("headCountLength", count, 1, para.abLength);
  Call<U> call(kWelfordFinalize, temporary, kFewElements,
               {Result("mean", out.means, 1), Result("variance", out.squares, 1),
                Source("means", in.means, count), Source("variances", in.squares, count),
                Source("counts", counts ? *counts : LocalTensor<Index>(), counts ? count : 0)});
  if (corrects) call.Needs950("isCorrection in WelfordFinalize");
  const auto seen = [&](uint32_t at, uint32_t lanes) {
    if (counts) return As<U>(Load(call, *counts, at, lanes));
    if (even) return Filled<U>(call, para.rnLength, lanes);
    const auto lane = Counting<U>(call, at, lanes);
    return If(lane < para.headCountLength, para.headCount, Like(lane, para.tailCount));
  };
  const auto mean = Along<Fold::kSum>(count, [&](uint32_t at, uint32_t lanes) {
    const auto means = Load(call, in.means, at, lanes);
    return even ? means * para.abRec : means * seen(at, lanes) * para.rRec;
  });
  const auto squares = Along<Fold::kSum>(count, [&](uint32_t at, uint32_t lanes) {
    const auto deviation = Load(call, in.means, at, lanes) - mean;
    return Load(call, in.squares, at, lanes) + deviation * deviation * seen(at, lanes);
  });
  Store(out.means, 0, mean);
  Store(out.squares, 0, squares * (corrects ? para.rRecWithCorrection : para.rRec));
}

}  // namespace ascops::highlevel

namespace AscendC {

#define ASCOPS_MOMENTS(U) \
  ASCOPS_OF(U, means), ASCOPS_OF(U, squares), ASCOPS_OF(U, old_means), ASCOPS_OF(U, old_squares)

ASCOPS_FORMS(WelfordUpdate,
             (typename T, typename U, bool reuse = false,
              ascops::Fixed<WelfordUpdateConfig> config = WFUPDATE_DEFAULT_CFG),
             (ASCOPS_MOMENTS(U), ASCOPS_OF(T, src)), (const WelfordUpdateParam& para),
             highlevel::AddToMoments<T, U>({means, squares}, {old_means, old_squares}, src, tmp,
                                           para, config.isInplace, reuse))

#define ASCOPS_FINALIZE(counts, ...)                                                        \
  ASCOPS_FORMS(                                                                             \
      WelfordFinalize,                                                                      \
      (bool = false, ascops::Fixed<WelfordFinalizeConfig> config = WFFINALIZE_DEFAULT_CFG), \
      (__VA_ARGS__), (const WelfordFinalizePara& para),                                     \
      highlevel::JoinMoments<config.isCorrection, float>(                                   \
          {means, squares}, {old_means, old_squares}, counts, tmp, para))
ASCOPS_FINALIZE(nullptr, ASCOPS_MOMENTS(float))
ASCOPS_FINALIZE(&counts, ASCOPS_MOMENTS(float), ASCOPS_OF(int32_t, counts))
#undef ASCOPS_FINALIZE
#undef ASCOPS_MOMENTS

}  // namespace AscendC
