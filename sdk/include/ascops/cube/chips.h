// The copies that turn a matrix on its way. The 910B has neither, so this
// file asks which chip it is built for, and no kernel has to.
#pragma once

#include "ascops/kernel.h"

#ifdef ASCOPS_PER_CORE  // Ours leaves the cube out of kernel_operator.h, which then compiles
                        // faster.
#include "ascendc/cube/calls.h"
#endif

namespace ascops {

// A matrix in global memory. Strides count elements.
struct Matrix {
  int32_t rows;
  int32_t columns;
  int64_t row_stride;
  int64_t column_stride;
};

// Several matrices of one shape, `stride` elements apart. In a strip of L1, row r of matrix i is
// number i * matrix_step + r * row_step.
struct Series {
  int32_t count = 1;
  int64_t stride = 0;
  int32_t matrix_step = 0;
  int32_t row_step = 1;
};

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201

template <typename... Argument>
__aicore__ inline void LoadColumns(const Argument&...) {
  ASCOPS_EXPECT(false, "the 910B loads only a matrix whose column_stride is 1");
}

template <typename... Argument>
__aicore__ inline void StoreColumns(const Argument&...) {
  ASCOPS_EXPECT(false, "the 910B stores only a matrix whose column_stride is 1");
}

#else

template <typename T>
__aicore__ inline void LoadColumns(const LocalTensor<T>& l1, const GlobalTensor<T>& source,
                                   const Matrix& matrix, int32_t strip_rows, const Series& series) {
  ASCOPS_EXPECT(matrix.row_stride == 1, "one stride of a loaded matrix must be 1");
  AscendC::Dn2NzParams params;
  params.dnNum = series.count;
  params.nValue = matrix.rows;
  params.dValue = matrix.columns;
  params.srcDnMatrixStride = series.stride;
  params.srcDValue = matrix.column_stride;
  params.dstNzC0Stride = strip_rows;
  params.dstNzNStride = series.row_step;
  params.dstNzMatrixStride = series.matrix_step * 32 / sizeof(T);
  AscendC::DataCopy(l1, source, params);
}

template <typename T>
__aicore__ inline void StoreColumns(const GlobalTensor<T>& target, const LocalTensor<float>& sums,
                                    const Matrix& matrix, int32_t strip_rows,
                                    QuantMode_t rounding) {
  // Rows that are not neighbours in memory each go as a matrix of their own.
  const bool apart = matrix.row_stride != 1;
  AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::COLUMN_MAJOR> params;
  params.nSize = matrix.columns;
  params.mSize = apart ? 1 : matrix.rows;
  params.srcStride = strip_rows;
  params.dstStride = matrix.column_stride;
  params.quantPre = rounding;
  params.params.dnNum = apart ? matrix.rows : 1;
  params.params.srcNzMatrixStride = 1;
  params.params.dstDnMatrixStride = matrix.row_stride;
  params.params.srcNzC0Stride = 1;
  AscendC::Fixpipe<T, float, AscendC::CFG_COLUMN_MAJOR>(target, sums, params);
}

#endif

}  // namespace ascops
