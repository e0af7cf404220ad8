// What the cube's calls tell the checker. Fields keep the units that the calls give them.
#pragma once

#include "model/model.h"
#include "types/cube.h"

namespace ascops::checker {

using AscendC::CO2Layout;
using AscendC::detail::Results;
using AscendC::detail::Start;

// A tensor in any memory.
struct Tensor {
  Type type;
  int32_t element_bytes;
  bool is_global;
  LocalView local;
  GlobalView global;
};

// Nd2NzParams or Dn2NzParams.
struct NzCopy {
  int64_t matrices, rows, columns, src_matrix_stride, src_stride;
  int64_t strip_stride, row_stride, dst_matrix_stride;
  bool by_columns, small_c0;
};

// Nz2NdParamsFull.
struct NdCopy {
  int64_t matrices, rows, columns, src_matrix_stride, strip_stride, dst_stride, dst_matrix_stride;
};

// LoadData2DParams.
struct FractalRun {
  int64_t start, repeats, src_stride, dst_gap;
  bool transpose, backwards;
};

// LoadData2DParamsV2.
struct FractalBlock {
  int64_t m_start, k_start, m_step, k_step, src_stride, dst_stride;
  bool transpose;
};

// LoadData2dTransposeParams, or its V2.
struct Squares {
  int64_t start, repeats, src_stride, dst_gap, dst_fractal_gap, src_fractal_gap;
  bool backwards, v2;
};

struct FeatureMap {
  int64_t height, width, left, right, top, bottom;
};

// What LoadData3DParamsV2 and its Pro form share.
struct Unfolding {
  int64_t channels, k_size, m_size, k_start, m_start;
  int64_t stride_w, stride_h, filter_w, filter_h, dilation_w, dilation_h;
  bool transpose, right_map;
  bool with_stride;  // The call is LoadDataWithStride.
};

// LoadDataRepeatParam, with a stride or without.
struct Repetition {
  int64_t stride = 0, times = 1, mode = 0, dst_stride = 0;
};

struct Product {
  int64_t m, n, k, unit_flag;
  Start start;
  bool aligns_k, disables_gemv;
};

// The call that copies out of L0C, and what its struct holds beyond Results.
struct Outlet {
  // The last takes its scales and its number of matrices from registers.
  enum Form : uint8_t { kV220, kArch3510, kDataCopy };

  Form form;
  CO2Layout layout;
  bool to_ub = false;
  int32_t halves = 0, sub_block = 0;  // dualDstCtl and subBlockId.
};

class CubeModel {
 public:
  virtual void CopyToNz(const Tensor& dst, const Tensor& src, const NzCopy& copy) = 0;
  virtual void CopyToNd(const Tensor& dst, const Tensor& src, const NdCopy& copy) = 0;
  // From one of a block's memories to another. `rows` is as for a copy within UB.
  virtual void CopyBlocks(const Tensor& dst, const Tensor& src, Rows rows, int32_t sub_block) = 0;
  virtual void Fill(const Tensor& dst, int64_t repeats, int64_t blocks, int64_t gap,
                    uint64_t bits) = 0;

  virtual void LoadRun(const Tensor& dst, const Tensor& src, const FractalRun& run) = 0;
  virtual void LoadBlock(const Tensor& dst, const Tensor& src, const FractalBlock& block) = 0;
  virtual void LoadSquares(const Tensor& dst, const Tensor& src, const Squares& squares) = 0;
  virtual void Unfold(const Tensor& dst, const Tensor& src, Unfolding unfolding) = 0;
  virtual void SetFeatureMap(const FeatureMap& map, bool right) = 0;
  virtual void SetPadding(uint64_t bits, int32_t bytes) = 0;
  virtual void SetRepetition(const Repetition& repetition, bool with_stride) = 0;
  virtual void SetBoundary(int64_t bytes) = 0;

  // Without `bias`, Start::kBias means the start of the bias table.
  virtual void Multiply(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias,
                        const Product& product) = 0;
  virtual void SetHf32(bool on) = 0;
  virtual void SetHf32Ties(AscendC::HF32TransMode mode) = 0;

  virtual void Drain(const Tensor& dst, const Tensor& src, const Tensor* scales, Results results,
                     const Outlet& outlet) = 0;
  virtual void SetMatrices(int64_t count, int64_t src_stride, int64_t dst_stride) = 0;
  virtual void SetScale(uint64_t scale) = 0;
  virtual void SetScales(LocalView scales, bool clears_unit_flags) = 0;

 protected:
  ~CubeModel() = default;
};

}  // namespace ascops::checker
