// Makes the calls that a script lists, so that one build serves every test. script.py writes them.
#include "kernel_operator.h"
using namespace AscendC;

enum Call {
  kBarrier,
  kBarrierM,
  kEvent,
  kSignal,
  kAwait,
  kAtomic,
  kSaturate,
  kDump,
  kCopyByAddress,
  kNd2Nz,
  kDn2Nz,
  kSmallC0,
  kNz2Nd,
  kCopy,
  kCopyL1ToUb,
  kWiden,
  kFill,
  kLoad,
  kLoadV2,
  kTranspose,
  kTransposeV2,
  kImg2col,
  kImg2colKept,
  kImg2colPro,
  kImg2colStrided,
  kSetMap,
  kSetRepeat,
  kSetBoundary,
  kMmad,
  kHf32,
  kNd,
  kNz,
  kNdNew,
  kNzNew,
  kDn,
  kToUb,
  kLower,
  kSetMatrices,
  kSetScale,
  kSetScales,
};
enum Type { kInt8, kHalf, kBfloat16, kFloat, kInt32, kUint64, kInt4, kFloat8 };
constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                    TPosition::A2, TPosition::B2,       TPosition::CO1,
                                    TPosition::C2, TPosition::C2PIPE2GM};
constexpr FixpipeConfig kUb{CO2Layout::ROW_MAJOR, true};
constexpr IsResetLoad3dConfig kKeep{false, false};

struct Operand {
  int64_t position, type, address, bytes;
};

struct Step {
  int64_t call, core;
  Operand dst, src, third, fourth;
  int64_t f[22];
};

struct Player {
  template <typename T>
  __attribute__((noinline)) LocalTensor<T> Local(const Operand& operand) const {
    return {kPositions[operand.position], uint32_t(operand.address),
            uint32_t(operand.bytes / sizeof(T) * (operand.type == kInt4 ? 2 : 1))};
  }

  template <typename T>
  GlobalTensor<T> Global(GM_ADDR base, const Operand& operand) const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)(base + operand.address));
    return tensor;
  }

  template <HardEvent event>
  void Order() const {
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
  }

  template <typename T>
  void Move() const {
    const int64_t* const f = s.f;
    const auto to = s.dst.position ? Local<T>(s.dst) : LocalTensor<T>();
    const auto from = s.src.position ? Local<T>(s.src) : LocalTensor<T>();
    const auto global = Global<T>(in, s.src);
#define EITHER(Name, ...) \
  (s.src.position ? Name(to, from, __VA_ARGS__) : Name(to, global, __VA_ARGS__))
    switch (s.call) {
      case kNd2Nz:
        return EITHER(DataCopy, Nd2NzParams(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]));
      case kDn2Nz:
        return DataCopy(to, global, Dn2NzParams(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]));
      case kSmallC0:
        return DataCopy<T, true>(to, global, Nd2NzParams(1, f[0], f[1], 0, f[1], 0, 0, 0));
      case kNz2Nd:
        return DataCopy(Global<T>(out, s.dst), from,
                        Nz2NdParamsFull(f[0], f[1], f[2], f[3], f[4], f[5], f[6]));
      case kCopy:
        if (!s.dst.position)
          return DataCopy(Global<T>(out, s.dst), from, DataCopyParams(f[0], f[1], f[2], f[3]));
        return EITHER(DataCopy, DataCopyParams(f[0], f[1], f[2], f[3]));
      case kCopyL1ToUb:
        return DataCopyL1ToUB<T, 1>(to, from, DataCopyParams(f[0], f[1], f[2], f[3]));
      case kFill:
        return Fill(to, InitConstValueParams<T>(f[0], f[1], f[2], T(f[3])));
      case kLoad:
        return EITHER(LoadData, LoadData2DParams(f[0], f[1], f[2], 0, f[3], f[4], f[5]));
      case kLoadV2:
        return EITHER(LoadData, LoadData2DParamsV2(f[0], f[1], f[2], f[3], f[4], f[5], f[6], 0));
      case kTranspose:
        return LoadDataWithTranspose(to, from, {f[0], f[1], f[2], f[3], f[4]});
      case kTransposeV2:
        return LoadDataWithTranspose(
            to, from, LoadData2dTransposeParamsV2(f[0], f[1], f[2], f[3], f[4], f[5]));
#undef EITHER
    }
    const uint8_t pads[] = {uint8_t(f[0]), uint8_t(f[1]), uint8_t(f[2]), uint8_t(f[3])};
    const LoadData3DParamsV2<T> image(pads, f[4], f[5], f[6], f[7], f[8], f[9], f[10], f[11], f[12],
                                      f[13], f[14], f[15], f[16], f[17], false, T(f[18]));
    switch (s.call) {
      case kImg2col:
        return LoadData(to, from, image);
      case kImg2colKept:
        return LoadData<T, kKeep>(to, from, image);
      case kImg2colStrided:
        return LoadDataWithStride(to, from, image);
      case kImg2colPro:
        return LoadData(
            to, from, LoadData3DParamsV2Pro(f[6], f[17], false, false, false, false, f[19], f[20]));
      case kSetMap:
        SetFmatrix(f[4], f[5], pads, FmatrixMode::FMATRIX_LEFT);
        return SetLoadDataPaddingValue(T(f[18]));
    }
  }

  template <typename C, typename T>
  void Multiply() const {
    MmadParams params(s.f[0], s.f[1], s.f[2], s.f[3], s.f[4], s.f[5]);
    params.kDirectionAlign = s.f[6];
    params.disableGemv = s.f[7];
    if (!s.fourth.position)
      return Mmad(Local<C>(s.dst), Local<T>(s.src), Local<T>(s.third), params);
    Mmad(Local<C>(s.dst), Local<T>(s.src), Local<T>(s.third), Local<C>(s.fourth), params);
  }

  template <CO2Layout layout>
  __attribute__((noinline)) FixpipeParamsArch3510<layout> Newer() const {
    FixpipeParamsArch3510<layout> params(s.f[0], s.f[1], s.f[2], s.f[3]);
    params.quantPre = QuantMode_t(s.f[5]);
    params.deqScalar = s.f[6];
    params.dualDstCtl = s.f[13];
    params.subBlockId = s.f[14];
    if constexpr (layout == CO2Layout::ROW_MAJOR) params.params = {s.f[7], s.f[8], s.f[9]};
    if constexpr (layout == CO2Layout::COLUMN_MAJOR)
      params.params = {s.f[7], s.f[8], s.f[9], s.f[12]};
    return params;
  }

  __attribute__((noinline)) FixpipeParamsV220 Older() const {
    const int64_t* const f = s.f;
    return {f[0],           f[1], f[2], f[3], bool(f[4]), QuantMode_t(f[5]),
            uint64_t(f[6]), f[7], f[8], f[9], f[10],      bool(f[11])};
  }

  // Only some pairs of types get every form, which halves the time to build.
  template <typename T, typename C, bool every_form>
  void Drain() const {
    const int64_t* const f = s.f;
    const auto to = Global<T>(out, s.dst);
    const auto sums = Local<C>(s.src);
    if (s.call == kNd && s.third.position)
      return Fixpipe(to, sums, Local<uint64_t>(s.third), Older());
    if (s.call == kNd) return Fixpipe(to, sums, Older());
    if constexpr (every_form) {
      switch (s.call) {
        case kNz:
          if (s.dst.position) return Fixpipe<T, C, CFG_NZ>(Local<T>(s.dst), sums, Older());
          return Fixpipe<T, C, CFG_NZ>(to, sums, Older());
        case kNdNew:
          return Fixpipe(to, sums, Newer<CO2Layout::ROW_MAJOR>());
        case kNzNew:
          return Fixpipe<T, C, CFG_NZ>(to, sums, Newer<CO2Layout::NZ>());
        case kDn:
          return Fixpipe<T, C, CFG_COLUMN_MAJOR>(to, sums, Newer<CO2Layout::COLUMN_MAJOR>());
        case kToUb:
          return Fixpipe<T, C, kUb>(Local<T>(s.dst), sums, Newer<CO2Layout::ROW_MAJOR>());
        case kLower:
          return DataCopy(
              to, sums,
              DataCopyCO12DstParams(f[0], f[1], f[3], f[2], QuantMode_t(f[5]), f[4], false, true));
      }
    }
  }

  void Play() const {
    const int64_t* const f = s.f;
    const auto types = [&](Type dst, Type src) { return s.dst.type == dst && s.src.type == src; };
    switch (s.call) {
      case kBarrier:
        return PipeBarrier<PIPE_ALL>();
      case kBarrierM:
        return PipeBarrier<PIPE_M>();
      case kEvent:
        if (f[0] == 0) Order<HardEvent::MTE2_MTE1>();
        if (f[0] == 1) Order<HardEvent::MTE1_M>();
        if (f[0] == 2) Order<HardEvent::M_FIX>();
        if (f[0] == 3) Order<HardEvent::MTE1_MTE2>();
        if (f[0] == 4) Order<HardEvent::M_MTE1>();
        if (f[0] == 5) Order<HardEvent::FIX_M>();
        return;
      case kSignal:
        if ASCEND_IS_AIC
          CrossCoreSetFlag<2, PIPE_FIX>(0);
        if ASCEND_IS_AIV
          CrossCoreSetFlag<2, PIPE_MTE3>(0);
        return;
      case kAwait:
        return CrossCoreWaitFlag<2>(0);
      case kAtomic:
        return f[0] ? SetAtomicAdd<float>() : SetAtomicNone();
      case kDump:
        if (s.dst.type == kHalf)
          return asc_dump_l1buf((half*)Local<half>(s.dst).GetPhyAddr(), 1, f[0]);
        return asc_dump_cbuf((float*)Local<float>(s.dst).GetPhyAddr(), 2, f[0]);
      case kCopyByAddress: {
        const LocalTensor<half> part(TPosition::A1, Local<half>(s.src).GetPhyAddr() + f[0], 16);
        return DataCopy(Global<half>(out, s.dst), part, 16);
      }
      case kSaturate:
        return SetCtrlSpr<48, 48>(!f[0]);
      case kWiden:
        if (s.src.type == kHalf)
          return DataCopy(Local<float>(s.dst), Local<half>(s.src), {f[0], f[1], f[2], f[3]});
        return DataCopy(Local<float>(s.dst), Local<bfloat16_t>(s.src), {f[0], f[1], f[2], f[3]});
      case kSetRepeat:
        return f[3] ? SetLoadDataRepeatWithStride({f[0], f[1], f[2], f[3]})
                    : SetLoadDataRepeat({f[0], f[1], f[2]});
      case kSetBoundary:
        return SetLoadDataBoundary(f[0]);
      case kHf32:
        SetHF32Mode(HF32Mode::ENABLE);
        return SetHF32TransMode(f[0] ? HF32TransMode::NEAREST_ZERO : HF32TransMode::NEAREST_EVEN);
      case kMmad:
        if (types(kInt32, kInt8)) Multiply<int32_t, int8_t>();
        if (types(kInt32, kInt4)) Multiply<int32_t, int4b_t>();
        if (types(kFloat, kFloat8)) Multiply<float, fp8_e4m3fn_t>();
        if (types(kFloat, kHalf)) Multiply<float, half>();
        if (types(kFloat, kBfloat16)) Multiply<float, bfloat16_t>();
        if (types(kFloat, kFloat)) Multiply<float, float>();
        if (types(kHalf, kHalf)) Multiply<half, half>();
        return;
      case kNd ... kLower:
        if (types(kFloat, kFloat)) Drain<float, float, true>();
        if (types(kHalf, kFloat)) Drain<half, float, true>();
        if (types(kInt8, kInt32)) Drain<int8_t, int32_t, true>();
        if (types(kBfloat16, kFloat)) Drain<bfloat16_t, float, false>();
        if (types(kInt8, kFloat)) Drain<int8_t, float, false>();
        if (types(kHalf, kInt32)) Drain<half, int32_t, false>();
        if (types(kInt32, kInt32)) Drain<int32_t, int32_t, false>();
        return;
      case kSetMatrices:
        return SetFixpipeNz2ndFlag(f[0], f[1], f[2]);
      case kSetScale:
        return SetFixpipePreQuantFlag(f[0]);
      case kSetScales:
        return SetFixPipeConfig(Local<uint64_t>(s.dst), f[0]);
    }
    if (s.dst.type == kInt4) {
      const auto to = Local<int4b_t>(s.dst), from = Local<int4b_t>(s.src);
      if (s.call == kTranspose)
        return LoadDataWithTranspose(to, from, {f[0], f[1], f[2], f[3], f[4]});
      LoadData3DParamsV2<int4b_t> plain;
      plain.l1H = 1;
      plain.l1W = plain.mExtension = f[0];
      plain.channelSize = plain.kExtension = f[1];
      return LoadData(to, from, plain);
    }
    if (s.dst.type == kInt8 || s.dst.type == kFloat8) Move<int8_t>();
    if (s.dst.type == kHalf || s.dst.type == kBfloat16) Move<half>();
    if (s.dst.type == kFloat || s.dst.type == kInt32) Move<float>();
    if (s.dst.type != kUint64) return;
    if (s.src.position)
      return DataCopy(Local<uint64_t>(s.dst), Local<uint64_t>(s.src), {f[0], f[1], f[2], f[3]});
    DataCopy(Local<uint64_t>(s.dst), Global<uint64_t>(in, s.src), {f[0], f[1], f[2], f[3]});
  }

  GM_ADDR in;
  GM_ADDR out;
  Step s;
};

// Core 0 is the cube core, and 1 and 2 are its vector cores.
extern "C" __global__ KIND void play(GM_ADDR script, uint32_t steps, GM_ADDR in, GM_ADDR out) {
  Player player{in, out};
  for (uint32_t i = 0; i < steps; ++i) {
    player.s = ((__gm__ Step*)script)[i];
    if (player.s.core == (g_coreType == AIC ? 0 : 1 + GetSubBlockIdx())) player.Play();
  }
}
