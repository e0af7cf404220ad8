from collections.abc import Callable

from ascops import FLOAT32, DType, KernelSource, Launch, Plan, Platform, TensorDesc
from ascops.tiling import REPEAT, ceil_div, largest_fit, round_up, row_sum_bytes, tile_bytes
from ascops_loss._shared.nll import cores_for_positions, layout_of
from ascops_loss._shared.threads import threads_for

_SOURCE = KernelSource(__file__)
_BLOCK_TILES = 256  # Each lane adds a block's losses one by one, so blocks are short.


def plan(
    x: TensorDesc,
    target: TensorDesc,
    y_dtype: DType,
    weighted: bool,
    platform: Platform,
    reduction: str,
    ignore_index: int,
) -> Plan:
    """`y_dtype` may differ from the dtype of x only where the losses are reduced."""
    positions = target.size
    layout = layout_of(x)
    assert layout, "reads_strided admits no other strides"

    def queue(dtype: DType, count: int) -> int:
        return tile_bytes(dtype, count, platform.buffers)

    # As in PyTorch, the one position of rank 1 counts towards total_weight under "none" too.
    reduces = reduction != "none" or x.ndim == 1
    ub_bytes: dict[str, Callable[[int], int]] = {
        "positions": lambda tile: queue(x.dtype, tile) + queue(x.dtype, 1) + 4 * tile,
        "blocks": lambda tile: queue(FLOAT32, 1) + 2 * (4 * tile + row_sum_bytes(tile)),
        "finish": lambda tile: queue(FLOAT32, tile) + 2 * queue(y_dtype, 1) + row_sum_bytes(tile),
    }
    names = ("blocks", "finish") if reduces else ("positions",)
    share = ceil_div(max(positions, 1), cores_for_positions(platform, positions, positions))
    tile = largest_fit(
        platform.simt_ub_bytes,
        lambda tile: max(ub_bytes[name](tile) for name in names),
        min(platform.tile_elements, round_up(share, REPEAT)),
        REPEAT,
    )
    block = tile * (min(_BLOCK_TILES, ceil_div(share, tile)) if reduces else 1)
    blocks = ceil_div(positions, block)
    threads = threads_for(platform, min(tile, positions))
    tiling = {
        "positions": positions,
        "classes": x.shape[int(x.ndim > 1)],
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
        types = (y_dtype if name == "finish" else x.dtype,)
        return _SOURCE.launch(entry, types, tiling, cores=cores, ub_bytes=needed, threads=threads)

    look_up = launch(names[0], cores_for_positions(platform, blocks, positions), threads)
    if not reduces:
        return Plan("per_position", (look_up,))
    if not positions:
        return Plan("empty", (launch("finish", 1, 0),))
    return Plan("blocked_reduction", (look_up, launch("finish", 1, 0)), 2 * 4 * blocks)
