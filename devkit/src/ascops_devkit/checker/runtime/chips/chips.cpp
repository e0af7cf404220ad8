// The table of each chip. types.cpp has their element types and conversions.
#include <algorithm>

#include "chips/chip.h"

namespace ascops::checker {
namespace {

using P = TPosition;

#define ASCOPS_NAMES(name) \
  name, name " that was never written", name " that was not written since it was allocated"

void AddCube(Chip& chip) {
  chip.pipes[PIPE_MTE1] = chip.pipes[PIPE_M] = {false, 1};
  chip.pipes[PIPE_FIX] = {false, 0};
  chip.kinds[int(Kind::kCube)] = {
      "cube", SetOf(PIPE_S, PIPE_MTE2, PIPE_MTE3, PIPE_MTE1, PIPE_M, PIPE_FIX), false};
  auto& memories = chip.memories;
  memories[int(Space::kL1)] = {ASCOPS_NAMES("L1"), Kind::kCube, &Platform::l1_bytes};
  memories[int(Space::kL0a)] = {ASCOPS_NAMES("L0A"), Kind::kCube, &Platform::l0a_bytes};
  memories[int(Space::kL0b)] = {ASCOPS_NAMES("L0B"), Kind::kCube, &Platform::l0b_bytes};
  memories[int(Space::kL0c)] = {ASCOPS_NAMES("L0C"), Kind::kCube, &Platform::l0c_bytes};
  memories[int(Space::kBias)] = {ASCOPS_NAMES("bias table"), Kind::kCube, &Platform::bias_bytes};
  memories[int(Space::kFixpipe)] = {ASCOPS_NAMES("Fixpipe buffer"), Kind::kCube, nullptr, 4 << 10};
  chip.positions.insert(chip.positions.end(), {{"CO2", Space::kNone},
                                               {"A1", Space::kL1},
                                               {"B1", Space::kL1},
                                               {"C1", Space::kL1},
                                               {"TSCM", Space::kL1},
                                               {"A2", Space::kL0a},
                                               {"B2", Space::kL0b},
                                               {"C2", Space::kBias},
                                               {"CO1", Space::kL0c},
                                               {"C2PIPE2GM", Space::kFixpipe}});
  auto& routes = chip.routes;
  for (const P l1 : {P::A1, P::B1, P::C1, P::TSCM}) {
    routes.push_back({P::GM, l1, PIPE_MTE2, PIPE_MTE1});
    for (const P ub : {P::VECIN, P::VECOUT, P::VECCALC})
      routes.push_back({ub, l1, PIPE_MTE3, PIPE_MTE1});
    for (const P l0 : {P::A2, P::B2, P::C2}) routes.push_back({l1, l0, PIPE_MTE1, PIPE_M});
    routes.push_back({l1, P::C2PIPE2GM, PIPE_MTE1, PIPE_FIX});
    routes.push_back({P::CO1, l1, PIPE_M, PIPE_FIX});
  }
  for (const P l0 : {P::A2, P::B2}) routes.push_back({P::GM, l0, PIPE_MTE2, PIPE_M});
  for (const P out : {P::CO2, P::GM}) routes.push_back({P::CO1, out, PIPE_M, PIPE_FIX});
}

Chip Shared() {
  Chip chip{};
  chip.pipes[PIPE_S] = {true, 0};
  chip.pipes[PIPE_V] = {false, 1};
  chip.pipes[PIPE_MTE2] = {false, 2};
  chip.pipes[PIPE_MTE3] = {false, 2};
  chip.memories[int(Space::kUb)] = {ASCOPS_NAMES("UB"), Kind::kVector, &Platform::ub_bytes};
  chip.positions = {
      {"GM", Space::kNone}, {"VECIN", Space::kUb}, {"VECOUT", Space::kUb}, {"VECCALC", Space::kUb}};
  chip.routes = {
      {P::GM, P::VECIN, PIPE_MTE2, PIPE_V},   {P::GM, P::VECOUT, PIPE_MTE2, PIPE_V},
      {P::GM, P::VECCALC, PIPE_MTE2, PIPE_V}, {P::VECIN, P::VECOUT, PIPE_MTE2, PIPE_MTE3},
      {P::VECIN, P::GM, PIPE_V, PIPE_MTE3},   {P::VECOUT, P::GM, PIPE_V, PIPE_MTE3},
      {P::VECCALC, P::GM, PIPE_V, PIPE_MTE3}, {P::VECCALC, P::VECCALC, PIPE_MTE2, PIPE_MTE3, false},
  };
  chip.kinds[int(Kind::kVector)] = {"vector", SetOf(PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3), true};
  AddCube(chip);
  return chip;
}

#undef ASCOPS_NAMES

Chip Ascend910b() {
  Chip chip = Shared();
  chip.name = "ascend910b";
  chip.arch = 2201;
  chip.types = SetOf(TypeColumn::k910b);
  chip.memories[int(Space::kUb)].whole = 192 << 10;
  chip.memories[int(Space::kUb)].scratch = 8 << 10;
  chip.memories[int(Space::kL1)].whole = 512 << 10;
  chip.memories[int(Space::kL1)].scratch = 128;
  chip.memories[int(Space::kFixpipe)].whole = 2 << 10;
  chip.allocation_unit = chip.allocation_extra = 32;
  chip.rounding_shift = chip.last_sum = chip.saturation_flag = true;
  chip.queues_hold_events = chip.older_cube = true;
  chip.bias_unit = 64, chip.scales_unit = 128, chip.hf32_bits = 11;
  chip.float_steps_a_cycle = 4, chip.l0b_bytes_a_cycle = 128;
  chip.control_bits = kIeeeFloats;
  chip.most_global_stride = chip.most_local_stride = UINT32_MAX;
  chip.promises_empty_calls = chip.bounds_shifts = true;
  chip.compare_ignores_mask = chip.nan_is_never_unequal = true;
  chip.sums_in_turn = chip.skips_empty_groups = true;
  return chip;
}

Chip Ascend950() {
  Chip chip = Shared();
  chip.name = "ascend950";
  chip.arch = 3510;
  chip.types = SetOf(TypeColumn::k950);
  chip.pipes[PIPE_V].in_order = true;
  chip.allocation_unit = 32;
  chip.mutexes = chip.registers = chip.compact_padding = chip.counted_copy = true;
  chip.ordered_int32 = chip.scalar_in_tensor = chip.control_reset = chip.looped_copies = true;
  chip.queues_hold_mutexes = chip.resets_control = chip.narrow_offsets = true;
  chip.pair_flags = chip.waits_by_pipe = true;
  chip.control_bits = kAtomicBits | uint64_t{1} << 45 | kIeeeFloats | kKeepNans |
                      kSaturateIntegers | kTruncateCasts | kGlobalSaturation;
  chip.most_global_stride = (int64_t{1} << 40) - 1;
  chip.most_local_stride = UINT16_MAX;
  chip.repeats_rows = chip.copies_bools = true;
  chip.newer_cube = chip.l0a_by_strips = true;
  chip.bias_unit = 32, chip.scales_unit = 64, chip.hf32_bits = 10;
  chip.float_steps_a_cycle = 1, chip.l0b_bytes_a_cycle = 256;
  chip.count_ignores_mask = chip.fuses = chip.flushes = chip.compares_remainder = true;
  chip.sums_lanes_first = chip.extremes_in_place = true;
  return chip;
}

// It has what either chip has, needs the ordering of both, and computes as the cpu back end does.
Chip Host() {
  Chip chip = Ascend950();
  chip.name = "host";
  chip.arch = 0;
  chip.types = SetOf(TypeColumn::k910b, TypeColumn::k950);
  chip.pipes[PIPE_V].in_order = false;
  chip.allocation_unit = 1;
  chip.rounding_shift = chip.last_sum = chip.saturation_flag = chip.promises_empty_calls = true;
  chip.queues_hold_mutexes = chip.resets_control = chip.narrow_offsets = false;
  chip.count_ignores_mask = chip.fuses = chip.flushes = chip.compares_remainder = false;
  chip.sums_lanes_first = chip.extremes_in_place = false;
  chip.one_thread_blocks = chip.columns_anywhere = true;
  return chip;
}

}  // namespace

const std::vector<Chip>& Chips() {
  static const auto* const chips = new std::vector{Ascend910b(), Ascend950(), Host()};
  return *chips;
}

// ascops.Platform allows no other arch.
const Chip& ChipOf(int32_t arch) {
  return *std::find_if(Chips().begin(), Chips().end() - 1,
                       [&](const Chip& chip) { return chip.arch == arch; });
}

const Position& Chip::PositionOf(TPosition position) const {
  static const Position unknown{"MAX", Space::kNone};
  return size_t(position) < positions.size() ? positions[int(position)] : unknown;
}

// A route that is not listed orders nothing.
Route Chip::RouteOf(TPosition from, TPosition to) const {
  for (const Route& route : routes) {
    if (route.from == from && route.to == to) return route;
  }
  return {from, to, PIPE_V, PIPE_V};
}

}  // namespace ascops::checker
