from ascops import KernelSource, Plan, Platform, TensorDesc
from ascops.tiling import split_flat, tile_bytes

_SOURCE = KernelSource(__file__)


def plan(x: TensorDesc, y: TensorDesc, platform: Platform) -> Plan:
    if x.size == 0:
        return Plan("empty")

    def ub_bytes(tile: int) -> int:
        return sum(tile_bytes(each.dtype, tile, platform.buffers) for each in (x, y))

    cores, tile = split_flat(platform, x.size, x.nbytes + y.nbytes, ub_bytes, steps=True)
    tiling = {
        "elements": x.size,
        "tile": tile,
        "buffers": platform.buffers,
        "stream": y.nbytes >= platform.stream_bytes,
    }
    launch = _SOURCE.launch(
        "cast", (x.dtype, y.dtype), tiling, cores=cores, ub_bytes=ub_bytes(tile)
    )
    return Plan("flat", (launch,))
