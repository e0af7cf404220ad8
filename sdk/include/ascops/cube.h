// Matrix products on a cube core, with their queues and barriers. `ascops.drivers.CubeBuffers` is
// the twin of CubeTiling.
#pragma once

#include "ascops/cube/chips.h"
#include "ascops/tilings.h"

namespace ascops {

// L1 holds a matrix as strips, each this many columns wide. A fractal is 16 rows of a strip.
template <typename T>
constexpr int32_t kStrip = 32 / sizeof(T);
constexpr int32_t kFractalRows = 16;

__aicore__ inline int32_t WholeFractals(int32_t rows) {
  return CeilDiv(rows, kFractalRows) * kFractalRows;
}

// Fills the first strips of a buffer in L1 with zeros.
template <typename T>
__aicore__ inline void ClearStrips(const LocalTensor<T>& l1, int32_t strips, int32_t strip_rows) {
  AscendC::Fill(l1, AscendC::InitConstValueParams<T>(strips, strip_rows, 0, T(0.0f)));
}

// Copies a matrix into L1, where its strips begin `strip_rows` rows apart. Zeros fill up the last.
// One of its strides must be 1, and on the 910B the column_stride.
template <typename T>
__aicore__ inline void LoadMatrix(const LocalTensor<T>& l1, const GlobalTensor<T>& source,
                                  const Matrix& matrix, int32_t strip_rows,
                                  const Series& series = Series()) {
  if (matrix.column_stride != 1) return LoadColumns(l1, source, matrix, strip_rows, series);
  const bool far = matrix.row_stride > 65535;  // The 910B's strides have 16 bits.
  AscendC::Nd2NzParams params;
  params.ndNum = 1;
  params.nValue = far ? 1 : matrix.rows;
  params.dValue = matrix.columns;
  params.srcDValue = far ? 1 : matrix.row_stride;
  params.dstNzC0Stride = strip_rows;
  params.dstNzNStride = series.row_step;
  for (int32_t i = 0; i < series.count; ++i) {
    for (int32_t row = 0; row < (far ? matrix.rows : 1); ++row) {
      AscendC::DataCopy(l1[(i * series.matrix_step + row * series.row_step) * kStrip<T>],
                        source[i * series.stride + row * matrix.row_stride], params);
    }
  }
}

// Rounds rows of a product of `m` rows to T, and copies them out. Row r begins at sums[16 * r].
// On the 910B the column_stride must be 1.
template <typename T>
__aicore__ inline void StoreMatrix(const GlobalTensor<T>& target, const LocalTensor<float>& sums,
                                   const Matrix& matrix, int32_t m) {
  constexpr QuantMode_t kRounding = kIsFloat<T>  ? QuantMode_t::NoQuant
                                    : kIsHalf<T> ? QuantMode_t::F322F16
                                                 : QuantMode_t::F322BF16;
  if (matrix.column_stride != 1) {
    return StoreColumns(target, sums, matrix, WholeFractals(m), kRounding);
  }
  AscendC::FixpipeParamsV220 params(matrix.columns, matrix.rows, WholeFractals(m),
                                    matrix.row_stride, false);
  params.quantPre = kRounding;
  AscendC::Fixpipe(target, sums, params);
}

// The img2col that takes a matrix in L1 as it is. Its columns are whole strips.
template <typename T>
__aicore__ inline AscendC::LoadData3DParamsV2<T> PlainRows(int32_t rows, int32_t columns) {
  AscendC::LoadData3DParamsV2<T> params;
  params.l1H = 1;
  params.l1W = params.mExtension = rows;
  params.channelSize = params.kExtension = columns;
  return params;
}

// One input of products, on its way through L1. Stage gives the buffer to fill. Each of the other
// calls passes that on to the cube, where it stays until the next of them.
template <typename T, AscendC::TPosition kFirst, AscendC::TPosition kSecond>
class Operand {
 public:
  __aicore__ inline Operand(AscendC::TPipe& pipe, int32_t staged, int32_t held, int32_t buffers) {
    if (held == 0) return;
    pipe.InitBuffer(first_, buffers, staged * sizeof(T));
    pipe.InitBuffer(second_, buffers, held * sizeof(T));
  }

  __aicore__ inline ~Operand() {
    if (holds_) second_.FreeTensor(held_);
  }

  __aicore__ inline LocalTensor<T> Stage() { return staged_ = first_.template AllocTensor<T>(); }

  // By img2col, which gives L0A each chip's own layout. In L0B its rows are the product's k.
  __aicore__ inline void Unfold(const AscendC::LoadData3DParamsV2<T>& params) {
    Begin();
    AscendC::LoadData(held_, staged_, params);
    End();
  }

  // For the right side, staged as [n, k] in strips of WholeFractals(n) rows.
  __aicore__ inline void Move(int32_t n, int32_t k) {
    Begin();
    MoveFractals(0, 0, CeilDiv(n, kFractalRows) * CeilDiv(k, kStrip<T>));
    End();
  }

  // The same from some of the staged strips, whose numbers picker.Next() gives in turn.
  template <typename Picker>
  __aicore__ inline void Move(int32_t n, int32_t k, Picker picker) {
    const int32_t each = CeilDiv(n, kFractalRows);
    Begin();
    for (int32_t strip = 0; strip * kStrip<T> < k; ++strip) {
      MoveFractals(strip * each, picker.Next() * each, each);
    }
    End();
  }

  // For the bias.
  __aicore__ inline void Copy(int32_t n) {
    Begin();
    AscendC::DataCopy(held_, staged_, WholeFractals(n));
    End();
  }

  __aicore__ inline bool Holds() const { return holds_; }
  __aicore__ inline const LocalTensor<T>& Held() const { return held_; }

 private:
  __aicore__ inline void MoveFractals(int32_t to, int32_t from, int32_t count) {
    constexpr int32_t kFractal = kFractalRows * kStrip<T>, kMost = 255;
    for (int32_t at = 0; at < count; at += kMost) {
      const AscendC::LoadData2DParams params(0, Lesser(kMost, count - at), 1, 0, 0, false, 0);
      AscendC::LoadData(held_[(to + at) * kFractal], staged_[(from + at) * kFractal], params);
    }
  }

  __aicore__ inline void Begin() {
    first_.EnQue(staged_);
    staged_ = first_.template DeQue<T>();
    if (holds_) second_.FreeTensor(held_);
    held_ = second_.template AllocTensor<T>();
    holds_ = true;
  }

  __aicore__ inline void End() {
    first_.FreeTensor(staged_);
    second_.EnQue(held_);
    held_ = second_.template DeQue<T>();
  }

  AscendC::TQue<kFirst, 1> first_;
  AscendC::TQue<kSecond, 1> second_;
  LocalTensor<T> staged_, held_;
  bool holds_ = false;
};

// sums = bias + left x right + left x right + ..., in float.
template <typename T>
class Cube {
 public:
  __aicore__ inline Cube(AscendC::TPipe& pipe, const CubeTiling& t)
      : left(pipe, t.left_l1, t.left_l0, t.buffers),
        right(pipe, t.right_l1, t.right_l0, t.buffers),
        bias_(pipe, t.bias, t.bias, 1) {
    pipe.InitBuffer(queue_, t.buffers, t.sums * sizeof(float));
  }

  // From now on, each row of a first product starts from these n numbers.
  __aicore__ inline void SetBias(const GlobalTensor<float>& bias, int32_t n) {
    LoadMatrix(bias_.Stage(), bias, Matrix{1, n, n, 1}, 1);
    bias_.Copy(n);
  }

  // Takes a buffer of sums. It may hold several results, of WholeFractals(m) * WholeFractals(n).
  __aicore__ inline void Begin() { sums_ = queue_.template AllocTensor<float>(); }

  // Adds left[m, k] x right[k, n] to the result at sums[at]; or starts that result, if `first`.
  __aicore__ inline void Multiply(int32_t m, int32_t n, int32_t k, bool first, int32_t at = 0) {
    AscendC::MmadParams params;
    params.m = m > 1 ? m : 2;  // One row would be read in another layout.
    params.n = n;
    params.k = k;
    params.cmatrixInitVal = first && !bias_.Holds();
    if (first && bias_.Holds()) {
      return AscendC::Mmad(sums_[at], left.Held(), right.Held(), bias_.Held(), params);
    }
    // The hardware orders only larger products.
    if (!first && (m / 16) * (n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();
    AscendC::Mmad(sums_[at], left.Held(), right.Held(), params);
  }

  // The finished sums, for StoreMatrix, until End.
  __aicore__ inline LocalTensor<float> Sums() {
    queue_.EnQue(sums_);
    return sums_ = queue_.template DeQue<float>();
  }

  __aicore__ inline void End() { queue_.FreeTensor(sums_); }

  Operand<T, AscendC::TPosition::A1, AscendC::TPosition::A2> left;
  Operand<T, AscendC::TPosition::B1, AscendC::TPosition::B2> right;

 private:
  Operand<float, AscendC::TPosition::C1, AscendC::TPosition::C2> bias_;
  AscendC::TQue<AscendC::TPosition::CO1, 1> queue_;
  LocalTensor<float> sums_;
};

}  // namespace ascops
