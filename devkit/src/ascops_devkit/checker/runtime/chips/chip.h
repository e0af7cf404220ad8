// A chip, as a table. The rest of the runtime asks this, and never which chip it is on.
#pragma once

#include <array>
#include <vector>

#include "job.h"

namespace ascops::checker {

using AscendC::detail::kPipes;

constexpr int64_t kBlock = 32, kRepeat = 256, kLine = 64;
constexpr int kEventIds = 8, kMutexIds = 28, kMostBuffers = 64;

constexpr int64_t WholeBlocks(int64_t bytes) { return (bytes + kBlock - 1) / kBlock * kBlock; }

// A bit for each member of an enum.
using Set = uint32_t;

template <typename... Member>
constexpr Set SetOf(Member... members) {
  return (Set{0} | ... | (Set{1} << int(members)));
}

// In the order of pipe_t.
constexpr const char* kPipeNames[] = {"S", "V", "MTE2", "MTE3", "MTE1", "M", "FIX"};
static_assert(std::size(kPipeNames) == kPipes);

inline const char* PipeName(pipe_t pipe) { return pipe < kPipes ? kPipeNames[pipe] : "ALL"; }

inline pipe_t Setter(HardEvent event) { return pipe_t(int(event) / kPipes); }
inline pipe_t Waiter(HardEvent event) { return pipe_t(int(event) % kPipes); }

inline std::string EventName(HardEvent event) {
  return std::string("HardEvent::") + PipeName(Setter(event)) + "_" + PipeName(Waiter(event));
}

struct Pipe {
  bool in_order;  // Each piece of work ends before the next starts.
  // Which of a Cell's reads it keeps. Two pipes that read one memory must not share one.
  int reader;
};

struct LocalMemory {
  const char* name;
  const char *blank, *unwritten;  // Why its bytes are undefined: at first, and after AllocTensor.
  Kind kind;
  int64_t Platform::* bytes;  // Null if it is `whole` on every platform.
  // Its top `scratch` bytes are a kernel's own unless it makes a call that works there. The
  // platform's figure leaves them out.
  int64_t whole = 0, scratch = 0;
};

struct Position {
  const char* name;
  Space space;
};

// The positions of a queue fix its pipes, whatever the kernel does with the tensors.
struct Route {
  TPosition from, to;
  pipe_t producer, consumer;
  bool documented = true;
};

struct CoreKind {
  const char* name;
  Set pipes;
  bool auto_sync;  // Whether the compiler's --cce-auto-sync adds anything to its code.
};

// The columns of the tables of element types and conversions, in types.cpp.
enum class TypeColumn { k910b, k950 };

struct Chip {
  const Position& PositionOf(TPosition position) const;
  Route RouteOf(TPosition from, TPosition to) const;

  const char* name;
  int32_t arch;
  std::array<Pipe, kPipes> pipes;
  std::array<LocalMemory, kSpaces> memories;
  std::vector<Position> positions;  // In the order of TPosition.
  std::vector<Route> routes;
  std::array<CoreKind, kKinds> kinds;
  Set types;  // Of TypeColumn.
  // An allocation of global memory is rounded up to the first, and the second is added.
  int64_t allocation_unit, allocation_extra;

  // Calls and forms that only some chips have. Context::Need asks for one.
  bool mutexes, registers, compact_padding, counted_copy, ordered_int32, scalar_in_tensor;
  bool rounding_shift, last_sum, saturation_flag, control_reset, looped_copies;

  // What a queue orders its buffers with: event ids while they are queued or free, or a mutex each.
  bool queues_hold_events, queues_hold_mutexes;

  // Cross-core flags.
  bool pair_flags;     // Mode 4.
  bool waits_by_pipe;  // A wait holds back only the pipe that it names.

  // The cube. Each chip has forms of its calls that the other lacks: docs/cube.md lists them.
  bool older_cube, newer_cube;
  bool l0a_by_strips;              // A lies there in Nz, and not in Zz.
  bool columns_anywhere;           // A DN result in global memory needs no alignment.
  int64_t bias_unit, scales_unit;  // The bytes that blockLen counts, in a copy to each.
  int32_t hf32_bits;               // Of its fraction.
  int32_t float_steps_a_cycle, l0b_bytes_a_cycle;

  uint64_t control_bits;  // Those that SetCtrlSpr takes.
  bool resets_control;    // TPipe and InitSocState do, and make the scale of casts 1.

  // DataCopyPad's strides.
  int64_t most_global_stride, most_local_stride;
  bool repeats_rows;  // A source stride may be as low as -blockLen.
  bool copies_bools;

  // Vector calls.
  bool promises_empty_calls;  // A count of 0 does nothing. That goes for copies too.
  bool count_ignores_mask;    // The count form does, even with isSetMask = false.
  bool fuses;                 // A multiply and an add round once.
  bool flushes;               // Some functions flush subnormals by default.
  bool bounds_shifts;         // By the element's width.
  bool compare_ignores_mask;  // In the repeat form.
  bool compares_remainder;    // Of a count that is no whole number of repeats.
  bool nan_is_never_unequal;
  bool narrow_offsets;  // Gather and Scatter reach only 2^16 elements of 8 or 16 bits.

  // Reductions.
  bool sums_in_turn;        // The count form adds its repeats one by one, with no scratch.
  bool sums_lanes_first;    // It adds up to four repeats lane by lane.
  bool extremes_in_place;   // ReduceMax and ReduceMin leave the scratch alone.
  bool skips_empty_groups;  // A block with no selected lane keeps its result.

  bool one_thread_blocks;  // As on the cpu back end.
};

const std::vector<Chip>& Chips();
const Chip& ChipOf(int32_t arch);

}  // namespace ascops::checker
