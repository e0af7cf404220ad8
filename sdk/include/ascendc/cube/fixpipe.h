// Copies out of L0C.
#pragma once

#include "ascendc/cube/operands.h"

namespace AscendC {
namespace detail {

template <typename Params>
inline Results Shared(const Params& p) {
  Results results{p.mSize, p.nSize, p.srcStride, p.dstStride};
  results.conversion = p.quantPre;
  results.scale = p.deqScalar;
  results.relu = p.reluEn;
  results.split = p.isChannelSplit;
  results.unit_flag = p.unitFlag;
  return results;
}

template <typename T, CO2Layout layout>
inline Results ResultsOf(const FixpipeParamsV220& p) {
  static_assert(layout != CO2Layout::COLUMN_MAJOR, "NZ2DN takes a FixpipeParamsArch3510");
  Results results = Shared(p);
  if constexpr (layout == CO2Layout::NZ) {
    results.dst_stride *= kBlockBytes / sizeof(T);
  } else {
    results.matrices = p.ndNum;
    results.src_matrix_stride = 16 * p.srcNdStride;
    results.dst_matrix_stride = p.dstNdStride;
  }
  return results;
}

template <typename T, CO2Layout layout>
inline Results ResultsOf(const FixpipeParamsArch3510<layout>& p) {
  Results results = Shared(p);
  if constexpr (layout == CO2Layout::ROW_MAJOR) {
    results.matrices = p.params.ndNum;
    results.src_matrix_stride = p.params.srcNdStride;
    results.dst_matrix_stride = p.params.dstNdStride;
  } else if constexpr (layout == CO2Layout::COLUMN_MAJOR) {
    results.matrices = p.params.dnNum;
    results.src_matrix_stride = p.params.srcNzMatrixStride;
    results.dst_matrix_stride = p.params.dstDnMatrixStride;
    results.src_row_stride = p.params.srcNzC0Stride;
  }
  return results;
}

inline checker::Outlet OutletOf(const FixpipeParamsV220&, FixpipeConfig config) {
  return {checker::Outlet::kV220, config.format, config.isToUB};
}

template <CO2Layout layout>
inline checker::Outlet OutletOf(const FixpipeParamsArch3510<layout>& p, FixpipeConfig config) {
  return {checker::Outlet::kArch3510, layout, config.isToUB, p.dualDstCtl, p.subBlockId};
}

template <ascops::Fixed<FixpipeConfig> config, typename Dst, typename U, typename Params,
          typename... Scales>
ASCOPS_CALL void Drain(const Dst& dst, const LocalTensor<U>& src, const Params& params,
                       const Scales&... scales) {
  const Results results = ResultsOf<typename Dst::PrimType, config.format>(params);
#ifdef ASCOPS_CHECKED
  const checker::Tensor tensors[] = {Anywhere(src), Anywhere(scales)...};
  checker::cube().Drain(Anywhere(dst), tensors[0], sizeof...(scales) ? tensors + 1 : nullptr,
                        results, OutletOf(params, config));
#else
  static_assert(!kIsTensor<Dst>, "the cpu back end has no Fixpipe to L1 or UB");
  static_assert(sizeof...(scales) == 0, "the cpu back end has no quantisation in Fixpipe");
  cpu::Fixpipe<config.format>(dst, src, results);
#endif
}

}  // namespace detail

#define ASCOPS_FIXPIPE(Dst, Params)                                                         \
  template <typename T, typename U, ascops::Fixed<FixpipeConfig> config = CFG_ROW_MAJOR>    \
  inline void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const Params& params) { \
    detail::Drain<config>(dst, src, params);                                                \
  }                                                                                         \
  template <typename T, typename U, ascops::Fixed<FixpipeConfig> config = CFG_ROW_MAJOR,    \
            typename = uint64_t>                                                            \
  inline void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src,                         \
                      const LocalTensor<uint64_t>& scales, const Params& params) {          \
    detail::Drain<config>(dst, src, params, scales);                                        \
  }

ASCOPS_FIXPIPE(GlobalTensor, FixpipeParamsV220)
ASCOPS_FIXPIPE(LocalTensor, FixpipeParamsV220)
ASCOPS_FIXPIPE(GlobalTensor, FixpipeParamsArch3510<config.format>)
ASCOPS_FIXPIPE(LocalTensor, FixpipeParamsArch3510<config.format>)
#undef ASCOPS_FIXPIPE

// The lower-level form, and the registers that it reads.
#define ASCOPS_LOWER_LEVEL(dependent) \
  ASCOPS_CHECKED_ONLY("DataCopyCO12DstParams: use Fixpipe", dependent)

template <typename T, typename U, template <typename> class Dst, typename Params,
          detail::When<Std::is_same_v<Params, DataCopyCO12DstParams>> = true>
ASCOPS_CALL void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const Params& p) {
  ASCOPS_LOWER_LEVEL(sizeof(T));
  checker::model().Limit("reluPre", p.reluPre, 0, 1);
  detail::Results results{p.mSize, p.nSize, p.srcStride, p.dstStride};
  if (!p.nz2ndEn) results.dst_stride *= detail::kBlockBytes / sizeof(T);
  results.conversion = p.quantPre;
  results.relu = p.reluPre != 0;
  results.split = p.channelSplit;
  results.unit_flag = p.unitFlag;
  checker::cube().Drain(
      detail::Anywhere(dst), detail::Anywhere(src), nullptr, results,
      {checker::Outlet::kDataCopy, p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ});
}

template <int unused = 0>
inline void SetFixpipeNz2ndFlag(checker::Field<uint16_t> count, checker::Field<uint16_t> src_stride,
                                checker::Field<uint32_t> dst_stride) {
  ASCOPS_LOWER_LEVEL(unused);
  checker::cube().SetMatrices(count, src_stride, dst_stride);
}

template <int unused = 0>
inline void SetFixpipePreQuantFlag(uint64_t scale) {
  ASCOPS_LOWER_LEVEL(unused);
  checker::cube().SetScale(scale);
}

template <typename T, bool setRelu = false>
inline void SetFixPipeConfig(const LocalTensor<T>& scales, bool clear_unit_flags = false) {
  ASCOPS_LOWER_LEVEL(sizeof(T));
  static_assert(!setRelu, "setRelu must be false");
  checker::cube().SetScales(scales.View(), clear_unit_flags);
}

// The first tensor is reserved.
template <typename T>
inline void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& scales,
                             bool clear_unit_flags = false) {
  SetFixPipeConfig(scales, clear_unit_flags);
}

#undef ASCOPS_LOWER_LEVEL

}  // namespace AscendC
