// What the stand-in compiler turns `kernel<<<cores, ub_bytes, stream>>>(...)` into.
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr uint64_t kStandInBytes = 4 << 20;  // Of a core's own memories.

struct StandInLaunch {
  int arch;
  uint32_t cores, ub_bytes;
  void (*run)(void* const* buffers, const void* tiling, int64_t core, int64_t cores, void* ub);
  void* buffers[64];
  int buffer_count;
  char tiling[1024];
};

extern "C" void stand_in_enqueue(void* stream, const StandInLaunch* launch);

#ifdef STAND_IN_ARCH
#include "ascendc/cube/calls.h"
#include "export.h"

// Some of the plain names that the toolkit and its compiler take.
struct RmsNormTiling {};
struct LayerNormTiling {};
struct SoftMaxTiling {};
enum class Order;
enum class Dist;
enum class Post;
enum class Part;
enum class Mode;
enum class Pat;
enum class Pos;
namespace AscendC {
namespace Pattern {}
void Sum();
void Normalize();
}  // namespace AscendC

// The cube's loops keep a twin of each buffer, in the upper half of the stand-in's memory.
template <typename Entry>
void StandInRun(void* const* buffers, const void* tiling, int64_t core, int64_t cores, void* ub) {
  static constexpr ascops::engine::Budget kAll{nullptr, kStandInBytes / 2, kStandInBytes / 2, 64,
                                               nullptr};
  ascops::engine::budget = &kAll;
  Entry::Run(buffers, tiling, core, cores, ub);
}

template <auto kernel, typename... Argument>
void StandInEnqueue(uint32_t cores, uint32_t ub_bytes, void* stream, Argument... arguments) {
  using Entry = ascops::Entry<kernel>;
  static_assert(__is_pod(typename Entry::Tiling) && Entry::kTilingBytes <= 1024);
  static_cast<void>(sizeof(decltype(kernel(arguments...))*));  // They must suit the entry.
  StandInLaunch launch{STAND_IN_ARCH, cores, ub_bytes, StandInRun<Entry>, {}, Entry::kBuffers, {}};
  const void* const each[] = {&arguments...};
  for (int i = 0; i < Entry::kBuffers; ++i) launch.buffers[i] = *static_cast<void* const*>(each[i]);
  __builtin_memcpy(launch.tiling, each[Entry::kBuffers], Entry::kTilingBytes);
  stand_in_enqueue(stream, &launch);
}
#endif
