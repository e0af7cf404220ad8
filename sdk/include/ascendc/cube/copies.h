// Copies that change a layout or a type on the way, and fills of the cube's memories.
// The plain copies of ascendc/copy.h serve those memories too.
#pragma once

#include "ascendc/cube/operands.h"

namespace AscendC {
namespace detail {

inline checker::NzCopy Describe(const Nd2NzParams& p, bool small_c0) {
  return {p.ndNum,
          p.nValue,
          p.dValue,
          int64_t(p.srcNdMatrixStride),
          int64_t(p.srcDValue),
          p.dstNzC0Stride,
          p.dstNzNStride,
          p.dstNzMatrixStride,
          false,
          small_c0};
}

inline checker::NzCopy Describe(const Dn2NzParams& p, bool small_c0) {
  return {p.dnNum,
          p.nValue,
          p.dValue,
          int64_t(p.srcDnMatrixStride),
          int64_t(p.srcDValue),
          p.dstNzC0Stride,
          p.dstNzNStride,
          p.dstNzMatrixStride,
          true,
          small_c0};
}

template <bool small_c0, typename T, typename Params>
ASCOPS_CALL void CopyToNz(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                          const Params& params) {
  static_assert(checker::kOn || !small_c0, "the cpu back end has no enableSmallC0");
#ifdef ASCOPS_CHECKED
  checker::cube().CopyToNz(Anywhere(dst), Anywhere(src), Describe(params, small_c0));
#else
  cpu::CopyToNz(dst, src, params);
#endif
}

}  // namespace detail

template <typename T, bool enableSmallC0 = false>
inline void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                     const Nd2NzParams& params) {
  detail::CopyToNz<enableSmallC0>(dst, src, params);
}

// A list in braces is an Nd2NzParams, so this form's struct is deduced.
template <typename T, bool enableSmallC0 = false, typename Params,
          detail::When<Std::is_same_v<Params, Dn2NzParams>> = true>
inline void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params) {
  detail::CopyToNz<enableSmallC0>(dst, src, params);
}

template <typename T>
ASCOPS_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const Nd2NzParams& params) {
  ASCOPS_CHECKED_ONLY("copy from UB to L1", sizeof(T));
  checker::cube().CopyToNz(detail::Anywhere(dst), detail::Anywhere(src),
                           detail::Describe(params, false));
}

template <typename T>
ASCOPS_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                          const Nz2NdParamsFull& p) {
  ASCOPS_CHECKED_ONLY("Nz2NdParamsFull", sizeof(T));
  checker::cube().CopyToNd(detail::Anywhere(dst), detail::Anywhere(src),
                           {p.ndNum, p.nValue, p.dValue, p.srcNdMatrixStride, p.srcNStride,
                            p.dstDStride, p.dstNdMatrixStride});
}

template <typename T>
inline void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const DataCopyExtParams&,
                        const Nd2NzParams&) {
  static_assert(sizeof(T) == 0, "ascops lacks DataCopyPad from UB to L1: use DataCopy");
}

// From L1 to the bias table, which holds only 32-bit types.
template <typename T, typename U, detail::When<!Std::is_same_v<T, U>> = true>
ASCOPS_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                          const DataCopyParams& params) {
#ifdef ASCOPS_CHECKED
  checker::cube().CopyBlocks(detail::Anywhere(dst), detail::Anywhere(src),
                             detail::WholeBlocks(params), 0);
#else
  detail::cpu::WidenBias(dst, src, params);
#endif
}

template <typename T, uint8_t subBlockId = 0>
ASCOPS_CALL void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const DataCopyParams& params) {
  ASCOPS_CHECKED_ONLY("copy from L1 to UB", sizeof(T));
  checker::cube().CopyBlocks(detail::Anywhere(dst), detail::Anywhere(src),
                             detail::WholeBlocks(params), subBlockId);
}

template <typename T, uint8_t subBlockId = 0>
inline void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           checker::Amount<uint32_t> count) {
  DataCopyL1ToUB<T, subBlockId>(dst, src,
                                {1, int64_t(count * sizeof(T) / detail::kBlockBytes), 0, 0});
}

template <typename T, typename U = T>
ASCOPS_CALL void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  static_assert(Std::is_same_v<T, U>, "Fill's value must have the tensor's type");
#ifdef ASCOPS_CHECKED
  checker::cube().Fill(detail::Anywhere(dst), params.repeatTimes, params.blockNum, params.dstGap,
                       detail::BitsOf(params.initValue));
#else
  detail::cpu::Fill(dst, params);
#endif
}

template <typename T, typename U = T>
inline void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
  Fill(dst, params);
}

}  // namespace AscendC
