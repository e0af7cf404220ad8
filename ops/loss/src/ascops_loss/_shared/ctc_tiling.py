"""The plan of CTCLossV2 or of its gradient: samples across cores, and states across threads."""

from collections.abc import Callable, Sequence

import numpy as np

from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import cores_for, greater, largest_fit, lesser, require_simt, round_up
from ascops_loss._shared.threads import block_for

VARIANTS = ("empty", "offsets_32", "offsets_64")

_MARGIN = 8  # kMargin in ctc.h.
_CHUNK_RANGE = (8, 32)
_BYTES_FOR_A_STATE = 64  # Its arithmetic takes about as long as moving this much.
_LOOP_OVERRUN = 2048  # A thread's index passes its loop's end by up to a block.


def reads_strided(log_probs: TensorDesc) -> tuple[str, ...]:
    """A batch-first array that was transposed needs no copy."""
    return ("log_probs",) if log_probs.strides and log_probs.strides[2] == 1 else ()


def states_of(target_lengths: TensorDesc) -> int:
    return 2 * _longest(target_lengths) + 1


def _longest(target_lengths: TensorDesc) -> int:
    """All that a plan takes from the lengths. The kernels read them as data."""
    return target_lengths.summary.most if target_lengths.summary else 0


def plan(
    source: KernelSource,
    entry: str,
    inputs: Sequence[TensorDesc],
    states: int,
    platform: Platform,
    *,
    blank: int,
    zero_infinity: bool,
    wide: bool = False,
    own_bytes: Callable[[int, int], int] = lambda chunk, lanes: 0,
) -> Plan:
    """`inputs` begin with CTCLossV2's. `own_bytes` is the kernel's UB beside its `Recursion`."""
    log_probs, targets, _, target_lengths, *_ = inputs
    require_simt(platform)
    steps, batch, classes = log_probs.shape
    if batch == 0:
        return Plan("empty")
    lanes = round_up(_longest(target_lengths) + 1, 8)

    def ub_bytes(chunk: int) -> int:
        words = chunk * (4 * (lanes + _MARGIN) + lanes) + lanes + 2 * _MARGIN
        return 4 * words + own_bytes(chunk, lanes)

    wanted = greater(platform.tile_elements // lanes, _CHUNK_RANGE[0])
    wanted = lesser(wanted, _CHUNK_RANGE[1], steps)
    chunk = greater(2, largest_fit(platform.simt_ub_bytes, ub_bytes, wanted))
    threads_x, threads_y = block_for(platform, lanes, chunk)
    step_stride, batch_stride, _ = log_probs.strides or (batch * classes, classes, 1)
    widest = greater(step_stride, batch * classes, batch * states)
    reach = greater(steps, 1) * widest + batch * batch_stride
    offset = np.dtype(np.int32 if reach + _LOOP_OVERRUN < 1 << 31 else np.int64)
    tiling = {
        "steps": steps,
        "batch": batch,
        "step_stride": step_stride,
        "batch_stride": batch_stride,
        "target_stride": targets.shape[1] if targets.ndim == 2 else 0,
        "classes": classes,
        "states": states,
        "lanes": lanes,
        "chunk": chunk,
        "blank": blank,
        "label_bytes": targets.dtype.itemsize,
        "threads_x": threads_x,
        "threads_y": threads_y,
        "zero_infinity": zero_infinity,
        "wide": wide,
    }
    traffic = log_probs.nbytes + steps * batch * states_of(target_lengths) * _BYTES_FOR_A_STATE
    launch = source.launch(
        entry,
        (log_probs.dtype, offset),
        tiling,
        cores=cores_for(platform, batch, traffic),
        ub_bytes=ub_bytes(chunk),
        threads=threads_x * threads_y,
    )
    return Plan(f"offsets_{8 * offset.itemsize}", (launch,))
