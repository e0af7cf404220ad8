// Makes the cube's calls that a list of steps names. A step is its call, a type, where its target
// and its source start, and then the fields of its parameters.
#include "ascendc/cube/calls.h"
#include "kernel_operator.h"

using namespace AscendC;

enum Call { kNd, kDn, kFill, kBias, kRun, kBlock, kUnfold, kMmad, kRows, kColumns, kStrips, kAdd };
constexpr int32_t kStepWords = 24;

struct Memories {
  TBuf<TPosition::A1> l1;
  TBuf<TPosition::A2> left;
  TBuf<TPosition::B2> right;
  TBuf<TPosition::CO1> sums;
  TBuf<TPosition::C2> bias;
};

template <CO2Layout layout>
__aicore__ FixpipeParamsArch3510<layout> Draining(const int32_t* f) {
  FixpipeParamsArch3510<layout> p(f[0], f[1], f[2], f[3]);
  p.reluEn = f[4];
  p.quantPre = QuantMode_t(f[5]);
  p.deqScalar = uint32_t(f[6]);
  return p;
}

template <typename T>
__aicore__ void Take(const Memories& m, const int32_t* step, GM_ADDR x, GM_ADDR y) {
  GlobalTensor<T> input, output;
  input.SetGlobalBuffer((__gm__ T*)x);
  output.SetGlobalBuffer((__gm__ T*)y);
  const int32_t to = step[2], from = step[3];
  const int32_t* const f = step + 4;
  const LocalTensor<T> l1 = m.l1.Get<T>(), left = m.left.Get<T>(), right = m.right.Get<T>();
  const LocalTensor<float> sums = m.sums.Get<float>(), bias = m.bias.Get<float>();
  const LocalTensor<T> side = f[0] ? right : left;
  switch (step[0]) {
    case kNd:
      return DataCopy(l1[to], input[from],
                      Nd2NzParams(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]));
    case kDn:
      return DataCopy(l1[to], input[from],
                      Dn2NzParams(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]));
    case kFill:
      return Fill(l1[to], InitConstValueParams<T>(f[0], f[1], f[2], T(float(f[3]))));
    case kBias:
      return DataCopy(bias[to], l1[from], DataCopyParams(f[0], f[1], f[2], f[3]));
    case kRun:
      return LoadData(side[to], l1[from], LoadData2DParams(f[1], f[2], f[3], 0, f[4], f[5], 0));
    case kBlock:
      return LoadData(side[to], l1[from],
                      LoadData2DParamsV2(f[1], f[2], f[3], f[4], f[5], f[6], f[7], 0));
    case kUnfold: {
      const uint8_t pads[] = {uint8_t(f[1]), uint8_t(f[2]), uint8_t(f[3]), uint8_t(f[4])};
      return LoadData(
          side[to], l1[from],
          LoadData3DParamsV2<T>(pads, f[5], f[6], f[7], f[8], f[9], f[10], f[11], f[12], f[13],
                                f[14], f[15], f[16], f[17], f[18], false, T(float(f[19]))));
    }
    case kMmad: {
      MmadParams p(f[0], f[1], f[2], 0, false, f[3]);
      p.disableGemv = f[4];
      if (f[5] < 0) return Mmad(sums[to], left[from], right[from], p);
      return Mmad(sums[to], left[from], right[from], bias[f[5]], p);
    }
    case kAdd:
      return f[0] ? SetAtomicAdd<float>() : SetAtomicNone();
    case kRows: {
      auto p = Draining<CO2Layout::ROW_MAJOR>(f);
      p.params = Nz2NdParams(f[7], f[8], f[9]);
      return Fixpipe<T, float, CFG_ROW_MAJOR>(output[to], sums[from], p);
    }
    case kColumns: {
      auto p = Draining<CO2Layout::COLUMN_MAJOR>(f);
      p.params = Nz2DnParams(f[7], f[8], f[9], f[10]);
      return Fixpipe<T, float, CFG_COLUMN_MAJOR>(output[to], sums[from], p);
    }
    case kStrips: {
      auto p = Draining<CO2Layout::NZ>(f);
      p.isChannelSplit = f[7];
      return Fixpipe<T, float, CFG_NZ>(output[to], sums[from], p);
    }
  }
}

__global__ __cube__ void cube_steps(GM_ADDR steps, GM_ADDR x, GM_ADDR y, int32_t count) {
  TPipe pipe;
  Memories memories;
  pipe.InitBuffer(memories.l1, 512 << 10);
  pipe.InitBuffer(memories.left, 256 << 10);
  pipe.InitBuffer(memories.right, 512 << 10);
  pipe.InitBuffer(memories.sums, 128 << 10);
  pipe.InitBuffer(memories.bias, 4 << 10);
  for (int32_t i = 0; i < count; ++i) {
    int32_t step[kStepWords];
    for (int32_t j = 0; j < kStepWords; ++j) step[j] = ((__gm__ int32_t*)steps)[i * kStepWords + j];
    if (step[1] == 0) Take<float>(memories, step, x, y);
    if (step[1] == 1) Take<half>(memories, step, x, y);
    if (step[1] == 2) Take<bfloat16_t>(memories, step, x, y);
    PipeBarrier<PIPE_ALL>();
  }
}
