// What the Matmul kernels here share: their arguments, and each core's share of the matrices.
#pragma once

#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

struct Case {
  TCubeTiling tiling;
  char name[32];
  int32_t transposes_a, transposes_b, atomic, faulty;
  uint64_t scale;
};

template <typename T, CubeFormat format = CubeFormat::ND, LayoutMode layout = LayoutMode::NONE>
using InGm = MatmulType<TPosition::GM, format, T, true, layout>;
using Halves = InGm<half>;
using Floats = InGm<float>;

template <typename T>
__aicore__ inline GlobalTensor<T> At(GM_ADDR data, int64_t offset = 0) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)data + offset);
  return tensor;
}

struct Rig : Case {
  __aicore__ bool Is(const char* wanted) const {
    int32_t at = 0;
    while (wanted[at] && wanted[at] == name[at]) ++at;
    return wanted[at] == name[at];
  }

  // Gives an object this core's share of ND matrices, and returns that of C.
  template <typename T, typename Bias, typename Dst, typename Object>
  __aicore__ GlobalTensor<Dst> Share(Object& mm) const {
    const TCubeTiling& t = tiling;
    const int32_t down = (t.M + t.singleCoreM - 1) / t.singleCoreM;
    const int32_t row = GetBlockIdx() % down * t.singleCoreM;
    const int32_t column = GetBlockIdx() / down * t.singleCoreN;
    mm.SetTensorA(At<T>(a, transposes_a ? row : row * t.Ka), transposes_a);
    mm.SetTensorB(At<T>(b, transposes_b ? column * t.Kb : column), transposes_b);
    if (t.isBias) mm.SetBias(At<Bias>(bias, column));
    mm.SetTail(t.M - row < t.singleCoreM ? t.M - row : -1,
               t.N - column < t.singleCoreN ? t.N - column : -1);
    return At<Dst>(c, row * t.N + column);
  }

  GM_ADDR a;
  GM_ADDR b;
  GM_ADDR bias;
  GM_ADDR c;
  GM_ADDR extra;
  TPipe* pipe;
};

#define CASE(name) \
  if (r.Is(#name)) return name(r)
