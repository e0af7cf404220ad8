from ascops import KernelSource, Plan, Platform, TensorDesc, drivers
from ascops.tiling import ceil_div, cores_for
from ascops_loss._shared.nll import POSITION_BYTES, position_fields
from ascops_loss._shared.threads import threads_for

_SOURCE = KernelSource(__file__)
_SHORT_ROW = 64  # In longer ones, the labelled classes touch few of the cache lines.


def plan(
    x_grad: TensorDesc, target: TensorDesc, platform: Platform, reduction: str, ignore_index: int
) -> Plan:
    positions, types = target.size, (x_grad.dtype,)
    cores = cores_for(platform, positions, positions * POSITION_BYTES)
    threads = threads_for(platform, ceil_div(positions, cores))
    if x_grad.size == 0:
        return Plan("empty")
    fields = position_fields(x_grad, target, ignore_index)
    fields |= {"positions": positions, "threads": threads}
    fields |= {"reduced": reduction != "none", "mean": reduction == "mean"}
    if x_grad.ndim == 2 and x_grad.shape[1] <= _SHORT_ROW:
        entry = "nll_loss_grad_short_rows"
        rows = drivers.elementwise(_SOURCE, entry, types, x_grad.size, platform, **fields)
        return Plan.chain("short_rows", rows)
    clear = drivers.elementwise(_SOURCE, "nll_loss_grad_clear", (), x_grad.nbytes // 2, platform)
    scatter = _SOURCE.launch(
        "nll_loss_grad_scatter", types, fields, cores=cores, ub_bytes=0, threads=threads
    )
    return Plan.chain("per_position", clear, scatter)
