// Whole kernels, each in one of the styles in which operators are written.
#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"

using namespace AscendC;

struct RowTiling {
  uint32_t rows;
  uint32_t columns;
  struct Extra {
    float threshold;
  } extra;
  float weights[2];
};

// An operator project: a class with queues, tiling keys, type macros and the 910B's repeat forms.
template <typename T, bool kLog>
class KernelSoftmax {
 public:
  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const RowTiling* __restrict tiling,
                              TPipe* pipe) {
    ASSERT(GetBlockNum() != 0 && "no blocks");
    ASCENDC_ASSERT(tiling->columns <= 64, { KERNEL_LOG(KERNEL_ERROR, "a row must fit a repeat"); });
    rows_ = tiling->rows;
    columns_ = tiling->columns;
    pitch_ = AlignUp(columns_, ONE_BLK_SIZE / sizeof(T));
    x_.SetGlobalBuffer((__gm__ T*)x);
    y_.SetGlobalBuffer((__gm__ T*)y);
    pipe->InitBuffer(in_, 2, kRows * pitch_ * sizeof(T));
    pipe->InitBuffer(out_, 2, kRows * pitch_ * sizeof(T));
    pipe->InitBuffer(work_, 2 * kRows * pitch_ * sizeof(float));
    pipe->InitBuffer(stats_, 9 * kRows * sizeof(float));
  }

  __aicore__ inline void Process() {
    for (uint32_t row = GetBlockIdx() * kRows; row < rows_; row += GetBlockNum() * kRows) {
      const uint16_t rows = min(kRows, rows_ - row);
      DataCopyExtParams copy{rows, static_cast<uint32_t>(columns_ * sizeof(T)), 0, 0, 0};
      LocalTensor<T> in = in_.AllocTensor<T>();
      DataCopyPad(in, x_[row * columns_], copy, {false, 0, 0, 0});
      in_.EnQue(in);
      Compute(rows);
      LocalTensor<T> out = out_.DeQue<T>();
      DataCopyPad(y_[row * columns_], out, copy);
      out_.FreeTensor(out);
    }
  }

 private:
  static constexpr uint32_t kRows = 8;

  __aicore__ inline void Compute(uint8_t rows) {
    LocalTensor<T> in = in_.DeQue<T>(), out = out_.AllocTensor<T>();
    LocalTensor<float> x = work_.Get<float>(), e = x[kRows * pitch_];
    LocalTensor<float> stat = stats_.Get<float>(), spread = stat[kRows];
    const uint8_t stride = pitch_ / 8;
    const BinaryRepeatParams by_row(1, 1, 0, stride, stride, 1);
#if ORIG_DTYPE_X == DT_FLOAT
    Adds(x, in, 0.0f, rows * pitch_);
#else
    Cast(x, in, RoundMode::CAST_NONE, rows * pitch_);
#endif
    in_.FreeTensor(in);
    PipeBarrier<PIPE_V>();
    WholeReduceMax(stat, x, columns_, rows, 1, 1, stride, ReduceOrder::ORDER_ONLY_VALUE);
    PipeBarrier<PIPE_V>();
    Brcb(spread, stat, 1, {1, 8});
    PipeBarrier<PIPE_V>();
    SetVectorMask<float>(columns_);
    Sub<float, false>(x, x, spread, MASK_PLACEHOLDER, rows, by_row);
    PipeBarrier<PIPE_V>();
    Exp<float, false>(e, x, MASK_PLACEHOLDER, rows, {1, 1, stride, stride});
    PipeBarrier<PIPE_V>();
    WholeReduceSum<float, false>(stat, e, MASK_PLACEHOLDER, rows, 1, 1, stride);
    ResetMask();
    PipeBarrier<PIPE_V>();
    if constexpr (kLog) {
      Ln(stat, stat, rows);
      PipeBarrier<PIPE_V>();
    }
    Brcb(spread, stat, 1, {1, 8});
    PipeBarrier<PIPE_V>();
    kLog ? Sub(x, x, spread, columns_, rows, by_row) : Div(x, e, spread, columns_, rows, by_row);
    PipeBarrier<PIPE_V>();
    if constexpr (std::is_same<T, float>::value) {
      DataCopy(out, x, rows * pitch_);
    } else {
      Cast(out, x, RoundMode::CAST_ROUND, rows * pitch_);
    }
    PipeBarrier<PIPE_V>();
    out_.EnQue<T>(out);
  }

  TQue<QuePosition::VECIN, 2> in_;
  TQue<QuePosition::VECOUT, 2> out_;
  TBuf<TPosition::VECCALC> work_, stats_;
  GlobalTensor<T> x_, y_;
  uint32_t rows_, columns_, pitch_;
};

extern "C" __global__ __aicore__ void softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                              GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(RowTiling);
  if (g_coreType == AIC || unlikely(GetSysWorkSpacePtr() == nullptr)) return;
  GET_TILING_DATA(data, tiling);
  TPipe pipe;
  if (TILING_KEY_IS(10)) {
    KernelSoftmax<DTYPE_X, false> op;
    op.Init(x, y, &data, &pipe);
    op.Process();
  } else if (TILING_KEY_LIST(20, 21)) {
    KernelSoftmax<DTYPE_X, true> op;
    op.Init(x, y, &data, &pipe);
    op.Process();
  }
}

// A template key, and a sum across cores: the elements above a threshold, weighted.
ASCENDC_TPL_ARGS_DECL(HingeSum,
                      ASCENDC_TPL_UINT_DECL(kWeight, ASCENDC_TPL_8_BW, ASCENDC_TPL_UI_LIST, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(kWeight, ASCENDC_TPL_UI_LIST, 0, 1)));

template <uint32_t kWeight>
__global__ __aicore__ void hinge_sum(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  GET_TILING_DATA_PTR_WITH_STRUCT(RowTiling, data, tiling);
  COPY_TILING_WITH_STRUCT(RowTiling::Extra, &data->extra, extra);
  COPY_TILING_WITH_ARRAY(float, 2, data->weights, weights);
  GET_TILING_DATA_MEMBER(RowTiling, columns, columns, tiling);
  if ASCEND_IS_AIV {
    TPipe pipe;
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x + GetBlockIdx() * columns, columns);
    yGm.SetGlobalBuffer((__gm__ float*)y, 1);
    if (GetBlockIdx() == 0) InitOutput<float>(yGm, 1, 0);
    SyncAll();

    const uint32_t rounded = CeilDivision(columns, 64) * 64;
    TBuf<> values, flags;
    pipe.InitBuffer(values, rounded * sizeof(float));
    pipe.InitBuffer(flags, rounded / 8);
    auto v = values.Get<float>();
    DataCopyPad(v, xGm, DataCopyParams{1, uint16_t(columns * sizeof(float)), 0, 0},
                DataCopyPadParams{});
    event_t loaded = static_cast<event_t>(GetTPipePtr()->FetchEventID(HardEvent::MTE2_V));
    SetFlag<HardEvent::MTE2_V>(loaded);
    WaitFlag<HardEvent::MTE2_V>(loaded);
    // The lanes past `columns` are blank, and are compared all the same.
    CompareScalar(flags.Get<uint8_t>(), v, extra->threshold, CMPMODE::GT, rounded);
    Select(v, flags.Get<uint8_t>(), v, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, columns);
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(0, columns);
    Muls<float, false>(v, v, (*weights)[kWeight], MASK_PLACEHOLDER, 1,
                       {1, 1, DEFAULT_REPEAT_STRIDE, DEFAULT_REPEAT_STRIDE});
    SetMaskNorm();
    ResetMask();
    ReduceSum(v, v, v, columns);
    const TEventID summed = pipe.AllocEventID<HardEvent::V_MTE3>();
    SetFlag<HardEvent::V_MTE3>(summed);
    WaitFlag<HardEvent::V_MTE3>(summed);
    pipe.ReleaseEventID<HardEvent::V_MTE3>(summed);
    SetAtomicAdd<float>();
    DataCopyPad(yGm, v, {1, sizeof(float), 0, 0, 0});
    SetAtomicNone();
  }
}

// A direct launch with no TPipe: tensors at addresses, and double buffering by hand.
__global__ __vector__ void quantize(__gm__ float* x, __gm__ int8_t* y, uint32_t tiles,
                                    uint32_t last_address) {
  constexpr uint32_t kTile = 256;
  InitSocState();
  GlobalTensor<float> xGm;
  GlobalTensor<int8_t> yGm;
  xGm.SetGlobalBuffer(x);
  yGm.SetGlobalBuffer(y);
  LocalMemAllocator<Hardware::UB> allocator;
  const LocalTensor<float> in[] = {allocator.Alloc<float, kTile>(), allocator.Alloc<float>(kTile)};
  const LocalTensor<int8_t> out[] = {{TPosition::VECOUT, allocator.GetCurAddr(), kTile},
                                     {TPosition::VECOUT, last_address, kTile}};
  for (uint32_t i = 0; i < tiles; ++i) {
    const int32_t side = i % 2;
    if (i >= 2) WaitFlag<HardEvent::MTE3_MTE2>(side);
    DataCopy(in[side], xGm[i * kTile], kTile);
    SetFlag<HardEvent::MTE2_V>(side);
    WaitFlag<HardEvent::MTE2_V>(side);
    const LocalTensor<half> narrow(TPosition::VECCALC, side * kTile * sizeof(float), kTile);
    Cast(narrow, in[side], RoundMode::CAST_ODD, kTile);
    Cast(out[side], narrow, RoundMode::CAST_RINT, kTile);
    SetFlag<HardEvent::V_MTE3>(side);
    WaitFlag<HardEvent::V_MTE3>(side);
    DataCopy(yGm[i * kTile], out[side], kTile);
    if (i + 2 < tiles) SetFlag<HardEvent::MTE3_MTE2>(side);
  }
}
