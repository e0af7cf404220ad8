from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import split_flat, tile_bytes

_SOURCE = KernelSource(__file__)


def plan(x: TensorDesc, platform: Platform, alpha: float) -> Plan:
    if x.size == 0:
        return Plan("empty")

    def ub_bytes(tile: int) -> int:
        """One reader and one writer."""
        return 2 * tile_bytes(x.dtype, tile, platform.buffers)

    cores, tile = split_flat(platform, x.size, 2 * x.nbytes, ub_bytes)
    launch = _SOURCE.launch(
        "baseline_kernel",
        [x.dtype],
        {"elements": x.size, "tile": tile, "buffers": platform.buffers, "alpha": alpha},
        cores=cores,
        ub_bytes=ub_bytes(tile),
    )
    return Plan("flat", (launch,))
