// Runs one snippet of register calls on fixed registers. The test writes the snippets.
#pragma once

#include "kernel_operator.h"

// Both at once, as kernels have them.
using namespace AscendC;
using namespace AscendC::Reg;

constexpr uint32_t kBytes = 1024;

// a, b and d hold the input's first three registers' worth, and m and n the two masks after those.
// The output is y, then d, e and n.
struct Bench {
  Bench(uint8_t* x, uint8_t* y) : x(x), y(y) {
    LoadAlign(a, x);
    LoadAlign(b, x + 256);
    LoadAlign(d, x + 512);
    LoadAlign(m, x + 768);
    LoadAlign(n, x + 800);
    Duplicate(e, 0);
  }

  void Finish() {
    MaskReg all = CreateMask<uint8_t>();
    StoreAlign(y + kBytes, d, all);
    StoreAlign(y + kBytes + 256, e, all);
    StoreAlign(y + kBytes + 512, n);
  }

  uint8_t *x, *y;
  RegTensor<uint8_t> a, b, d, e;
  MaskReg m, n;
};

template <typename T>
RegTensor<T>& As(RegTensor<uint8_t>& any) {
  return (RegTensor<T>&)any;
}

template <RegLayout layout, RoundMode rounding, SatMode saturation = SatMode::NO_SAT>
constexpr CastTrait kTrait{layout, saturation, MaskMergeMode::ZEROING, rounding};

constexpr auto kPost = PostLiteral::POST_MODE_UPDATE;
constexpr auto kBlocks = DataCopyMode::DATA_BLOCK_COPY;
constexpr auto kMerging = MaskMergeMode::MERGING;

// `In` is the type of a, b and x, and `Out` that of d, e and y.
#define SNIPPET(In, Out, ...)                             \
  [](Bench& bench) {                                      \
    using T = In;                                         \
    using U = Out;                                        \
    RegTensor<T>&a = As<T>(bench.a), &b = As<T>(bench.b); \
    RegTensor<U>&d = As<U>(bench.d), &e = As<U>(bench.e); \
    MaskReg &m = bench.m, &n = bench.n;                   \
    __ubuf__ T* x = (__ubuf__ T*)bench.x;                 \
    __ubuf__ U* y = (__ubuf__ U*)bench.y;                 \
    __VA_ARGS__;                                          \
  },

template <typename Before>
void Run(GM_ADDR input, GM_ADDR output, void (*snippet)(Bench&), Before before) {
  constexpr uint32_t kOutputBytes = kBytes + 544;
  TPipe pipe;
  TBuf<TPosition::VECCALC> in, out;
  pipe.InitBuffer(in, kBytes);
  pipe.InitBuffer(out, kOutputBytes);
  GlobalTensor<uint8_t> from, to;
  from.SetGlobalBuffer(input);
  to.SetGlobalBuffer(output);
  DataCopy(in.Get<uint8_t>(), from, kBytes);
  DataCopy(out.Get<uint8_t>(), to, kOutputBytes);
  PipeBarrier<PIPE_ALL>();
  const int64_t saturation = GetCtrlSpr<48, 48>();
  before();
  __VEC_SCOPE__ {
    Bench bench((uint8_t*)in.Get<uint8_t>().GetPhyAddr(),
                (uint8_t*)out.Get<uint8_t>().GetPhyAddr());
    snippet(bench);
    bench.Finish();
  }
  InitSocState();
  SetCtrlSpr<48, 48>(saturation);
  PipeBarrier<PIPE_ALL>();
  DataCopy(to, out.Get<uint8_t>(), kOutputBytes);
}
