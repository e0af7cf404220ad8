// RMSProp's moving average of squared gradients, and the root that it divides by.
#pragma once

#include "scalars.h"
#include "state.h"

namespace ascops {

// `mean_square_bytes` in launches.py is its UB, beside that of a State.
template <typename T>
class MeanSquare {
 public:
  // `epsilon` goes under the root. With `tiny_matters`, a root counts even if its square is too
  // small for a float.
  __aicore__ inline MeanSquare(AscendC::TPipe& pipe, GM_ADDR address, int32_t tile, int32_t buffers,
                               float keep, float gain, float epsilon, bool tiny_matters)
      : reader_(pipe, address, tile, buffers),
        writer_(pipe, address, tile, buffers),
        sum_(Scratch<float>(pipe, 1)),
        keep_(keep),
        gain_(gain),
        epsilon_(epsilon),
        tiny_matters_(tiny_matters) {
    roots_.Init(pipe, tile);
    terms_.Init(pipe, tile);
  }

  __aicore__ inline void Update(const LocalTensor<float>& grads, int64_t at, int32_t count) {
    using namespace AscendC;
    kept_ = reader_.Load(at, count);
    const auto updated = writer_.Begin();
    Fade(kept_, kept_, keep_, count);
    Muls(updated, grads, gain_, count);  // First, since the bare square may overflow.
    PipeBarrier<PIPE_V>();
    FusedMulAdd(updated, grads, kept_, count);
    PipeBarrier<PIPE_V>();
    Adds(roots_.Take(), updated, epsilon_, count);
    writer_.Store(at, count);
  }

  // After Update: sqrt(mean_square' + epsilon - mean^2), until Drop. Without a `mean`, that is
  // 0. It waits for the vector pipe, so the caller starts its other loads first.
  __aicore__ inline LocalTensor<float> Roots(const LocalTensor<float>& grads, int32_t count,
                                             const LocalTensor<float>* mean = nullptr) {
    using namespace AscendC;
    const auto roots = roots_.Take(), terms = terms_.Take();
    if (InRange(roots, terms, count)) {
      if (mean) Centre(roots, terms, *mean, count);
      Sqrt(roots, roots, count);
    } else {
      Rescale(roots, kept_, terms, grads, mean, count);
    }
    terms_.Drop(terms);
    reader_.Release();
    PipeBarrier<PIPE_V>();
    return roots;
  }

  __aicore__ inline void Drop(const LocalTensor<float>& roots) { roots_.Drop(roots); }

 private:
  __aicore__ inline bool InRange(const LocalTensor<float>& squares,
                                 const LocalTensor<float>& scratch, int32_t count) const {
    constexpr float kNearUnderflow = 0x1p-110f;
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::ReduceSum(sum_, squares, scratch, count);
    if (!(ReadScalar(sum_) < kNearOverflow)) return false;
    if (!tiny_matters_) return true;
    AscendC::ReduceMin(sum_, squares, scratch, count);
    return ReadScalar(sum_) > kNearUnderflow;
  }

  // squares -= mean^2. Rounding may leave a steady gradient's variance below 0.
  __aicore__ inline static void Centre(const LocalTensor<float>& squares,
                                       const LocalTensor<float>& terms,
                                       const LocalTensor<float>& mean, int32_t count) {
    using namespace AscendC;
    Mul(terms, mean, mean, count);
    PipeBarrier<PIPE_V>();
    Sub(squares, squares, terms, count);
    PipeBarrier<PIPE_V>();
    Maxs(squares, squares, 0.0f, count);
    PipeBarrier<PIPE_V>();
  }

  // The rare path, for squares beyond a float's range: each element is worked out again in a unit
  // near its root. `roots` comes in as the squares, infinite or zero as they may be.
  __aicore__ inline void Rescale(const LocalTensor<float>& roots, const LocalTensor<float>& kept,
                                 const LocalTensor<float>& terms, const LocalTensor<float>& grads,
                                 const LocalTensor<float>* mean, int32_t count) const {
    using namespace AscendC;
    const LocalTensor<float>& unit = roots;
    Sqrt(unit, roots, count);
    Adds(kept, kept, epsilon_, count);
    Muls(terms, grads, gain_, count);
    PipeBarrier<PIPE_V>();
    Mins(unit, unit, 0x1p80f, count);
    PipeBarrier<PIPE_V>();
    Maxs(unit, unit, 0x1p-80f, count);
    for (int32_t power = 0; power < 2; ++power) {
      PipeBarrier<PIPE_V>();
      Div(kept, kept, unit, count);
      Div(terms, terms, unit, count);
    }
    PipeBarrier<PIPE_V>();
    MulAddDst(kept, terms, grads, count);
    PipeBarrier<PIPE_V>();
    if (mean) {
      Div(terms, *mean, unit, count);
      PipeBarrier<PIPE_V>();
      Centre(kept, terms, terms, count);
    }
    Sqrt(kept, kept, count);
    PipeBarrier<PIPE_V>();
    Mul(roots, kept, unit, count);
  }

  TileReader<T> reader_;
  TileWriter<T> writer_;
  Temporary roots_, terms_;
  LocalTensor<float> sum_, kept_;
  float keep_, gain_, epsilon_;
  bool tiny_matters_;
};

}  // namespace ascops
