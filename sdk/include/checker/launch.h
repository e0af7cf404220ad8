// An entry for a launch that gives more than its number of blocks.
#pragma once

#include "ascendc/simt/threads.h"
#include "checker/rewritten.h"

namespace ascops::checker {

struct LaunchShape {
  dim3 grid, block;  // The block is empty unless the kernel is pure SIMT.
  uint32_t dynamic_ub_bytes;
};

template <auto kernel>
struct Launch;

template <typename... Argument, void (*kernel)(Argument...)>
struct Launch<kernel> {
  static void Run(LaunchShape shape, Argument... arguments) {
    dynamic_ub_bytes = shape.dynamic_ub_bytes;
    if (shape.block.x == 0) return kernel(arguments...);
    const uint32_t index = AscendC::GetBlockIdx(), width = shape.grid.x, height = shape.grid.y;
    blockIdx = dim3(index % width, index / width % height, index / width / height);
    gridDim = shape.grid;
    engine::RunBlock<kernel>(shape.block, arguments...);
  }
};

}  // namespace ascops::checker
