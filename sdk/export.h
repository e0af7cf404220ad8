// Turns a kernel's entry into the plain C function that the core's launcher calls.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <utility>

#include "engine/core.h"
#include "engine/simd.h"
#include "engine/state.h"
#include "table.h"

// Flattened, a kernel keeps its queues and tensors in registers, and takes three times as long to
// compile. That is not worth it for the build that only serves CPUs too old for the others.
#ifdef ASCOPS_FALLBACK
#define ASCOPS_FLATTEN
#else
#define ASCOPS_FLATTEN __attribute__((flatten))
#endif

namespace ascops {

template <typename First, typename... Rest>
struct LastOf : LastOf<Rest...> {};
template <typename Only>
struct LastOf<Only> {
  using type = Only;
};

template <auto kernel>
struct Entry;

// An entry takes GM_ADDRs, then its tiling struct by value.
template <typename... Argument, void (*kernel)(Argument...)>
struct Entry<kernel> {
  using Tiling = typename LastOf<Argument...>::type;
  static constexpr int kBuffers = sizeof...(Argument) - 1;
  static constexpr int kTilingBytes = sizeof(Tiling);

  static void RunInBudget(void* const* buffers, const void* tiling, int64_t core, int64_t cores,
                          void* ub) {
    engine::budget = static_cast<const engine::Budget*>(ub) - 1;
    Run(buffers, tiling, core, cores, ub);
  }

  __attribute__((noinline)) ASCOPS_FLATTEN static void Run(void* const* buffers, const void* tiling,
                                                           int64_t core, int64_t cores, void* ub) {
    engine::core = {core, cores, static_cast<uint8_t*>(ub), nullptr};
    if constexpr (engine::kKeepsState) engine::StartCore();
    Call(buffers, simd::Read<Tiling>(tiling), std::make_index_sequence<kBuffers>());
    simd::FinishStreams();
  }

  template <size_t... i>
  static void Call(void* const* buffers, Tiling tiling, std::index_sequence<i...>) {
    kernel(static_cast<uint8_t*>(buffers[i])..., tiling);
  }
};

}  // namespace ascops
