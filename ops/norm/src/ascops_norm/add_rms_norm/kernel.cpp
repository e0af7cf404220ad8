// x = x1 + x2, and the RMS norm of that sum as it is before rounding.
#include "../rms_norm/forward.h"

namespace ascops {

namespace {

// Loads tiles of x1 + x2 as a TileReader loads its own.
template <typename T>
class SumReader {
 public:
  __aicore__ inline SumReader(TPipe& pipe, GM_ADDR x1, GM_ADDR x2, const RmsNormTiling& t)
      : x1_(pipe, x1, t.tile, t.buffers), x2_(pipe, x2, t.tile, t.buffers) {}

  __aicore__ inline LocalTensor<float> Load(int64_t offset, int32_t count, int32_t rows = 1) {
    const auto sum = x1_.Load(offset, count, rows);
    Add(sum, sum, x2_.Load(offset, count, rows), Span<T>(count, rows));
    x2_.Release();
    return sum;
  }

  __aicore__ inline void Release() { x1_.Release(); }

  __aicore__ inline void LoadInto(const LocalTensor<float>& dst, int64_t offset, int32_t count) {
    const auto first = x1_.Load(offset, count), second = x2_.Load(offset, count);
    PipeBarrier<PIPE_V>();
    Add(dst, first, second, count);
    x1_.Release();
    x2_.Release();
  }

 private:
  TileReader<T> x1_, x2_;
};

// The same, but also writes each tile to x.
template <typename T>
class SumKeeper {
 public:
  __aicore__ inline SumKeeper(TPipe& pipe, GM_ADDR x1, GM_ADDR x2, GM_ADDR x,
                              const RmsNormTiling& t)
      : sums_(pipe, x1, x2, t), x_(pipe, x, t.tile, t.buffers, t.stream) {}

  // The inputs are contiguous, so rows have no gap.
  __aicore__ inline LocalTensor<float> Load(int64_t offset, int32_t count, int32_t rows = 1,
                                            int64_t /* gap */ = 0) {
    const auto sum = sums_.Load(offset, count, rows);
    x_.StoreFrom(sum, offset, count, rows);
    return sum;
  }

  __aicore__ inline void Release() { sums_.Release(); }

  __aicore__ inline void LoadInto(const LocalTensor<float>& dst, int64_t offset, int32_t count) {
    sums_.LoadInto(dst, offset, count);
    x_.StoreFrom(dst, offset, count);
  }

 private:
  SumReader<T> sums_;
  TileWriter<T> x_;
};

}  // namespace

template <typename T, typename Gamma>
__global__ __vector__ void add_rms_norm_short_rows(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR y,
                                                   GM_ADDR rstd, GM_ADDR x, RmsNormTiling t) {
  TPipe pipe;
  SumKeeper<T> sums(pipe, x1, x2, x, t);
  ShortRows<T, Gamma>(pipe, sums, gamma, y, rstd, t);
}

template <typename T, typename Gamma, bool kAhead = false>
__global__ __vector__ void add_rms_norm_whole_rows(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR y,
                                                   GM_ADDR rstd, GM_ADDR x, RmsNormTiling t) {
  TPipe pipe;
  SumKeeper<T> sums(pipe, x1, x2, x, t);
  WholeRows<T, Gamma, kAhead>(pipe, sums, gamma, y, rstd, t);
}

// A float sum loses nothing in x, so there the second launch reads that, and not both inputs again.
template <typename T>
__global__ __vector__ void add_rms_norm_sum_segments(GM_ADDR x1, GM_ADDR x2, GM_ADDR x,
                                                     GM_ADDR workspace, RmsNormTiling t) {
  TPipe pipe;
  if constexpr (kIsFloat<T>) {
    SumKeeper<T> sums(pipe, x1, x2, x, t);
    SumSegments(pipe, sums, workspace, t);
  } else {
    SumReader<T> sums(pipe, x1, x2, t);
    SumSegments(pipe, sums, workspace, t);
  }
}

template <typename T, typename Gamma>
__global__ __vector__ void add_rms_norm_scale_segments(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma,
                                                       GM_ADDR y, GM_ADDR rstd, GM_ADDR x,
                                                       GM_ADDR workspace, RmsNormTiling t) {
  TPipe pipe;
  if constexpr (kIsFloat<T>) {
    TileReader<T> sums(pipe, x, t.tile, t.buffers);
    ScaleSegments<T, Gamma>(pipe, sums, gamma, y, rstd, workspace, t);
  } else {
    SumKeeper<T> sums(pipe, x1, x2, x, t);
    ScaleSegments<T, Gamma>(pipe, sums, gamma, y, rstd, workspace, t);
  }
}

}  // namespace ascops
