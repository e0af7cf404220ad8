from ascops import KernelSource, Launch, Plan, Platform, TensorDesc, drivers
from ascops.tiling import ceil_div, cores_for, round_up, tile_bytes
from ascops_loss._shared.nll import POSITION_BYTES, position_fields
from ascops_loss._shared.threads import threads_for

_SOURCE = KernelSource(__file__)
_SHORT_ROW = 64  # In longer ones, the labelled classes touch few of the cache lines.
_ROW_STEP = 32  # So many rows fill whole cache lines.


def plan(
    x_grad: TensorDesc, target: TensorDesc, platform: Platform, reduction: str, ignore_index: int
) -> Plan:
    positions = target.size

    def launch(name: str, cores: int, rows: int, ub_bytes: int) -> Launch:
        threads = threads_for(platform, rows or ceil_div(positions, cores))
        tiling = {
            "positions": positions,
            **position_fields(x_grad, target, ignore_index),
            "threads": threads,
            "tile_rows": rows,
            "buffers": platform.buffers,
            "reduced": reduction != "none",
            "mean": reduction == "mean",
            "stream": x_grad.nbytes >= platform.stream_bytes,
        }
        entry, types = f"nll_loss_grad_{name}", (x_grad.dtype,)
        return _SOURCE.launch(entry, types, tiling, cores=cores, ub_bytes=ub_bytes, threads=threads)

    scatter = launch("scatter", cores_for(platform, positions, positions * POSITION_BYTES), 0, 0)
    if x_grad.size == 0:
        return Plan("empty")
    if x_grad.ndim == 2 and (classes := x_grad.shape[1]) <= _SHORT_ROW:
        rows = round_up(ceil_div(platform.tile_elements, classes), _ROW_STEP)
        ub_bytes = tile_bytes(x_grad.dtype, rows * classes, platform.buffers)
        if ub_bytes <= platform.simt_ub_bytes:
            cores = cores_for(platform, ceil_div(positions, rows), x_grad.nbytes + target.nbytes)
            return Plan("short_rows", (launch("short_rows", cores, rows, ub_bytes),))
    clear = drivers.elementwise(_SOURCE, "nll_loss_grad_clear", (), x_grad.nbytes // 2, platform)
    return Plan.chain("per_position", clear, scatter)
