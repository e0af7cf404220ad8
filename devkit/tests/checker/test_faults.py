"""Each faulty kernel is flagged at the right lines, and its mended twin is clean."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import ascops
from ascops_devkit import Kernel, Workspace

KERNELS = Path(__file__).with_name("kernels").resolve()
CASE = re.compile(r"^void ([a-z]\w+)\(Rig& r\) \{(?:[^\n]*\}$|.*?^\}$)", re.MULTILINE | re.DOTALL)


@dataclass
class Fault:
    kind: str
    says: str
    blocks: int = 1
    platform: str = "ascend950"
    marks: tuple = ()
    """The comments on its lines, where those lie outside the function."""
    auto_sync_mends: bool = False
    is_warning: bool = False


def on_910b(kind, says):
    return Fault(kind, says, platform="ascend910b")


def warning(kind, says, **options):
    return Fault(kind, says, is_warning=True, **options)


def handed(kind, says, blocks):
    return Fault(kind, says, blocks, marks=("produce", "consume"))


def stale(blocks, *marks):
    return Fault("stale-cache", "the SIMT cache", blocks, marks=marks)


def compilers_job(says):
    return Fault("missing-sync", says, platform="ascend910b", auto_sync_mends=True)


FAULTS = {
    "pipes": {
        "compute_before_copy_in": Fault("missing-sync", "HardEvent::MTE2_V>"),
        "copy_out_before_compute": Fault("missing-sync", "SetFlag/WaitFlag<HardEvent::V_MTE3>"),
        "event_of_the_wrong_pipes": Fault("missing-sync", "HardEvent::V_MTE3>"),
        "flag_set_too_early": Fault("missing-sync", "HardEvent::V_MTE3>"),
        "buffer_reused_while_copied_out": Fault("missing-sync", "HardEvent::MTE3_MTE2>"),
        "copy_out_of_an_input_queue": Fault("missing-sync", "HardEvent::MTE2_MTE3>"),
        "scratch_shared_by_double_buffers": compilers_job("PipeBarrier<PIPE_V>"),
        "vector_after_vector": compilers_job("PipeBarrier<PIPE_V>"),
        "scalar_read_after_vector": compilers_job("HardEvent::V_S>"),
        "copy_out_after_scalar_write": compilers_job("HardEvent::S_MTE3>"),
        "order_through_the_scalar_unit": Fault("missing-sync", "HardEvent::V_MTE3>"),
        "overlapping_copies_out": Fault("missing-sync", "bytes 252 to 256 of argument 2"),
        "workspace_read_back_early": Fault("missing-sync", "HardEvent::MTE3_MTE2>"),
        "buffer_reused_after_reset": Fault("missing-sync", "HardEvent::MTE3_V>"),
        "set_never_waited_for": Fault("event", "WaitFlag<HardEvent::V_MTE2>(1)"),
        "wait_never_set": Fault("hang", "SetFlag<HardEvent::V_MTE2>(1)"),
        "fetched_id_used_twice": Fault("event", "AllocEventID"),
        "ids_never_released": Fault("event", "all 8 ids"),
        "id_released_twice": Fault("event", "was not taken"),
        "event_id_too_large": Fault("parameter", "from 0 to 7: it is 8"),
    },
    "buffers": {
        "more_ub_than_the_910b_has": on_910b("ub-exhausted", "need 196640 bytes"),
        "select_with_ub_full_on_the_910b": on_910b(
            "ub-exhausted", "188416 for a kernel that calls Select"
        ),
        "ub_filled_after_a_select": on_910b(
            "ub-exhausted", "188416 for a kernel that calls Select"
        ),
        "queue_for_scratch": warning("queue", "orders MTE2 and MTE3"),
        "too_many_buffers": Fault("ub-exhausted", "64 buffers"),
        "vector_past_its_buffer": Fault("out-of-tensor", "bytes 0 to 260 of a TBuf"),
        "vector_past_its_tensor": Fault("out-of-tensor", "64 bytes of a tensor that has 32"),
        "part_outside_its_buffer": Fault("out-of-tensor", "bytes 64 to 96"),
        "repeat_stride_past_the_buffer": Fault("out-of-tensor", "bytes 0 to 544"),
        "padding_past_the_buffer": Fault("out-of-tensor", "bytes 0 to 64"),
        "scalar_index_below_zero": Fault("out-of-tensor", "outside a UB buffer"),
        "reduction_scratch_too_small": Fault("out-of-tensor", "buffer of 32 bytes"),
        "misaligned_operand": Fault("misaligned", "16 past"),
        "misaligned_copy": Fault("misaligned", "4 past"),
        "repeats_that_wrap": Fault("parameter", "repeatTime must be from 0 to 255: it is 256"),
        "stride_that_wraps": Fault("parameter", "dstRepStride must be from 0 to 255: it is 256"),
        "mask_too_wide": Fault("parameter", "mask must be from 0 to 64: it is 65"),
        "too_many_rows": Fault("parameter", "blockCount must be from 0 to 4095: it is 4096"),
        "length_in_elements": Fault("parameter", "in bytes"),
        "negative_stride_on_the_910b": on_910b("parameter", "srcStride"),
        "count_of_zero_on_the_950": Fault("parameter", "count of 0"),
        "bfloat16_arithmetic_on_the_910b": on_910b("unsupported", "Add does not take bfloat16_t"),
        "cast_to_bfloat16_without_rounding": Fault("unsupported", "use RoundMode::CAST_RINT"),
        "destination_ahead_of_source": Fault("overlap", "before they are read"),
        "widening_in_place": Fault("overlap", "before they are read"),
        "repeat_reads_the_last_result": Fault("overlap", "later repeat"),
        "read_past_the_input": Fault("out-of-buffer", "bytes 772 to 1028 of argument 1"),
        "write_before_the_output": Fault("out-of-buffer", "bytes -4 to 252 of argument 2"),
        "offset_that_overflowed": Fault("out-of-buffer", "far outside"),
        "raw_pointer_past_the_output": Fault("out-of-buffer", "bytes 1024 to 1028"),
        "memset_past_the_output": Fault("out-of-buffer", "bytes 0 to 1028"),
        "global_tensor_never_set": Fault("out-of-buffer", "SetGlobalBuffer"),
        "write_to_an_input": Fault("read-only", "argument 1"),
        "queue_never_initialised": Fault("queue", "InitBuffer"),
        "buffer_never_initialised": Fault("queue", "InitBuffer"),
        "no_buffer_free": Fault("queue", "FreeTensor"),
        "nine_tensors_in_use": Fault("queue", "more than 8"),
        "queue_too_shallow": Fault("queue", "depth is 1"),
        "dequeue_of_nothing": Fault("queue", "empty"),
        "use_while_queued": Fault("queue", "still in its queue"),
        "freed_to_another_queue": Fault("queue", "not from this queue"),
        "never_freed": Fault("leak", "a VECIN queue's buffer"),
        "used_after_free": Fault("use-after-free", "Duplicate"),
        "freed_twice": Fault("use-after-free", "FreeTensor"),
        "abort_called": Fault("crash", "crashed"),
    },
    "values": {
        "blank_read_as_a_scalar": Fault("undefined-value", "bytes 36 to 40"),
        "blank_copied_by_the_scalar_unit": Fault("undefined-value", "bytes 1020 to 1024"),
        "blank_decides_what_is_stored": Fault("undefined-value", "bytes 4 to 8"),
        "blank_floats_less_themselves": Fault("undefined-value", "Sub reads"),
        "blank_workspace_read_as_a_scalar": Fault("undefined-value", "argument 3 that were never"),
        "one_blank_lane_reaches_the_output": Fault("undefined-value", "bytes 1020 to 1024"),
        "second_tensor_at_an_address_is_blank": Fault("undefined-value", "Adds reads"),
        "blank_lane_enters_a_sum": Fault("undefined-value", "bytes 0 to 32"),
        "accumulator_never_zeroed": Fault("undefined-value", "bytes 0 to 1024"),
        "tail_left_from_the_last_tile": Fault("undefined-value", "(3 times)"),
        "temporary_read_after_its_drop": Fault("undefined-value", "since it was given up"),
        "padding_without_is_pad": Fault("undefined-value", "isPad is false"),
        "blank_workspace_copied_to_the_output": Fault("undefined-value", "bytes 992 to 1024"),
        "added_to_a_blank_output": Fault("undefined-value", "zero the output"),
        "tail_rounded_away": Fault("unwritten-output", "bytes 996 to 1024"),
    },
    "cores": {
        "tails_overlap": Fault("core-race", "bytes 28 to 32", 8),
        "read_of_another_cores_result": Fault("core-race", "core 1 reads bytes that core 0", 2),
        "write_of_what_both_read": Fault("core-race", "core 1 writes bytes that core 0 reads", 2),
        "sum_without_atomics": Fault("core-race", "(63 times)", 64),
        "read_among_atomics": Fault("core-race", "that core 0 updates", 2),
        "barrier_of_only_some_cores": Fault("core-race", "core 0 reads bytes that core 2", 3),
        "scalars_share_a_line": Fault("cache-line", "bytes 0 to 64", 2),
        "scalar_and_copy_share_a_line": Fault("cache-line", "bytes 0 to 64", 2),
        "scalar_store_written_back_too_late": Fault("stale-cache", "after the store", 2),
        "scalar_load_of_a_stale_line": Fault("stale-cache", "before the scalar access", 2),
        "line_cached_while_another_core_writes_it": Fault("stale-cache", "still holds", 2),
        "idle_core_skips_the_barrier": Fault("hang", "core 1 never reaches", 3),
        "barrier_of_more_blocks_than_cores": Fault("hang", "at most 48 blocks", 49, "ascend910b"),
        "barrier_in_a_vector_only_task": Fault("hang", "KERNEL_TYPE_MIX_AIV_1_0", 2),
        "polling_for_another_core": Fault("hang", "use SyncAll", 2),
    },
    "threads": {
        "exchange_without_a_barrier": Fault(
            "thread-race", "asc_syncthreads", marks=("stage", "fetch")
        ),
        "write_of_what_all_read": Fault("thread-race", "thread 199 writes", marks=("peek", "poke")),
        "count_without_atomics": Fault("thread-race", "(63 times)", marks=("count", "count")),
        "cores_count_without_atomics": Fault("core-race", "core 1", 2, marks=("count", "count")),
        "second_axis_ignored": Fault("thread-race", "thread 16 writes", marks=("grid", "grid")),
        "early_return_before_a_barrier": Fault("hang", "thread 63 never", marks=("wait",)),
        "launch_above_its_bound": Fault("launch-bound", "bound is 256"),
        "launch_above_the_default_bound": Fault("launch-bound", "bound is 1024"),
        "launch_above_the_chips_limit": Fault("launch-bound", "allows 2048"),
        "simt_on_the_910b": on_910b("unsupported", "no SIMT"),
        "no_room_for_the_simt_cache": Fault("ub-exhausted", "221184 for a kernel that uses SIMT"),
        "thread_past_the_output": Fault("out-of-buffer", "thread 56", marks=("fill",)),
        "thread_past_its_ub_buffer": Fault("out-of-tensor", "thread 64", marks=("fill",)),
        "tensor_claims_the_simt_cache": warning("ub-exhausted", "has 221184"),
        "thread_writes_an_input": Fault("read-only", "argument 1", marks=("fill",)),
        "thread_reads_blank_workspace": Fault("undefined-value", "argument 3", marks=("peek",)),
        "wide_atomic_in_ub": Fault("unsupported", "no 64-bit atomics", marks=("wide",)),
        "copy_out_before_the_threads": Fault("missing-sync", "V_MTE3", marks=("fill", "here")),
    },
    "registers": {
        "load_before_its_copy_ends": Fault("missing-sync", "MTE2_V"),
        "copy_over_loaded_lanes": Fault("missing-sync", "bytes 128 to 132"),
        "copy_before_its_store_ends": Fault("missing-sync", "V_MTE3"),
        "load_after_a_store": Fault("missing-sync", "VEC_STORE, MemType::VEC_LOAD"),
        "store_after_a_load": Fault("missing-sync", "VEC_LOAD, MemType::VEC_STORE"),
        "store_after_a_store": Fault("missing-sync", "VEC_STORE, MemType::VEC_STORE"),
        "scalar_load_after_a_store": Fault("missing-sync", "VEC_STORE, MemType::SCALAR_LOAD"),
        "tail_reaches_a_sum": Fault(
            "undefined-value", "outside the UB buffer", marks=("tail", "output")
        ),
        "unwritten_ub_decides_a_select": Fault(
            "undefined-value", "bytes 32 to 256", marks=("blank", "fetch", "output")
        ),
        "sum_into_a_fresh_register": Fault(
            "undefined-value", "register that was never", marks=("fresh", "output")
        ),
        "quotient_of_a_division_by_zero": Fault(
            "undefined-value", "comes from a division by 0", marks=("zero", "output")
        ),
        "gather_by_an_unwritten_index": Fault("undefined-value", "undefined index"),
        "store_past_its_buffer": Fault("out-of-tensor", "buffer of 32 bytes"),
        "misaligned_load": Fault("misaligned", "16 past one"),
        "load_from_global_memory": Fault("out-of-tensor", "not in UB"),
        "unaligned_load_not_begun": Fault(
            "undefined-value", "LoadUnAlignPre", marks=("unbegun", "output")
        ),
        "unaligned_store_not_ended": Fault("missing-sync", "the last 12 bytes"),
        "registers_on_the_910b": on_910b("unsupported", "no register API"),
        "registers_outside_a_function": Fault("unsupported", "outside a vector function"),
        "tensor_call_inside_a_function": Fault("unsupported", "cannot call Duplicate"),
        "bfloat16_times_a_scalar": Fault(
            "unsupported", "Muls does not take registers of bfloat16_t"
        ),
        "cast_that_registers_lack": Fault("unsupported", "no Cast from float to int8_t"),
        "merging_sum_with_a_scalar": Fault("unsupported", "Adds does not take MaskMergeMode"),
        "merging_cast": Fault("unsupported", "Cast does not take MaskMergeMode::MERGING"),
        "zeroing_move": Fault("unsupported", "Move does not take MaskMergeMode::ZEROING"),
        "sums_of_wide_blocks": Fault("unsupported", "does not take registers of int64_t"),
        "merging_product": Fault("unsupported", "MERGING"),
        "squeeze_of_wide_lanes": Fault("unsupported", "Squeeze does not take registers of int64_t"),
    },
    "flags": {
        "flag_without_a_fence": handed("thread-race", "make a fence", 1),
        "fence_before_the_data": handed("core-race", "core 1 reads", 2),
        "fence_of_the_block_between_cores": handed("core-race", "call asc_threadfence", 3),
        "flag_that_nobody_sets": Fault("hang", "no running thread", 2, marks=("wait",)),
        "flag_of_a_block_that_cannot_start": Fault(
            "hang", "at most 64 blocks", 65, marks=("wait",)
        ),
        "only_one_thread_makes_its_fence": Fault(
            "core-race", "core 3 reads", 4, marks=("part", "sum")
        ),
        "lock_given_up_without_a_fence": Fault(
            "core-race", "core 1", 5, marks=("locked", "locked")
        ),
        "plain_flags_without_a_fence": Fault(
            "core-race", "core 3 reads", 5, marks=("pass", "pass")
        ),
        "copy_in_before_the_flag_is_seen": Fault("core-race", "core 0 reads", 2),
        "line_cached_before_a_copy_out": stale(1, "peek", "write", "peek"),
        "neighbour_cached_while_another_core_writes": stale(2, "peek", "write", "peek"),
    },
    "dropped_lines": {
        "data_cached_while_the_producer_is_ahead": stale(2, "early", "write", "late"),
        "data_cached_while_the_consumer_waits": stale(2, "early", "write", "late"),
        "broadcast_of_what_no_fence_covers": Fault(
            "core-race", "core 0", 2, marks=("give", "take")
        ),
    },
    "fills": {
        "second_value_overwrites_the_first": Fault("missing-sync", "HardEvent::MTE3_V>"),
        "copy_in_over_the_value": on_910b("missing-sync", "HardEvent::MTE3_MTE2>"),
        "fill_after_a_buffer": Fault("unsupported", "only before InitBuffer"),
        "fill_of_bytes_on_the_910b": on_910b("unsupported", "Fill does not take int8_t"),
        "copy_out_over_an_older_fill": Fault("missing-sync", "PipeBarrier<PIPE_MTE3>"),
        "older_fill_with_no_ub_left": Fault("ub-exhausted", "works in free UB"),
        "fill_under_atomics": warning("mode", "combines its value"),
        "fill_past_the_output": Fault("out-of-buffer", "Fill writes outside"),
    },
    "modes": {
        "atomics_left_on": warning("mode", "still atomic", blocks=4),
        "counter_left_on": warning("mode", "still a counter"),
        "control_bit_left_changed": warning("mode", "in bit 48 when"),
        "repeats_in_counter_mode": warning("mode", "asks for 4 repeats", platform="ascend910b"),
        "count_in_normal_mode": warning("mode", "runs in normal mode"),
        "lanes_in_counter_mode": warning("mode", "runs in counter mode"),
        "atomic_of_another_type": warning(
            "mode", "copies float while copies out are atomic on half"
        ),
        "control_bit_that_the_910b_lacks": on_910b("unsupported", "does not take bit 59"),
        "saturation_flag_on_the_950": Fault("unsupported", "no SetSaturationFlag"),
        "control_value_too_wide": Fault("parameter", "from 0 to 1: it is 2"),
    },
    "ids": {
        "five_double_queues": Fault(
            "event", "all 8 ids of HardEvent::V_MTE2", 1, "ascend910b", ("free",)
        ),
        "five_double_queues_used_once": warning("event", "have 10 buffers", platform="ascend910b"),
        "no_id_left_to_fetch": on_910b("event", "FreeAllEvent"),
        "fixed_id_of_a_queued_buffer": on_910b("event", "which a queue holds"),
        "fixed_id_of_a_freed_buffer": on_910b("event", "which a queue holds"),
        "queue_takes_an_id_that_is_set": on_910b("event", "EnQue takes and sets id 0"),
        "more_buffers_than_mutexes": Fault("event", "one of 28 mutex ids, and this needs 1 more"),
        "no_mutex_left_to_take": Fault("event", "all 28 mutex ids"),
        "fixed_mutex_of_a_queue": warning("event", "mutex 0 belongs to a queue"),
    },
    "ranges": {
        "wide_padding_value": Fault("parameter", "paddingValue must be 0"),
        "gather_past_its_reach": Fault("parameter", "from 0 to 131071: it is 131072"),
        "scatter_past_its_reach": Fault("parameter", "from 0 to 65535: it is 65536"),
        "gather_of_bytes_by_repeats": Fault("unsupported", "Gather in its repeat form"),
        "negation_without_a_sign": Fault("unsupported", "Neg does not take uint64_t"),
        "inverted_floats_on_the_910b": on_910b("unsupported", "Not does not take float"),
        "transpose_of_bfloat16": Fault("unsupported", "Transpose does not take bfloat16_t"),
        "doubles_ordered_against_a_scalar": Fault("unsupported", "only with CMPMODE::EQ"),
        "integers_compared_into_the_register": Fault("unsupported", "does not take int32_t"),
        "pattern_of_another_width": Fault("unsupported", "uint16_t and float"),
        "copy_stride_too_long": Fault("parameter", "dstRepeatSize must be from 0 to 4095"),
        "broadcast_onto_one_block": Fault("parameter", "dstBlkStride"),
        "mask_of_zero_on_the_950": Fault("parameter", "mask of 0"),
        "mask_register_of_zero_on_the_950": Fault("parameter", "mask of 0"),
        "empty_scatter": Fault("parameter", "Scatter has a count of 0"),
        "empty_padded_copy_in": Fault("parameter", "DataCopyPad has a blockLen of 0"),
        "padded_copy_in_of_no_rows": Fault("parameter", "DataCopyPad has a blockCount of 0"),
        "empty_padded_copy_out": Fault("parameter", "DataCopyPad has a blockLen of 0"),
        "padded_copy_out_of_no_rows": Fault("parameter", "DataCopyPad has a blockCount of 0"),
        "copy_of_empty_rows": Fault("parameter", "DataCopy has a blockLen of 0"),
        "copy_within_of_no_rows": Fault("parameter", "DataCopy has a blockCount of 0"),
        "copy_of_bools_on_the_910b": on_910b("unsupported", "DataCopy does not take bool"),
        "padded_copy_of_bools_on_the_910b": on_910b("unsupported", "Pad does not take bool"),
        "little_room_for_the_compare_register": Fault("out-of-tensor", "GetCmpMask"),
        "mask_register_too_wide": Fault("parameter", "from 0 to 64: it is 65"),
        "index_beyond_16_bits": Fault("parameter", "65535: it is 65536"),
        "scalar_inside_the_destination": Fault("overlap", "its scalar"),
        "sum_into_the_first_source": warning("overlap", "second source"),
    },
}
ALL = [(file, name) for file, faults in FAULTS.items() for name in faults]


def source_of(file):
    return (KERNELS / f"{file}.cpp").read_text()


def marked_lines(file, name, marks):
    """The lines with those comments, looked for in the function first."""
    source = source_of(file)
    function = next(found for found in CASE.finditer(source) if found[1] == name)
    lines = []
    for mark in marks or ("earlier", "first", "here"):
        comment = re.compile(rf";  +// (\w+ )?{mark}( \w+)?$", re.MULTILINE)
        found = comment.search(source, *function.span()) or (marks and comment.search(source))
        if found:
            lines.append(source.count("\n", 0, found.start()) + 1)
    return lines


def run(file, name, y, *, mended, auto_sync=True, platform=None):
    fault, names = FAULTS[file][name], CASE.findall(source_of(file))
    kernel = Kernel(
        KERNELS / f"{file}.cpp", "run", defines={"CASES": ",".join(names)}, auto_sync=auto_sync
    )
    kernel.run(
        np.arange(256, dtype=np.float32).tobytes(),
        *(y, Workspace(y.nbytes), names.index(name), mended),
        blocks=fault.blocks,
        platform=platform or fault.platform,
        strict=True,
        outputs=[y] if file == "values" else [],
    )


def zeros():
    return np.zeros(256, np.float32)


def own_line(access):
    """Its innermost line outside the rig and the kernel library."""
    own = (line for line in access.lines if Path(line.file).parent == KERNELS)
    return next(line.number for line in own if Path(line.file).name != "rig.h")


def check_fault(file, name):
    fault, y = FAULTS[file][name], zeros()
    with pytest.raises(ascops.KernelError) as caught:
        run(file, name, y, mended=False, auto_sync=not fault.auto_sync_mends)
    findings = caught.value.findings
    assert {(f.kind, f.is_warning) for f in findings} == {(fault.kind, fault.is_warning)}, (
        caught.value
    )
    assert fault.says in str(caught.value)
    named = [[own_line(access) for access in each.accesses] for each in findings]
    assert marked_lines(file, name, fault.marks) in named, caught.value
    assert not y.any()


@pytest.mark.parametrize(("file", "name"), ALL)
def test_fault_is_found_at_its_lines(file, name):
    check_fault(file, name)


@pytest.mark.parametrize(("file", "name"), ALL)
def test_mended_twin_is_clean(file, name):
    run(file, name, zeros(), mended=True, auto_sync=not FAULTS[file][name].auto_sync_mends)


@pytest.mark.parametrize("name", FAULTS["pipes"])
def test_auto_sync_mends_only_what_the_compiler_orders(name):
    if FAULTS["pipes"][name].auto_sync_mends:
        run("pipes", name, zeros(), mended=False, auto_sync=True)
    else:
        with pytest.raises(ascops.KernelError):
            run("pipes", name, zeros(), mended=False, auto_sync=False)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("five_double_queues", "ascend950"),
        ("fixed_id_of_a_freed_buffer", "ascend950"),
        ("more_buffers_than_mutexes", "ascend910b"),
        ("fill_of_bytes_on_the_910b", "ascend950"),
        ("gather_past_its_reach", "ascend910b"),
        ("mask_of_zero_on_the_950", "ascend910b"),
        ("empty_padded_copy_in", "ascend910b"),
        ("padded_copy_out_of_no_rows", "ascend910b"),
        ("copy_of_empty_rows", "ascend910b"),
        ("copy_of_bools_on_the_910b", "ascend950"),
        ("more_ub_than_the_910b_has", "ascend950"),
        ("select_with_ub_full_on_the_910b", "ascend950"),
        ("negative_stride_on_the_910b", "ascend950"),
        ("bfloat16_arithmetic_on_the_910b", "ascend950"),
        ("count_of_zero_on_the_950", "ascend910b"),
        ("reduction_scratch_too_small", "ascend910b"),
    ],
)
def test_one_chips_fault_is_not_the_others(name, other):
    file = next(file for file, each in ALL if each == name)
    run(file, name, zeros(), mended=False, platform=other)


@pytest.mark.parametrize("name", ["vector_after_vector", "scratch_shared_by_double_buffers"])
def test_only_the_950_runs_vector_calls_in_turn(name):
    run("pipes", name, zeros(), mended=False, auto_sync=False, platform="ascend950")
    with pytest.raises(ascops.KernelError, match="PipeBarrier<PIPE_V>"):
        run("pipes", name, zeros(), mended=False, auto_sync=False, platform="host")


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("fills", "second_value_overwrites_the_first", [1] * 64 + [2] * 64),
        ("fills", "copy_out_over_an_older_fill", [1] * 64),
        ("fills", "older_fill_with_no_ub_left", [5] * 256),
        ("fills", "fill_past_the_output", [0] * 3 + [7] * 5),
        ("modes", "repeats_in_counter_mode", [2] * 256),
        ("cores", "sum_without_atomics", [64] * 64),
        ("cores", "scalar_store_written_back_too_late", [1]),
        ("threads", "exchange_without_a_barrier", [1, 0]),
        ("threads", "count_without_atomics", [64]),
        ("threads", "second_axis_ignored", [1] * 256),
    ],
)
def test_twins_compute_what_a_chip_would(file, name, expected):
    y = zeros()
    run(file, name, y, mended=True)
    assert y.tolist() == expected + [0] * (256 - len(expected))


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("flags", "flag_without_a_fence", [7]),
        ("flags", "fence_of_the_block_between_cores", [7]),
        ("flags", "flag_of_a_block_that_cannot_start", [7]),
        ("flags", "only_one_thread_makes_its_fence", [160]),
        ("flags", "lock_given_up_without_a_fence", [5]),
        ("flags", "plain_flags_without_a_fence", [5]),
        ("dropped_lines", "data_cached_while_the_consumer_waits", [7]),
        ("dropped_lines", "broadcast_of_what_no_fence_covers", [7] * 4),
    ],
)
def test_data_arrives_after_its_flag(file, name, expected):
    y = zeros()
    run(file, name, y, mended=True)
    assert y[: len(expected)].tolist() == expected


@pytest.mark.parametrize("file", FAULTS)
def test_every_kernel_is_in_the_table(file):
    assert CASE.findall(source_of(file)) == list(FAULTS[file])


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")
@pytest.mark.parametrize(
    ("file", "name"), [each for each in ALL if each[0] in ("threads", "flags")]
)
def test_clang_finds_the_same(file, name, monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    check_fault(file, name)
    run(file, name, zeros(), mended=True)


def test_only_an_entry_marked_vector_lacks_the_barrier(tmp_path):
    (tmp_path / "marks.cpp").write_text("""#include "kernel_operator.h"
        namespace mine {
        template <int> __global__ __vector__ void alone() { AscendC::SyncAll(); }
        }
        __global__ __mix__(0, 1) void mixed() { AscendC::SyncAll(); }""")
    Kernel(tmp_path / "marks.cpp", "mixed").run(blocks=2)
    with pytest.raises(ascops.KernelError, match=r"(?s)marks.cpp:3: .*mark the entry __mix__"):
        Kernel(tmp_path / "marks.cpp", "mine::alone<1>").run(blocks=2)


def test_finding_names_the_lines_that_called_a_helper():
    with pytest.raises(ascops.KernelError) as caught:
        run("buffers", "vector_past_its_buffer", zeros(), mended=False)
    lines = caught.value.findings[0].buffer_lines
    assert [Path(line.file).name for line in lines[:3]] == ["kernel.h", "rig.h", "buffers.cpp"]
    assert "InitBuffer" in lines[0].text
