// y = x * 2^passes, a tile at a time. Core 0 takes `extra` more tiles than the others.
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

using namespace AscendC;

constexpr int32_t kTile = 1024;

enum Mode { kPlain, kReadScalar, kMeet, kThreads, kRegisters };

__simt_vf__ inline void Twice(__gm__ float* y, __gm__ float* x) {
  for (int32_t i = threadIdx.x; i < kTile; i += blockDim.x) y[i] = 2 * x[i];
}

__simd_vf__ inline void TwiceInRegisters(__ubuf__ float* y, __ubuf__ float* x) {
  Reg::RegTensor<float> value;
  Reg::MaskReg all = Reg::CreateMask<float>();
  for (uint16_t at = 0; at < kTile; at += 64) {
    Reg::LoadAlign(value, x + at);
    Reg::Muls(value, value, 2.0f, all);
    Reg::StoreAlign(y + at, value, all);
  }
}

__global__ __aicore__ void stream(GM_ADDR x, GM_ADDR y, int32_t tiles, int32_t extra,
                                  int32_t passes, int32_t buffers, int32_t mode) {
  const int64_t core = GetBlockIdx(), end = (core + 1) * tiles + extra;
  GlobalTensor<float> xs, ys;
  xs.SetGlobalBuffer((__gm__ float*)x);
  ys.SetGlobalBuffer((__gm__ float*)y);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, buffers, kTile * sizeof(float));
  pipe.InitBuffer(out, buffers, kTile * sizeof(float));
  for (int64_t at = (core ? end - tiles : 0) * kTile; at < end * kTile; at += kTile) {
    if (mode == kThreads) {
      asc_vf_call<Twice>(dim3(64), (__gm__ float*)y + at, (__gm__ float*)x + at);
      continue;
    }
    auto a = in.AllocTensor<float>();
    DataCopy(a, xs[at], kTile);
    in.EnQue(a);
    a = in.DeQue<float>();
    auto b = out.AllocTensor<float>();
    for (int32_t pass = 1; pass < passes; ++pass) Muls(a, a, 2.0f, kTile);
    if (mode == kRegisters) {
      asc_vf_call<TwiceInRegisters>((__ubuf__ float*)b.GetPhyAddr(),
                                    (__ubuf__ float*)a.GetPhyAddr());
    } else {
      Muls(b, a, 2.0f, kTile);
    }
    if (mode == kReadScalar) b.SetValue(0, b.GetValue(0));
    in.FreeTensor(a);
    out.EnQue(b);
    b = out.DeQue<float>();
    DataCopy(ys[at], b, kTile);
    out.FreeTensor(b);
  }
  if (mode == kMeet) SyncAll();
}
