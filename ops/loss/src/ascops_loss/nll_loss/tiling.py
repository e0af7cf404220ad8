from collections.abc import Callable
from typing import Any

from ascops import FLOATS, KernelSource, Launch, Plan, Platform, TensorDesc
from ascops.tiling import ceil_div, largest_fit, round_up, tile_bytes
from ascops_loss._shared.nll import cores_for_positions, layout_of
from ascops_loss._shared.threads import threads_for

_SOURCE = KernelSource(__file__)
_FLOAT32 = FLOATS[0]
_REPEAT = 64
_BLOCK_TILES = 256  # Each lane adds a block's losses one by one, so blocks are short.


def plan(
    x: TensorDesc,
    target: TensorDesc,
    weighted: bool,
    platform: Platform,
    reduction: str,
    ignore_index: int,
) -> Plan:
    positions = target.size
    layout = layout_of(x)
    assert layout, "reads_strided admits no other strides"

    def queue(dtype: Any, count: int) -> int:
        return tile_bytes(dtype, count, platform.buffers)

    def sum_bytes(tile: int) -> int:
        return 4 * (tile + round_up(tile // _REPEAT, 8))

    # As in PyTorch, the one position of rank 1 counts towards total_weight under "none" too.
    reduces = reduction != "none" or x.ndim == 1
    ub_bytes: dict[str, Callable[[int], int]] = {
        "positions": lambda tile: queue(x.dtype, tile) + queue(x.dtype, 1) + 4 * tile,
        "blocks": lambda tile: queue(_FLOAT32, 1) + 2 * (4 * tile + sum_bytes(tile)),
        "finish": lambda tile: queue(_FLOAT32, tile) + 2 * queue(x.dtype, 1) + sum_bytes(tile),
    }
    names = ("blocks", "finish") if reduces else ("positions",)
    share = ceil_div(max(positions, 1), cores_for_positions(platform, positions, positions))
    tile = largest_fit(
        platform.simt_ub_bytes,
        lambda tile: max(ub_bytes[name](tile) for name in names),
        min(platform.tile_elements, round_up(share, _REPEAT)),
        _REPEAT,
    )
    block = tile * (min(_BLOCK_TILES, ceil_div(share, tile)) if reduces else 1)
    blocks = ceil_div(positions, block)
    threads = threads_for(platform, min(tile, positions))
    tiling = {
        "positions": positions,
        "block": block,
        **layout,
        "ignore_index": ignore_index,
        "label_bytes": target.dtype.itemsize,
        "tile": tile,
        "buffers": platform.buffers,
        "threads": threads,
        "weighted": weighted,
        "mean": reduction == "mean",
    }

    def launch(name: str, cores: int, threads: int) -> Launch:
        entry, needed = f"nll_loss_{name}", ub_bytes[name](tile)
        return _SOURCE.launch(
            entry, (x.dtype,), tiling, cores=cores, ub_bytes=needed, threads=threads
        )

    look_up = launch(names[0], cores_for_positions(platform, blocks, positions), threads)
    if not reduces:
        return Plan("per_position", (look_up,))
    if not positions:
        return Plan("empty", (launch("finish", 1, 0),))
    return Plan("blocked_reduction", (look_up, launch("finish", 1, 0)), 2 * 4 * blocks)
