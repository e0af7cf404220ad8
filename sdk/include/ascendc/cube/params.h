// The structs of parameters that the cube's calls take. docs/cube.md gives their units.
//
// A field that the 950 widens is wide here, and the checker holds the 910B to its narrower range.
// `sid` and the fields that only older chips read have no effect, as documented.
#pragma once

#include "model/narrow.h"
#include "types/cube.h"

namespace AscendC {

struct Nd2NzParams {
  Nd2NzParams() = default;
  constexpr Nd2NzParams(checker::Field<uint16_t> nd_num, checker::Field<uint16_t> n_value,
                        checker::Field<uint32_t> d_value, uint64_t src_nd_matrix_stride,
                        uint64_t src_dvalue, checker::Field<uint16_t> dst_nz_c0_stride,
                        checker::Field<uint16_t> dst_nz_nstride,
                        checker::Field<uint32_t> dst_nz_matrix_stride)
      : ndNum(checker::Fit<uint16_t>("ndNum", nd_num)),
        nValue(checker::Fit<uint16_t>("nValue", n_value)),
        dValue(checker::Fit<uint32_t>("dValue", d_value)),
        srcNdMatrixStride(src_nd_matrix_stride),
        srcDValue(src_dvalue),
        dstNzC0Stride(checker::Fit<uint16_t>("dstNzC0Stride", dst_nz_c0_stride)),
        dstNzNStride(checker::Fit<uint16_t>("dstNzNStride", dst_nz_nstride)),
        dstNzMatrixStride(checker::Fit<uint32_t>("dstNzMatrixStride", dst_nz_matrix_stride)) {}

  checker::Member<uint16_t> ndNum = 0;
  checker::Member<uint16_t> nValue = 0;
  checker::Member<uint32_t> dValue = 0;
  uint64_t srcNdMatrixStride = 0;
  uint64_t srcDValue = 0;
  checker::Member<uint16_t> dstNzC0Stride = 0;
  checker::Member<uint16_t> dstNzNStride = 0;
  checker::Member<uint32_t> dstNzMatrixStride = 0;
};

struct Dn2NzParams {
  Dn2NzParams() = default;
  constexpr Dn2NzParams(checker::Field<uint16_t> dn_num, checker::Field<uint16_t> n_value,
                        checker::Field<uint32_t> d_value, uint64_t src_dn_matrix_stride,
                        uint64_t src_dvalue, checker::Field<uint16_t> dst_nz_c0_stride,
                        checker::Field<uint16_t> dst_nz_nstride,
                        checker::Field<uint32_t> dst_nz_matrix_stride)
      : dnNum(checker::Fit<uint16_t>("dnNum", dn_num)),
        nValue(checker::Fit<uint16_t>("nValue", n_value)),
        dValue(checker::Fit<uint32_t>("dValue", d_value)),
        srcDnMatrixStride(src_dn_matrix_stride),
        srcDValue(src_dvalue),
        dstNzC0Stride(checker::Fit<uint16_t>("dstNzC0Stride", dst_nz_c0_stride)),
        dstNzNStride(checker::Fit<uint16_t>("dstNzNStride", dst_nz_nstride)),
        dstNzMatrixStride(checker::Fit<uint32_t>("dstNzMatrixStride", dst_nz_matrix_stride)) {}

  checker::Member<uint16_t> dnNum = 0;
  checker::Member<uint16_t> nValue = 0;
  checker::Member<uint32_t> dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  checker::Member<uint16_t> dstNzC0Stride = 0;
  checker::Member<uint16_t> dstNzNStride = 0;
  checker::Member<uint32_t> dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
  Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(checker::Field<uint16_t> nd_num, checker::Field<uint16_t> n_value,
                            checker::Field<uint16_t> d_value,
                            checker::Field<uint16_t> src_nd_matrix_stride,
                            checker::Field<uint16_t> src_nstride,
                            checker::Field<uint16_t> dst_dstride,
                            checker::Field<uint16_t> dst_nd_matrix_stride)
      : ndNum(checker::Fit<uint16_t>("ndNum", nd_num)),
        nValue(checker::Fit<uint16_t>("nValue", n_value)),
        dValue(checker::Fit<uint16_t>("dValue", d_value)),
        srcNdMatrixStride(checker::Fit<uint16_t>("srcNdMatrixStride", src_nd_matrix_stride)),
        srcNStride(checker::Fit<uint16_t>("srcNStride", src_nstride)),
        dstDStride(checker::Fit<uint16_t>("dstDStride", dst_dstride)),
        dstNdMatrixStride(checker::Fit<uint16_t>("dstNdMatrixStride", dst_nd_matrix_stride)) {}

  checker::Member<uint16_t> ndNum = 1;
  checker::Member<uint16_t> nValue = 0;
  checker::Member<uint16_t> dValue = 0;
  checker::Member<uint16_t> srcNdMatrixStride = 1;
  checker::Member<uint16_t> srcNStride = 0;
  checker::Member<uint16_t> dstDStride = 0;
  checker::Member<uint16_t> dstNdMatrixStride = 1;
};

template <typename T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  constexpr InitConstValueParams(checker::Field<uint16_t> repeats, checker::Field<uint16_t> blocks,
                                 checker::Field<uint16_t> gap, T value)
      : repeatTimes(checker::Fit<uint16_t>("repeatTimes", repeats)),
        blockNum(checker::Fit<uint16_t>("blockNum", blocks)),
        dstGap(checker::Fit<uint16_t>("dstGap", gap)),
        initValue(value) {}

  checker::Member<uint16_t> repeatTimes = 0;
  checker::Member<uint16_t> blockNum = 0;
  checker::Member<uint16_t> dstGap = 0;
  T initValue{};
};

struct LoadData2DParams {
  LoadData2DParams() = default;
  constexpr LoadData2DParams(checker::Field<uint16_t> start_index,
                             checker::Field<uint8_t> repeat_times,
                             checker::Field<uint16_t> src_stride, checker::Field<uint8_t> stream,
                             checker::Field<uint16_t> dst_gap, bool if_transpose,
                             checker::Field<uint8_t> addr_mode)
      : startIndex(checker::Fit<uint16_t>("startIndex", start_index)),
        repeatTimes(checker::Fit<uint8_t>("repeatTimes", repeat_times)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_stride)),
        sid(checker::Fit<uint8_t>("sid", stream)),
        dstGap(checker::Fit<uint16_t>("dstGap", dst_gap)),
        ifTranspose(if_transpose),
        addrMode(checker::Fit<uint8_t>("addrMode", addr_mode)) {}

  checker::Member<uint16_t> startIndex = 0;
  checker::Member<uint8_t> repeatTimes = 0;
  checker::Member<uint16_t> srcStride = 0;
  checker::Member<uint8_t> sid = 0;
  checker::Member<uint16_t> dstGap = 0;
  bool ifTranspose = false;
  checker::Member<uint8_t> addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(checker::Field<uint32_t> m_start_position,
                               checker::Field<uint32_t> k_start_position,
                               checker::Field<uint16_t> m_step, checker::Field<uint16_t> k_step,
                               int32_t src_stride, checker::Field<uint16_t> dst_stride,
                               bool if_transpose, checker::Field<uint8_t> stream)
      : mStartPosition(checker::Fit<uint32_t>("mStartPosition", m_start_position)),
        kStartPosition(checker::Fit<uint32_t>("kStartPosition", k_start_position)),
        mStep(checker::Fit<uint16_t>("mStep", m_step)),
        kStep(checker::Fit<uint16_t>("kStep", k_step)),
        srcStride(src_stride),
        dstStride(checker::Fit<uint16_t>("dstStride", dst_stride)),
        ifTranspose(if_transpose),
        sid(checker::Fit<uint8_t>("sid", stream)) {}

  checker::Member<uint32_t> mStartPosition = 0;
  checker::Member<uint32_t> kStartPosition = 0;
  checker::Member<uint16_t> mStep = 0;
  checker::Member<uint16_t> kStep = 0;
  int32_t srcStride = 0;
  checker::Member<uint16_t> dstStride = 0;
  bool ifTranspose = false;
  checker::Member<uint8_t> sid = 0;
};

struct LoadData2dTransposeParams {
  LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(checker::Field<uint16_t> start_index,
                                      checker::Field<uint8_t> repeat_times,
                                      checker::Field<uint16_t> src_stride,
                                      checker::Field<uint16_t> dst_gap,
                                      checker::Field<uint16_t> dst_frac_gap,
                                      checker::Field<uint8_t> addr_mode = 0)
      : startIndex(checker::Fit<uint16_t>("startIndex", start_index)),
        repeatTimes(checker::Fit<uint8_t>("repeatTimes", repeat_times)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_stride)),
        dstGap(checker::Fit<uint16_t>("dstGap", dst_gap)),
        dstFracGap(checker::Fit<uint16_t>("dstFracGap", dst_frac_gap)),
        addrMode(checker::Fit<uint8_t>("addrMode", addr_mode)) {}

  checker::Member<uint16_t> startIndex = 0;
  checker::Member<uint8_t> repeatTimes = 0;
  checker::Member<uint16_t> srcStride = 0;
  checker::Member<uint16_t> dstGap = 0;
  checker::Member<uint16_t> dstFracGap = 0;
  checker::Member<uint8_t> addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
  LoadData2dTransposeParamsV2() = default;
  constexpr LoadData2dTransposeParamsV2(checker::Field<uint16_t> start_index,
                                        checker::Field<uint8_t> repeat_times,
                                        checker::Field<uint16_t> src_stride,
                                        checker::Field<uint16_t> dst_gap,
                                        checker::Field<uint16_t> dst_frac_gap,
                                        checker::Field<uint16_t> src_frac_gap,
                                        checker::Field<uint8_t> addr_mode = 0)
      : startIndex(checker::Fit<uint16_t>("startIndex", start_index)),
        repeatTimes(checker::Fit<uint8_t>("repeatTimes", repeat_times)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_stride)),
        dstGap(checker::Fit<uint16_t>("dstGap", dst_gap)),
        dstFracGap(checker::Fit<uint16_t>("dstFracGap", dst_frac_gap)),
        srcFracGap(checker::Fit<uint16_t>("srcFracGap", src_frac_gap)),
        addrMode(checker::Fit<uint8_t>("addrMode", addr_mode)) {}

  checker::Member<uint16_t> startIndex = 0;
  checker::Member<uint8_t> repeatTimes = 0;
  checker::Member<uint16_t> srcStride = 0;
  checker::Member<uint16_t> dstGap = 0;
  checker::Member<uint16_t> dstFracGap = 0;
  checker::Member<uint16_t> srcFracGap = 0;
  checker::Member<uint8_t> addrMode = 0;
};

template <typename T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  template <typename Pads>
  constexpr LoadData3DParamsV2(
      const Pads& pads, checker::Field<uint16_t> height, checker::Field<uint16_t> width,
      checker::Field<uint16_t> channel_size, checker::Field<uint16_t> k_extension,
      checker::Field<uint16_t> m_extension, checker::Field<uint16_t> k_start_pt,
      checker::Field<uint16_t> m_start_pt, checker::Field<uint8_t> stride_w,
      checker::Field<uint8_t> stride_h, checker::Field<uint8_t> filter_w,
      checker::Field<uint8_t> filter_h, checker::Field<uint8_t> dilation_filter_w,
      checker::Field<uint8_t> dilation_filter_h, bool en_transpose, bool en_small_k, T pad_value,
      bool filter_size_w = false, bool filter_size_h = false, bool f_matrix_ctrl = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(checker::Fit<uint16_t>("l1H", height)),
        l1W(checker::Fit<uint16_t>("l1W", width)),
        channelSize(checker::Fit<uint16_t>("channelSize", channel_size)),
        kExtension(checker::Fit<uint16_t>("kExtension", k_extension)),
        mExtension(checker::Fit<uint16_t>("mExtension", m_extension)),
        kStartPt(checker::Fit<uint16_t>("kStartPt", k_start_pt)),
        mStartPt(checker::Fit<uint16_t>("mStartPt", m_start_pt)),
        strideW(checker::Fit<uint8_t>("strideW", stride_w)),
        strideH(checker::Fit<uint8_t>("strideH", stride_h)),
        filterW(checker::Fit<uint8_t>("filterW", filter_w)),
        filterH(checker::Fit<uint8_t>("filterH", filter_h)),
        dilationFilterW(checker::Fit<uint8_t>("dilationFilterW", dilation_filter_w)),
        dilationFilterH(checker::Fit<uint8_t>("dilationFilterH", dilation_filter_h)),
        enTranspose(en_transpose),
        enSmallK(en_small_k),
        padValue(pad_value),
        filterSizeW(filter_size_w),
        filterSizeH(filter_size_h),
        fMatrixCtrl(f_matrix_ctrl) {}

  checker::Member<uint8_t> padList[4] = {};  // Left, right, top, bottom.
  checker::Member<uint16_t> l1H = 0;
  checker::Member<uint16_t> l1W = 0;
  checker::Member<uint16_t> channelSize = 0;
  checker::Member<uint16_t> kExtension = 0;
  checker::Member<uint16_t> mExtension = 0;
  checker::Member<uint16_t> kStartPt = 0;
  checker::Member<uint16_t> mStartPt = 0;
  checker::Member<uint8_t> strideW = 1;
  checker::Member<uint8_t> strideH = 1;
  checker::Member<uint8_t> filterW = 1;
  checker::Member<uint8_t> filterH = 1;
  checker::Member<uint8_t> dilationFilterW = 1;
  checker::Member<uint8_t> dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue{};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  LoadData3DParamsV2Pro() = default;
  constexpr LoadData3DParamsV2Pro(checker::Field<uint16_t> channel_size, bool en_transpose,
                                  bool en_small_k, bool filter_size_w, bool filter_size_h,
                                  bool f_matrix_ctrl, uint64_t ext_config, uint64_t filter_config)
      : channelSize(checker::Fit<uint16_t>("channelSize", channel_size)),
        enTranspose(en_transpose),
        enSmallK(en_small_k),
        filterSizeW(filter_size_w),
        filterSizeH(filter_size_h),
        fMatrixCtrl(f_matrix_ctrl),
        extConfig(ext_config),
        filterConfig(filter_config) {}

  checker::Member<uint16_t> channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

struct LoadDataRepeatParam {
  LoadDataRepeatParam() = default;
  constexpr LoadDataRepeatParam(checker::Field<uint16_t> repeat_stride,
                                checker::Field<uint8_t> repeat_time,
                                checker::Field<uint8_t> repeat_mode,
                                checker::Field<uint16_t> dst_stride = 0)
      : repeatStride(checker::Fit<uint16_t>("repeatStride", repeat_stride)),
        repeatTime(checker::Fit<uint8_t>("repeatTime", repeat_time)),
        repeatMode(checker::Fit<uint8_t>("repeatMode", repeat_mode)),
        dstStride(checker::Fit<uint16_t>("dstStride", dst_stride)) {}

  checker::Member<uint16_t> repeatStride = 0;
  checker::Member<uint8_t> repeatTime = 1;
  checker::Member<uint8_t> repeatMode = 0;
  checker::Member<uint16_t> dstStride = 0;
};

struct LoadDataRepeatParamWithStride : LoadDataRepeatParam {
  using LoadDataRepeatParam::LoadDataRepeatParam;
};

struct MmadParams {
  MmadParams() = default;
  constexpr MmadParams(checker::Field<uint16_t> rows, checker::Field<uint16_t> columns,
                       checker::Field<uint16_t> depth, checker::Field<uint8_t> unit_flag,
                       bool cmatrix_source, bool cmatrix_init_val)
      : m(checker::Fit<uint16_t>("m", rows)),
        n(checker::Fit<uint16_t>("n", columns)),
        k(checker::Fit<uint16_t>("k", depth)),
        unitFlag(checker::Fit<uint8_t>("unitFlag", unit_flag)),
        cmatrixSource(cmatrix_source),
        cmatrixInitVal(cmatrix_init_val) {}
  constexpr MmadParams(checker::Field<uint16_t> rows, checker::Field<uint16_t> columns,
                       checker::Field<uint16_t> depth, bool is_bias, int32_t fm_offset,
                       bool en_ssparse, bool en_winograd_a, bool en_winograd_b)
      : m(checker::Fit<uint16_t>("m", rows)),
        n(checker::Fit<uint16_t>("n", columns)),
        k(checker::Fit<uint16_t>("k", depth)),
        isBias(is_bias),
        fmOffset(fm_offset),
        enSsparse(en_ssparse),
        enWinogradA(en_winograd_a),
        enWinogradB(en_winograd_b) {}

  checker::Member<uint16_t> m = 0;
  checker::Member<uint16_t> n = 0;
  checker::Member<uint16_t> k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  checker::Member<uint8_t> unitFlag = 0;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool kDirectionAlign = false;
  bool disableGemv = false;
};

struct FixpipeParamsV220 {
  FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(checker::Field<uint16_t> n_size, checker::Field<uint16_t> m_size,
                              checker::Field<uint16_t> src_stride,
                              checker::Field<uint32_t> dst_stride, bool relu_en,
                              QuantMode_t quant_pre = NoQuant, uint64_t deq_scalar = 0,
                              checker::Field<uint16_t> nd_num = 1,
                              checker::Field<uint16_t> src_nd_stride = 0,
                              checker::Field<uint16_t> dst_nd_stride = 0,
                              checker::Field<uint8_t> unit_flag = 0, bool is_channel_split = false)
      : nSize(checker::Fit<uint16_t>("nSize", n_size)),
        mSize(checker::Fit<uint16_t>("mSize", m_size)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_stride)),
        dstStride(checker::Fit<uint32_t>("dstStride", dst_stride)),
        reluEn(relu_en),
        quantPre(quant_pre),
        deqScalar(deq_scalar),
        ndNum(checker::Fit<uint16_t>("ndNum", nd_num)),
        srcNdStride(checker::Fit<uint16_t>("srcNdStride", src_nd_stride)),
        dstNdStride(checker::Fit<uint16_t>("dstNdStride", dst_nd_stride)),
        unitFlag(checker::Fit<uint8_t>("unitFlag", unit_flag)),
        isChannelSplit(is_channel_split) {}

  checker::Member<uint16_t> nSize = 0;
  checker::Member<uint16_t> mSize = 0;
  checker::Member<uint16_t> srcStride = 0;
  checker::Member<uint32_t> dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  checker::Member<uint16_t> ndNum = 1;
  checker::Member<uint16_t> srcNdStride = 0;
  checker::Member<uint16_t> dstNdStride = 0;
  checker::Member<uint8_t> unitFlag = 0;
  bool isChannelSplit = false;
};

struct Nz2NdParams {
  Nz2NdParams() = default;
  constexpr Nz2NdParams(checker::Field<uint16_t> nd_num, checker::Field<uint16_t> src_nd_stride,
                        checker::Field<uint32_t> dst_nd_stride)
      : ndNum(checker::Fit<uint16_t>("ndNum", nd_num)),
        srcNdStride(checker::Fit<uint16_t>("srcNdStride", src_nd_stride)),
        dstNdStride(checker::Fit<uint32_t>("dstNdStride", dst_nd_stride)) {}

  checker::Member<uint16_t> ndNum = 1;
  checker::Member<uint16_t> srcNdStride = 0;
  checker::Member<uint32_t> dstNdStride = 0;
};

struct Nz2DnParams {
  Nz2DnParams() = default;
  constexpr Nz2DnParams(checker::Field<uint16_t> dn_num,
                        checker::Field<uint16_t> src_nz_matrix_stride,
                        checker::Field<uint32_t> dst_dn_matrix_stride,
                        checker::Field<uint16_t> src_nz_c0_stride)
      : dnNum(checker::Fit<uint16_t>("dnNum", dn_num)),
        srcNzMatrixStride(checker::Fit<uint16_t>("srcNzMatrixStride", src_nz_matrix_stride)),
        dstDnMatrixStride(checker::Fit<uint32_t>("dstDnMatrixStride", dst_dn_matrix_stride)),
        srcNzC0Stride(checker::Fit<uint16_t>("srcNzC0Stride", src_nz_c0_stride)) {}

  checker::Member<uint16_t> dnNum = 1;
  checker::Member<uint16_t> srcNzMatrixStride = 0;
  checker::Member<uint32_t> dstDnMatrixStride = 0;
  checker::Member<uint16_t> srcNzC0Stride = 0;
};

template <CO2Layout layout>
struct TransformParams {
  using PARAMS = Std::conditional_t<
      layout == CO2Layout::NZ, uint8_t,
      Std::conditional_t<layout == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

template <CO2Layout layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  FixpipeParamsArch3510() = default;
  constexpr FixpipeParamsArch3510(checker::Field<uint16_t> n_size, checker::Field<uint16_t> m_size,
                                  checker::Field<uint16_t> src_stride,
                                  checker::Field<uint32_t> dst_stride)
      : nSize(checker::Fit<uint16_t>("nSize", n_size)),
        mSize(checker::Fit<uint16_t>("mSize", m_size)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_stride)),
        dstStride(checker::Fit<uint32_t>("dstStride", dst_stride)) {}

  checker::Member<uint16_t> nSize = 0;
  checker::Member<uint16_t> mSize = 0;
  checker::Member<uint16_t> srcStride = 0;
  checker::Member<uint32_t> dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  checker::Member<uint8_t> unitFlag = 0;
  bool isChannelSplit = false;
  bool subBlockId = false;
  union {
    checker::Member<uint8_t> dualDstCtl = 0;
    checker::Member<uint8_t> dualDstCtrl;
  };
  typename TransformParams<layout>::PARAMS params{};
};
template <CO2Layout layout = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<layout>;

struct DataCopyCO12DstParams {
  DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(checker::Field<uint16_t> n_size, checker::Field<uint16_t> m_size,
                                  checker::Field<uint32_t> dst_stride,
                                  checker::Field<uint16_t> src_stride, QuantMode_t quant_pre,
                                  checker::Field<uint8_t> relu_pre, bool channel_split,
                                  bool nz2nd_en)
      : nSize(checker::Fit<uint16_t>("nSize", n_size)),
        mSize(checker::Fit<uint16_t>("mSize", m_size)),
        dstStride(checker::Fit<uint32_t>("dstStride", dst_stride)),
        srcStride(checker::Fit<uint16_t>("srcStride", src_stride)),
        quantPre(quant_pre),
        reluPre(checker::Fit<uint8_t>("reluPre", relu_pre)),
        channelSplit(channel_split),
        nz2ndEn(nz2nd_en) {}

  checker::Member<uint16_t> nSize = 0;
  checker::Member<uint16_t> mSize = 0;
  checker::Member<uint32_t> dstStride = 0;
  checker::Member<uint16_t> srcStride = 0;
  QuantMode_t quantPre = NoQuant;
  checker::Member<uint8_t> reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
  checker::Member<uint8_t> unitFlag = 0;
  checker::Member<uint8_t> sid = 0;
};

}  // namespace AscendC
