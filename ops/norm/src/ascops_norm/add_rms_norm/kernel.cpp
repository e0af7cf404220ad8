// x = x1 + x2, and the RMS norm of that sum as it is before rounding.
//
// Build: add_rms_norm_{short_rows|whole_rows|scale_segments}<MIXED_FLOATS>
// Build: add_rms_norm_sum_segments<FLOATS>
#include "../rms_norm/forward.h"
#include "../rms_norm/segments.h"

namespace ascops {

namespace {

// Loads tiles of x1 + x2 as a TileReader loads its own.
template <typename T>
class SumReader {
 public:
  __aicore__ inline SumReader(TPipe& pipe, GM_ADDR x1, GM_ADDR x2, const RmsNormTiling& t)
      : x1_(pipe, x1, t.tile, t.buffers), x2_(pipe, x2, t.tile, t.buffers) {}

  __aicore__ inline void Request(int64_t offset, int32_t count, int32_t rows = 1) {
    x1_.Request(offset, count, rows);
    x2_.Request(offset, count, rows);
  }

  __aicore__ inline LocalTensor<float> Receive(int32_t count, int32_t rows = 1) {
    const auto sum = x1_.Receive(count, rows);
    Add(sum, sum, x2_.Receive(count, rows), Span<T>(count, rows));
    x2_.Release();
    return sum;
  }

  __aicore__ inline void Release() { x1_.Release(); }

  __aicore__ inline void ReceiveInto(const LocalTensor<float>& dst, int32_t count) {
    const auto first = x1_.Receive(count), second = x2_.Receive(count);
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
  __aicore__ inline void Request(int64_t offset, int32_t count, int32_t rows = 1,
                                 int64_t /* gap */ = 0) {
    offset_ = offset;
    sums_.Request(offset, count, rows);
  }

  __aicore__ inline LocalTensor<float> Receive(int32_t count, int32_t rows = 1) {
    const auto sum = sums_.Receive(count, rows);
    x_.StoreFrom(sum, offset_, count, rows);
    return sum;
  }

  __aicore__ inline void Release() { sums_.Release(); }

  __aicore__ inline void ReceiveInto(const LocalTensor<float>& dst, int32_t count) {
    sums_.ReceiveInto(dst, count);
    x_.StoreFrom(dst, offset_, count);
  }

 private:
  SumReader<T> sums_;
  TileWriter<T> x_;
  int64_t offset_ = 0;  // Of the requested tile.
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
    TileReader<T> written(pipe, x, t.tile, t.buffers);  // x may be x1.
    SumSegments<T>(pipe, sums, written, workspace, t);
  } else {
    SumReader<T> sums(pipe, x1, x2, t);
    SumSegments<T>(pipe, sums, sums, workspace, t);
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
