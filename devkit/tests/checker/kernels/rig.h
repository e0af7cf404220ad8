// What the faulty kernels share. Each is a function of a Rig, and is its own twin when `mended`.
// A line that its finding must name ends in a comment: `earlier`, `first` for the first read
// of undefined bytes, or `here`.
#pragma once

#include "ascops/kernel.h"

using namespace AscendC;
using ascops::Order;

constexpr int32_t kCount = 64;      // The floats in a tile.
constexpr int32_t kElements = 256;  // The floats in x, y and the workspace.

using InQueue = TQue<TPosition::VECIN, 1>;
using OutQueue = TQue<TPosition::VECOUT, 1>;

struct Rig {
  template <typename T = float>
  LocalTensor<T> Blank(int32_t count = kCount) {
    return ascops::Scratch<T>(pipe, count);
  }

  // Ones, ready for any pipe.
  template <typename T = float>
  LocalTensor<T> Ones(int32_t count = kCount) {
    const auto tensor = Blank<T>(count);
    Duplicate(tensor, T(1), count);
    PipeBarrier<PIPE_ALL>();
    return tensor;
  }

  bool mended;
  GlobalTensor<float> x, y, workspace;
  int32_t core = GetBlockIdx();
  TPipe pipe = {};
};

// The test defines CASES as the functions of the file, in order.
#define ENTRY                                                                        \
  extern "C" __global__ __aicore__ void run(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, \
                                            int32_t which, bool mended) {            \
    constexpr void (*cases[])(Rig&) = {CASES};                                       \
    Rig rig{mended, ascops::Global<float>(x), ascops::Global<float>(y),              \
            ascops::Global<float>(workspace)};                                       \
    cases[which](rig);                                                               \
  }
