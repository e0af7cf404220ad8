// An RMS norm of half rows in the older style: a class, MicroAPI names and __VEC_SCOPE__ blocks.
// Its two input tiles share one TBuf, so a tail's load runs into the tile that is being copied in.
#include "kernel_operator.h"

namespace RowNorm {
using namespace AscendC;
using namespace AscendC::MicroAPI;

constexpr uint32_t VL_FP32 = VECTOR_REG_WIDTH / sizeof(float);
constexpr CastTrait castUp = {RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING,
                              RoundMode::UNKNOWN};
constexpr CastTrait castDown = {RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING,
                                RoundMode::CAST_RINT};

template <typename T>
__aicore__ inline void LoadAsFloat(__local_mem__ T* src, RegTensor<float>& dst, MaskReg& preg) {
  RegTensor<T> packed;
  DataCopy<T, LoadDist::DIST_UNPACK_B16>(packed, src);
  Cast<float, T, castUp>(dst, packed, preg);
}

template <typename T>
class Op {
 public:
  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, uint32_t cols, TPipe* pipe) {
    cols_ = cols;
    pitch_ = (cols + 15) / 16 * 16;
    xGm_.SetGlobalBuffer((__gm__ T*)x);
    yGm_.SetGlobalBuffer((__gm__ T*)y);
    pipe->InitBuffer(inBuf_, 2 * pitch_ * sizeof(T));
    pipe->InitBuffer(sumBuf_, 32);
    pipe->InitBuffer(outQueue_, 2, pitch_ * sizeof(T));
  }

  __aicore__ inline void Process(uint32_t rows) {
    CopyIn(0);
    for (uint32_t row = 0; row < rows; ++row) {
      const event_t id = static_cast<event_t>(row % 2);
      if (row + 1 < rows) CopyIn(row + 1);
      WaitFlag<HardEvent::MTE2_V>(id);
      LocalTensor<T> y = outQueue_.template AllocTensor<T>();
      Compute(inBuf_.template Get<T>()[row % 2 * pitch_], y);
      if (row + 2 < rows) SetFlag<HardEvent::V_MTE2>(id);
      outQueue_.EnQue(y);
      y = outQueue_.template DeQue<T>();
      DataCopyPad(yGm_[row * cols_], y, DataCopyExtParams{1, uint32_t(cols_ * sizeof(T)), 0, 0, 0});
      outQueue_.FreeTensor(y);
    }
  }

 private:
  __aicore__ inline void CopyIn(uint32_t row) {
    const event_t id = static_cast<event_t>(row % 2);
    if (row >= 2) WaitFlag<HardEvent::V_MTE2>(id);
    DataCopyPad(inBuf_.template Get<T>()[row % 2 * pitch_], xGm_[row * cols_],
                DataCopyExtParams{1, uint32_t(cols_ * sizeof(T)), 0, 0, 0},
                DataCopyPadExtParams<T>{false, 0, 0, 0});
    SetFlag<HardEvent::MTE2_V>(id);
  }

  __aicore__ inline void Compute(LocalTensor<T> x, LocalTensor<T> y) {
    __local_mem__ T* xAddr = (__local_mem__ T*)x.GetPhyAddr();
    __local_mem__ T* yAddr = (__local_mem__ T*)y.GetPhyAddr();
    __local_mem__ float* sumAddr = (__local_mem__ float*)sumBuf_.template Get<float>().GetPhyAddr();
    const uint16_t loops = (cols_ + VL_FP32 - 1) / VL_FP32;
    __VEC_SCOPE__ {
      RegTensor<float> value, total, root;
      MaskReg pregAll = CreateMask<float, MaskPattern::ALL>();
      MaskReg pregOne = CreateMask<float, MaskPattern::VL1>();
      uint32_t sreg = cols_;
      Duplicate(total, 0.0f, pregAll);
      for (uint16_t i = 0; i < loops; i++) {
        MaskReg preg = UpdateMask<float>(sreg);
        LoadAsFloat(xAddr + i * VL_FP32, value, pregAll);
        Mul(value, value, value, pregAll);
        Add<float, MaskMergeMode::MERGING>(total, total, value, preg);
      }
      ReduceSum(total, total, pregAll);
      Muls(total, total, 1.0f / cols_, pregOne);
      Sqrt(root, total, pregOne);
      DataCopy<float, StoreDist::DIST_FIRST_ELEMENT_B32>(sumAddr, root, pregOne);
    }
    __VEC_SCOPE__ {
      RegTensor<float> value, root;
      RegTensor<T> packed;
      MaskReg pregAll = CreateMask<float>();
      uint32_t sreg = cols_;
      DataCopy<float, LoadDist::DIST_BRC_B32>(root, sumAddr);
      for (uint16_t i = 0; i < loops; i++) {
        MaskReg preg = UpdateMask<float>(sreg);
        LoadAsFloat(xAddr + i * VL_FP32, value, pregAll);
        Div(value, value, root, pregAll);
        Cast<T, float, castDown>(packed, value, pregAll);
        DataCopy<T, PostLiteral::POST_MODE_UPDATE, StoreDist::DIST_PACK_B32>(yAddr, packed, VL_FP32,
                                                                             preg);
      }
    }
  }

  GlobalTensor<T> xGm_, yGm_;
  TBuf<TPosition::VECCALC> inBuf_, sumBuf_;
  TQue<QuePosition::VECOUT, 1> outQueue_;
  uint32_t cols_, pitch_;
};
}  // namespace RowNorm

extern "C" __global__ __aicore__ void row_norm(GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t cols) {
  AscendC::TPipe pipe;
  RowNorm::Op<half> op;
  op.Init(x, y, cols, &pipe);
  op.Process(rows);
}
