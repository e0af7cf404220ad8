from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import ceil_div, split_flat
from ascops_loss._shared.nll import cores_for_positions, layout_of
from ascops_loss._shared.threads import threads_for

_SOURCE = KernelSource(__file__)


def plan(
    x_grad: TensorDesc, target: TensorDesc, platform: Platform, reduction: str, ignore_index: int
) -> Plan:
    """One launch clears x_grad, and a second writes the labelled classes."""
    cores = cores_for_positions(platform, target.size, target.size)
    threads = threads_for(platform, ceil_div(target.size, cores))
    if x_grad.size == 0:
        return Plan("empty")
    layout = layout_of(x_grad)
    assert layout, "an output is contiguous"
    tiling = {
        "positions": target.size,
        **layout,
        "ignore_index": ignore_index,
        "label_bytes": target.dtype.itemsize,
        "threads": threads,
        "reduced": reduction != "none",
        "mean": reduction == "mean",
    }
    scatter = _SOURCE.launch(
        "nll_loss_grad_scatter", (x_grad.dtype,), tiling, cores=cores, ub_bytes=0, threads=threads
    )
    words = x_grad.nbytes // 2
    cores, tile = split_flat(platform, words, x_grad.nbytes, lambda tile: 2 * tile)
    tiling = {"words": words, "tile": tile, "stream": x_grad.nbytes >= platform.stream_bytes}
    clear = _SOURCE.launch("nll_loss_grad_clear", (), tiling, cores=cores, ub_bytes=2 * tile)
    return Plan("per_position", (clear, scatter))
